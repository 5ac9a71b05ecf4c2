//! Serves the visits to one destination. The rules are those of pushing: the lane's, and the store's.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper::HeaderMap;

use super::wire::{Label, LeaseId, Shipment, Visit, Word};
use crate::error::Result;
use crate::event::LARGE_BODY_BYTES;
use crate::forward::{Held, Lane, Loader, POLL, Prospects, announce, request};
use crate::settings::Destination;
use crate::store::Worker;
use crate::store::queue::{self, Demand, Lease, Leased, Outcome, Payload, Report, Turn, Work};
use crate::time;

/// A listener's word on when an attempt was made is believed up to this far back.
const OLDEST_WORD: Duration = Duration::from_secs(365 * 24 * 3600);

pub struct Desk {
    queue: Worker,
    loader: Loader,
    lane: Lane,
    lent: HashMap<LeaseId, Loan>,
    /// When the latest attempt that was handed out begins. With a rate, that may be a moment from now.
    booked_until: Instant,
    /// Whether the last turn failed, as it does for a body that cannot be read.
    leaves_bodies: bool,
}

/// A lease that a listener has, which counts as an attempt in flight.
struct Loan {
    lease: Lease,
    listener: u64,
    visit: u64,
    _room: Held,
}

impl Desk {
    pub fn new(destination: Arc<Destination>, queue: Worker, loader: Loader) -> Self {
        let (now, lent) = (Instant::now(), HashMap::new());
        Self { queue, loader, lane: Lane::new(destination, now), lent, booked_until: now, leaves_bodies: false }
    }

    pub fn follow(&mut self, destination: Arc<Destination>, prospects: Prospects) {
        let now = self.lane_time();
        if !Arc::ptr_eq(&destination, &self.lane.destination) {
            self.lane.reload(destination, now);
        }
        self.lane.expect(prospects, now);
    }

    /// Frees the room of listeners that have died. The store lets the leases run out by itself.
    pub fn write_off_overdue(&mut self) {
        let now = Instant::now();
        self.lent.extract_if(|_, loan| loan.lease.cutoff <= now).for_each(|_| self.lane.finish(None, now));
    }

    /// Records the reports, and gives the answer. `sharers` counts the listeners at work.
    pub async fn serve(&mut self, mut visit: Visit, sharers: usize, arrived_at: Instant) -> Result<Shipment> {
        let reports = self.read_reports(mem::take(&mut visit.reports)).await?;
        let unused = self.take_back_unposted(&visit);
        let demand = self.demand(&visit, sharers);
        let turn = Turn { reports, unused, demands: demand.into_iter().collect(), leaves_bodies: self.leaves_bodies };
        let (turn, leased) = self.take(turn).await?;
        if let Some(demand) = turn.demands.first() {
            self.lane.accept(demand, leased.work, leased.is_cut_short, self.lane_time());
        }
        let (shipment, leftovers) = self.hand_out(&visit, arrived_at).await;
        self.take(leftovers).await?;
        Ok(shipment)
    }

    /// The lane's time never goes back, though attempts are booked ahead.
    fn lane_time(&self) -> Instant {
        self.booked_until.max(Instant::now())
    }

    async fn read_reports(&mut self, words: Vec<Word>) -> Result<Vec<Report>> {
        let mut words: HashMap<_, _> = words.into_iter().map(|word| (word.lease, word)).collect();
        let mut leases = self.find_foreign(words.keys()).await?;
        // Another inbox gave these out, or this one did before a restart. They end here all the same.
        self.lane.in_flight += leases.len();
        leases.extend(words.keys().filter_map(|id| Some(self.lent.remove(id)?.lease)));
        let mut ended: Vec<_> = leases.into_iter().filter_map(|it| Some((words.remove(&id_of(&it))?, it))).collect();
        // In the order in which they ended, since the last decides whether the destination is failing.
        ended.sort_by_key(|(word, _)| std::cmp::Reverse(word.ended_ago));
        let before = |time, span: Duration| time - time::millis(span.min(OLDEST_WORD));
        let report = |(word, lease): (Word, Lease)| {
            let ended_at = before(time::now(), word.ended_ago);
            self.finish(lease, word.result.into(), [before(ended_at, word.took), ended_at])
        };
        Ok(ended.into_iter().map(report).collect())
    }

    async fn find_foreign(&self, ids: impl Iterator<Item = &LeaseId>) -> Result<Vec<Lease>> {
        let foreign: Vec<_> = ids.filter(|id| !self.lent.contains_key(id)).copied().collect();
        if foreign.is_empty() {
            return Ok(Vec::new());
        }
        let address = self.lane.destination.address.clone();
        self.queue.run(move |database| queue::find_leases(database, &address, &foreign)).await
    }

