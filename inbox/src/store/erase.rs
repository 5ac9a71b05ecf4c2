//! Stopping events, and removing their content.

use std::collections::{BTreeSet, HashMap};
use std::thread;
use std::time::{Duration, Instant};

use super::database::Database;
use super::inspect::{self, Summary};
use super::order;
use super::session::{Commit, Session};
use super::sql::{Statement, only, params};
use crate::error::{Error, Result, usage};
use crate::event::{self, Headers};
use crate::time::Millis;

/// A SQLite file up to this size is rewritten in about a second, for which senders can wait.
const REWRITTEN_BYTES: i64 = 128 * 1024 * 1024;
const CHECKPOINT_PATIENCE: Duration = Duration::from_secs(20);

/// Says how many were pending or failed. An attempt in flight goes on, and counts only if it succeeds.
pub(super) fn cancel(sql: &mut Session, events: &[Summary], now: Millis) -> Result<usize> {
    let seqs: BTreeSet<_> = events.iter().map(|event| event.seq).collect();
    let update = Statement::each(
        "UPDATE hookseal_events SET due_at = NULL, retry_requested_at = NULL, stalled_at = NULL,
             finished_at = COALESCE(finished_at, $2), state = CASE state WHEN 'delivered' THEN state ELSE 'cancelled' END
         {each} WHERE seq = $1 RETURNING state, order_key, leased_until",
        seqs.into_iter().map(|seq| params![seq, now]),
    );
    let [_, rows] = sql.run([order::lock(sql, events.iter().filter_map(|event| event.order_key)), update])?;
    let (mut count, mut lines) = (0, Vec::new());
    for mut row in rows {
        count += usize::from(row.salvage::<String>() == "cancelled");
        lines.extend(row.salvage::<Option<i64>>().map(|key| (key, row.salvage())));
    }
    sql.one(order::advance(lines)).map(|_| count)
}

/// Knows the refused requests by their bodies' digests and their headers' values, since no index does.
#[derive(Default)]
pub(super) struct Eraser {
    refused: HashMap<i64, Vec<i64>>,
    last_refused: i64,
}

impl Eraser {
    /// Erases the events, with the events that they replay and all replays of those. Says how many it was given.
    pub fn erase(&mut self, database: &mut Database, events: &[Summary], now: Millis) -> Result<usize> {
        let mut family = events.to_vec();
        for event in events {
            if let Some(first_id) = &event.replay_of {
                let found = inspect::find(database, first_id, Some(&event.source))?;
                family.extend(found.into_iter().filter(|first| first.id == *first_id));
            }
        }
        // The copies go first, while there are bodies to know them by.
        self.remove_refused_copies(database, &family)?;
        while !family.is_empty() {
            database.write(Commit::Durable, |sql| remove_content(sql, &family, now))?;
            family.clear();
            for event in events {
                let replays = inspect::replays_of(database, event.first_id(), Some(&event.source))?;
                family.extend(replays.into_iter().filter(|replay| replay.erased_at.is_none()));
            }
        }
        Ok(events.len())
    }

    /// A copy has the same body, or came to the same source and tenant with the event's id in a header.
    fn remove_refused_copies(&mut self, database: &mut Database, events: &[Summary]) -> Result<()> {
        self.read_refused(database)?;
        let mut copies = Vec::new();
        for event in events.iter().filter(|_| self.last_refused > 0) {
            let id = event.sender_id.as_deref().unwrap_or(event.first_id());
            let by_body = event::digest(&[&inspect::payload(database, event)?.1]);
            let by_id = header_mark(&event.source, event.tenant.as_deref(), id.as_bytes());
            let marks = [event::short_hash(&[&by_body]), by_id];
            copies.extend(marks.iter().filter_map(|mark| self.refused.remove(mark)).flatten());
        }
        if copies.is_empty() { Ok(()) } else { super::refused::remove(database, &copies) }
    }

    fn read_refused(&mut self, database: &mut Database) -> Result<()> {
        let select =
            "SELECT seq, digest, source, tenant, headers FROM hookseal_refused WHERE seq > $1 ORDER BY seq LIMIT 250";
        loop {
            let rows = database.read(|sql| sql.query(select, params![self.last_refused]))?;
            if rows.is_empty() {
                return Ok(());
            }
            for mut row in rows {
                self.last_refused = row.take()?;
                let by_body = event::short_hash(&[&row.salvage::<Vec<u8>>()]);
                let (source, tenant, headers) =
                    (row.salvage::<String>(), row.salvage::<Option<String>>(), Headers(row.salvage()));
                let ids = headers.iter().filter(|(name, _)| *name != b"content-length");
                for mark in ids.map(|(_, value)| header_mark(&source, tenant.as_deref(), value)).chain([by_body]) {
                    self.refused.entry(mark).or_default().push(self.last_refused);
                }
            }
        }
    }
}

fn header_mark(source: &str, tenant: Option<&str>, value: &[u8]) -> i64 {
    event::short_hash(&[source.as_bytes(), tenant.unwrap_or_default().as_bytes(), value.trim_ascii()])
}

fn remove_content(sql: &mut Session, events: &[Summary], now: Millis) -> Result<()> {
    cancel(sql, events, now)?;
    let statements = [
        "UPDATE hookseal_events SET erased_at = COALESCE(erased_at, $2), order_key = NULL {each} WHERE seq = $1",
        "UPDATE hookseal_attempts SET answer = NULL {each} WHERE event = $1",
        "DELETE FROM hookseal_payloads WHERE event IN (SELECT $1 {each})",
    ];
    let seqs: BTreeSet<_> = events.iter().map(|event| event.seq).collect();
    sql.commit(statements.map(|it| Statement::each(it, seqs.iter().map(|&seq| params![seq, now])))).map(drop)
}

/// Clears SQLite's files of what was removed, and gives a note if some may be left.
///
/// SQLite zeroes what it deletes. But earlier, in moving a row within a page, it may have left a copy in the page's
/// unused space, which only rewriting the file removes.
pub(super) fn scrub(database: &mut Database) -> Result<Option<String>> {
    if !database.has_one_writer() {
        return Ok(None);
    }
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    if database.read(|sql| only(sql.query(size, params![])?)?.take::<i64>())? <= REWRITTEN_BYTES {
        return vacuum(database).map(|()| None);
    }
    database.read(empty_log)?;
    Ok(Some(
        "The content is overwritten. In a file this large, SQLite's unused space may still hold a stray copy. To rule \
         that out, run `hookseal inbox erase --vacuum`; senders get 503 while it rewrites the file."
            .into(),
    ))
}

pub fn vacuum(database: &mut Database) -> Result<()> {
    if !database.has_one_writer() {
        return usage("--vacuum is for SQLite. PostgreSQL's own VACUUM reuses the space of what was erased.");
    }
    database.read(|sql| sql.script("PRAGMA temp_store = FILE; VACUUM").and_then(|()| empty_log(sql)))
}

/// SQLite refuses at once while another connection is at a checkpoint of its own.
fn empty_log(sql: &mut Session) -> Result<()> {
    let began = Instant::now();
    while only(sql.query("PRAGMA wal_checkpoint(TRUNCATE)", params![])?)?.take::<i64>()? != 0 {
        if began.elapsed() > CHECKPOINT_PATIENCE {
            return Err(Error::Failed(
                "The content is erased, but another program is reading the store, so its -wal file still has a copy. \
                 Erase again once that is done."
                    .into(),
            ));
        }
        thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}
