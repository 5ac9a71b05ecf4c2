//! Taking the sole right to forward an event, for a while.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::event::{Headers, LARGE_BODY_BYTES};
use crate::store::database::Database;
use crate::store::session::{Commit, Session};
use crate::store::sql::{Row, Statement, column, only, params};
use crate::time::{Millis, millis};

/// A lease outlasts the attempt's time-out by this much, for the commits before and after.
const LEASE_SLACK: Duration = Duration::from_secs(5);
/// An attempt is cut off this long before its lease ends.
const CUTOFF_MARGIN: Duration = Duration::from_secs(1);
/// Once this much is leased, the rest waits for the next turn.
const MAX_TURN_BYTES: i64 = 4 * 1024 * 1024;
/// How the databases speak of a broken page.
const SIGNS_OF_DAMAGE: [&str; 5] = ["malformed", "corrupt", "invalid page", "missing chunk", "unexpected chunk"];

/// Room for more attempts.
pub struct Demand {
    pub source: String,
    pub slots: usize,
    /// Whether to look for manual retries.
    pub takes_manual: bool,
    /// How many of the slots may go to events that an outage left waiting.
    pub early_slots: usize,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Manual,
    /// Ahead of the schedule, since the application is back.
    Early,
    Scheduled,
}

#[derive(Clone)]
pub struct Lease {
    pub(super) seq: i64,
    pub source: String,
    pub id: String,
    /// The attempt's number, from 1. A result that comes after a later attempt began does not move the schedule.
    pub number: i64,
    pub kind: Kind,
    pub received_at: Millis,
    pub(super) order_key: Option<i64>,
    pub(super) plan: Plan,
    /// By the database's clock.
    pub(super) until: Millis,
    /// The attempt must be over by then.
    pub cutoff: Instant,
}

/// The columns that decide an event's next attempt.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub due_at: Option<Millis>,
    pub failures: i64,
    pub stalled_at: Option<Millis>,
    pub early_attempts: i64,
    pub deferred_since: Option<Millis>,
}

impl Lease {
    /// Whether a success would be the event's first.
    pub fn is_pending(&self) -> bool {
        self.plan.due_at.is_some()
    }
}

pub struct Work {
    pub lease: Lease,
    pub sender_id: Option<String>,
    pub tenant: Option<String>,
    pub replay_of: Option<String>,
    pub payload: Payload,
    size: i64,
}

pub enum Payload {
    Read(Headers, Vec<u8>),
    /// To be had from `load`, on a connection that nothing else waits for.
    Unread,
    Damaged,
}

/// Runs `first`, leases what the demands ask for, and commits. It also says whether it stopped for size.
pub(super) fn take(
    sql: &mut Session,
    first: &[Statement],
    now: Millis,
    demands: &[Demand],
    leaves_bodies: bool,
) -> Result<(Vec<Work>, bool)> {
    // Read before the database's clock is, so that a cutoff can only be early.
    let began = Instant::now();
    let [clock, manual, early, scheduled] = sql.run_after(
        first,
        [
            Statement::new("SELECT {clock}", params![]),
            candidates(Kind::Manual, now, demands),
            candidates(Kind::Early, now, demands),
            candidates(Kind::Scheduled, now, demands),
        ],
    )?;
    let clocks = (only(clock)?.take()?, began);
    let mut taken: HashMap<_, _> = demands.iter().map(|demand| (&*demand.source, (demand, 0))).collect();
    let mut ranked = Vec::new();
    for (kind, rows) in [(Kind::Manual, manual), (Kind::Early, early), (Kind::Scheduled, scheduled)] {
        for mut row in rows {
            if let Some((demand, count)) = taken.get_mut(&*row.take::<String>()?)
                && *count < demand.slots
            {
                *count += 1;
                ranked.push((*count, read_work(row, kind, demand, clocks)?));
            }
        }
    }
    // Every source gets its first event before any gets its second.
    ranked.sort_by_key(|(rank, _)| *rank);
    let is_read_now = |work: &Work| !leaves_bodies && work.size < LARGE_BODY_BYTES as i64;
    let (found, mut bytes) = (ranked.len(), 0);
    let fits = |work: &Work| {
        bytes += if is_read_now(work) { work.size.max(0) } else { 0 };
        bytes <= MAX_TURN_BYTES
    };
    let mut work: Vec<_> = ranked.into_iter().map(|(_, work)| work).take_while(fits).collect();

    let mut payloads = commit(sql, &work, now, is_read_now)?;
    for work in work.iter_mut().filter(|work| is_read_now(work) && matches!(work.payload, Payload::Unread)) {
        work.payload = payloads.remove(&work.lease.seq).unwrap_or(Payload::Damaged);
    }
    let is_cut_short = work.len() < found;
    Ok((work, is_cut_short))
}

