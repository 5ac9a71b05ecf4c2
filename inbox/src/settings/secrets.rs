//! Reading the secrets that settings name.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, usage};
use crate::typed::is_variable_name;

/// Gives the secret in a file, or a message that calls the file by the setting's name.
pub type ReadSecret = fn(&Path, &str) -> std::result::Result<String, String>;

/// Where a source's settings come from, which decides where its paths start and how a message spells a setting.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    /// That of the configuration file. Flags have none.
    pub directory: Option<&'a Path>,
    pub read_secret: ReadSecret,
}

impl Origin<'_> {
    pub fn spell(self, key: &str) -> String {
        if self.directory.is_some() { key.to_owned() } else { format!("--{}", key.replace('_', "-")) }
    }

    pub fn resolve(self, path: &Path) -> PathBuf {
        self.directory.unwrap_or(Path::new("")).join(path)
    }

    /// `file_key` is the setting that gave `files`.
    pub fn secrets(self, variables: &[String], files: &[PathBuf], file_key: &str) -> Result<Vec<String>> {
        let setting = self.spell(file_key);
        let files = files.iter().map(|file| (self.read_secret)(&self.resolve(file), &setting).map_err(Error::Usage));
        let other_way = format!(", or name a file with {setting}");
        variables.iter().map(|name| variable(name, "There is no secret.", &other_way)).chain(files).collect()
    }
}

/// The message for one that is not set starts with `lack`, and ends with `other_way`.
pub(super) fn variable(name: &str, lack: &str, other_way: &str) -> Result<String> {
    env::var(name).or_else(|_| {
        // What does not look like a variable's name may be the secret itself.
        let is_name = is_variable_name(name) && (name.contains('_') || name.len() < 16);
        usage(if is_name {
            format!("{lack} Set {name} to it{other_way}.")
        } else {
            "A secret's variable is not set. A setting that ends in env takes a name, not the secret.".into()
        })
    })
}
