//! Finding the next deliveries and leasing them.
//!
//! Each search walks an index from its start, and passes over only those that are in flight. So its cost does not grow
//! with the backlog.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::lease::{COLUMNS, Demand, JOINED, Lease, Payload, READ_PAYLOAD, Work, read_payload};
use crate::error::Result;
use crate::event::{Address, LARGE_BODY_BYTES};
use crate::scheduler::{Clock, Kind, Standing};
use crate::store::indexed::{HAS_TURN, IS_STALLED, TURN};
use crate::store::session::Session;
use crate::store::sql::{Row, Statement, params};
use crate::time::Millis;

/// Once this much is leased, the rest waits for the next turn.
const MAX_TURN_BYTES: i64 = 4 * 1024 * 1024;

fn select(which: &str) -> String {
    format!(
        "SELECT destination, retry_requested_at, {COLUMNS}, sender_id, tenant, d.event_type, replay_of, size
         FROM {JOINED} WHERE destination = $1 AND (leased_until IS NULL OR leased_until <= $2)
         AND {which}, d.seq LIMIT $3 {{skip_locked}}"
    )
}

pub(super) fn due(demands: &[Demand], now: Millis) -> Statement<'_> {
    let select = select(&format!("{HAS_TURN} AND {TURN} <= $2 ORDER BY {TURN}"));
    Statement::each(select, demands.iter().map(|it| params![it.destination.as_str(), now, it.slots as i64]))
}

/// Takes the rows of `due`, and fills the room that they leave with those that an outage left waiting.
pub(super) fn choose(
    sql: &mut Session,
    demands: &[Demand],
    standings: &HashMap<Address, Standing>,
    due: Vec<Row>,
    clock: &Clock,
) -> Result<Vec<Work>> {
    let now = clock.now();
    let standing = |demand: &Demand| standings.get(&demand.destination).copied().unwrap_or_default();
    let open = || demands.iter().filter(|demand| standing(demand).is_open(now));
    let mut chosen = Chosen { counts: open().map(|it| (&it.destination, (it, 0))).collect(), ranked: Vec::new() };
    chosen.add(due, Kind::Scheduled, clock)?;

    // With room left, few are due, so few are passed over here.
    let early = open().filter_map(|demand| {
        let slots = demand.early_slots.min(demand.slots - chosen.counts[&demand.destination].1) as i64;
        let recovered_at = standing(demand).recovered_at.filter(|_| slots > 0)?;
        Some(params![demand.destination.as_str(), now, slots, recovered_at])
    });
    let select = select(&format!("{IS_STALLED} AND stalled_at <= $4 AND due_at > $2 ORDER BY stalled_at"));
    let early = Statement::each(select, early);
    chosen.add(sql.one(early)?, Kind::Early, clock)?;

    // Every destination gets its first delivery before any gets its second.
    chosen.ranked.sort_by_key(|(rank, _)| *rank);
    Ok(chosen.ranked.into_iter().map(|(_, work)| work).collect())
}

struct Chosen<'a> {
    counts: HashMap<&'a Address, (&'a Demand, usize)>,
    ranked: Vec<(usize, Work)>,
}

impl Chosen<'_> {
    fn add(&mut self, rows: Vec<Row>, kind: Kind, clock: &Clock) -> Result<()> {
        let now = clock.now();
        for mut row in rows {
            let Some((demand, count)) = self.counts.get_mut(&row.take::<Address>()?) else { continue };
            let kind = if row.salvage::<Option<Millis>>().is_some() { Kind::Manual } else { kind };
            let last = Lease::read(&mut row, &demand.destination, kind, now)?;
            let lease = Lease { number: last.number + 1, ..last }.lasting(demand.timeout, clock);
            let (sender_id, tenant, event_type) = (row.salvage(), row.salvage(), row.salvage());
            let (replay_of, size) = (row.salvage(), row.salvage());
            let payload = if row.is_damaged { Payload::Damaged } else { Payload::Unread };
            *count += 1;
            self.ranked.push((*count, Work { lease, sender_id, tenant, event_type, replay_of, payload, size }));
        }
        Ok(())
    }
}

/// Leases as much of `work` as fits, reads its small bodies, and commits with `also`. Says whether it left some.
pub(super) fn commit(
    sql: &mut Session,
    mut work: Vec<Work>,
    also: Statement,
    leaves_bodies: bool,
    wall: Millis,
) -> Result<(Vec<Work>, bool)> {
    let is_read_now =
        |work: &Work| !leaves_bodies && work.size < LARGE_BODY_BYTES as i64 && matches!(work.payload, Payload::Unread);
    let mut bytes = 0;
    let overflow = work.iter().position(|work| {
        bytes += if is_read_now(work) { work.size.max(0) } else { 0 };
        bytes > MAX_TURN_BYTES
    });
    work.truncate(overflow.unwrap_or(usize::MAX));

    // An event is read once, however many destinations want it now.
    let mut readers = HashMap::<i64, usize>::new();
    work.iter().filter(|work| is_read_now(work)).for_each(|work| *readers.entry(work.lease.event).or_default() += 1);
    let leases = || work.iter().map(|work| &work.lease);
    let [.., payloads] = sql.commit([
        also,
        Statement::each(
            "UPDATE hookseal_deliveries SET attempts = $2, leased_until = $3 {each} WHERE seq = $1",
            leases().map(|lease| params![lease.seq, lease.number, lease.until]),
        ),
        Statement::each(
            "INSERT INTO hookseal_attempts (delivery, number, kind, started_at) {row} $1, $2, $3, $4 {for_each}
             ON CONFLICT DO NOTHING",
            leases().map(|lease| params![lease.seq, lease.number, lease.kind.name(), wall]),
        ),
        Statement::each(READ_PAYLOAD, readers.keys().map(|&event| params![event])),
    ])?;
    let mut payloads = payloads.into_iter().map(read_payload).collect::<Result<HashMap<_, _>>>()?;
    for work in work.iter_mut().filter(|work| is_read_now(work)) {
        let left = readers.entry(work.lease.event).and_modify(|left| *left -= 1).or_default();
        work.payload = match payloads.entry(work.lease.event) {
            Entry::Occupied(payload) if *left == 0 => payload.remove(),
            Entry::Occupied(payload) => payload.get().clone(),
            Entry::Vacant(_) => Payload::Damaged,
        };
    }
    Ok((work, overflow.is_some()))
}
