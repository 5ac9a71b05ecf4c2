//! Where the store is: the value of `--db`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::postgres::{self, Target};
use crate::error::{Result, usage};
use crate::typed::{is_variable_name, unquoted};

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Arc<Target>),
}

impl Location {
    /// A relative path starts at `directory`. No message quotes `text`, which may hold a password.
    pub fn parse(text: &str, directory: &Path) -> Result<Self> {
        let text = text.trim();
        let connection = Some(unquoted(text)).filter(|text| postgres::is_connection_string(text));
        let file = directory.join(text);
        if is_placeholder(unquoted(text), connection.is_some(), file.exists()) {
            let stray = if file.exists() { " A file of that name exists and may hold events: rename it." } else { "" };
            return usage(format!(
                "db holds a variable that nothing has expanded, and the inbox expands none. Leave db out and set \
                 HOOKSEAL_DB to the value, or have the shell pass it: --db \"$DATABASE_URL\".{stray}"
            ));
        }
        if let Some(connection) = connection {
            let target = Target::parse(connection, directory).map_err(|error| error.within("PostgreSQL's settings"))?;
            return Ok(Self::Postgres(Arc::new(target)));
        }
        let is_foreign = ["://", "host=", "Host=", "Server="].iter().any(|sign| text.contains(sign));
        if text.is_empty() || text == ":memory:" || is_foreign {
            return usage("db must be the path of a SQLite file, or a URL that starts with postgres://, as for psql.");
        }
        Ok(Self::Sqlite(file))
    }

    /// Whether several connections can write at the same time.
    pub fn takes_parallel_writes(&self) -> bool {
        matches!(self, Self::Postgres(..))
    }
}

/// As a shell, Kubernetes, Windows or a template would have filled in. A password may hold any of the signs alone.
fn is_placeholder(text: &str, is_connection: bool, is_file: bool) -> bool {
    let encloses_name = |open: &str, close: char| {
        let mut rests = text.match_indices(open).map(|(at, _)| &text[at + open.len()..]);
        rests.any(|rest| rest.split_once(close).is_some_and(|(name, _)| is_variable_name(name)))
    };
    if is_connection {
        return encloses_name("${", '}') || encloses_name("$(", ')');
    }
    text.starts_with('$')
        || ["${", "$(", "{{"].iter().any(|sign| text.contains(sign))
        || !text.contains("://") && encloses_name("%", '%')
        || !is_file && is_variable_name(text) && text.contains('_')
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "SQLite file {}", path.display()),
            Self::Postgres(target) => target.fmt(f),
        }
    }
}
