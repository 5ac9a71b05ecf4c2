//! One source's share of the forwarding: how much to lease for it, and when each attempt may begin.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::pace::{Pace, Release, Throughput};
use crate::settings::Source;
use crate::store::queue::{Demand, Kind, Lease, Report, Work};
use crate::time::{self, Millis};

/// How soon a retry, an expired lease, an operator's request or another inbox's event is noticed.
pub const POLL: Duration = Duration::from_millis(250);
/// A leased event that has not begun by then goes back, while its lease still has room for a whole attempt.
const LONGEST_HOLD: Duration = Duration::from_secs(1);
/// Timers fire a little late, which must not lower the rate.
const TIMER_SLACK: Duration = Duration::from_millis(10);

/// What the store may hold for a source.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Prospects {
    pub due: bool,
    pub requested: bool,
    pub recovering: bool,
}

pub struct Lane {
    pub source: Arc<Source>,
    pub prospects: Prospects,
    pub resting_until: Option<Millis>,
    /// Paused, or gone from the settings.
    pub is_closed: bool,
    /// The lane that asked longest ago asks first.
    pub asked_at: Instant,
    pub in_flight: usize,
    /// Leased, with the time at which each goes back.
    ready: VecDeque<(Work, Instant)>,
    /// The most attempts in flight. It is 1 after `Retry-After`, and grows with each other result.
    window: usize,
    /// Whether events that are due took all the room last time.
    is_behind: bool,
    pace: Option<Pace>,
    release: Release,
    throughput: Throughput,
}

impl Lane {
    pub fn new(source: Arc<Source>, now: Instant) -> Self {
        Self {
            prospects: Prospects::default(),
            resting_until: None,
            is_closed: false,
            asked_at: now,
            in_flight: 0,
            ready: VecDeque::new(),
            window: source.concurrency,
            is_behind: false,
            pace: source.rate.map(|rate| Pace::new(rate, TIMER_SLACK, now)),
            release: Release::new(POLL, now),
            throughput: Throughput::new(now),
            source,
        }
    }

    pub fn reload(&mut self, source: Arc<Source>, now: Instant) {
        if source.rate != self.source.rate {
            self.pace = source.rate.map(|rate| Pace::new(rate, TIMER_SLACK, now));
        }
        (self.window, self.source) = (source.concurrency, source);
    }

    /// Takes what a survey found. Each outage's backlog starts slowly.
    pub fn expect(&mut self, prospects: Prospects, now: Instant) {
        if prospects.recovering && !self.prospects.recovering {
            self.release = Release::new(POLL, now);
        }
        self.is_behind &= prospects.due;
        self.prospects = Prospects { due: prospects.due || self.prospects.due, ..prospects };
    }

    fn rest_left(&self) -> Option<Duration> {
        let left = self.resting_until? - time::now();
        (left > 0).then(|| Duration::from_millis(left as u64))
    }

    fn is_halted(&self) -> bool {
        self.is_closed || self.rest_left().is_some()
    }

    /// Whether a new lane would do the same.
    pub fn is_idle(&self, now: Instant) -> bool {
        let is_paced = self.pace.as_ref().is_some_and(|pace| pace.next_at(now) > now);
        let has_prospects = !self.is_closed && self.prospects != Prospects::default();
        self.held() == 0 && !has_prospects && !is_paced && self.rest_left().is_none()
    }

    pub fn held(&self) -> usize {
        self.in_flight + self.ready.len()
    }

    /// With `leases_ahead`, it also asks for what the application will take while the store is being asked again.
    pub fn demand(&self, now: Instant, leases_ahead: bool) -> Option<Demand> {
        if self.prospects == Prospects::default() || self.is_halted() {
            return None;
        }
        let ahead = if leases_ahead { self.throughput.recent(now) as usize } else { 0 };
        let paced = self.pace.as_ref().map_or(usize::MAX, |pace| pace.allowed(now, POLL));
        let room = (self.window + ahead).saturating_sub(self.held()).min(paced.saturating_sub(self.ready.len()));
        let Prospects { due, requested, recovering } = self.prospects;
        let releases = recovering && !self.is_behind;
        let early_slots = if releases { self.release.pace.allowed(now, Duration::ZERO).min(room) } else { 0 };
        (room > 0 && (due || requested || early_slots > 0)).then(|| Demand {
            source: self.source.name.clone(),
            slots: room,
            takes_manual: requested,
            early_slots,
            timeout: self.source.timeout,
        })
    }

    /// An event that arrives from now on raises the prospect again.
    pub fn ask(&mut self, now: Instant) {
        (self.asked_at, self.prospects.due) = (now, false);
    }

    pub fn accept(&mut self, demand: &Demand, work: Vec<Work>, is_cut_short: bool, now: Instant) {
        let early = work.iter().filter(|work| work.lease.kind == Kind::Early).count();
        let may_have_more = is_cut_short || work.len() == demand.slots;
        self.is_behind = may_have_more && early == 0;
        self.prospects.due |= may_have_more;
        self.prospects.requested &= may_have_more;
        // Slots that found nothing are spent too, or they would be asked for again at once.
        (0..demand.early_slots).for_each(|_| self.release.pace.spend(now));
        self.ready.extend(work.into_iter().map(|work| (work, now + LONGEST_HOLD)));
    }

    /// The leases that will not be used.
    pub fn give_back(&mut self, now: Instant) -> impl Iterator<Item = Lease> {
        let is_halted = !self.ready.is_empty() && self.is_halted();
        let is_stale = |(work, until): &&(Work, Instant)| is_halted || now >= work.lease.cutoff.min(*until);
        let stale = self.ready.iter().take_while(is_stale).count();
        self.prospects.due |= stale > 0;
        self.ready.drain(..stale).map(|(work, _)| work.lease)
    }

    /// The next attempt, if it may begin now.
    pub fn begin(&mut self, now: Instant) -> Option<Work> {
        if self.in_flight >= self.window || self.pace.as_ref().is_some_and(|pace| pace.next_at(now) > now) {
            return None;
        }
        let (work, _) = self.ready.pop_front()?;
        self.pace.iter_mut().for_each(|pace| pace.spend(now));
        self.in_flight += 1;
        Some(work)
    }

    pub fn finish(&mut self, report: Option<&Report>, now: Instant) {
        self.in_flight -= 1;
        let Some(report) = report else { return };
        self.throughput.add(now);
        self.resting_until = self.resting_until.max(report.rest_until);
        self.window = if report.rest_until.is_some() { 1 } else { (self.window + 1).min(self.source.concurrency) };
        // The next event with its key may be free now.
        self.prospects.due |= self.source.order_by.is_some() || report.rest_until.is_some();
        if report.outcome.shows_outage() {
            self.release.slow_down(now);
        } else if report.lease.kind == Kind::Early {
            self.release.speed_up();
        }
    }

    /// When the passing of time alone lets it do more.
    pub fn wake_at(&self, now: Instant) -> Option<Instant> {
        let is_held_by_pace = !self.ready.is_empty() && self.in_flight < self.window;
        let paced = self.pace.as_ref().filter(|_| is_held_by_pace).map(|pace| pace.next_at(now));
        let released = self.prospects.recovering.then(|| self.release.pace.next_at(now));
        let rested = self.rest_left().map(|left| now + left);
        [paced, released, rested].into_iter().flatten().filter(|&at| at > now).min()
    }
}
