//! From a parcel to the word on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Url;
use reqwest::header::HeaderMap;
use tokio::time::sleep;

use super::say;
use crate::error::Result;
use crate::forward::Client;
use crate::pull::wire::{Label, LeaseId, Word};
use crate::store::queue::Outcome;

const TOO_SLOW: &str = "the event took longer than timeout to reach the listener";

#[derive(Clone)]
pub struct Application(Arc<(Client, Url)>);

impl Application {
    pub fn new(url: Url) -> Result<Self> {
        Ok(Self(Arc::new((Client::new(&url)?, url))))
    }

    pub async fn attempt(self, label: Label, visited_at: Instant, headers: HeaderMap, body: Vec<u8>) -> Ended {
        let (client, url) = &*self.0;
        if !label.delay.is_zero() {
            sleep(label.delay).await;
        }
        let began = Instant::now();
        let outcome = match label.cutoff.saturating_sub(began - visited_at).min(label.timeout) {
            Duration::ZERO => Outcome::Unanswered(TOO_SLOW.into()),
            timeout => client.post(url, false, headers, body, timeout).await,
        };
        let took = began.elapsed();
        say::attempt(&label, &outcome, took);
        Ended { lease: label.lease, outcome, took, at: began + took }
    }
}

pub struct Ended {
    pub lease: LeaseId,
    outcome: Outcome,
    took: Duration,
    at: Instant,
}

impl Ended {
    pub fn word(&self) -> Word {
        Word { lease: self.lease, took: self.took, ended_ago: self.at.elapsed(), result: (&self.outcome).into() }
    }
}
