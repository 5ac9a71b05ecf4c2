//! Writes results. What a sender or server wrote stays text: it cannot move the cursor or start a line of its own.

use std::io::{ErrorKind, Write, stderr, stdout};

use serde::Serialize;

use crate::mistake::{Mistake, Result};

pub fn line(text: impl AsRef<str>) -> Result<()> {
    bytes(escaped(text.as_ref(), |character| character.escape_debug().to_string()).as_bytes())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string(value).expect("results have text keys");
    let escape = |character: char| {
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>()
    };
    bytes(escaped(&text, escape).as_bytes())
}

/// A remark that is no part of the result.
pub fn note(text: &str) {
    let _ = writeln!(stderr(), "note: {text}");
}

pub fn mistake(Mistake { code, message }: &Mistake, as_json: bool) {
    // A failure to write has nowhere left to be reported; the exit status still tells.
    let _ = writeln!(stderr(), "error: {message}");
    if as_json {
        let _ = json(&serde_json::json!({"code": code, "message": message}));
    }
}

pub fn bytes(bytes: &[u8]) -> Result<()> {
    match stdout().write_all(bytes) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Mistake::new(format!("Cannot write the result: {error}.")))
        }
        _ => Ok(()),
    }
}

fn escaped(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut line = String::with_capacity(text.len() + 1);
    for character in text.chars() {
        if matches!(character, ' '..='~') || character.escape_debug().len() == 1 {
            line.push(character);
        } else {
            line.push_str(&escape(character));
        }
    }
    line + "\n"
}
