//! The way out: lease due events, post them, and record what came of it.

mod attempt;

use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Client;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::error::{Error, Result};
use crate::http::{Stop, stopped};
use crate::metrics::StoreHealth;
use crate::settings::{LiveSources, Source};
use crate::store::Worker;
use crate::store::queue::{self, Demand, Report, Turn, Work};
use crate::time;

/// How soon a retry, an expired lease, an operator's request or another inbox's event is noticed.
const POLL: Duration = Duration::from_millis(250);
const STORE_BACKOFF: Duration = Duration::from_secs(1);
const PAUSE_REMINDER: Duration = Duration::from_secs(60);
/// How long a stopping inbox tries to record its last results.
const FINAL_RECORD_TIMEOUT: Duration = Duration::from_secs(5);

struct Lane {
    source: Arc<Source>,
    client: Client,
    in_flight: usize,
    /// While the source is paused: when the log last said so.
    pause_logged_at: Option<Instant>,
}

pub struct Forwarder {
    lanes: Vec<Lane>,
    store: Worker,
    health: Arc<StoreHealth>,
    /// Each gives its lane's index.
    attempts: JoinSet<(usize, Report)>,
    unrecorded: Vec<Report>,
}

impl Forwarder {
    pub fn new(sources: LiveSources, store: Worker, health: Arc<StoreHealth>, _max_in_flight: usize) -> Result<Self> {
        let lane = |source: &Arc<Source>| {
            Ok(Lane { source: source.clone(), client: attempt::client(source)?, in_flight: 0, pause_logged_at: None })
        };
        let lanes = sources.borrow().iter().map(lane).collect::<Result<_>>()?;
        Ok(Self { lanes, store, health, attempts: JoinSet::new(), unrecorded: Vec::new() })
    }

    /// Forwards until `stop`, then finishes and records the attempts in flight.
    pub async fn run(mut self, new_events: Arc<Notify>, mut stop: Stop) -> Result<()> {
        while !*stop.borrow() {
            if self.turn(true).await {
                let has_room = self.lanes.iter().any(Lane::has_room);
                tokio::select! {
                    Some(ended) = self.attempts.join_next() => self.finish(ended)?,
                    () = new_events.notified(), if has_room => {}
                    () = sleep(POLL) => {}
                    () = stopped(&mut stop) => {}
                }
            } else {
                sleep(STORE_BACKOFF).await;
            }
            self.collect()?;
        }
        self.drain().await
    }

    async fn drain(mut self) -> Result<()> {
        while let Some(ended) = self.attempts.join_next().await {
            self.finish(ended)?;
            self.collect()?;
            self.turn(false).await;
        }
        let give_up_at = Instant::now() + FINAL_RECORD_TIMEOUT;
        while !self.unrecorded.is_empty() && !self.turn(false).await {
            if Instant::now() >= give_up_at {
                log::warn!(count = self.unrecorded.len(); "results_not_recorded");
                break;
            }
            sleep(STORE_BACKOFF).await;
        }
        Ok(())
    }

    /// Records results and starts more attempts. It says whether the store worked.
    async fn turn(&mut self, takes_more: bool) -> bool {
        let demand = |Lane { source, in_flight, .. }: &Lane| Demand {
            source: source.name.clone(),
            slots: if takes_more { source.concurrency - in_flight } else { 0 },
            timeout: source.timeout,
        };
        let (demands, reports) = (self.lanes.iter().map(demand).collect::<Vec<_>>(), self.unrecorded.clone());
        match self.store.run(move |database| queue::turn(database, time::now(), &reports, &demands)).await {
            Ok(Turn { work, paused }) => {
                self.health.worked();
                self.unrecorded.clear();
                self.lanes.iter_mut().for_each(|lane| lane.note_pause(paused.contains(&lane.source.name)));
                work.into_iter().for_each(|work| self.start(work));
                true
            }
            Err(error) => {
                self.health.failed();
                log::error!(error:%; "store_failed");
                false
            }
        }
    }

    fn start(&mut self, work: Work) {
        // After a very slow commit the lease is spent. The event is leased again, with no failure against it.
        let is_usable = Instant::now() < work.lease.cutoff;
        let index = self.lanes.iter().position(|lane| lane.source.name == work.lease.source);
        let Some(index) = index.filter(|_| is_usable) else { return };
        let lane = &mut self.lanes[index];
        lane.in_flight += 1;
        let (client, source, lease) = (lane.client.clone(), lane.source.clone(), work.lease.clone());
        self.attempts.spawn(async move {
            let reply = attempt::post(&client, &source, work).await;
            let report = Report::new(lease, reply, time::now(), &source.schedule);
            source.counters.count_attempt(report.succeeded());
            log_report(&report);
            (index, report)
        });
    }

    fn collect(&mut self) -> Result<()> {
        while let Some(ended) = self.attempts.try_join_next() {
            self.finish(ended)?;
        }
        Ok(())
    }

    fn finish(&mut self, ended: std::result::Result<(usize, Report), tokio::task::JoinError>) -> Result<()> {
        let (index, report) = ended.map_err(|error| Error::Failed(error.to_string()))?;
        self.lanes[index].in_flight -= 1;
        self.unrecorded.push(report);
        Ok(())
    }
}

impl Lane {
    fn has_room(&self) -> bool {
        self.in_flight < self.source.concurrency && self.pause_logged_at.is_none()
    }

    fn note_pause(&mut self, is_paused: bool) {
        let source = self.source.name.as_str();
        self.source.counters.set_paused(is_paused);
        if is_paused && self.pause_logged_at.is_none_or(|at| at.elapsed() >= PAUSE_REMINDER) {
            log::error!(source, error:% = pause_notice(source); "source_paused");
            self.pause_logged_at = Some(Instant::now());
        } else if !is_paused && self.pause_logged_at.take().is_some() {
            log::info!(source; "source_resumed");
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

fn log_report(report: &Report) {
    let Report { lease, reply, next_at, .. } = report;
    let (source, id, attempt) = (lease.source.as_str(), lease.id.as_str(), lease.number);
    let (key, result) = match reply {
        Ok(status) => ("status", log::kv::Value::from(*status)),
        Err(error) => ("error", error.as_str().into()),
    };
    if report.succeeded() {
        log::info!(source, id, attempt, (key) = result; "delivered");
    } else if next_at.is_some() || lease.is_manual {
        let next_attempt_at = next_at.map(time::rfc3339);
        log::warn!(source, id, attempt, (key) = result, next_attempt_at:serde; "attempt_failed");
    } else {
        log::error!(source, id, attempt, (key) = result; "event_failed");
    }
}
