//! The way out: lease due deliveries, make them, and record what came of it. Attempts go on while the store is asked.

mod attempt;
mod bells;
mod lane;
mod lanes;
mod loader;
mod notices;
mod pace;
mod post;
pub mod request;
mod run;
mod wire;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{iter, mem};

use attempt::{Attempt, Ending};
pub use bells::Bells;
pub use lane::{Lane, POLL, Prospects};
use lanes::Lanes;
pub use loader::{Held, Loader, STORE_BACKOFF};
use notices::Pauses;
pub use notices::{announce, pause_notice};
pub use post::Client;
pub use run::input;
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use crate::error::{Error, Result};
use crate::http::{Stop, stopped};
use crate::metrics::StoreHealth;
use crate::settings::{Destination, LiveSources, Sources, Target};
use crate::store::queue::{self, Leased, Survey, Turn};
use crate::store::traffic::{Gauge, Traffic};
use crate::store::{Arrivals, Worker, Workers};

/// How long a stopping inbox tries to record its last results.
const FINAL_RECORD_TIMEOUT: Duration = Duration::from_secs(5);

enum Done {
    Attempt(Ending),
    Turn(Arc<Turn>, Result<Leased>),
    Survey(Result<Survey>),
}

pub struct Forwarder {
    sources: LiveSources,
    lanes: Lanes,
    is_remote: bool,
    gauge: Arc<Gauge>,
    /// One for each scheme, since each reads the root certificates and keeps its own connections.
    clients: HashMap<String, Arc<Client>>,
    queue: Worker,
    loader: Loader,
    arrivals: Arc<Arrivals>,
    bells: Arc<Bells>,
    health: Arc<StoreHealth>,
    pauses: Pauses,
    tasks: JoinSet<Done>,
    /// What the store has yet to be told.
    next: Turn,
    /// From when the store may be asked; nothing while it is being asked.
    store_free_at: Option<Instant>,
    turn_began_at: Instant,
    survey_at: Instant,
}

impl Forwarder {
    pub fn new(sources: LiveSources, store: &Workers, health: Arc<StoreHealth>, max_in_flight: usize) -> Result<Self> {
        let (current, mut clients) = (sources.borrow().clone(), HashMap::new());
        add_clients(&mut clients, &current)?;
        Ok(Self {
            sources,
            lanes: Lanes::new(current, max_in_flight),
            is_remote: store.is_remote,
            gauge: store.gauge.clone(),
            clients,
            queue: store.queue.clone(),
            loader: Loader::new(store),
            arrivals: store.intake.arrivals.clone(),
            bells: Arc::default(),
            health,
            pauses: Pauses::default(),
            tasks: JoinSet::new(),
            next: Turn::default(),
            store_free_at: Some(Instant::now()),
            turn_began_at: Instant::now(),
            survey_at: Instant::now(),
        })
    }

    /// Whoever else reads bodies shares its limit on bytes in flight.
    pub fn loader(&self) -> Loader {
        self.loader.clone()
    }

    pub fn bells(&self) -> Arc<Bells> {
        self.bells.clone()
    }

    /// Forwards until `stop`, then finishes and records the attempts in flight.
    pub async fn run(mut self, mut stop: Stop) -> Result<()> {
        while !*stop.borrow() {
            let now = Instant::now();
            let wake_at = self.begin_attempts(now);
            self.ask_store(now);
            let store_at = self.store_free_at.map(|free_at| if free_at > now { free_at } else { self.survey_at });
            let wake_at = wake_at.into_iter().chain(store_at).min().unwrap_or(now + POLL);
            tokio::select! {
                Some(done) = self.tasks.join_next() => self.collect(done)?,
                () = self.arrivals.changed.notified(), if self.store_free_at.is_some() => {}
                Ok(()) = self.sources.changed() => self.reload(),
                () = sleep_until(wake_at.into()) => {}
                () = stopped(&mut stop) => {}
            }
        }
        self.drain().await
    }

    async fn drain(mut self) -> Result<()> {
        let mut give_up_at = None;
        loop {
            let now = Instant::now();
            self.lanes.active.values_mut().for_each(|lane| lane.is_closed = true);
            self.begin_attempts(now);
            if self.store_free_at.is_some_and(|at| at <= now) && self.next.has_results() {
                self.take_turn();
            }
            if let Some(done) = self.tasks.join_next().await {
                self.collect(done)?;
            } else if !self.next.has_results() {
                return Ok(());
            } else if *give_up_at.get_or_insert(now + FINAL_RECORD_TIMEOUT) <= now {
                log::warn!(count = self.next.reports.len(); "results_not_recorded");
                return Ok(());
            } else {
                sleep_until((now + STORE_BACKOFF).into()).await;
            }
        }
    }

    fn reload(&mut self) {
        let sources = self.sources.borrow_and_update().clone();
        match add_clients(&mut self.clients, &sources) {
            Ok(()) => self.lanes.reload(sources, Instant::now()),
            Err(error) => log::error!(error:%, note = "Forwarding keeps its old settings."; "reload_failed"),
        }
    }

