//! Watches the destinations and the sources, and stores an alert as an event of its own source when one is in trouble.
//! From there it goes out as any event does.

mod alert;
mod rules;

use std::collections::{HashMap, HashSet, VecDeque};
use std::convert::Infallible;
use std::time::{Duration, Instant};

use alert::{Alert, FAILING, RECOVERED};
use rules::{Change, HOUR, Incidents, Refusals};
use tokio::time::{sleep, timeout};

use crate::error::Result;
use crate::event::{ALERTS_SOURCE, Address};
use crate::settings::{Destination, LiveSources, Sources};
use crate::store::destinations::{self, Status};
use crate::store::search::{self, Filter};
use crate::store::{Database, Intake, Worker, Workers};
use crate::time;

const INTERVAL: Duration = Duration::from_millis(500);
const LAST_LOOK_TIMEOUT: Duration = Duration::from_secs(3);
/// Of the stored alerts, how many are read at the start, and for how long at most.
const RECALLED: usize = 5000;
const RECALL_PATIENCE: Duration = Duration::from_secs(2);

pub struct Watcher {
    sources: LiveSources,
    reader: Worker,
    intake: Intake,
    has_recalled: bool,
    incidents: HashMap<Address, Incidents>,
    pauses: HashMap<Address, i64>,
    refusals: HashMap<String, Refusals>,
    /// Raised, and not yet stored.
    raised: VecDeque<Alert>,
}

impl Watcher {
    pub fn new(sources: LiveSources, store: &Workers) -> Self {
        Self {
            sources,
            reader: store.reader.clone(),
            intake: store.intake.clone(),
            has_recalled: false,
            incidents: HashMap::new(),
            pauses: HashMap::new(),
            refusals: HashMap::new(),
            raised: VecDeque::new(),
        }
    }

    /// It looks once more at the end, since the last attempts may have failed.
    pub async fn watch_during<T>(mut self, forwarding: impl Future<Output = T>) -> T {
        let ending = tokio::select! {
            ending = forwarding => ending,
            never = self.watch() => match never {},
        };
        let _ = timeout(LAST_LOOK_TIMEOUT, self.look()).await;
        ending
    }

    async fn watch(&mut self) -> Infallible {
        loop {
            self.look().await;
            sleep(INTERVAL).await;
        }
    }

    async fn look(&mut self) {
        let sources = self.sources.borrow().clone();
        if let Err(error) = self.raise(&sources).await {
            log::error!(error:%; "alerts_delayed");
        }
    }

    async fn raise(&mut self, sources: &Sources) -> Result<()> {
        let Some(alerts) = sources.alerts() else {
            // Or a reload that adds alerts would bring up what is long past.
            sources.destinations().for_each(|destination| drop(destination.counters.take_failed_delivery()));
            return Ok(());
        };
        if !self.has_recalled {
            for (address, outage) in self.reader.run(open_incidents).await? {
                self.incidents.entry(address).or_default().open = Some(outage);
            }
            self.has_recalled = true;
        }
        // A failing alert raises none.
        for status in
            self.reader.run(destinations::list).await?.iter().filter(|it| it.address.source() != ALERTS_SOURCE)
        {
            if let Some(destination) = sources.destination(&status.address) {
                self.watch_destination(destination, status, alerts.after);
            }
        }
        self.watch_sources(sources, alerts.after);
        while let Some(alert) = self.raised.front() {
            self.intake.save(alert.event(&alerts.router)?).await?;
            self.raised.pop_front();
        }
        Ok(())
    }

    fn watch_destination(&mut self, destination: &Destination, status: &Status, after: Duration) {
        let (address, counters, now) = (&status.address, &destination.counters, Instant::now());
        let incidents = self.incidents.entry(address.clone()).or_default();
        self.raised.extend(incidents.observe(status.outage, now, after).map(|change| match change {
            Change::Failing(outage) => Alert::failing(address, outage, counters.latest_failure().as_deref()),
            Change::Recovered(outage) => Alert::recovered(address, outage),
        }));
        if let Some((id, reason)) = counters.take_failed_delivery()
            && incidents.tells_of_failure(now)
        {
            self.raised.push_back(Alert::delivery_failed(address, incidents.open.unwrap_or_else(hour), &id, &reason));
        }
        if let Some(pause) = status.pause
            && self.pauses.insert(address.clone(), pause) != Some(pause)
        {
            self.raised.push_back(Alert::paused(address, pause, status.is_paused_by_hand));
        }
    }

    fn watch_sources(&mut self, sources: &Sources, after: Duration) {
        let hour = hour();
        for source in sources.iter() {
            let Some((in_a_row, _)) = source.counters.refusals() else { continue };
            let refusals = self.refusals.entry(source.name.clone()).or_default();
            if refusals.observe(source.counters.acknowledged(), in_a_row, Instant::now(), hour, after) {
                self.raised.push_back(Alert::refusing(&source.name, hour, in_a_row));
            }
        }
    }
}

/// Names trouble that the store does not, so that inboxes which meet it in the same hour raise one alert.
fn hour() -> i64 {
    time::now() / time::millis(HOUR)
}

/// The destinations whose latest alert says that they are failing, so that a restart loses no recovery.
fn open_incidents(database: &mut Database) -> Result<HashMap<Address, i64>> {
    let filter =
        Filter { source: Some(ALERTS_SOURCE.into()), event_type: Some("destination.*".into()), ..Filter::default() };
    let newest_first = search::page(database, &filter, None, RECALLED, RECALL_PATIENCE)?.events;
    let originals = newest_first.iter().filter(|row| row.replay_of.is_none());
    let (mut settled, mut open) = (HashSet::new(), HashMap::new());
    for (event_type, address, outage) in originals.filter_map(|row| Alert::read_name(row.sender_id.as_deref()?)) {
        if [FAILING, RECOVERED].contains(&event_type) && settled.insert(address.clone()) && event_type == FAILING {
            open.insert(address, outage);
        }
    }
    Ok(open)
}
