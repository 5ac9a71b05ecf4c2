//! The causes that `explain` can name.

use std::fmt;

use crate::errors::ErrorCode;

/// What [`Verifier::explain`](crate::Verifier::explain) found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExplanationCode {
    /// The request verifies.
    Ok,
    /// The timestamp is the right time in the wrong unit.
    TimestampInMilliseconds,
    /// Only the time is off.
    GenuineButStale,
    /// The sender keyed with the secret's text.
    SecretUsedAsText,
    /// It matches with other line ends, another ending or a byte order mark.
    BodyWhitespaceChanged,
    /// It matches the same JSON, written another way.
    BodyReserialized,
    /// It matches the decoded body.
    BodyBase64Encoded,
    /// The body is empty.
    BodyEmpty,
    /// The headers are another provider's.
    OtherProvider,
    /// A header is missing.
    MissingHeader,
    /// A header is malformed.
    MalformedHeader,
    /// None of the usual mistakes.
    WrongSecretOrBody,
    /// It matches the URL with another scheme, ending or query.
    UrlDiffers,
    /// It matches the secret without the comment that an env file left on it.
    SecretHasComment,
    /// The secret is one of the vendor's API keys or tokens.
    SecretWrongKind,
    /// The body is compressed, or was when it was sent.
    BodyCompressed,
}

impl ExplanationCode {
    /// The code as every language spells it, such as `body_reserialized`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::TimestampInMilliseconds => "timestamp_in_milliseconds",
            Self::GenuineButStale => "genuine_but_stale",
            Self::SecretUsedAsText => "secret_used_as_text",
            Self::BodyWhitespaceChanged => "body_whitespace_changed",
            Self::BodyReserialized => "body_reserialized",
            Self::BodyBase64Encoded => "body_base64_encoded",
            Self::BodyEmpty => "body_empty",
            Self::OtherProvider => "other_provider",
            Self::MissingHeader => ErrorCode::MissingHeader.as_str(),
            Self::MalformedHeader => ErrorCode::MalformedHeader.as_str(),
            Self::WrongSecretOrBody => "wrong_secret_or_body",
            Self::UrlDiffers => "url_differs",
            Self::SecretHasComment => "secret_has_comment",
            Self::SecretWrongKind => "secret_wrong_kind",
            Self::BodyCompressed => "body_compressed",
        }
    }

    pub(super) fn saying(self, message: impl fmt::Display) -> Explanation {
        Explanation { code: self, message: message.to_string() }
    }
}

impl fmt::Display for ExplanationCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Why a request does or does not verify.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The cause, for programs.
    pub code: ExplanationCode,
    /// The cause and the fix, safe to log.
    pub message: String,
}