    /// Says when more may begin.
    fn begin_attempts(&mut self, now: Instant) -> Option<Instant> {
        let begin = |lane: &mut Lane| {
            self.next.unused.extend(lane.give_back(now));
            while let Some(work) = lane.begin(now) {
                let client = url_of(&lane.destination).map(|url| self.clients[url.scheme()].clone());
                let (destination, room) = (lane.destination.clone(), lane.room.clone());
                let attempt = Attempt { destination, client, loader: self.loader.clone(), room };
                self.tasks.spawn(async move { Done::Attempt(attempt.make(work).await) });
            }
            lane.wake_at(now)
        };
        self.lanes.active.values_mut().filter_map(begin).min()
    }

    fn ask_store(&mut self, now: Instant) {
        if self.store_free_at.is_none_or(|at| at > now) {
            return;
        }
        if self.survey_at <= now {
            let queue = self.queue.clone();
            self.store_free_at = None;
            self.tasks.spawn(async move { Done::Survey(queue.run(queue::survey).await) });
            return;
        }
        for address in self.arrivals.take() {
            self.lanes.note_arrival(&address, now);
            self.bells.note_arrival(&address);
        }
        self.next.demands = self.lanes.demands(now, self.is_remote || self.gauge.traffic() == Traffic::Busy);
        if self.next.has_results() || !self.next.demands.is_empty() {
            self.take_turn();
        }
    }

    fn take_turn(&mut self) {
        let (queue, turn) = (self.queue.clone(), Arc::new(mem::take(&mut self.next)));
        (self.store_free_at, self.turn_began_at) = (None, Instant::now());
        self.tasks.spawn(async move {
            let own = turn.clone();
            Done::Turn(turn, queue.run(move |database| queue::turn(database, &own)).await)
        });
    }

    fn collect(&mut self, first: std::result::Result<Done, tokio::task::JoinError>) -> Result<()> {
        let all: Vec<_> = iter::once(first).chain(iter::from_fn(|| self.tasks.try_join_next())).collect();
        let now = Instant::now();
        for done in all {
            match done.map_err(|error| Error::Failed(error.to_string()))? {
                Done::Attempt(ending) => self.end_attempt(ending, now),
                Done::Turn(turn, leased) => self.end_turn(&turn, leased, now),
                Done::Survey(survey) => self.end_survey(survey, now),
            }
        }
        Ok(())
    }

    fn end_attempt(&mut self, ending: Ending, now: Instant) {
        let (address, report) = match &ending {
            Ending::Made(report) => (&report.lease.destination, Some(report)),
            Ending::NotMade(lease) => (&lease.destination, None),
        };
        self.lanes.active.get_mut(address).expect("a lane stays while it holds events").finish(report, now);
        match ending {
            Ending::Made(report) => self.next.reports.push(report),
            Ending::NotMade(lease) => self.next.unused.push(lease),
        }
    }

    fn end_turn(&mut self, turn: &Turn, leased: Result<Leased>, now: Instant) {
        if let Some(leased) = self.note_health(leased, now) {
            // The next of an ordered line can be had only with another turn.
            let mut leases = leased.work.iter().map(|work| &work.lease).chain(turn.reports.iter().map(|it| &it.lease));
            if !leases.any(queue::Lease::is_ordered) {
                self.store_free_at = Some(now.max(self.turn_began_at + turn_interval(self.gauge.traffic())));
            }
            self.lanes.accept(&turn.demands, leased, now);
        } else {
            self.next.reports.splice(..0, turn.reports.iter().cloned());
            self.next.unused.extend_from_slice(&turn.unused);
            self.next.leaves_bodies = true;
        }
    }

    fn end_survey(&mut self, survey: Result<Survey>, now: Instant) {
        let Some(mut survey) = self.note_health(survey, now) else { return };
        self.survey_at = now + POLL;
        for report in &self.next.reports {
            survey.resting.extend(report.rest.map(|rest| (report.lease.destination.clone(), rest)));
        }
        self.pauses.note(&survey.paused, &self.lanes.sources);
        self.bells.note_survey(&survey);
        self.lanes.apply(survey, now);
    }

    fn note_health<T>(&mut self, result: Result<T>, now: Instant) -> Option<T> {
        self.store_free_at = Some(if result.is_ok() { now } else { now + STORE_BACKOFF });
        match &result {
            Ok(_) => self.health.worked(),
            Err(error) => {
                self.health.failed();
                log::error!(error:%; "store_failed");
            }
        }
        result.ok()
    }
}

/// From the start of one turn to that of the next, so that on a slow disk it adds nothing.
fn turn_interval(traffic: Traffic) -> Duration {
    Duration::from_millis(match traffic {
        Traffic::Quiet => 0,
        Traffic::Busy => 6,
        Traffic::Crowded => 75,
    })
}

fn url_of(destination: &Destination) -> Option<&reqwest::Url> {
    if let Target::Forward(url) = &destination.target { Some(url) } else { None }
}

/// Fails if a destination could not be posted to, as for want of root certificates.
pub fn check_clients(sources: &Sources) -> Result<()> {
    add_clients(&mut HashMap::new(), sources)
}

fn add_clients(clients: &mut HashMap<String, Arc<Client>>, sources: &Sources) -> Result<()> {
    for url in sources.destinations().filter_map(|destination| url_of(destination)) {
        if let Entry::Vacant(place) = clients.entry(url.scheme().to_owned()) {
            place.insert(Arc::new(Client::new(url)?));
        }
    }
    Ok(())
}