    fn finish(&mut self, lease: Lease, outcome: Outcome, times: [time::Millis; 2]) -> Report {
        let report = Report::new(lease, outcome, times, &self.lane.destination.schedule, rand::random());
        self.lane.finish(Some(&report), self.lane_time());
        report
    }

    /// Leases that never reached the listener, or that it has reported to another inbox. The store knows which.
    fn take_back_unposted(&mut self, visit: &Visit) -> Vec<Lease> {
        let (in_flight, now) = (HashSet::<_>::from_iter(&visit.in_flight), self.lane_time());
        let is_over = |id: &LeaseId, loan: &mut Loan| {
            loan.listener == visit.listener && loan.visit < visit.number && !in_flight.contains(id)
        };
        self.lent.extract_if(is_over).map(|(_, loan)| loan.lease).inspect(|_| self.lane.finish(None, now)).collect()
    }

    fn demand(&mut self, visit: &Visit, sharers: usize) -> Option<Demand> {
        let now = self.lane_time();
        let share = self.lane.destination.concurrency.div_ceil(sharers.max(1)).saturating_sub(visit.in_flight.len());
        if !visit.takes_more || share == 0 || now > Instant::now() + POLL / 2 {
            return None;
        }
        // The bell may have rung at another inbox. The store keeps a pause and a rest, and knows of `resume`.
        (self.lane.prospects.due, self.lane.resting_until) = (true, None);
        let demand = self.lane.demand(now, false)?;
        Some(Demand { slots: demand.slots.min(share), early_slots: demand.early_slots.min(share), ..demand })
    }

    async fn take(&mut self, turn: Turn) -> Result<(Turn, Leased)> {
        if !turn.has_results() && turn.demands.is_empty() {
            return Ok((turn, Leased { work: Vec::new(), is_cut_short: false }));
        }
        let taken = self.queue.run(move |database| queue::turn(database, &turn).map(|leased| (turn, leased))).await;
        self.leaves_bodies = taken.is_err();
        taken.inspect(|(turn, _)| turn.reports.iter().for_each(|report| announce(report, &self.lane.destination)))
    }

    /// Also gives what the store must be told of the leases that do not go out.
    async fn hand_out(&mut self, visit: &Visit, arrived_at: Instant) -> (Shipment, Turn) {
        let (mut shipment, mut leftovers) = (Shipment::default(), Turn::default());
        while let Some(mut work) = self.book_next() {
            // Only a report makes room, so waiting for it here would be in vain. Nor may smaller bodies keep taking it.
            let may_load = leftovers.unused.is_empty() || work.size < LARGE_BODY_BYTES as i64;
            let (destination, room) = (&self.lane.destination, &self.lane.room);
            let filled =
                if may_load { self.loader.fill(&mut work, destination, room, Duration::ZERO).await } else { None };
            let Some(room) = filled else {
                self.lane.finish(None, self.lane_time());
                leftovers.unused.push(work.lease);
                continue;
            };
            let Some((label, headers, body)) = self.pack(&mut work, arrived_at) else {
                leftovers.reports.push(self.finish(work.lease, Outcome::Damaged, [time::now(); 2]));
                continue;
            };
            shipment.add(&label, &headers, body);
            let loan = Loan { lease: work.lease, listener: visit.listener, visit: visit.number, _room: room };
            if self.lent.insert(id_of(&loan.lease), loan).is_some() {
                self.lane.finish(None, self.lane_time());
            }
        }
        (shipment, leftovers)
    }

    /// The next attempt, at the first moment that the rate allows.
    fn book_next(&mut self) -> Option<Work> {
        while self.lane.held() > self.lane.in_flight {
            self.booked_until = self.lane_time();
            if let Some(work) = self.lane.begin(self.booked_until) {
                return Some(work);
            }
            self.booked_until = self.lane.wake_at(self.booked_until)?;
        }
        None
    }

    /// Nothing if the stored event is damaged.
    fn pack(&self, work: &mut Work, arrived_at: Instant) -> Option<(Label, HeaderMap, Vec<u8>)> {
        let Payload::Read(stored, body) = mem::replace(&mut work.payload, Payload::Unread) else { return None };
        let destination = &self.lane.destination;
        let headers = request::headers(destination, work, &stored, &body)?;
        let secrets = headers.iter().filter(|(_, value)| value.is_sensitive());
        let label = Label {
            lease: id_of(&work.lease),
            id: destination.outgoing_id(work.tenant.as_deref(), &work.lease.id),
            event_type: work.event_type.clone(),
            secret_headers: secrets.map(|(name, _)| name.to_string()).collect(),
            delay: self.booked_until.saturating_duration_since(Instant::now()),
            timeout: destination.timeout,
            cutoff: work.lease.cutoff.saturating_duration_since(arrived_at),
        };
        Some((label, headers, body))
    }
}

fn id_of(lease: &Lease) -> LeaseId {
    (lease.seq, lease.number)
}
