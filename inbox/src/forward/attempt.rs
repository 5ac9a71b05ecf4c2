//! From a leased delivery to its report.

use std::mem;
use std::sync::Arc;
use std::time::Instant;

use super::loader::{LONGEST_WAIT_FOR_ROOM, Loader, Room};
use super::post::Client;
use super::{notices, request, run};
use crate::event::Headers;
use crate::settings::{Destination, Target};
use crate::store::queue::{Lease, Outcome, Payload, Report, Work};
use crate::time;

pub struct Attempt {
    pub destination: Arc<Destination>,
    /// For a URL.
    pub client: Option<Arc<Client>>,
    pub loader: Loader,
    pub room: Room,
}

pub enum Ending {
    Made(Report),
    NotMade(Lease),
}

impl Attempt {
    pub async fn make(self, mut work: Work) -> Ending {
        let Some(_held) = self.loader.fill(&mut work, &self.destination, &self.room, LONGEST_WAIT_FOR_ROOM).await
        else {
            return Ending::NotMade(work.lease);
        };
        let (started_at, began) = (time::now(), Instant::now());
        let outcome = match mem::replace(&mut work.payload, Payload::Unread) {
            Payload::Read(headers, body) => self.deliver(&work, &headers, body).await,
            Payload::Unread | Payload::Damaged => Some(Outcome::Damaged),
        };
        let Some(outcome) = outcome else { return Ending::NotMade(work.lease) };
        let times = [started_at, started_at + time::millis(began.elapsed())];
        let report = Report::new(work.lease, outcome, times, &self.destination.schedule, rand::random());
        notices::announce(&report, &self.destination);
        Ending::Made(report)
    }

    /// Nothing for a destination that the inbox does not push to.
    async fn deliver(&self, work: &Work, stored: &Headers, body: Vec<u8>) -> Option<Outcome> {
        let destination = &*self.destination;
        let limit = || destination.timeout.min(work.lease.cutoff.saturating_duration_since(Instant::now()));
        Some(match &destination.target {
            Target::Forward(url) => match request::headers(destination, work, stored, &body) {
                Some(headers) => {
                    self.client.as_ref()?.post(url, destination.has_secret_path, headers, body, limit()).await
                }
                None => Outcome::Damaged,
            },
            // Boxed, or every attempt would be as large as this one.
            Target::Run(program) => Box::pin(run::run(program, destination, work, &body, limit())).await,
            Target::Pull(_) => return None,
        })
    }
}
