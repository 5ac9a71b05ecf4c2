package io.github.hookseal;

import java.util.Locale;

/** Why a call failed. Later releases may add to the end. */
public enum ErrorCode {
    /** A secret cannot be a key. */
    INVALID_SECRET,
    /** An option is unknown, out of range or missing. */
    INVALID_OPTION,
    /** A header that the scheme needs is absent or empty. */
    MISSING_HEADER,
    /** A header breaks the scheme's grammar or a limit. */
    MALFORMED_HEADER,
    /** The signed time is further back than the tolerance. */
    TIMESTAMP_TOO_OLD,
    /** The signed time is further ahead than the tolerance. */
    TIMESTAMP_TOO_NEW,
    /** No signature matches any secret. */
    SIGNATURE_MISMATCH,
    /** The body is over an adapter's limit. */
    BODY_TOO_LARGE,
    /** The verified body is not JSON. */
    INVALID_JSON,
    /** A caught panic, or no source of randomness. */
    INTERNAL,
    /** A C caller passed a null pointer or a broken header block. */
    INVALID_ARGUMENT,
    /** Something read the body before an adapter could. */
    BODY_CONSUMED,
    /** The application gave an adapter no verifier for the request. */
    UNKNOWN_ENDPOINT,
    /** The sender hung up inside the body. */
    BODY_INCOMPLETE;

    /** The code as every language spells it, in lower case. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
