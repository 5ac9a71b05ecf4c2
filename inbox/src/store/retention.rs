//! Forgetting events that were delivered or cancelled long ago.

use super::database::Database;
use super::ids;
use super::session::Commit;
use super::sql::{Row, Statement, column, params};
use crate::error::Result;
use crate::time::Millis;

/// Few enough that senders do not notice the wait.
const BATCH: i64 = 250;
const BATCH_BYTES: i64 = 2 * 1024 * 1024;
const EXPIRED: &str = "FROM hookseal_events WHERE source = $1 AND finished_at < $2 AND retry_requested_at IS NULL";

/// Those of `sources` that have something to prune.
pub fn overdue(database: &mut Database, sources: &[String], cutoff: Millis) -> Result<Vec<String>> {
    let lists = sources.iter().map(|source| params![&**source, cutoff]);
    database.read(|sql| column(sql.one(Statement::each(format!("SELECT source {EXPIRED} LIMIT 1"), lists))?))
}

/// Removes some of the events that finished before `cutoff`, and says how many. Call it until that is none.
pub fn prune(database: &mut Database, source: &str, cutoff: Millis) -> Result<usize> {
    database.write(Commit::Bookkeeping, |sql| {
        let select = format!("SELECT seq, id, sender_id, size {EXPIRED} LIMIT {BATCH} {{skip_locked}}");
        let mut bytes = 0;
        let event = |mut row: Row| {
            let event: (i64, String, Option<String>) = (row.salvage(), row.salvage(), row.salvage());
            (bytes < BATCH_BYTES).then(|| bytes += row.salvage::<i64>()).map(|()| event)
        };
        let events: Vec<_> = sql.query(select, params![source, cutoff])?.into_iter().map_while(event).collect();
        let filed = events.iter().filter(|_| sql.dialect().has_one_writer);
        let forget = ids::forget(filed.map(|(seq, id, sender_id)| (*seq, &**id, sender_id.as_deref())));
        let seqs = events.iter().map(|event| params![event.0]);
        sql.commit([forget, Statement::each("DELETE FROM hookseal_events WHERE seq IN (SELECT $1 {each})", seqs)])?;
        Ok(events.len())
    })
}
