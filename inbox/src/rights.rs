//! The tokens of the admin address, and the proofs that only they yield.

use std::env;
use std::sync::Arc;

use hyper::HeaderMap;
use hyper::header::AUTHORIZATION;
use ring::{digest, hmac};

use crate::error::{Result, usage};
use crate::typed::is_variable_name;

pub const ADMIN_VARIABLE: &str = "HOOKSEAL_ADMIN_TOKEN";
pub const READ_VARIABLE: &str = "HOOKSEAL_READ_TOKEN";
/// Too long to be guessed, so wrong tries need not lock anyone out.
const FEWEST_CHARACTERS: usize = 16;

/// A secret that is compared in constant time.
#[derive(Clone)]
pub struct Token(Arc<hmac::Key>);

impl Token {
    pub fn new(text: &str) -> Self {
        // Hashed first, since HMAC pads a short key with zeros.
        let key = digest::digest(&digest::SHA256, bare(text).as_bytes());
        Self(Arc::new(hmac::Key::new(hmac::HMAC_SHA512, key.as_ref())))
    }

    /// Refuses one that could be guessed. `name` is what the message calls it.
    pub fn checked(text: &str, name: &str) -> Result<Self> {
        check(bare(text), name).map(Self::new)
    }

    pub fn is(&self, text: &str) -> bool {
        self.equals(&Self::new(text))
    }

    fn equals(&self, other: &Self) -> bool {
        hmac::verify(&other.0, b"", &self.key("")).is_ok()
    }

    fn key(&self, purpose: &str) -> [u8; 64] {
        *hmac::sign(&self.0, purpose.as_bytes()).as_ref().first_chunk().expect("SHA-512 gives 64 bytes")
    }
}

/// Those that open the API and the console.
#[derive(Clone)]
pub struct Tokens(Vec<Grant>);

impl Tokens {
    pub fn from_environment() -> Result<Self> {
        let mut tokens = Self(Vec::new());
        for (name, may_act) in [(ADMIN_VARIABLE, Some(MayAct(()))), (READ_VARIABLE, None)] {
            let Some(token) = read_variable(name)?.as_deref().map(Token::new) else { continue };
            if tokens.has(&token) {
                return usage(format!(
                    "{READ_VARIABLE} is the same as {ADMIN_VARIABLE}, so it could act. Make another with `hookseal secret`."
                ));
            }
            tokens.0.push(Grant { token, may_act });
        }
        Ok(tokens)
    }

    pub fn only_admin(text: &str) -> Self {
        Self(vec![Grant { token: Token::new(text), may_act: Some(MayAct(())) }])
    }

    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn has(&self, token: &Token) -> bool {
        self.0.iter().any(|grant| grant.token.equals(token))
    }

    pub fn grant(&self, text: &str) -> Option<Grant> {
        self.0.iter().find(|grant| grant.token.is(text)).cloned()
    }

    /// The grant whose [`Grant::key`] opens something that was signed with it, and what was inside.
    pub fn open<T>(&self, purpose: &str, open: impl Fn(&[u8; 64]) -> Option<T>) -> Option<(Grant, T)> {
        self.0.iter().find_map(|grant| open(&grant.key(purpose)).map(|inside| (grant.clone(), inside)))
    }
}

/// Proof that the caller has one of the tokens, and so may read.
#[derive(Clone)]
pub struct Grant {
    token: Token,
    may_act: Option<MayAct>,
}

impl Grant {
    pub fn may_act(&self) -> Option<MayAct> {
        self.may_act
    }

    /// The same on every inbox that has this token, and no clue to the token.
    pub fn key(&self, purpose: &str) -> [u8; 64] {
        self.token.key(purpose)
    }
}

/// Proof that the caller has the admin token.
#[derive(Clone, Copy)]
pub struct MayAct(());

/// The token in an `Authorization: Bearer` header.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

/// The token in a variable, or nothing if that is empty or not set.
pub fn read_variable(name: &str) -> Result<Option<String>> {
    match bare(&env::var_os(name).unwrap_or_default().to_string_lossy()) {
        "" => Ok(None),
        text => check(text, name).map(|text| Some(text.to_owned())),
    }
}

fn check<'a>(text: &'a str, name: &str) -> Result<&'a str> {
    let is_unexpanded = ["${", "$(", "{{"].iter().any(|sign| text.contains(sign))
        || text.strip_prefix('$').is_some_and(|name| is_variable_name(name.trim_start_matches('_')));
    let fault = match text {
        _ if text.starts_with('#') || is_unexpanded => {
            "holds a comment, or a variable that nothing has expanded".into()
        }
        _ if text.contains(char::is_control) => "holds a line break or another control character".into(),
        _ if text.chars().count() < FEWEST_CHARACTERS => format!("has under {FEWEST_CHARACTERS} characters"),
        _ => return Ok(text),
    };
    usage(format!("{name} {fault}. Make a token with `hookseal secret`."))
}

/// `docker --env-file` leaves the quotes on, pasting adds spaces, and a file may start with a byte order mark.
fn bare(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim().trim_matches(['"', '\''])
}
