//! From a leased event to its report.

use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Client;
use tokio::time::{sleep, timeout};

use super::{notices, post};
use crate::error::Result;
use crate::settings::Source;
use crate::store::Worker;
use crate::store::queue::{self, Lease, Outcome, Payload, Report, Work};
use crate::time;

/// Well inside the shortest lease.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
pub const STORE_BACKOFF: Duration = Duration::from_secs(1);

pub struct Attempt {
    pub source: Arc<Source>,
    pub client: Client,
    pub queue: Worker,
    pub loader: Worker,
}

pub enum Ending {
    Made(Report),
    NotMade(Lease),
}

impl Attempt {
    pub async fn make(self, mut work: Work) -> Ending {
        if let Payload::Unread = work.payload {
            match self.load(&mut work.lease).await {
                Ok(Some(payload)) => work.payload = payload,
                Ok(None) => return Ending::NotMade(work.lease),
                Err(error) => {
                    log::error!(source = self.source.name.as_str(), error:%; "store_failed");
                    sleep(STORE_BACKOFF).await;
                    return Ending::NotMade(work.lease);
                }
            }
        }
        let started_at = time::now();
        let outcome = match mem::replace(&mut work.payload, Payload::Unread) {
            Payload::Read(headers, body) => post::post(&self.client, &self.source, &work, headers, body).await,
            Payload::Unread | Payload::Damaged => Outcome::Damaged,
        };
        let report = Report::new(work.lease, outcome, [started_at, time::now()], &self.source.schedule, rand::random());
        notices::announce(&report, &self.source);
        Ending::Made(report)
    }

    /// Keeps the lease alive however slow the link is. Gives nothing if the event is no longer this attempt's to send.
    async fn load(&self, lease: &mut Lease) -> Result<Option<Payload>> {
        let own = lease.clone();
        let mut loading = pin!(self.loader.run(move |database| queue::load(database, &own)));
        loop {
            let loaded = timeout(RENEWAL_INTERVAL, &mut loading).await.ok().transpose()?;
            let (own, length) = (lease.clone(), self.source.timeout);
            match self.queue.run(move |database| queue::renew(database, own, length)).await? {
                Some(renewed) => *lease = renewed,
                None => return Ok(None),
            }
            if loaded.is_some() {
                return Ok(loaded);
            }
        }
    }
}
