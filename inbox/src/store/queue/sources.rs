//! How each source's application is faring, and which sources have work.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use super::report::{Outcome, Report};
use crate::error::Result;
use crate::store::database::Database;
use crate::store::session::Commit;
use crate::store::sql::{Row, Statement, column, distinct, params};
use crate::time::{Millis, millis};

/// A source is paused by a failure this long after the first of an unbroken run.
pub const PAUSE_AFTER: Duration = Duration::from_secs(72 * 3600);
/// A success breaks a run, and so does this long without a failure. The default schedule's waits are all shorter.
const LONGEST_GAP: Duration = Duration::from_secs(12 * 3600);
/// So many failures in a row are an outage, whatever they are.
const OUTAGE: i64 = 3;

/// What a source's latest attempts add up to.
#[derive(Default)]
struct Run {
    trouble_before_success: i64,
    succeeded_at: Option<Millis>,
    trouble: i64,
    first_failure: Option<Millis>,
    last_failure: Option<Millis>,
    rest_until: Option<Millis>,
}

impl Run {
    fn add(&mut self, report: &Report) {
        if report.succeeded() {
            self.trouble_before_success = self.trouble_before_success.max(self.trouble);
            (self.succeeded_at, self.trouble, self.first_failure) = (Some(report.ended_at), 0, None);
        } else if report.rest_until.is_some() {
            self.rest_until = self.rest_until.max(report.rest_until);
        } else if !matches!(report.outcome, Outcome::Damaged) {
            self.trouble += if report.outcome.shows_outage() { OUTAGE } else { 1 };
            self.first_failure.get_or_insert(report.ended_at);
            self.last_failure = Some(report.ended_at);
        }
    }
}

pub(super) fn track(reports: &[Report]) -> [Statement<'_>; 2] {
    // Sorted, so that all inboxes lock the rows in one order.
    let mut runs = BTreeMap::<&str, Run>::new();
    for report in reports {
        runs.entry(&report.lease.source).or_default().add(report);
    }
    let troubled = runs.iter().filter(|(_, run)| run.last_failure.or(run.rest_until).is_some());
    let add_rows = Statement::each(
        "INSERT INTO hookseal_sources (name) SELECT $1 {each} WHERE TRUE ON CONFLICT DO NOTHING",
        troubled.map(|(&source, _)| params![source]),
    );
    let is_unbroken = format!("$2 IS NULL AND ($5 IS NULL OR failed_at >= $5 - {})", millis(LONGEST_GAP));
    let update = format!(
        "UPDATE hookseal_sources SET
             recovered_at = CASE WHEN $2 IS NOT NULL AND trouble + $3 >= {OUTAGE} THEN $2 ELSE recovered_at END,
             trouble = CASE WHEN $2 IS NULL THEN trouble ELSE 0 END + $4,
             failing_since = CASE WHEN {is_unbroken} THEN COALESCE(failing_since, $5) ELSE $5 END,
             failed_at = COALESCE($6, failed_at),
             paused_at = COALESCE(paused_at, CASE WHEN {is_unbroken} AND failing_since <= $6 - {} THEN $6 END),
             resting_until = CASE WHEN $7 > COALESCE(resting_until, 0) THEN $7 ELSE resting_until END
         {{each}} WHERE name = $1 AND COALESCE(failing_since, $6, $7) IS NOT NULL",
        millis(PAUSE_AFTER)
    );
    let lists = runs.into_iter().map(|(source, run)| {
        let Run { trouble_before_success, succeeded_at, trouble, first_failure, last_failure, rest_until } = run;
        params![source, succeeded_at, trouble_before_success, trouble, first_failure, last_failure, rest_until]
    });
    [add_rows, Statement::each(update, lists)]
}

/// The names of sources. One that is idle is in no list, and costs nothing to survey.
pub struct Survey {
    pub due: Vec<String>,
    pub requested: Vec<String>,
    /// Back from an outage, with events that still wait out their schedule.
    pub recovering: Vec<String>,
    pub paused: HashSet<String>,
    pub resting: HashMap<String, Millis>,
}

/// It is a write, though it changes nothing, so that it fails when storing an event would.
pub fn survey(database: &mut Database, now: Millis) -> Result<Survey> {
    let ready = |time: &str, latest: Millis| {
        let waiting = format!("{time} IS NOT NULL AND is_held = 0");
        let select = format!(
            "{} SELECT value FROM found WHERE $1 >= (
                 SELECT {time} FROM hookseal_events WHERE source = value AND {waiting} ORDER BY {time} LIMIT 1)",
            distinct("source", &waiting)
        );
        Statement::new(select, params![latest])
    };
    let recovering = format!(
        "{} SELECT name FROM found JOIN hookseal_sources ON name = value WHERE recovered_at >= (
             SELECT stalled_at FROM hookseal_events WHERE source = name AND stalled_at IS NOT NULL
             ORDER BY stalled_at LIMIT 1)",
        distinct("source", "stalled_at IS NOT NULL")
    );
    let [_, due, requested, recovering, paused, resting] = database.write(Commit::Bookkeeping, |sql| {
        sql.run([
            Statement::new("DELETE FROM hookseal_activity WHERE FALSE", params![]),
            ready("due_at", now),
            ready("retry_requested_at", Millis::MAX),
            Statement::new(recovering, params![]),
            Statement::new("SELECT name FROM hookseal_sources WHERE paused_at IS NOT NULL", params![]),
            Statement::new("SELECT name, resting_until FROM hookseal_sources WHERE resting_until > $1", params![now]),
        ])
    })?;
    let names = |rows: Vec<Row>| rows.into_iter().map(|mut row| row.salvage()).collect();
    Ok(Survey {
        due: names(due),
        requested: names(requested),
        recovering: names(recovering),
        paused: column(paused)?.into_iter().collect(),
        resting: resting.into_iter().map(|mut row| (row.salvage(), row.salvage())).collect(),
    })
}
