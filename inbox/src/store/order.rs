//! A destination's deliveries with one ordering key go out one at a time.
//!
//! Those that are owed an attempt, or still in one, stand in a line, where all but one are held. Whoever changes a line
//! first takes its lock, and afterwards lets the line advance, so leasing need know nothing of order.

use super::indexed::IN_LINE;
use super::session::Session;
use super::sql::{Statement, params};
use crate::event::Address;

/// Keys share this many locks, since PostgreSQL has room for only so many.
pub const LOCKS: i64 = 256;
/// The assignment for a delivery whose last attempt is over. Erasing it had to leave the key until now.
pub const LEAVE: &str = "leased_until = NULL, leaving_until = NULL, order_key = (
    SELECT hookseal_deliveries.order_key FROM hookseal_events e
    WHERE e.seq = hookseal_deliveries.event AND erased_at IS NULL)";

/// The lines that a transaction changes.
pub struct Lines<'a>(Vec<(i64, &'a str)>);

impl<'a> Lines<'a> {
    pub fn of(deliveries: impl IntoIterator<Item = (&'a Address, Option<i64>)>) -> Self {
        let mut lines: Vec<_> = deliveries.into_iter().filter_map(|(to, key)| Some((key?, to.as_str()))).collect();
        lines.sort_unstable();
        lines.dedup();
        Self(lines)
    }

    pub fn lock(&self, sql: &Session) -> Statement<'static> {
        sql.locks(self.0.iter().map(|(key, _)| key.rem_euclid(LOCKS)))
    }

    /// Frees the oldest delivery of each line that has none free.
    pub fn advance(&self) -> Statement<'a> {
        let update = format!(
            "UPDATE hookseal_deliveries SET is_held = 0 {{each}} WHERE is_held <> 0 AND seq = (
                 SELECT seq FROM hookseal_deliveries WHERE order_key = $1 AND destination = $2 AND {IN_LINE}
                 ORDER BY is_held, seq LIMIT 1)"
        );
        Statement::each(update, self.0.iter().map(|&(key, destination)| params![key, destination]))
    }
}
