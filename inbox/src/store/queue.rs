//! Leasing events for an attempt, and what each result does to the event and its source.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Database;
use super::database::Commit;
use super::sql::{Driver, column, only, params};
use crate::error::Result;
use crate::event::Headers;
use crate::schedule::Schedule;
use crate::time::{Millis, millis};

/// A source is paused by a failure this long after the first of an unbroken run.
pub const PAUSE_AFTER: Duration = Duration::from_secs(72 * 3600);
/// A lease outlasts the attempt's time-out by this much, for the commits before and after.
pub const LEASE_SLACK: Duration = Duration::from_secs(5);
/// An attempt that began late is cut off this long before its lease ends.
const CUTOFF_MARGIN: Duration = Duration::from_secs(1);
/// Once this much is leased, the rest waits for the next turn, so that reading bodies does not use up the leases.
const MAX_TURN_BYTES: i64 = 16 * 1024 * 1024;

/// Room for more attempts.
pub struct Demand {
    pub source: String,
    pub slots: usize,
    pub timeout: Duration,
}

/// The sole right to forward an event, for a while.
#[derive(Clone)]
pub struct Lease {
    seq: i64,
    pub source: String,
    pub id: String,
    /// The attempt's number, from 1. A result that comes after a later attempt began does not move the schedule.
    pub number: i64,
    pub is_manual: bool,
    failures: i64,
    /// The attempt must be over by then.
    pub cutoff: Instant,
}

pub struct Work {
    pub lease: Lease,
    pub sender_id: Option<String>,
    pub headers: Headers,
    pub body: Vec<u8>,
}

/// The application's status, or why there is none.
pub type Reply = std::result::Result<u16, String>;

#[derive(Clone)]
pub struct Report {
    pub lease: Lease,
    pub reply: Reply,
    pub ended_at: Millis,
    /// After a scheduled attempt that failed: the next one, if any is left.
    pub next_at: Option<Millis>,
}

impl Report {
    pub fn new(lease: Lease, reply: Reply, ended_at: Millis, schedule: &Schedule) -> Self {
        let delay = schedule.delay_after(lease.failures as usize).filter(|_| !lease.is_manual);
        Self { lease, reply, ended_at, next_at: delay.map(|delay| ended_at + millis(delay)) }
    }

    pub fn succeeded(&self) -> bool {
        matches!(self.reply, Ok(200..300))
    }
}

pub struct Turn {
    pub work: Vec<Work>,
    pub paused: Vec<String>,
}

/// Records finished attempts and leases due events, in one transaction. After an error, pass the same reports again.
pub fn turn(database: &mut Database, now: Millis, reports: &[Report], demands: &[Demand]) -> Result<Turn> {
    database.write(Commit::Bookkeeping, |sql| {
        record(sql, reports)?;
        track_failures(sql, reports)?;
        let paused = paused(sql)?;
        let mut work = Vec::new();
        for demand in demands.iter().filter(|demand| demand.slots > 0 && !paused.contains(&demand.source)) {
            work.extend(lease(sql, now, demand)?);
        }
        Ok(Turn { work, paused })
    })
}

pub(super) fn paused(sql: &mut dyn Driver) -> Result<Vec<String>> {
    column(sql.query("SELECT name FROM hookseal_sources WHERE paused_at IS NOT NULL ORDER BY name", params![])?)
}

fn record(sql: &mut dyn Driver, reports: &[Report]) -> Result<()> {
    let (mut attempts, mut delivered, mut manual_failures, mut failures) = (vec![], vec![], vec![], vec![]);
    for report in reports {
        let Lease { seq, number, is_manual, .. } = report.lease;
        let status = report.reply.as_ref().ok().map(|&status| i64::from(status));
        attempts.push(params![seq, number, report.ended_at, status, report.reply.as_ref().err().map(String::as_str)]);
        if report.succeeded() {
            delivered.push(params![seq, report.ended_at]);
        } else if is_manual {
            manual_failures.push(params![seq, number]);
        } else {
            let state = if report.next_at.is_some() { "pending" } else { "failed" };
            failures.push(params![seq, number, state, report.next_at]);
        }
    }
    sql.each(
        "UPDATE hookseal_events SET state = 'delivered', delivered_at = $2, due_at = NULL, retry_requested_at = NULL,
         leased_until = NULL WHERE seq = $1",
        &delivered,
    )?;
    sql.each(
        "UPDATE hookseal_events SET retry_requested_at = NULL, leased_until = NULL
         WHERE seq = $1 AND attempts = $2 AND leased_until IS NOT NULL",
        &manual_failures,
    )?;
    sql.each(
        "UPDATE hookseal_events SET state = $3, due_at = $4, failures = failures + 1, leased_until = NULL
         WHERE seq = $1 AND attempts = $2 AND leased_until IS NOT NULL",
        &failures,
    )?;
    sql.each(
        "UPDATE hookseal_attempts SET ended_at = $3, status = $4, error = $5 WHERE event = $1 AND number = $2",
        &attempts,
    )?;
    Ok(())
}