fn candidates(kind: Kind, now: Millis, demands: &[Demand]) -> Statement<'_> {
    let which = match kind {
        Kind::Manual => "retry_requested_at IS NOT NULL AND is_held = 0 ORDER BY retry_requested_at, seq",
        // The sum keeps the planner from the index on due_at.
        Kind::Early => {
            "stalled_at <= (SELECT recovered_at FROM hookseal_sources WHERE name = $1)
             AND due_at + 0 > $2 AND retry_requested_at IS NULL ORDER BY stalled_at"
        }
        Kind::Scheduled => "due_at <= $2 AND is_held = 0 AND retry_requested_at IS NULL ORDER BY due_at, seq",
    };
    let select = format!(
        "SELECT source, seq, id, attempts + 1, received_at, order_key, due_at, failures, stalled_at, early_attempts,
             deferred_since, sender_id, tenant, replay_of, size
         FROM hookseal_events WHERE source = $1 AND (leased_until IS NULL OR leased_until <= {{clock}})
         AND NOT EXISTS (SELECT 1 FROM hookseal_sources WHERE name = $1 AND (paused_at IS NOT NULL OR resting_until > $2))
         AND {which} LIMIT $3 {{skip_locked}}"
    );
    let slots = |demand: &Demand| match kind {
        Kind::Manual if !demand.takes_manual => 0,
        Kind::Early => demand.early_slots as i64,
        _ => demand.slots as i64,
    };
    Statement::each(select, demands.iter().filter(|it| slots(it) > 0).map(|it| params![&*it.source, now, slots(it)]))
}

fn read_work(mut row: Row, kind: Kind, demand: &Demand, (database_now, began): (Millis, Instant)) -> Result<Work> {
    let length = demand.timeout + LEASE_SLACK;
    let lease = Lease {
        seq: row.take()?,
        source: demand.source.clone(),
        id: row.salvage(),
        number: row.salvage(),
        kind,
        received_at: row.salvage(),
        order_key: row.salvage(),
        plan: Plan {
            due_at: row.salvage(),
            failures: row.salvage(),
            stalled_at: row.salvage(),
            early_attempts: row.salvage(),
            deferred_since: row.salvage(),
        },
        until: database_now + millis(length),
        cutoff: began + length - CUTOFF_MARGIN,
    };
    let (sender_id, tenant, replay_of, size) = (row.salvage(), row.salvage(), row.salvage(), row.salvage());
    let payload = if row.is_damaged { Payload::Damaged } else { Payload::Unread };
    Ok(Work { lease, sender_id, tenant, replay_of, payload, size })
}

fn commit(
    sql: &mut Session,
    work: &[Work],
    now: Millis,
    is_read_now: impl Fn(&Work) -> bool,
) -> Result<HashMap<i64, Payload>> {
    let leases = || work.iter().map(|work| &work.lease);
    let kind = |lease: &Lease| match lease.kind {
        Kind::Manual => "manual",
        Kind::Early => "early",
        Kind::Scheduled => "scheduled",
    };
    let [_, _, payloads] = sql.commit([
        Statement::each(
            "UPDATE hookseal_events SET attempts = $2, leased_until = $3 {each} WHERE seq = $1",
            leases().map(|lease| params![lease.seq, lease.number, lease.until]),
        ),
        Statement::each(
            "INSERT INTO hookseal_attempts (event, number, kind, started_at) {row} $1, $2, $3, $4 {for_each}
             ON CONFLICT DO NOTHING",
            leases().map(|lease| params![lease.seq, lease.number, kind(lease), now]),
        ),
        Statement::each(READ_PAYLOAD, work.iter().filter(|work| is_read_now(work)).map(|it| params![it.lease.seq])),
    ])?;
    payloads.into_iter().map(read_payload).collect()
}

const READ_PAYLOAD: &str = "SELECT event, headers, body FROM hookseal_payloads WHERE event = $1";

fn read_payload(mut row: Row) -> Result<(i64, Payload)> {
    let (seq, payload) = (row.take()?, Payload::Read(Headers(row.salvage()), row.salvage()));
    Ok((seq, if row.is_damaged { Payload::Damaged } else { payload }))
}

pub fn load(database: &mut Database, lease: &Lease) -> Result<Payload> {
    match database.read(|sql| Ok(sql.query(READ_PAYLOAD, params![lease.seq])))? {
        Ok(mut rows) => rows.pop().map_or(Ok(Payload::Damaged), |row| Ok(read_payload(row)?.1)),
        Err(error) if SIGNS_OF_DAMAGE.iter().any(|sign| error.to_string().contains(sign)) => Ok(Payload::Damaged),
        Err(error) => Err(error),
    }
}

/// Starts the lease anew, unless it has passed to another or the event was cancelled or erased.
pub fn renew(database: &mut Database, lease: Lease, timeout: Duration) -> Result<Option<Lease>> {
    let length = timeout + LEASE_SLACK;
    let cutoff = Instant::now() + length - CUTOFF_MARGIN;
    let update = "UPDATE hookseal_events SET leased_until = {clock} + $3
        WHERE seq = $1 AND attempts = $2 AND leased_until IS NOT NULL AND state <> 'cancelled' AND erased_at IS NULL
        RETURNING leased_until";
    let values = params![lease.seq, lease.number, millis(length)];
    let mut until = database.write(Commit::Bookkeeping, |sql| column(sql.query(update, values)?))?;
    Ok(until.pop().map(|until| Lease { until, cutoff, ..lease }))
}
