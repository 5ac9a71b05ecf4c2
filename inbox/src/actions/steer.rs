//! Pausing and resuming destinations, and rewriting the file.

use std::ops::DerefMut;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answers::Time;
use super::operator::Operator;
use super::requests::Place;
use crate::error::Result;
use crate::event::Address;
use crate::store::{Database, destinations, scrub};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Destination {
    pub source: String,
    pub name: String,
    /// Whether it is gone from the settings, though deliveries wait for it.
    pub removed: bool,
    pub paused_at: Option<Time>,
    /// False if the inbox paused it, after nothing but failures.
    pub paused_by_hand: bool,
    pub failing_since: Option<Time>,
    /// The end of a wait that it asked for with `Retry-After`.
    pub resting_until: Option<Time>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Steered {
    /// Each `source/destination` that changed.
    pub destinations: Vec<String>,
    pub text: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Said {
    pub text: String,
}

pub fn destinations(database: &mut Database) -> Result<Vec<Destination>> {
    let destination = |status: destinations::Status| Destination {
        source: status.address.source().to_owned(),
        name: status.address.name().to_owned(),
        removed: !status.is_listed,
        paused_at: status.paused_at.map(Time),
        paused_by_hand: status.is_paused_by_hand,
        failing_since: status.failing_since.map(Time),
        resting_until: status.resting_until.map(Time),
    };
    Ok(destinations::list(database)?.into_iter().map(destination).collect())
}

impl<D: DerefMut<Target = Database>> Operator<D> {
    pub fn pause(&mut self, place: &Place) -> Result<Steered> {
        let paused = destinations::pause(self.database(), place.source.as_deref(), place.destination.as_deref());
        steered(paused, "Nothing is left to pause.", |names| {
            format!("Paused {names}. Events are still stored, and wait for `hookseal inbox resume`.")
        })
    }

    pub fn resume(&mut self, place: &Place) -> Result<Steered> {
        let resumed = destinations::resume(self.database(), place.source.as_deref(), place.destination.as_deref());
        steered(resumed, "Nothing is paused.", |names| {
            format!("Resumed {names}. For events that failed, run `hookseal inbox retry --failed`.")
        })
    }

    pub fn vacuum(&mut self) -> Result<Said> {
        scrub::vacuum(self.database()).map(|()| Said { text: "Rewrote the file.".into() })
    }
}

fn steered(changed: Result<Vec<Address>>, if_none: &str, say: impl Fn(String) -> String) -> Result<Steered> {
    let destinations: Vec<_> = changed?.iter().map(Address::to_string).collect();
    let text = if destinations.is_empty() { if_none.into() } else { say(destinations.join(", ")) };
    Ok(Steered { destinations, text })
}
