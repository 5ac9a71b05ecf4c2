//! What can be done from the console, in the words of its buttons and questions.

use super::query::Query;
use crate::store::actions::Action;

pub struct Deed {
    /// Resuming is done to sources, and has none.
    pub action: Option<Action>,
    pub name: &'static str,
    pub label: &'static str,
    pub key: &'static str,
    pub effect: &'static str,
    /// Why a filter may find events and leave nothing to do.
    pub fits: &'static str,
    /// Stands before the count of what it was done to.
    pub done: &'static str,
}

pub static DEEDS: [Deed; 5] = [
    Deed {
        action: Some(Action::Retry),
        name: "retry",
        label: "Retry",
        key: "r",
        effect: "One attempt is made now, under the same webhook-id. An application that has handled that id drops it.",
        fits: "Retrying is for pending and failed events. To send others again, replay them.",
        done: "Asked for an attempt of",
    },
    Deed {
        action: Some(Action::Replay),
        name: "replay",
        label: "Replay",
        key: "p",
        effect: "A copy goes out under a new webhook-id, so the application does the work again.",
        fits: "Erased events cannot be replayed, and earlier replays are left out.",
        done: "Replayed",
    },
    Deed {
        action: Some(Action::Cancel),
        name: "cancel",
        label: "Cancel",
        key: "c",
        effect: "No further attempt is made. The content stays, and can still be replayed.",
        fits: "Only pending and failed events can be cancelled.",
        done: "Cancelled",
    },
    Deed {
        action: Some(Action::Erase),
        name: "erase",
        label: "Erase",
        key: "",
        effect: "The body, the headers and the application's answers are removed, from replays and refused copies too. \
            What is not delivered yet never will be. This cannot be undone.",
        fits: "No event that matches has any content left.",
        done: "Erased",
    },
    Deed {
        action: None,
        name: "resume",
        label: "Resume",
        key: "",
        effect: "The events that have been waiting start to go out again.",
        fits: "No such source is paused.",
        done: "Resumed",
    },
];

impl Deed {
    pub fn noun(&self) -> &'static str {
        if self.action.is_some() { "event" } else { "source" }
    }
}

/// A button that leads to a question.
pub struct Offer {
    pub deed: &'static Deed,
    pub address: String,
}

/// `scope` names one event, or holds a filter.
pub fn offers(scope: &Query, is_possible: impl Fn(Action) -> bool) -> Vec<Offer> {
    let offer =
        |deed: &'static Deed| Offer { deed, address: scope.clone().with("action", deed.name).address("confirm") };
    DEEDS.iter().filter(|deed| deed.action.is_some_and(&is_possible)).map(offer).collect()
}
