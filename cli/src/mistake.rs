//! A wrong call: whatever keeps the command from answering yes or no.

pub type Result<T> = std::result::Result<T, Mistake>;

/// Its message quotes no argument and no file's content.
#[derive(Debug)]
pub struct Mistake {
    pub code: &'static str,
    pub message: String,
}

impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Self { code: "wrong_call", message: message.into() }
    }

    pub fn in_secret(message: impl Into<String>) -> Self {
        Self { code: hookseal::ErrorCode::InvalidSecret.as_str(), message: message.into() }
    }
}

impl From<hookseal::Error> for Mistake {
    fn from(error: hookseal::Error) -> Self {
        Self { code: error.code().as_str(), message: error.to_string() }
    }
}
