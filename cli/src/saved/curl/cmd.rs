//! The words of curl commands that are quoted for Windows' cmd.

use crate::mistake::{Mistake, Result};

pub const DOUBT: &str = "The form for cmd loses a body's CR, and Chrome puts spaces for its tabs and for characters \
                         outside ASCII. If the body had any, copy the command for bash.";

pub fn is_form_of(text: &str) -> bool {
    let first = text.split(['\n', '\r']).next().unwrap_or_default().trim_end();
    first.ends_with(" ^") || first.contains(" ^\"http") || first.starts_with("curl.exe") && !first.contains(" '")
}

pub fn words(text: &str) -> Result<Vec<String>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if !text.contains("^\"") {
        return Ok(winsplit::split(&text.replace("^\n\n", "\n").replace("^\n", "")));
    }
    // Browsers escape backslashes and quotes as a POSIX shell reads them, and then add carets for cmd. Undoing that
    // gives the request that they saw, where Windows' own rules would leave most backslashes doubled.
    shlex::split(&without_carets(&text))
        .ok_or_else(|| Mistake::new("The curl command is not whole: a quote is left open. Copy it again."))
}

/// A caret escapes the next character. At a line's end it joins the next line, which for a newline is empty.
fn without_carets(text: &str) -> String {
    let mut characters = text.chars();
    let mut plain = String::with_capacity(text.len());
    while let Some(character) = characters.next() {
        plain.extend(if character == '^' { characters.next().filter(|&next| next != '\n') } else { Some(character) });
    }
    plain
}
