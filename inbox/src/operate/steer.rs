//! `resume` and `migrate`.

use std::io::{self, Write};

use crate::error::{Error, Result};
use crate::settings::StoreFlags;
use crate::store::{Database, Opener, SCHEMA_VERSION, inspect};

#[derive(clap::Args)]
pub struct Resume {
    #[command(flatten)]
    store: StoreFlags,
    /// Only this source
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
}

impl Resume {
    pub fn run(self) -> Result<()> {
        let mut database = Database::open(&self.store.location()?, Opener::Operator)?;
        let resumed = inspect::resume(&mut database, self.source.as_deref())?;
        let message = match (resumed.is_empty(), &self.source) {
            (true, Some(source)) => return Err(Error::Failed(format!("No source named {source} is paused."))),
            (true, None) => "No source is paused.".into(),
            (false, _) => {
                format!("Resumed {}. For events that failed, run `hookseal inbox retry --failed`.", resumed.join(", "))
            }
        };
        Ok(writeln!(io::stdout(), "{message}")?)
    }
}

#[derive(clap::Args)]
pub struct Migrate {
    #[command(flatten)]
    store: StoreFlags,
}

impl Migrate {
    pub fn run(self) -> Result<()> {
        let location = self.store.location()?;
        let message = match Database::migrate(&location)? {
            0 => format!("Created a store with schema version {SCHEMA_VERSION}."),
            SCHEMA_VERSION => format!("The store has schema version {SCHEMA_VERSION} already."),
            old => format!("Migrated from schema version {old} to {SCHEMA_VERSION}."),
        };
        Ok(writeln!(io::stdout(), "{location}: {message}")?)
    }
}
