//! The events that a filter or an id finds.

use std::time::Duration;

use askama::Template;
use hyper::StatusCode;

use super::deed::{self, Offer};
use super::query::Query;
use super::reply::{self, Reply};
use super::shown::Shown;
use super::text::{Moment, visible};
use super::visit::{Frame, SECTIONS, Visit};
use crate::store::State;
use crate::store::actions::Action;
use crate::store::inspect::{self, Summary};
use crate::store::search::{self, Cursor, Page};
use crate::time;

const PAGE: usize = 50;
/// A search that takes longer shows how far it came, and goes on from there.
const PATIENCE: Duration = Duration::from_secs(1);
const TABS: [(&str, &str); 5] =
    [("All", ""), ("Pending", "pending"), ("Failed", "failed"), ("Delivered", "delivered"), ("Cancelled", "cancelled")];

#[derive(Template)]
#[template(path = "events.html")]
struct Events {
    frame: Frame,
    now: Moment,
    filters: Query,
    sources: Vec<String>,
    mistake: Option<String>,
    offers: Vec<Offer>,
    events: Vec<Summary>,
    is_first: bool,
    next: Option<Cursor>,
}

impl Events {
    fn tab(&self, state: &str) -> String {
        self.filters.clone().with("state", state).address("events")
    }

    fn older(&self) -> Option<String> {
        // A search that has found nothing yet is still on its first page.
        let field = if self.is_first && self.events.is_empty() { "searched" } else { "before" };
        self.next.map(|next| self.filters.clone().with(field, next).address("events"))
    }

    fn searched_to(&self) -> Moment {
        self.next.map_or(self.now, |next| Moment(next.time()))
    }
}

pub async fn list(visit: &Visit) -> Reply {
    let (now, filters) = (time::now(), visit.query.only_filters());
    let [before, searched] = ["before", "searched"].map(|field| visit.query.get(field).parse::<Cursor>().ok());
    let from = before.or(searched);
    let filter = filters.filter(now);
    let Page { events, next } = match filter.clone() {
        Ok(filter) => visit.inbox.read(move |database| search::page(database, &filter, from, PAGE, PATIENCE)).await?,
        Err(_) => Page { events: Vec::new(), next: None },
    };
    let is_possible = |action| match filter.as_ref().ok().and_then(|filter| filter.state) {
        Some(State::Delivered | State::Cancelled) => matches!(action, Action::Replay | Action::Erase),
        _ => true,
    };
    let page = Events {
        frame: visit.frame("Events"),
        now: Moment(now),
        sources: visit.inbox.sources.borrow().names().into_iter().cloned().collect(),
        offers: deed::offers(&filters, is_possible),
        mistake: filter.err(),
        filters,
        events,
        is_first: before.is_none(),
        next,
    };
    Ok(reply::page(if page.mistake.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK }, &page))
}

#[derive(Template)]
#[template(path = "found.html")]
struct Found {
    frame: Frame,
    events: Vec<Summary>,
}

/// Leads to the event with this id, or else to the events whose bodies hold the text.
pub async fn find(visit: &Visit) -> Reply {
    let [id, source] = ["q", "source"].map(|name| visit.query.optional(name).filter(|text| !text.contains('\0')));
    let find = move |database: &mut _| inspect::find(database, &id.unwrap_or_default(), source.as_deref());
    let events = visit.inbox.read(find).await?;
    Ok(match &events[..] {
        [] => reply::redirect(&Query::default().with("text", visit.query.get("q")).address("events")),
        [event] => reply::redirect(&Query::default().with("seq", event.seq).address("event")),
        _ => reply::page(StatusCode::OK, &Found { frame: visit.frame("Events"), events }),
    })
}
