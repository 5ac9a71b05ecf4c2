//! An event's name and state, wherever one is listed.

use super::text::{Badge, Moment, Tone, visible};
use crate::store::State;
use crate::store::inspect::Summary;

pub trait Shown {
    fn shown_id(&self) -> String;
    fn shown_type(&self) -> Option<String>;
    fn received(&self) -> Moment;
    fn badge(&self) -> Badge;
}

impl Shown for Summary {
    fn shown_id(&self) -> String {
        visible(&self.id)
    }

    fn shown_type(&self) -> Option<String> {
        self.event_type.as_deref().map(visible)
    }

    fn received(&self) -> Moment {
        Moment(self.received_at)
    }

    fn badge(&self) -> Badge {
        match State::ALL.into_iter().find(|&state| self.is(state)) {
            Some(State::Pending) => Badge::new(Tone::Busy, "Pending"),
            Some(State::Delivered) => Badge::new(Tone::Good, "Delivered"),
            Some(State::Failed) => Badge::new(Tone::Bad, "Failed"),
            Some(State::Cancelled) => Badge::new(Tone::Plain, "Cancelled"),
            None => Badge::new(Tone::Bad, "Damaged"),
        }
    }
}
