//! A source's own description of how its sender signs. The core reads it; this only finds its JSON.

use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use super::secrets::Origin;
use super::text::read_text;
use crate::error::{Result, usage};

#[derive(Clone, serde::Deserialize)]
#[serde(untagged, expecting = "expected a table, or the name of a JSON file")]
pub enum Scheme {
    File(PathBuf),
    Table(toml::Table),
}

impl FromStr for Scheme {
    type Err = Infallible;

    fn from_str(path: &str) -> std::result::Result<Self, Infallible> {
        Ok(Self::File(path.into()))
    }
}

impl Scheme {
    pub(super) fn json(&self, origin: Origin) -> Result<String> {
        let setting = origin.spell("scheme");
        match self {
            Self::File(path) if path.to_string_lossy().trim_start().starts_with('{') => {
                usage(format!("{setting} is given JSON text. Save that in a file, and give the file's name."))
            }
            Self::File(path) => read_text(&origin.resolve(path), format_args!("the {setting} file")),
            Self::Table(table) => serde_json::to_string(table).or_else(|error| usage(format!("{setting}: {error}"))),
        }
    }
}
