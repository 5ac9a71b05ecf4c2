//! How SQLite finds an event by its id.
//!
//! Senders' ids are random, so an ordinary index would have each commit write a page for each event, and a burst
//! take a third longer. The latest ids are held in memory instead, and filed in `hookseal_ids` many at a time, in
//! order. A crash loses nothing: those that are not filed are read again from the events.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use std::{iter, mem};

use super::session::Session;
use super::sql::{Statement, column, only, params};
use crate::error::Result;
use crate::event::short_hash;

/// Holds memory to a few megabytes, and a command's search of the events that are not filed to a few milliseconds.
const MOST_UNFILED: usize = 64 * 1024;
/// Few enough that senders do not notice the wait.
const FILED_AT_ONCE: usize = 1024;
const FILING_INTERVAL: Duration = Duration::from_secs(30);

/// A condition that holds for at least the events whose id or sender's id is `$1`, given its `hash` as `$2`.
pub const MAY_HAVE_ID: &str = "e.seq IN (
    SELECT event FROM hookseal_ids WHERE hash = $2 UNION ALL
    SELECT seq FROM hookseal_events WHERE seq > (SELECT event FROM hookseal_ids_end) AND $1 IN (id, sender_id))";

/// Six bytes, as SQLite stores it. Whoever finds a hash compares the id.
pub fn hash(id: &str) -> i64 {
    short_hash(&[id.as_bytes()]) >> 16
}

/// A hash and an event's number.
type Entry = (i64, i64);

fn entries<'a>(seq: i64, id: &'a str, sender_id: Option<&'a str>) -> impl Iterator<Item = Entry> {
    iter::once(id).chain(sender_id).map(move |id| (hash(id), seq))
}

/// Takes the number, the id and the sender's id of each event that is being removed.
pub fn forget<'a>(events: impl Iterator<Item = (i64, &'a str, Option<&'a str>)>) -> Statement<'static> {
    let entries = events.flat_map(|(seq, id, sender_id)| entries(seq, id, sender_id));
    Statement::each("DELETE FROM hookseal_ids WHERE hash = $1 AND event = $2", entries.map(|it| params![it.0, it.1]))
}

/// It follows a transaction as that goes, so drop it if one fails.
pub struct RecentIds {
    newest: BTreeSet<Entry>,
    last_seq: i64,
    /// On their way to the table, which will then be complete up to `filing_end`.
    filing: BTreeSet<Entry>,
    filing_end: i64,
    filed_at: Instant,
}

impl RecentIds {
    pub fn load(sql: &mut Session) -> Result<Self> {
        let last_seq = only(sql.query("SELECT event FROM hookseal_ids_end", params![])?)?.take()?;
        let (newest, filing) = Default::default();
        let mut ids = Self { newest, last_seq, filing, filing_end: last_seq, filed_at: Instant::now() };
        ids.catch_up(sql).map(|()| ids)
    }

    /// Learns of what other connections have stored.
    pub fn catch_up(&mut self, sql: &mut Session) -> Result<()> {
        loop {
            let select = "SELECT seq, id, sender_id FROM hookseal_events WHERE seq > $1 ORDER BY seq LIMIT 4096";
            let rows = sql.query(select, params![self.last_seq])?;
            if rows.is_empty() {
                return Ok(());
            }
            for mut row in rows {
                self.add(row.take()?, &row.salvage::<String>(), row.salvage::<Option<String>>().as_deref());
            }
            if self.newest.len() > 4 * MOST_UNFILED {
                self.file_all(sql)?;
            }
        }
    }

    pub fn add(&mut self, seq: i64, id: &str, sender_id: Option<&str>) {
        self.newest.extend(entries(seq, id, sender_id));
        self.last_seq = self.last_seq.max(seq);
    }

    /// The numbers of the events that may have one of these ids.
    pub fn candidates<'a>(&self, sql: &mut Session, ids: impl Iterator<Item = &'a str>) -> Result<Vec<i64>> {
        let hashes: Vec<_> = ids.map(hash).collect();
        let lists = hashes.iter().map(|&hash| params![hash]);
        let mut found = column(sql.one(Statement::each("SELECT event FROM hookseal_ids WHERE hash = $1", lists))?)?;
        for hash in hashes {
            let unfiled = [&self.newest, &self.filing].map(|set| set.range((hash, i64::MIN)..=(hash, i64::MAX)));
            found.extend(unfiled.into_iter().flatten().map(|&(_, seq)| seq));
        }
        Ok(found)
    }

    pub fn wants_filing(&self) -> bool {
        let enough = if self.filed_at.elapsed() < FILING_INTERVAL { MOST_UNFILED } else { FILED_AT_ONCE };
        !self.filing.is_empty() || self.newest.len() >= enough
    }

    pub fn file_some(&mut self, sql: &mut Session) -> Result<()> {
        if self.filing.is_empty() {
            (self.filing, self.filing_end) = (mem::take(&mut self.newest), self.last_seq);
        }
        let some = iter::from_fn(|| self.filing.pop_first()).take(FILED_AT_ONCE).map(|it| params![it.0, it.1]);
        // An event may have been forgotten while its id waited.
        let insert = "INSERT OR IGNORE INTO hookseal_ids SELECT $1, seq FROM hookseal_events WHERE seq = $2";
        sql.one(Statement::each(insert, some))?;
        if self.filing.is_empty() {
            sql.query("UPDATE hookseal_ids_end SET event = max(event, $1)", params![self.filing_end])?;
            self.filed_at = Instant::now();
        }
        Ok(())
    }

    pub fn file_all(&mut self, sql: &mut Session) -> Result<()> {
        while !(self.filing.is_empty() && self.newest.is_empty()) {
            self.file_some(sql)?;
        }
        Ok(())
    }
}
