//! The statements that ask for an attempt, or end a delivery's attempts. Take the locks of their lines first.

use std::collections::BTreeSet;

use super::indexed::IN_LINE;
use super::sql::{Statement, params};
use crate::scheduler::Clock;

/// Asks for one manual attempt for each delivery, and gives its number. While one is owed, asking again adds none.
pub fn request_attempts(seqs: impl IntoIterator<Item = i64>, clock: &Clock) -> Statement<'static> {
    let update = format!(
        "UPDATE hookseal_deliveries SET retry_requested_at = COALESCE(retry_requested_at, $2),
             is_held = CASE WHEN order_key IS NOT NULL AND NOT {IN_LINE} THEN 1 ELSE is_held END
         {{each}} WHERE seq = $1 AND state || '' IN ('pending', 'failed', 'delivered')
             AND (SELECT erased_at FROM hookseal_events e WHERE e.seq = hookseal_deliveries.event) IS NULL
         RETURNING seq"
    );
    let wall = clock.timer.wall();
    Statement::each(update, BTreeSet::from_iter(seqs).into_iter().map(|seq| params![seq, wall]))
}

#[derive(Clone, Copy)]
pub enum Stop {
    Cancel,
    /// A replay takes its place.
    Replace,
    Erase,
}

/// Gives the number of each delivery that it stops. An attempt in flight goes on, and counts only if it succeeds.
pub fn stop(why: Stop, seqs: impl IntoIterator<Item = i64>, clock: &Clock) -> Statement<'static> {
    // The joined text keeps the planner from the index on states.
    let (state, or) = match why {
        Stop::Cancel => ("cancelled", "FALSE"),
        Stop::Replace => ("replaced", "state || '' = 'skipped'"),
        Stop::Erase => ("cancelled", "retry_requested_at IS NOT NULL"),
    };
    let update = format!(
        "UPDATE hookseal_deliveries SET state = CASE state WHEN 'delivered' THEN state ELSE '{state}' END,
             changed_at = $2, finished_at = COALESCE(finished_at, $3), due_at = NULL, stalled_at = NULL,
             retry_requested_at = NULL, leaving_until = CASE WHEN order_key IS NOT NULL THEN leased_until END
         {{each}} WHERE seq = $1 AND (state || '' IN ('pending', 'failed') OR {or}) RETURNING seq"
    );
    let (now, wall) = (clock.now(), clock.timer.wall());
    Statement::each(update, BTreeSet::from_iter(seqs).into_iter().map(|seq| params![seq, now, wall]))
}
