//! The text of `/metrics`: what was counted, and how things stand now.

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
    let events = Family::<_, Gauge>::default();
    let count = |source: &str, state: State, count| {
        let state = if state == State::Pending { "pending" } else { "failed" };
        events.get_or_create(&[("source", source.to_owned()), ("state", state.to_owned())]).set(count);
    };
    for source in sources.iter() {
        count(&source.name, State::Pending, 0);
        count(&source.name, State::Failed, 0);
    }
    for backlog in backlog.iter().filter(|backlog| sources.named(&backlog.source).is_some()) {
        count(&backlog.source, backlog.state, backlog.events);
    }
    registry.register("events", "Undelivered events in the store", events);
}
