//! The admin token, which switches the console on.

use std::env;

use ring::hmac;

use crate::error::{Result, usage};

pub const TOKEN_VARIABLE: &str = "HOOKSEAL_ADMIN_TOKEN";
/// Too long to be guessed, so wrong tries need not lock anyone out.
const FEWEST_CHARACTERS: usize = 16;

/// A secret that is compared in constant time.
pub struct Token(hmac::Tag);

impl Token {
    pub fn new(text: &str) -> Self {
        Self(hmac::sign(&key(text), b""))
    }

    pub fn from_environment() -> Result<Option<Self>> {
        let given = env::var_os(TOKEN_VARIABLE).unwrap_or_default();
        let given = given.to_string_lossy();
        let fault = match bare(&given) {
            "" => return Ok(None),
            text if text.starts_with('#')
                || ["${", "$(", "{{"].iter().any(|sign| text.contains(sign))
                || is_name(text) =>
            {
                "holds a comment, or a variable that nothing has expanded".into()
            }
            text if text.chars().count() < FEWEST_CHARACTERS => format!("has under {FEWEST_CHARACTERS} characters"),
            text => return Ok(Some(Self::new(text))),
        };
        usage(format!("{TOKEN_VARIABLE} {fault}. Make a token with `hookseal secret`."))
    }

    pub fn is(&self, text: &str) -> bool {
        hmac::verify(&key(text), b"", self.0.as_ref()).is_ok()
    }
}

fn key(text: &str) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, bare(text).as_bytes())
}

/// `docker --env-file` leaves the quotes on, and pasting adds spaces.
fn bare(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

fn is_name(text: &str) -> bool {
    text.strip_prefix('$').is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'))
}
