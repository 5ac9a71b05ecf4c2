//! Leasing events for an attempt, and what each result does to the event and its source.

mod lease;
mod report;
mod sources;

pub use lease::{Demand, Kind, Lease, Payload, Work, load, renew};
pub use report::{Answer, Outcome, Report};
pub use sources::{PAUSE_AFTER, Survey, survey};

use super::activity::Happening;
use super::database::Database;
use super::session::Commit;
use crate::error::Result;
use crate::time::Millis;

#[derive(Default)]
pub struct Turn {
    pub reports: Vec<Report>,
    /// Leases on which no attempt was made.
    pub unused: Vec<Lease>,
    pub demands: Vec<Demand>,
    /// Read no body along with the leases, so that one that cannot be read fails alone.
    pub leaves_bodies: bool,
}

impl Turn {
    pub fn has_results(&self) -> bool {
        !(self.reports.is_empty() && self.unused.is_empty())
    }
}

pub struct Leased {
    pub work: Vec<Work>,
    /// Whether some events were left for their size, though there was room for them.
    pub is_cut_short: bool,
}

/// Records finished attempts and leases due events, for all sources in one transaction of two round trips. After an
/// error, pass the same reports again.
pub fn turn(database: &mut Database, now: Millis, turn: &Turn) -> Result<Leased> {
    let (work, is_cut_short) = database.write(Commit::Bookkeeping, |sql| {
        let mut results = report::record(sql, &turn.reports, &turn.unused);
        results.extend(sources::track(&turn.reports));
        lease::take(sql, &results, now, &turn.demands, turn.leaves_bodies)
    })?;
    for report in &turn.reports {
        let happening = if report.succeeded() { Happening::Delivered } else { Happening::Failure };
        database.tally.count(&report.lease.source, report.ended_at, happening);
    }
    Ok(Leased { work, is_cut_short })
}
