//! Events with one ordering key go out one at a time.
//!
//! Those that are owed an attempt stand in a line, where all but one are held. Whoever changes a line first takes its
//! lock, and afterwards lets the line advance, so leasing need know nothing of order.

use super::session::Session;
use super::sql::{Statement, params};
use crate::time::Millis;

/// Keys share this many locks, since PostgreSQL has room for only so many.
pub const LOCKS: i64 = 256;

pub fn lock(sql: &Session, keys: impl IntoIterator<Item = i64>) -> Statement<'static> {
    sql.locks(keys.into_iter().map(|key| key.rem_euclid(LOCKS)))
}

/// Frees the oldest event of each line that has none free. It waits out the lease, if one is given, of an event that
/// left the line while in flight.
pub fn advance(lines: impl IntoIterator<Item = (i64, Option<Millis>)>) -> Statement<'static> {
    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort_unstable_by(|a, b| b.cmp(a));
    lines.dedup_by_key(|(key, _)| *key);
    Statement::each(
        "UPDATE hookseal_events SET is_held = 0, leased_until = $2 {each} WHERE is_held <> 0 AND seq = (
             SELECT seq FROM hookseal_events
             WHERE order_key = $1 AND (due_at IS NOT NULL OR retry_requested_at IS NOT NULL)
             ORDER BY is_held, seq LIMIT 1)",
        lines.into_iter().map(|(key, leased_until)| params![key, leased_until]),
    )
}

/// Asks for one manual attempt for each event. While one is owed, asking again adds none.
pub fn request_attempts(seqs: impl IntoIterator<Item = i64>, now: Millis) -> Statement<'static> {
    Statement::each(
        "UPDATE hookseal_events SET retry_requested_at = COALESCE(retry_requested_at, $2), is_held = CASE
             WHEN order_key IS NOT NULL AND due_at IS NULL AND retry_requested_at IS NULL THEN 1 ELSE is_held END
         {each} WHERE seq = $1 AND state <> 'cancelled' AND erased_at IS NULL RETURNING seq",
        seqs.into_iter().map(|seq| params![seq, now]),
    )
}
