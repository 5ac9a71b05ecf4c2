//! The SQLite driver.

use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::path::Path;
use std::slice::Chunks;
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::dialect::{Dialect, SQLITE};
use super::files::Files;
use super::opener::Opener;
use super::sql::{Cell, Driver, Param, Row, Statement};
use crate::error::{Error, Result};

// The checkpoint flushes what a killed process wrote and never synced, before a repeat is acknowledged on its strength.
const FILE_SETTINGS: &str = "
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = WAL;
    PRAGMA wal_checkpoint(PASSIVE);";

// Deleted rows are zeroed, so that `erase` need not look for copies that were pruned before it.
const CONNECTION_SETTINGS: &str = "
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA cache_size = -16384;
    PRAGMA wal_autocheckpoint = 4096;
    PRAGMA journal_size_limit = 67108864;";

/// SQLite's own waits grow to 100 ms, and would miss the gaps between another process's commits.
const LOCK_POLL: Duration = Duration::from_millis(1);

/// A statement that inserts one row spends over half its time opening and closing the table's indexes.
const ROWS_AT_ONCE: [usize; 2] = [16, 4];

#[cfg(test)]
thread_local!(pub static STEPS: std::cell::Cell<i64> = const { std::cell::Cell::new(0) });

pub struct Sqlite {
    connection: Connection,
    files: Files,
    is_log_emptied: bool,
}

impl Sqlite {
    pub fn open(path: &Path, opener: Opener) -> Result<Self> {
        match opener {
            Opener::Operator if !path.exists() => return Err(opener.no_store()),
            Opener::Operator | Opener::Server => {}
            Opener::Migrator => create_private(path)?,
        }
        // An absolute path is never taken for ":memory:" or a URI.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
        connection.busy_handler(Some(match opener {
            // Senders are waiting, and would rather have a 503.
            Opener::Server => wait_for_lock::<2>,
            Opener::Operator => wait_for_lock::<30>,
            Opener::Migrator => wait_for_lock::<3600>,
        }))?;
        // Otherwise a new value for a parameter can make SQLite plan the statement again.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // A migration drops a table that it has copied, which must not take the bodies along.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, opener != Opener::Migrator)?;
        connection.set_prepared_statement_cache_capacity(96);
        if opener != Opener::Operator {
            configure(&connection, Duration::from_secs(2))?;
        }
        connection.execute_batch(CONNECTION_SETTINGS)?;
        if opener == Opener::Server {
            connection.execute_batch("PRAGMA temp_store = MEMORY")?;
        }
        // A read opens the log.
        connection.query_row("PRAGMA schema_version", [], |_| Ok(()))?;
        let files = Files::at(connection.path().map_or(path, Path::new));
        Ok(Self { connection, files, is_log_emptied: false })
    }

    fn run_one(&self, Statement { sql, lists }: &Statement) -> Result<Vec<Row>> {
        let (mut found, mut left) = (Vec::new(), &lists[..]);
        for count in ROWS_AT_ONCE.into_iter().filter(|_| sql.contains("{row}")) {
            let whole = left.split_off(..left.len() - left.len() % count).unwrap_or_default();
            if let Some(list) = whole.first() {
                self.repeat(&insert_of_many(sql, count, list.len()), whole.chunks(count), &mut found)?;
            }
        }
        if !left.is_empty() {
            self.repeat(&SQLITE.spell(sql).replace('$', "?"), left.chunks(1), &mut found)?;
        }
        Ok(found)
    }

    /// Runs the statement once for each group of lists.
    fn repeat(&self, sql: &str, groups: Chunks<Vec<Param>>, found: &mut Vec<Row>) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let (columns, used) = (statement.column_count(), statement.parameter_count());
        for lists in groups {
            let mut rows = statement.query(rusqlite::params_from_iter(lists.iter().flatten().take(used)))?;
            while let Some(row) = rows.next()? {
                let cells = (0..columns).map(|index| row.get_ref(index).map(cell));
                found.push(Row::new(cells.collect::<rusqlite::Result<_>>()?));
            }
        }
        #[cfg(test)]
        STEPS.set(STEPS.get() + i64::from(statement.reset_status(rusqlite::StatementStatus::VmStep)));
        Ok(())
    }
}

/// `OR FAIL` spares SQLite copying each page that it changes. A failure rolls the whole transaction back anyway.
fn insert_of_many(sql: &str, count: usize, width: usize) -> String {
    let values = vec![format!("({})", vec!["?"; width].join(",")); count].join(",");
    let sql = sql.replacen("INSERT", "INSERT OR FAIL", 1).replace("{row}", "SELECT").replace('$', "column");
    // Without a WHERE, the ON of an ON CONFLICT would read as a join's.
    SQLITE.spell(&sql.replace("{for_each}", &format!("FROM (VALUES {values}) WHERE true")))
}

fn wait_for_lock<const SECONDS: u64>(tries: i32) -> bool {
    thread::sleep(LOCK_POLL);
    LOCK_POLL * tries.unsigned_abs() < Duration::from_secs(SECONDS)
}

/// When two inboxes start on a new file, SQLite refuses one's change of journal mode at once, without waiting.
fn configure(connection: &Connection, lock_wait: Duration) -> Result<()> {
    let deadline = Instant::now() + lock_wait;
    loop {
        match connection.execute_batch(FILE_SETTINGS) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && Instant::now() < deadline => {
                thread::sleep(Duration::from_millis(10));
            }
            result => return Ok(result?),
        }
    }
}

/// Bodies often hold personal data. SQLite gives its other files the mode of this one.
fn create_private(path: &Path) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(()),
    }
}

impl Driver for Sqlite {
    fn dialect(&self) -> &'static Dialect {
        &SQLITE
    }

    fn is_closed(&self) -> bool {
        false
    }

    fn check_place(&mut self) -> Result<()> {
        let Some(path) = self.files.displaced() else { return Ok(()) };
        // What the log alone has would go with it, and must not be applied to another file that is put here.
        let is_busy = || self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        self.is_log_emptied = self.is_log_emptied || is_busy() == Ok(false);
        Err(Error::Failed(format!(
            "{} was deleted or replaced while the inbox had it open, so new events would be lost. Restart the inbox. \
             Stop it before you move, delete or restore its files.",
            path.display()
        )))
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        Ok(self.connection.execute_batch(sql)?)
    }

    fn run(&mut self, statements: &[&Statement]) -> Result<Vec<Vec<Row>>> {
        statements.iter().map(|statement| self.run_one(statement)).collect()
    }
}

impl rusqlite::ToSql for Param<'_> {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Integer(value) => value.to_sql(target),
            Self::Text(value) => value.to_sql(target),
            Self::Bytes(value) => value.to_sql(target),
        }
    }
}

fn cell(value: ValueRef) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Integer(number),
        ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.to_vec()),
        ValueRef::Real(_) => Cell::Other,
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
