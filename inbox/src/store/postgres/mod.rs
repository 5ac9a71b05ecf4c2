//! The PostgreSQL driver. It blocks, like SQLite's, and sends a batch's statements without waiting for each answer.
//!
//! It leaves nothing in the session, not even a prepared statement: behind a pooler, the next transaction may get
//! another one. Each statement is thus also planned for the tables as they are now.

mod certificate;
mod link;
mod parameters;
mod password;
mod target;
mod tls;

use std::time::Duration;

use futures_util::future::join_all;
use link::Link;
pub use parameters::is_connection_string;
pub use target::Target;
use tokio::runtime::{self, Runtime};
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};

use super::database::Opener;
use super::sql::{Cell, Dialect, Driver, Param, Row};
use crate::error::{Error, Result};

// A commit is flushed whatever the server's default; a stricter setting, for replicas, is left alone. Leases need that
// as events do, since other inboxes outlive a crash of the server. The time-outs keep a frozen inbox from holding locks.
const BEGIN: &str = "
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    SET LOCAL idle_in_transaction_session_timeout = '5s';
    SET LOCAL lock_timeout = '8s'";

const DIALECT: Dialect = Dialect {
    begin_durable: BEGIN,
    begin_bookkeeping: BEGIN,
    // The key spells "hookseal".
    lock_schema: "SELECT pg_advisory_xact_lock(x'686f6f6b7365616c'::bigint)",
    find_schema: "SELECT tablename::text FROM pg_tables
        WHERE tablename = 'hookseal_schema' AND schemaname = ANY (current_schemas(false))",
    schema_words: [
        ("{serial_key}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"),
        ("{key}", "BIGINT PRIMARY KEY"),
        ("{bytes}", "BYTEA"),
        ("{clustered}", ""),
    ],
    clock: "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint",
    skip_locked: " FOR NO KEY UPDATE SKIP LOCKED",
};

/// What was sent may still wait in buffers on the way, where its progress cannot be seen.
const SLOWEST_BYTES_A_SECOND: usize = 64 * 1024;
const LONGEST_IN_BUFFERS: Duration = Duration::from_secs(60);

pub struct Postgres {
    link: Link,
    /// How long a server may stay silent before the connection counts as lost.
    patience: Duration,
    is_lost: bool,
    /// Its thread reads the socket between calls too, and so notices a restart before the next event does.
    runtime: Runtime,
}

impl Postgres {
    pub fn connect(target: &Target, opener: Opener) -> Result<Self> {
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let is_server = opener == Opener::Server;
        let link = runtime.block_on(target.connect(is_server))?;
        Ok(Self { link, patience: Duration::from_secs(if is_server { 15 } else { 300 }), is_lost: false, runtime })
    }

    fn call<T>(
        &mut self,
        sent_bytes: usize,
        call: impl AsyncFnOnce(&Client) -> std::result::Result<T, tokio_postgres::Error>,
    ) -> Result<T> {
        let in_buffers = Duration::from_secs((sent_bytes / SLOWEST_BYTES_A_SECOND) as u64).min(LONGEST_IN_BUFFERS);
        let answer = self.link.unless_silent(self.patience + in_buffers, call(&self.link.client));
        let answer = if self.is_lost { None } else { self.runtime.block_on(answer) };
        // A server that has turned read-only is left, so that the next call looks for the new primary.
        self.is_lost = answer.as_ref().is_none_or(|answer| {
            answer.as_ref().is_err_and(|error| error.code() == Some(&SqlState::READ_ONLY_SQL_TRANSACTION))
        });
        Ok(answer.ok_or_else(|| Error::Failed("The server did not answer in time.".into()))??)
    }

    /// Sends all the statements, and only then waits. Several must be inside one transaction, or a pooler may hand the
    /// connection on between them.
    fn flight(&mut self, statements: &[(&str, &[Param])]) -> Result<Vec<Vec<Row>>> {
        let size = |param: &Param| if let Param::Bytes(bytes) = param { bytes.len() } else { 0 };
        let sent_bytes = statements.iter().flat_map(|(_, params)| *params).map(size).sum();
        let answers: Vec<_> = self.call(sent_bytes, async |client| {
            let ask = async |&(sql, params): &(&str, &[Param])| {
                client.query_typed(sql, &params.iter().map(typed).collect::<Vec<_>>()).await
            };
            // In order, so that the error is the first statement's that failed, and not a consequence.
            join_all(statements.iter().map(ask)).await.into_iter().collect()
        })?;
        answers.into_iter().map(|rows| rows.iter().map(read).collect()).collect()
    }
}

impl Driver for Postgres {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn is_closed(&self) -> bool {
        self.is_lost || self.link.client.is_closed()
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.call(0, async |client| client.batch_execute(sql).await)
    }

    fn each(&mut self, sql: &str, lists: &[Vec<Param>]) -> Result<Vec<Vec<Row>>> {
        self.flight(&lists.iter().map(|list| (sql, &**list)).collect::<Vec<_>>())
    }
}

fn typed<'a>(param: &'a Param) -> (&'a (dyn ToSql + Sync), Type) {
    match param {
        Param::Integer(value) => (value, Type::INT8),
        Param::Text(value) => (value, Type::TEXT),
        Param::Bytes(value) => (value, Type::BYTEA),
    }
}

fn read(row: &tokio_postgres::Row) -> Result<Row> {
    let cells = row.columns().iter().enumerate().map(|(index, column)| {
        let cell = match *column.type_() {
            Type::INT8 => row.try_get::<_, Option<_>>(index)?.map(Cell::Integer),
            Type::BYTEA => row.try_get::<_, Option<_>>(index)?.map(Cell::Bytes),
            _ => row.try_get::<_, Option<_>>(index)?.map(Cell::Text),
        };
        Ok(cell.unwrap_or(Cell::Null))
    });
    cells.collect::<Result<_>>().map(Row::new)
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Failed(link::describe(&error))
    }
}
