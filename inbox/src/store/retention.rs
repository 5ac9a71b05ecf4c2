//! Forgetting: first finished deliveries, with the body once the last is gone, and later the key.

use std::collections::BTreeSet;

use super::database::Database;
use super::ids;
use super::indexed::IS_FINISHED;
use super::session::Commit;
use super::sql::{Row, Statement, column, distinct, params};
use super::state::State;
use crate::error::Result;
use crate::event::Address;
use crate::time::Millis;

/// Few enough that senders do not notice the wait.
const BATCH: i64 = 250;
const BATCH_BYTES: i64 = 2 * 1024 * 1024;

/// The destinations that have something to prune. A source's skipped events have one with no name.
pub fn overdue(database: &mut Database, cutoff: Millis) -> Result<Vec<Address>> {
    let select = format!(
        "{} SELECT value FROM found WHERE $1 > (
             SELECT min(finished_at) FROM hookseal_deliveries WHERE destination = value AND {IS_FINISHED})",
        distinct("destination", IS_FINISHED)
    );
    database.read(|sql| column(sql.query(select, params![cutoff])?))
}

/// Removes some of the deliveries that finished before `cutoff`, and says how many. Call it until that is none.
pub fn prune(database: &mut Database, destination: &Address, cutoff: Millis) -> Result<usize> {
    let expired = format!("{IS_FINISHED} AND leaving_until IS NULL");
    let select = format!(
        "SELECT d.seq, event, state, size FROM hookseal_deliveries d LEFT JOIN hookseal_events e ON e.seq = event
         WHERE destination = $1 AND finished_at < $2 AND {expired} LIMIT {BATCH}"
    );
    database.write(Commit::Bookkeeping, |sql| {
        let mut bytes = 0;
        let within_size = |mut row: Row| {
            let found: (i64, i64, String) = (row.salvage(), row.salvage(), row.salvage());
            (bytes < BATCH_BYTES).then(|| bytes += row.salvage::<i64>()).map(|()| found)
        };
        let rows = sql.query(select, params![destination.as_str(), cutoff])?.into_iter().map_while(within_size);
        let rows: Vec<_> = rows.collect();
        let (seqs, events): (BTreeSet<_>, BTreeSet<_>) = rows.iter().map(|&(seq, event, _)| (seq, event)).unzip();
        let skipped = rows.iter().filter(|(.., state)| state == State::Skipped.name());
        let for_events = |sql: String| Statement::each(sql, events.iter().map(|&event| params![event]));
        let is_unused = "(SELECT seq FROM hookseal_deliveries WHERE event = $1 LIMIT 1) IS NULL";
        sql.commit([
            // A replay takes the same lock, so none gets a body that is about to go.
            for_events("SELECT seq FROM hookseal_events WHERE seq = $1 {lock}".into()),
            Statement::each(
                format!(
                    "DELETE FROM hookseal_deliveries WHERE seq IN (SELECT $1 {{each}}) AND {}",
                    unindexed(&expired)
                ),
                seqs.iter().map(|&seq| params![seq]),
            ),
            for_events(format!("DELETE FROM hookseal_payloads WHERE event IN (SELECT $1 {{each}} WHERE {is_unused})")),
            for_events(format!("UPDATE hookseal_events SET is_pruned = 1 {{each}} WHERE seq = $1 AND {is_unused}")),
            // No destination has had these, and now only the sender can send them again. So `forget` takes them next.
            Statement::each(
                "UPDATE hookseal_events SET received_at = 0 {each} WHERE seq = $1 AND is_pruned + 0 = 1 AND erased_at IS NULL",
                skipped.map(|&(_, event, _)| params![event]),
            ),
        ])?;
        Ok(seqs.len())
    })
}

/// Keeps the planner from a partial index that the condition would allow.
fn unindexed(condition: &str) -> String {
    format!("CASE WHEN {condition} THEN 1 END = 1")
}

/// Forgets the keys of some pruned events that came before `cutoff`, and says how many. Call it until that is none.
pub fn forget(database: &mut Database, sources: &[String], cutoff: Millis) -> Result<usize> {
    let select = format!(
        "SELECT seq, id, sender_id FROM hookseal_events WHERE source = $1 AND is_pruned = 1 AND received_at < $2
         LIMIT {BATCH}"
    );
    let select = Statement::each(select, sources.iter().map(|source| params![&**source, cutoff]));
    let rows = database.read(|sql| sql.one(select))?.into_iter().take(BATCH as usize);
    let mut events: Vec<(i64, String, Option<String>)> =
        rows.map(|mut row| (row.salvage(), row.salvage(), row.salvage())).collect();
    events.sort_unstable();
    if !events.is_empty() {
        database.write(Commit::Bookkeeping, |sql| {
            let filed = events.iter().filter(|_| sql.dialect().has_one_writer);
            let unfile = ids::forget(filed.map(|(seq, id, sender_id)| (*seq, &**id, sender_id.as_deref())));
            let seqs = events.iter().map(|event| params![event.0]);
            sql.commit([unfile, Statement::each("DELETE FROM hookseal_events WHERE seq IN (SELECT $1 {each})", seqs)])
        })?;
    }
    Ok(events.len())
}
