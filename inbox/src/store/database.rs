//! One connection, its transactions, and its replacement when it is lost.

use super::postgres::Postgres;
use super::sql::Driver;
use super::sqlite::Sqlite;
use super::{Location, schema};
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opener {
    /// Creates the store if need be, and gives up soon on one that is busy.
    Server,
    /// Creates nothing, so that a mistyped `--db` does not look like an empty inbox.
    Operator,
}

impl Opener {
    pub(super) fn no_store(self) -> Error {
        Error::Failed("There is no inbox here. Pass the --db or --config that `inbox serve` was given.".into())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Commit {
    /// Survives a power cut.
    Durable,
    /// Survives the death of the process.
    Bookkeeping,
}

pub struct Database {
    location: Location,
    opener: Opener,
    driver: Box<dyn Driver>,
}

impl Database {
    pub fn open(location: &Location, opener: Opener) -> Result<Self> {
        let open = || {
            let mut driver = connect(location, opener)?;
            schema::bring_up_to_date(&mut *driver, opener)?;
            Ok(Self { location: location.clone(), opener, driver })
        };
        open().map_err(|error: Error| error.within(location))
    }

    pub(super) fn read<T>(&mut self, work: impl FnOnce(&mut dyn Driver) -> Result<T>) -> Result<T> {
        let reconnect_and_work = || {
            if self.driver.is_closed() {
                self.driver = connect(&self.location, self.opener)?;
            }
            work(&mut *self.driver)
        };
        reconnect_and_work().map_err(|error| error.within(&self.location))
    }

    pub(super) fn write<T>(&mut self, commit: Commit, work: impl FnOnce(&mut dyn Driver) -> Result<T>) -> Result<T> {
        self.read(|sql| {
            transaction(sql, commit, |sql| {
                // A later release may have migrated the store under this process.
                schema::version(sql)?;
                work(sql)
            })
        })
    }
}

pub(super) fn connect(location: &Location, opener: Opener) -> Result<Box<dyn Driver>> {
    Ok(match location {
        Location::Sqlite(path) => Box::new(Sqlite::open(path, opener)?),
        Location::Postgres(target) => Box::new(Postgres::connect(target, opener)?),
    })
}

pub(super) fn transaction<T>(
    sql: &mut dyn Driver,
    commit: Commit,
    work: impl FnOnce(&mut dyn Driver) -> Result<T>,
) -> Result<T> {
    let begin = match commit {
        Commit::Durable => sql.dialect().begin_durable,
        Commit::Bookkeeping => sql.dialect().begin_bookkeeping,
    };
    let result = sql.script(begin).and_then(|()| work(sql)).and_then(|value| sql.script("COMMIT").map(|()| value));
    if result.is_err() {
        // It fails where the database has rolled back by itself, or is gone.
        let _ = sql.script("ROLLBACK");
    }
    result
}
