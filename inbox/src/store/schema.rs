//! The schema's version and migrations.

use super::ids::RecentIds;
use super::session::{SCHEMA_VERSION, Session};
use super::sql::{Driver, params};
use crate::error::Result;

/// 0 where there is no store yet.
pub fn version(sql: &mut Session) -> Result<usize> {
    if exists(sql)? { sql.version() } else { Ok(0) }
}

/// Gives the version that the store had. It is one transaction, so a crash leaves the store as it was.
pub fn migrate(driver: &mut dyn Driver) -> Result<usize> {
    Session::migrate(driver, |sql| {
        let dialect = sql.dialect();
        sql.script(dialect.lock_schema)?;
        if !exists(sql)? {
            sql.script(
                "CREATE TABLE hookseal_schema (version BIGINT PRIMARY KEY); INSERT INTO hookseal_schema VALUES (0)",
            )?;
        }
        let found = sql.version()?;
        if found < SCHEMA_VERSION {
            sql.script(dialect.lock_version)?;
            dialect.migrations[found..].concat().into_iter().try_for_each(|script| sql.script(script))?;
            if dialect.has_one_writer {
                RecentIds::load(sql)?.file_all(sql)?;
            }
            sql.query("UPDATE hookseal_schema SET version = $1", params![SCHEMA_VERSION as i64])?;
        }
        Ok(found)
    })
}

fn exists(sql: &mut Session) -> Result<bool> {
    Ok(!sql.query(sql.dialect().find_schema, params![])?.is_empty())
}
