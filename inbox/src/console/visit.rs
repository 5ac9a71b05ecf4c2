//! One request of someone who is signed in, and what a page may use to answer it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;

use super::query::Query;
use super::reply::Problem;
use super::session::{Notice, Session};
use super::text::Tone;
use crate::error::{Error, Result};
use crate::metrics::StoreHealth;
use crate::settings::{LiveSources, Settings};
use crate::store::inspect::{self, Summary};
use crate::store::{Database, Location, Worker};

/// Each page's label, address and key.
pub const SECTIONS: [(&str, &str, &str); 3] =
    [("Overview", "./", "1"), ("Events", "events", "2"), ("Refused", "refused", "3")];
const READ_TIMEOUT: Duration = Duration::from_secs(15);
const MOST_LONG_TASKS: usize = 4;

/// The console has connections of its own, so that nothing it does holds up receiving or the metrics.
pub struct Inbox {
    pub sources: LiveSources,
    pub health: Arc<StoreHealth>,
    pub keeps_refused: bool,
    location: Location,
    reader: watch::Sender<Worker>,
    long_tasks: Semaphore,
}

impl Inbox {
    pub fn new(settings: &Settings, sources: LiveSources, health: Arc<StoreHealth>) -> Result<Self> {
        Ok(Self {
            sources,
            health,
            keeps_refused: settings.keep_refused > 0,
            location: settings.location.clone(),
            reader: watch::Sender::new(Worker::start(&settings.location)?),
            long_tasks: Semaphore::new(MOST_LONG_TASKS),
        })
    }

    pub async fn read<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let reader = self.reader.borrow().clone();
        timeout(READ_TIMEOUT, reader.run(task)).await.unwrap_or_else(|_| {
            // After a failover the old connection may stay silent for minutes.
            self.reader.send_replace(Worker::start(&self.location)?);
            Err(Error::Failed(format!("It did not answer within {} s.", READ_TIMEOUT.as_secs())))
        })
    }

    /// On a connection that lasts as long as the task, so that the pages go on meanwhile.
    pub async fn work<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _turn = self.long_tasks.acquire().await;
        Worker::start(&self.location)?.run(task).await
    }
}

pub struct Visit {
    pub inbox: Arc<Inbox>,
    pub session: Arc<Session>,
    pub peer: SocketAddr,
    pub page: String,
    /// The address's fields, or those of the form that was posted.
    pub query: Query,
}

/// What is around every page.
pub struct Frame {
    pub section: &'static str,
    pub csrf: String,
    pub notices: Vec<Notice>,
}

impl Frame {
    pub fn is_busy(&self) -> bool {
        self.notices.iter().any(|notice| notice.tone == Tone::Busy)
    }
}

impl Visit {
    pub fn frame(&self, section: &'static str) -> Frame {
        let notices = self.session.notices(&self.query.address(&self.page));
        Frame { section, csrf: self.session.csrf.clone(), notices }
    }

    /// The one that the `seq` field names.
    pub async fn event(&self) -> std::result::Result<Summary, Problem> {
        let seq = self.query.number("seq").ok_or_else(Problem::no_event)?;
        self.inbox.read(move |database| inspect::get(database, seq)).await?.ok_or_else(Problem::no_event)
    }
}
