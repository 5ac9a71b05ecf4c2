//! The lanes of the sources that have work, and how they share the room. An idle source has none, and costs nothing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use super::lane::{Lane, Prospects};
use crate::settings::Sources;
use crate::store::queue::{Demand, Leased, Survey, Work};

/// The most that one turn leases, so that it stays short.
const TURN_SLOTS: usize = 1024;

pub struct Lanes {
    pub sources: Arc<Sources>,
    pub active: HashMap<String, Lane>,
    paused: HashSet<String>,
    /// The most events that all lanes hold at once.
    capacity: usize,
    leases_ahead: bool,
}

impl Lanes {
    pub fn new(sources: Arc<Sources>, capacity: usize, leases_ahead: bool) -> Self {
        Self { sources, active: HashMap::new(), paused: HashSet::new(), capacity, leases_ahead }
    }

    fn open(&mut self, name: &str, now: Instant) -> Option<&mut Lane> {
        let source = self.sources.named(name).filter(|_| !self.paused.contains(name))?;
        Some(self.active.entry(name.to_owned()).or_insert_with(|| Lane::new(source.clone(), now)))
    }

    pub fn note_arrival(&mut self, name: &str, now: Instant) {
        if let Some(lane) = self.open(name, now) {
            lane.prospects.due = true;
        }
    }

    pub fn reload(&mut self, sources: Arc<Sources>, now: Instant) {
        for (name, lane) in &mut self.active {
            match sources.named(name) {
                Some(source) => lane.reload(source.clone(), now),
                None => lane.is_closed = true,
            }
        }
        self.sources = sources;
    }

    pub fn apply(&mut self, survey: Survey, now: Instant) {
        self.paused = survey.paused;
        let mut found = HashMap::<String, Prospects>::new();
        survey.due.into_iter().for_each(|name| found.entry(name).or_default().due = true);
        survey.requested.into_iter().for_each(|name| found.entry(name).or_default().requested = true);
        survey.recovering.into_iter().for_each(|name| found.entry(name).or_default().recovering = true);
        for name in found.keys() {
            self.open(name, now);
        }
        self.active.retain(|name, lane| {
            lane.expect(found.get(name).copied().unwrap_or_default(), now);
            lane.resting_until = survey.resting.get(name).copied();
            lane.is_closed = self.paused.contains(name) || self.sources.named(name).is_none();
            !lane.is_idle(now)
        });
    }

    /// Equal shares, for those that have waited longest. Half the room is kept for lanes that hold nothing, so that
    /// applications which hang cannot take it all.
    pub fn demands(&mut self, now: Instant) -> Vec<Demand> {
        let mut free = self.capacity.saturating_sub(self.active.values().map(Lane::held).sum());
        let wish = |lane| Some((Lane::demand(lane, now, self.leases_ahead)?, lane.asked_at, lane.held()));
        let mut wishes: Vec<_> = self.active.values().filter_map(wish).collect();
        wishes.sort_unstable_by_key(|&(_, asked_at, _)| asked_at);
        wishes.truncate(TURN_SLOTS);
        let share = TURN_SLOTS / wishes.len().max(1);
        let mut demands = Vec::new();
        for (demand, _, held) in wishes {
            let room = free.saturating_sub(self.capacity / 2).max(usize::from(held == 0).min(free));
            let slots = demand.slots.min(share).min(room);
            if let Some(lane) = self.active.get_mut(&demand.source).filter(|_| slots > 0) {
                lane.ask(now);
                free -= slots;
                demands.push(Demand { slots, early_slots: demand.early_slots.min(slots), ..demand });
            }
        }
        demands
    }

    pub fn accept(&mut self, demands: &[Demand], leased: Leased, now: Instant) {
        let mut by_source = HashMap::<String, Vec<Work>>::new();
        for work in leased.work {
            by_source.entry(work.lease.source.clone()).or_default().push(work);
        }
        for demand in demands {
            let work = by_source.remove(&demand.source).unwrap_or_default();
            if let Some(lane) = self.active.get_mut(&demand.source) {
                lane.accept(demand, work, leased.is_cut_short, now);
            }
        }
    }
}
