//! The one table of errors. Numbers and names are permanent.

use std::ffi::CStr;
use std::fmt;

/// Whose mistake an error is. Each kind is an exception class in the bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The application's.
    Config,
    /// The request's.
    Verification,
    /// Neither's.
    Other,
}

macro_rules! error_codes {
    ($($(#[$doc:meta])* $code:ident = $number:literal, $name:literal, $kind:ident;)*) => {
        /// Why a call failed. The numbers are those of the C API.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorCode {
            $($(#[$doc])* $code = $number,)*
        }

        impl ErrorCode {
            pub(crate) const ALL: &[Self] = &[$(Self::$code),*];

            pub(crate) fn c_name(self) -> &'static CStr {
                match self {
                    $(Self::$code => $name,)*
                }
            }

            /// Whose mistake it is.
            pub fn kind(self) -> ErrorKind {
                match self {
                    $(Self::$code => ErrorKind::$kind,)*
                }
            }
        }
    };
}

error_codes! {
    /// A secret cannot be a key.
    InvalidSecret = 1, c"invalid_secret", Config;
    /// An option is unknown, out of range or missing.
    InvalidOption = 2, c"invalid_option", Config;
    /// A header that the scheme needs is absent or empty.
    MissingHeader = 3, c"missing_header", Verification;
    /// A header breaks the scheme's grammar or a limit.
    MalformedHeader = 4, c"malformed_header", Verification;
    /// The signed time is further back than the tolerance.
    TimestampTooOld = 5, c"timestamp_too_old", Verification;
    /// The signed time is further ahead than the tolerance.
    TimestampTooNew = 6, c"timestamp_too_new", Verification;
    /// No signature matches any secret.
    SignatureMismatch = 7, c"signature_mismatch", Verification;
    /// The body is over an adapter's limit.
    BodyTooLarge = 8, c"body_too_large", Verification;
    /// The verified body is not JSON.
    InvalidJson = 9, c"invalid_json", Verification;
    /// A caught panic, or no source of randomness.
    Internal = 10, c"internal", Other;
    /// A C caller passed a null pointer or a broken header block.
    InvalidArgument = 11, c"invalid_argument", Other;
    /// Something read the body before an adapter could.
    BodyConsumed = 12, c"body_consumed", Config;
    /// The application gave an adapter no verifier for the request.
    UnknownEndpoint = 13, c"unknown_endpoint", Verification;
    /// The sender hung up inside the body.
    BodyIncomplete = 14, c"body_incomplete", Verification;
    /// The event names another customer of the vendor.
    WrongAccount = 15, c"wrong_account", Verification;
    /// The vendor's key cannot be fetched now. The request may be genuine, so answer 503.
    KeyUnavailable = 16, c"key_unavailable", Other;
}

impl ErrorCode {
    /// The code as every language spells it, such as `signature_mismatch`.
    pub fn as_str(self) -> &'static str {
        self.c_name().to_str().expect("code names are ASCII")
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
