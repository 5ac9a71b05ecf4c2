//! What the log and the metrics say of attempts and pauses.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use crate::settings::{Source, Sources};
use crate::store::queue::{self, Kind, Outcome, Report};
use crate::time;

const PAUSE_REMINDER: Duration = Duration::from_secs(60);

/// For each source that is paused, when the log last said so.
#[derive(Default)]
pub struct Pauses(HashMap<String, Instant>);

impl Pauses {
    pub fn note(&mut self, paused: &HashSet<String>, sources: &Sources) {
        for (source, _) in self.0.extract_if(|name, _| !paused.contains(name)) {
            sources.named(&source).inspect(|source| source.counters.set_paused(false));
            log::info!(source = source.as_str(); "source_resumed");
        }
        for source in paused.iter().filter_map(|name| sources.named(name)) {
            source.counters.set_paused(true);
            let source = source.name.as_str();
            if self.0.get(source).is_none_or(|at| at.elapsed() >= PAUSE_REMINDER) {
                log::error!(source, error:% = pause_notice(source); "source_paused");
                self.0.insert(source.to_owned(), Instant::now());
            }
        }
    }
}

pub fn pause_notice(source: &str) -> String {
    format!(
        "Forwarding for the source {source} is paused after {} hours of nothing but failures. Its events are still \
         stored. Fix the application, then run `hookseal inbox resume`.",
        queue::PAUSE_AFTER.as_secs() / 3600
    )
}

pub fn announce(report: &Report, source: &Source) {
    let Report { lease, outcome, .. } = report;
    source.counters.count_attempt(report.succeeded());
    if report.succeeded() && lease.is_pending() {
        source.counters.time_delivery(Duration::from_millis((report.ended_at - lease.received_at).max(0) as u64));
    }
    let (source, id, attempt) = (lease.source.as_str(), lease.id.as_str(), lease.number);
    let (key, result) = match outcome.status() {
        Some(status) => ("status", log::kv::Value::from(status)),
        None => ("error", outcome.error().unwrap_or_default().into()),
    };
    let is_over = matches!(outcome, Outcome::Damaged) || (report.next_at().is_none() && lease.kind != Kind::Manual);
    if report.succeeded() {
        log::info!(source, id, attempt, (key) = result; "delivered");
    } else if let Some(until) = report.rest_until {
        log::warn!(source, id, attempt, (key) = result, next_attempt_at = time::rfc3339(until); "attempt_deferred");
    } else if is_over {
        log::error!(source, id, attempt, (key) = result; "event_failed");
    } else {
        let next_attempt_at = report.next_at().map(time::rfc3339);
        log::warn!(source, id, attempt, (key) = result, next_attempt_at:serde; "attempt_failed");
    }
}
