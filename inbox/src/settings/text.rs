//! Reading a file of settings.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use encoding_rs::UTF_8;

use crate::error::{Result, usage};

/// `name` is what a message calls the file.
pub fn read_text(path: &Path, name: impl Display) -> Result<String> {
    let bytes = fs::read(path).or_else(|error| usage(format!("Cannot read {name}: {error}")))?;
    match UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => usage(format!("Cannot read {name}: it is not UTF-8 text. Save it as UTF-8.")),
    }
}
