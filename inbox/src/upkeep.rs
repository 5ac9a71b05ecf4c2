//! Telling the store of the destinations, and forgetting old events, keys and refused requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use tokio::time::timeout;

use crate::error::{Error, Result};
use crate::settings::{LiveSources, Sources};
use crate::store::{Database, State, Worker, Workers, destinations, inspect, queue, refused, retention};
use crate::time::{self, millis};

const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Upkeep {
    sources: LiveSources,
    writer: Worker,
    reader: Worker,
    must_publish: Arc<AtomicBool>,
}

impl Upkeep {
    pub fn new(sources: LiveSources, store: &Workers) -> Self {
        Self { sources, writer: store.queue.clone(), reader: store.reader.clone(), must_publish: Arc::default() }
    }

    /// Call it before the log says that settings are in force, so that a command which follows finds them.
    pub async fn publish(&self) {
        let (live, must_publish) = (self.sources.clone(), self.must_publish.clone());
        // The settings are read on the store's thread, so that older ones cannot overtake newer.
        let publish = move |database: &mut Database| {
            let sources = live.borrow().clone();
            let result = destinations::publish(database, &Vec::from_iter(sources.routers()));
            must_publish.store(result.is_err(), Relaxed);
            result
        };
        self.writer.run(publish).await.unwrap_or_else(log_failure);
    }

    /// Returns only when the settings' sender is gone.
    pub async fn run(mut self, retention: Duration, remember: Duration) {
        let mut has_warned = false;
        loop {
            if self.must_publish.load(Relaxed) {
                self.publish().await;
            }
            let current = self.sources.borrow_and_update().clone();
            if !has_warned {
                has_warned = warn_of_strays(&current, &self.reader).await.map_err(log_failure).is_ok();
            }
            prune(&current, retention, remember, &self.writer).await.unwrap_or_else(log_failure);
            match timeout(retention.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL), self.sources.changed()).await {
                Ok(Err(_)) => return,
                Ok(Ok(())) => has_warned = false,
                Err(_) => {}
            }
        }
    }
}

fn log_failure(error: Error) {
    log::error!(error:%; "store_failed");
}

async fn prune(sources: &Sources, retention: Duration, remember: Duration, store: &Worker) -> Result<()> {
    let [cutoff, key_cutoff] = [retention, remember].map(|age| time::now() - millis(age));
    let names: Arc<[_]> = sources.routers().map(|(name, _)| name.to_owned()).collect();
    let served = names.clone();
    repeat(store, move |database| refused::expire(database, &served, cutoff)).await?;
    let overdue = store.run(move |database| retention::overdue(database, cutoff)).await?;
    for address in overdue.iter().filter(|address| names.iter().any(|name| name == address.source())) {
        let own = address.clone();
        let count = repeat(store, move |database| retention::prune(database, &own, cutoff)).await?;
        log::info!(source = address.source(), destination:serde = address.named(), count; "pruned");
    }
    repeat(store, move |database| retention::forget(database, &names, key_cutoff)).await.map(drop)
}

/// Takes steps until one removes nothing, and gives their sum. Events are stored between them.
async fn repeat(
    store: &Worker,
    step: impl FnOnce(&mut Database) -> Result<usize> + Clone + Send + 'static,
) -> Result<usize> {
    let mut total = 0;
    loop {
        match store.run(step.clone()).await? {
            0 => return Ok(total),
            count => total += count,
        }
    }
}

async fn warn_of_strays(sources: &Sources, store: &Worker) -> Result<()> {
    // Counting reads the whole backlog, which would slow its drain.
    if store.run(queue::owed).await?.iter().all(|address| sources.destination(address).is_some()) {
        return Ok(());
    }
    for backlog in store.run(inspect::backlog).await?.into_iter().filter(|backlog| backlog.state == State::Pending) {
        let (source, destination, count) = (backlog.destination.source(), backlog.destination.name(), backlog.events);
        match sources.routers().find(|(name, _)| *name == source) {
            None => {
                let error = "The store has pending events of a source that this inbox does not serve. Was it renamed?";
                log::warn!(source, destination, count, error; "source_not_served");
            }
            Some((_, router)) if router.names().all(|name| name != destination) => {
                let error = "These deliveries wait for a destination that the settings no longer have. Put it back, \
                    move them with `hookseal inbox replay --state pending --destination NEW`, or cancel them.";
                log::warn!(source, destination, count, error; "destination_removed");
            }
            Some(_) => {}
        }
    }
    Ok(())
}
