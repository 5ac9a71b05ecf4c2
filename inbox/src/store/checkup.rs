//! Whether `serve` could use a store, found out without changing it.

use std::path::{self, Path};

use super::database::Database;
use super::location::Location;
use super::opener::Opener;
use super::schema;
use super::session::Session;
use super::sql::{column, only, params};
use crate::error::{Error, Result};

const UNUSABLE_TABLES: &str = "SELECT tablename::text FROM pg_tables
    WHERE tablename LIKE 'hookseal\\_%' AND schemaname = ANY (current_schemas(false)) AND NOT (
        SELECT bool_and(has_table_privilege(format('%I.%I', schemaname, tablename), privilege))
        FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) privilege)
    ORDER BY 1";
const MAY_CREATE: &str = "SELECT COALESCE(has_schema_privilege(current_schema(), 'CREATE'), false)::text";
const MAY_MIGRATE: &str = "SELECT bool_and(pg_has_role(tableowner, 'USAGE'))::text FROM pg_tables
    WHERE tablename LIKE 'hookseal\\_%' AND schemaname = ANY (current_schemas(false))";

pub struct Checkup {
    /// 0 where there is no store yet.
    pub version: usize,
    /// False if the server is set to flush nothing.
    pub is_durable: bool,
}

pub fn examine(location: &Location) -> Result<Checkup> {
    let Location::Sqlite(file) = location else {
        return Database::on_demand(location, Opener::Server).read(examine_postgres);
    };
    try_folder(file).map_err(|error| error.within(location))?;
    if !file.exists() {
        return Ok(Checkup { version: 0, is_durable: true });
    }
    if let Err(error) = std::fs::OpenOptions::new().write(true).open(file) {
        return Err(Error::Failed(format!("{location}: {error}. Run the inbox as the user who owns the file.")));
    }
    Ok(Checkup { version: Database::on_demand(location, Opener::Operator).read(schema::version)?, is_durable: true })
}

/// SQLite keeps its log beside the file.
fn try_folder(file: &Path) -> Result<()> {
    let file = path::absolute(file)?;
    tempfile::tempfile_in(file.parent().unwrap_or(&file)).map(drop).map_err(|error| {
        Error::Failed(format!(
            "Its folder takes no new file ({}). Create it, and let this user write there.",
            error.kind()
        ))
    })
}

fn examine_postgres(sql: &mut Session) -> Result<Checkup> {
    let unusable: Vec<String> = column(sql.query(UNUSABLE_TABLES, params![])?)?;
    if !unusable.is_empty() {
        let tables = unusable.join(", ");
        return Err(Error::Failed(format!("GRANT SELECT, INSERT, UPDATE, DELETE ON {tables} to the inbox's role.")));
    }
    let version = schema::version(sql)?;
    let mut ask = |question| only(sql.query(question, params![])?)?.take::<String>();
    if version < super::SCHEMA_VERSION && (ask(MAY_CREATE)? != "true" || (version > 0 && ask(MAY_MIGRATE)? != "true")) {
        return Err(Error::Failed(
            "The store's tables must be created or changed, which this role may not do. Run `hookseal inbox migrate` \
             as their owner, and grant this role the use of their schema."
                .into(),
        ));
    }
    Ok(Checkup { version, is_durable: ask("SELECT current_setting('fsync')")? == "on" })
}
