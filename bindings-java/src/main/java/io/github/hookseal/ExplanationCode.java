package io.github.hookseal;

import java.util.Locale;

/** What {@link Verifier#explain} found. Later releases may add to the end. */
public enum ExplanationCode {
    /** The request verifies. */
    OK,
    /** The timestamp is the right time in the wrong unit. */
    TIMESTAMP_IN_MILLISECONDS,
    /** Only the time is off. */
    GENUINE_BUT_STALE,
    /** The sender keyed with the secret's text. */
    SECRET_USED_AS_TEXT,
    /** It matches with other line ends, another ending or a byte order mark. */
    BODY_WHITESPACE_CHANGED,
    /** It matches the same JSON, written another way. */
    BODY_RESERIALIZED,
    /** It matches the decoded body. */
    BODY_BASE64_ENCODED,
    /** The body is empty. */
    BODY_EMPTY,
    /** The headers are another provider's. */
    OTHER_PROVIDER,
    /** A header is missing. */
    MISSING_HEADER,
    /** A header is malformed. */
    MALFORMED_HEADER,
    /** None of the usual mistakes. */
    WRONG_SECRET_OR_BODY,
    /** It matches the URL with another scheme, ending or query. */
    URL_DIFFERS,
    /** It matches the secret without the comment that an env file left on it. */
    SECRET_HAS_COMMENT,
    /** The secret is one of the vendor's API keys or tokens. */
    SECRET_WRONG_KIND,
    /** The body is compressed, or was when it was sent. */
    BODY_COMPRESSED;

    /** The code as every language spells it, in lower case. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
