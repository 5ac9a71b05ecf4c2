//! The few places where the two databases want different words.

pub struct Dialect {
    pub begin_durable: &'static [&'static str],
    pub begin_bookkeeping: &'static [&'static str],
    /// What stands before and after a statement that only reads.
    pub around_reading: [&'static [&'static str]; 2],
    /// Keeps other processes from migrating until the transaction ends.
    pub lock_schema: &'static str,
    /// Waits for the transactions of running inboxes, and holds up their next.
    pub lock_version: &'static str,
    /// Gives a row if `hookseal_schema` exists.
    pub find_schema: &'static str,
    /// Entry `n` takes a store from version `n` to `n + 1`. A released one never changes: add another, and a store of
    /// the new version to `tests/stores`.
    pub migrations: [&'static [&'static str]; 2],
    /// Where this holds, transactions need no locks, and the ids are in `hookseal_ids`.
    pub has_one_writer: bool,
    words: &'static [(&'static str, &'static str)],
}

impl Dialect {
    /// Replaces the placeholders in a statement.
    pub fn spell(&self, sql: &str) -> String {
        let used = self.words.iter().filter(|(placeholder, _)| sql.contains(placeholder));
        used.fold(sql.to_owned(), |sql, (placeholder, word)| sql.replace(placeholder, word))
    }
}

const MIGRATION_1: &str = include_str!("migrations/1.sql");
const MIGRATION_2: &str = include_str!("migrations/2.sql");

pub const SQLITE: Dialect = Dialect {
    begin_durable: &["PRAGMA synchronous = FULL", "BEGIN IMMEDIATE"],
    // Not flushed: a power cut can undo the latest, which only repeats an attempt.
    begin_bookkeeping: &["PRAGMA synchronous = NORMAL", "BEGIN IMMEDIATE"],
    around_reading: [&[], &[]],
    lock_schema: "",
    lock_version: "",
    find_schema: "SELECT name FROM sqlite_schema WHERE name = 'hookseal_schema'",
    migrations: [&[MIGRATION_1], &[include_str!("migrations/2-sqlite.sql"), MIGRATION_2]],
    has_one_writer: true,
    words: &[
        ("{serial_key}", "INTEGER PRIMARY KEY AUTOINCREMENT"),
        ("{key}", "INTEGER PRIMARY KEY"),
        ("{bytes}", "BLOB"),
        ("{clustered}", " WITHOUT ROWID"),
        ("{each}", ""),
        // An INSERT of a SELECT would first copy every page that it changes, to be able to undo itself.
        ("{row}", "VALUES ("),
        ("{for_each}", ")"),
        ("{clock}", "CAST(unixepoch('subsec') * 1000 AS INTEGER)"),
        ("{skip_locked}", ""),
        ("{find}", "instr"),
    ],
};

// Every statement has an index made for it. Left to its statistics, which lag behind a queue, the planner misses it.
const USE_INDEXES: &str = "SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
    set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true)";

// A commit is flushed whatever the server's default; a stricter setting, for replicas, is left alone. Leases need that
// as events do, since other inboxes outlive a crash of the server. The time-outs keep a frozen inbox from holding locks.
const BEGIN: &[&str] = &[
    "BEGIN ISOLATION LEVEL READ COMMITTED",
    "SELECT set_config('idle_in_transaction_session_timeout', '5s', true), set_config('lock_timeout', '8s', true),
     CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END",
    USE_INDEXES,
];

pub const POSTGRES: Dialect = Dialect {
    begin_durable: BEGIN,
    begin_bookkeeping: BEGIN,
    around_reading: [&["BEGIN", USE_INDEXES], &["COMMIT"]],
    // The key spells "hookseal".
    lock_schema: "SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0; SET LOCAL enable_seqscan = on;
        SELECT pg_advisory_xact_lock(x'686f6f6b7365616c'::bigint)",
    lock_version: "LOCK TABLE hookseal_schema",
    find_schema: "SELECT tablename::text FROM pg_tables
        WHERE tablename = 'hookseal_schema' AND schemaname = ANY (current_schemas(false))",
    migrations: [&[MIGRATION_1], &[MIGRATION_2, include_str!("migrations/2-postgres.sql")]],
    has_one_writer: false,
    words: &[
        ("{serial_key}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"),
        ("{key}", "BIGINT PRIMARY KEY"),
        ("{bytes}", "BYTEA"),
        ("{clustered}", ""),
        ("{row}", "SELECT"),
        ("{for_each}", "{each}"),
        ("{clock}", "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"),
        ("{skip_locked}", "FOR NO KEY UPDATE SKIP LOCKED"),
        ("{find}", "pg_catalog.position"),
    ],
};