fn track_failures(sql: &mut dyn Driver, reports: &[Report]) -> Result<()> {
    // Sorted, so that all inboxes lock the rows in one order.
    let mut by_source = BTreeMap::<&str, Vec<&Report>>::new();
    for report in reports {
        by_source.entry(&report.lease.source).or_default().push(report);
    }
    for (source, reports) in by_source {
        let last_success = reports.iter().rposition(|report| report.succeeded());
        if last_success.is_some() {
            let reset =
                "UPDATE hookseal_sources SET failing_since = NULL WHERE name = $1 AND failing_since IS NOT NULL";
            sql.query(reset, params![source])?;
        }
        let failures = &reports[last_success.map_or(0, |index| index + 1)..];
        if let (Some(first), Some(last)) = (failures.first(), failures.last()) {
            sql.query(
                "INSERT INTO hookseal_sources (name, failing_since) VALUES ($1, $2)
                 ON CONFLICT (name) DO UPDATE SET failing_since = $2 WHERE hookseal_sources.failing_since IS NULL",
                params![source, first.ended_at],
            )?;
            sql.query(
                "UPDATE hookseal_sources SET paused_at = $2 WHERE name = $1 AND paused_at IS NULL AND failing_since <= $3",
                params![source, last.ended_at, last.ended_at - millis(PAUSE_AFTER)],
            )?;
        }
    }
    Ok(())
}

fn lease(sql: &mut dyn Driver, now: Millis, demand: &Demand) -> Result<Vec<Work>> {
    let length = demand.timeout + LEASE_SLACK;
    // Read before the database's clock is, so that the cutoff can only be early.
    let cutoff = Instant::now() + length - CUTOFF_MARGIN;
    let database_now: Millis = only(sql.query(sql.dialect().clock, params![])?)?.take()?;
    let leases = choose(sql, now, database_now, demand, cutoff)?;

    let terms: Vec<_> = leases.iter().map(|it| params![it.seq, it.number, database_now + millis(length)]).collect();
    sql.each("UPDATE hookseal_events SET attempts = $2, leased_until = $3 WHERE seq = $1", &terms)?;
    let kind = |lease: &Lease| if lease.is_manual { "manual" } else { "scheduled" };
    let attempts: Vec<_> = leases.iter().map(|lease| params![lease.seq, lease.number, kind(lease), now]).collect();
    sql.each("INSERT INTO hookseal_attempts (event, number, kind, started_at) VALUES ($1, $2, $3, $4)", &attempts)?;
    let payloads = sql.each(
        "SELECT sender_id, headers, body FROM hookseal_events JOIN hookseal_payloads ON event = seq WHERE seq = $1",
        &leases.iter().map(|lease| params![lease.seq]).collect::<Vec<_>>(),
    )?;
    let work = leases.into_iter().zip(payloads).map(|(lease, rows)| {
        let mut row = only(rows)?;
        Ok(Work { lease, sender_id: row.take()?, headers: Headers(row.take()?), body: row.take()? })
    });
    work.collect()
}

/// Manual retries first, then the longest overdue.
fn choose(
    sql: &mut dyn Driver,
    now: Millis,
    database_now: Millis,
    demand: &Demand,
    cutoff: Instant,
) -> Result<Vec<Lease>> {
    let (mut leases, mut bytes) = (Vec::new(), 0);
    for (is_manual, latest, which) in [
        (true, Millis::MAX, "retry_requested_at <= $3 ORDER BY retry_requested_at"),
        (false, now, "due_at <= $3 AND retry_requested_at IS NULL ORDER BY due_at"),
    ] {
        let select = format!(
            "SELECT seq, id, attempts + 1, failures, size FROM hookseal_events
             WHERE source = $1 AND (leased_until IS NULL OR leased_until <= $2) AND {which} LIMIT $4{}",
            sql.dialect().skip_locked
        );
        let slots = (demand.slots - leases.len()) as i64;
        for mut row in sql.query(&select, params![&*demand.source, database_now, latest, slots])? {
            let (seq, id, number, failures) = (row.take()?, row.take()?, row.take()?, row.take()?);
            leases.push(Lease { seq, source: demand.source.clone(), id, number, is_manual, failures, cutoff });
            bytes += row.take::<i64>()?;
            if bytes >= MAX_TURN_BYTES {
                return Ok(leases);
            }
        }
    }
    Ok(leases)
}
