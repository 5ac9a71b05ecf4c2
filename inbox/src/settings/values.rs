//! Values that flags and the configuration file spell alike.

use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use super::secrets::{Origin, variable};
use crate::error::{Error, Result, usage};
use crate::typed::unquoted;

/// One value, or a list of them.
#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

pub fn one_or_more<'de, T: serde::Deserialize<'de>, D: serde::Deserializer<'de>>(
    input: D,
) -> std::result::Result<Vec<T>, D::Error> {
    Ok(match serde::Deserialize::deserialize(input)? {
        OneOrMore::One(value) => vec![value],
        OneOrMore::More(values) => values,
    })
}

/// For a key whose empty list is a mistake, and not the same as no key.
pub fn some_strings<'de, D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Option<Vec<String>>, D::Error> {
    one_or_more(input).map(Some)
}

/// Text that may be a secret, and is then kept out of the file.
#[derive(Clone, serde::Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a string, { env = \"NAME\" } or { file = \"path\" }")]
pub enum Text {
    Plain(String),
    /// Or a list would pass for one of the tables.
    List(Vec<toml::Value>),
    Variable {
        env: String,
    },
    File {
        file: PathBuf,
    },
}

impl FromStr for Text {
    type Err = Infallible;

    fn from_str(text: &str) -> std::result::Result<Self, Infallible> {
        Ok(Self::Plain(text.to_owned()))
    }
}

impl Text {
    pub(super) fn read(&self, origin: Origin) -> Result<String> {
        let text = match self {
            Self::Plain(text) => return Ok(text.trim().to_owned()),
            Self::List(items) => return usage(format!("It takes one value, and has a list of {}.", items.len())),
            Self::Variable { env } => variable(env, "It has no value.", "")?,
            Self::File { file } => (origin.read_secret)(&origin.resolve(file), "file").map_err(Error::Usage)?,
        };
        match unquoted(text.trim()) {
            "" => usage("Its variable or file is empty."),
            text => Ok(text.to_owned()),
        }
    }
}

/// Of a source or a destination.
pub(super) fn check_name(name: &str, of: &str) -> Result<()> {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if !is_word || !(1..=64).contains(&name.len()) {
        return usage(format!("A {of}'s name is 1 to 64 letters, digits, - and _."));
    }
    Ok(())
}
