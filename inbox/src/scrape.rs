//! The text of `/metrics`: what was counted, and how things stand now.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;

use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use crate::http::Gate;
use crate::metrics::{self, StoreHealth};
use crate::settings::Sources;
use crate::store::State;
use crate::store::inspect::Backlog;
use crate::time;

/// `backlog` is absent when the store cannot be read.
pub fn render(sources: &Sources, health: &StoreHealth, gate: &Gate, backlog: Option<&[Backlog]>) -> String {
    let mut registry = Registry::with_prefix("hookseal_inbox");
    metrics::register(&mut registry);
    if let Some(backlog) = backlog {
        register_backlog(&mut registry, sources, backlog);
    }
    let paused = Family::<_, Gauge>::default();
    for source in sources.iter() {
        paused.get_or_create(&[("source", source.name.clone())]).set(source.counters.is_paused().into());
    }
    registry.register("paused", "1 while forwarding is paused", paused);
    registry.register("store_up", "1 while the store takes writes", ConstGauge::new(i64::from(health.is_good())));
    registry.register("connections", "Open connections from senders", ConstGauge::new(gate.connections() as i64));
    registry.register("evictions", "Connections closed to make room for others", ConstCounter::new(gate.evictions()));

    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry).expect("a String takes any text");
    text
}

fn register_backlog(registry: &mut Registry, sources: &Sources, backlog: &[Backlog]) {
    let found: HashMap<_, _> = backlog.iter().map(|it| ((it.source.as_str(), it.state.name()), it)).collect();
    let (events, ages) = (Family::<_, Gauge>::default(), Family::<_, Gauge<f64, AtomicU64>>::default());
    for source in sources.iter() {
        let of = |state: State| found.get(&(source.name.as_str(), state.name()));
        for state in [State::Pending, State::Failed] {
            let labels = [("source", source.name.clone()), ("state", state.name().to_owned())];
            events.get_or_create(&labels).set(of(state).map_or(0, |backlog| backlog.events));
        }
        let age = of(State::Pending).map_or(0, |backlog| (time::now() - backlog.oldest_at).max(0));
        ages.get_or_create(&[("source", source.name.clone())]).set(age as f64 / 1000.0);
    }
    registry.register("events", "Undelivered events in the store", events);
    registry.register("oldest_pending_seconds", "The age of the oldest pending event, or 0", ages);
}
