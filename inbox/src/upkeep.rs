//! Forgetting old events and refused requests, and pointing out events that nothing here will forward.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use crate::error::Result;
use crate::settings::{LiveSources, Sources};
use crate::store::{Database, State, Worker, inspect, refused, retention};
use crate::time::{self, Millis};

const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_secs(60);

/// Never returns.
pub async fn run(sources: LiveSources, retention: Duration, writer: Worker, reader: Worker) {
    let log_failure = |result: Result<()>| {
        result.unwrap_or_else(|error| log::error!(error:%; "store_failed"));
    };
    let current = || sources.borrow().clone();
    log_failure(warn_of_other_sources(&current(), &reader).await);
    loop {
        log_failure(prune(&current(), time::now() - time::millis(retention), &writer).await);
        sleep(retention.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)).await;
    }
}

async fn prune(sources: &Sources, cutoff: Millis, store: &Worker) -> Result<()> {
    let names: Arc<[_]> = sources.names().into_iter().cloned().collect();
    let served = names.clone();
    repeat(store, move |database| refused::expire(database, &served, cutoff)).await?;
    for source in store.run(move |database| retention::overdue(database, &names, cutoff)).await? {
        let name = source.clone();
        let count = repeat(store, move |database| retention::prune(database, &name, cutoff)).await?;
        log::info!(source = source.as_str(), count; "pruned");
    }
    Ok(())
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

async fn warn_of_other_sources(sources: &Sources, store: &Worker) -> Result<()> {
    for backlog in store.run(inspect::backlog).await? {
        if backlog.state == State::Pending && sources.named(&backlog.source).is_none() {
            let error = "The store has pending events of a source that this inbox does not serve. Was it renamed?";
            log::warn!(source = backlog.source.as_str(), count = backlog.events, error; "source_not_served");
        }
    }
    Ok(())
}
