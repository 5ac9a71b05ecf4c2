//! The deliveries that a filter or an id finds.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use askama::Template;
use axum::http::StatusCode;

use super::deed::{self, Offer, Work};
use super::query::Query;
use super::reply::{self, Problem, Reply};
use super::shown::{self, Shown};
use super::spelling;
use super::text::{Badge, Moment, visible};
use super::visit::{Frame, SECTIONS, Visit};
use crate::actions::Action;
use crate::store::State;
use crate::store::inspect::{self, Summary};
use crate::store::search::{self, Cursor, Filter, Page};
use crate::time;

const PAGE: usize = 50;
/// A search that takes longer shows how far it came, and goes on from there.
const PATIENCE: Duration = Duration::from_secs(1);
const TABS: [&str; 7] = ["", "pending", "failed", "delivered", "skipped", "cancelled", "replaced"];

struct Row {
    event: Summary,
    /// The latest attempt's result, and its start.
    latest: Option<(Badge, Moment)>,
}

async fn rows(visit: &Visit, events: Vec<Summary>) -> Result<Vec<Row>, Problem> {
    let read = visit.read(move |database| Ok((inspect::latest_attempts(database, &events)?, events)));
    let (latest, events): (HashMap<_, _>, _) = read.await?;
    let row = |event: Summary| {
        let latest = latest.get(&event.seq).map(|attempt| (shown::result(attempt, &event), Moment(attempt.started_at)));
        Row { event, latest }
    };
    Ok(events.into_iter().map(row).collect())
}

#[derive(Template)]
#[template(path = "events.html")]
struct Events {
    frame: Frame,
    now: Moment,
    filters: Query,
    sources: Vec<String>,
    destinations: BTreeSet<String>,
    mistake: Option<String>,
    /// What was searched for in vain, before another spelling was tried.
    typed: Option<String>,
    spellings: Vec<String>,
    offers: Vec<Offer>,
    rows: Vec<Row>,
    is_first: bool,
    next: Option<Cursor>,
}

impl Events {
    fn with(&self, name: &str, value: &str) -> String {
        self.filters.clone().with(name, value).address("events")
    }

    fn older(&self) -> Option<String> {
        // A search that has found nothing yet is still on its first page.
        let field = if self.is_first && self.rows.is_empty() { "searched" } else { "before" };
        self.next.map(|next| self.filters.clone().with(field, next).address("events"))
    }

    fn searched_to(&self) -> Moment {
        self.next.map_or(self.now, |next| Moment(next.time()))
    }

    /// A list holds still under the reader's hand, unless it shows what an action did, or has no room for new events.
    fn is_changing(&self) -> bool {
        let is_watched = !self.frame.notices.is_empty() || self.filters.optional("until").is_some();
        self.frame.is_busy() || (is_watched && self.rows.iter().any(|row| row.event.next_attempt_at.is_some()))
    }
}

pub async fn list(visit: Visit) -> Reply {
    let (now, filters) = (time::now(), visit.query.only_filters());
    let [before, searched] = ["before", "searched"].map(|field| visit.query.get(field).parse::<Cursor>().ok());
    let (filter, spellings) = (filters.filter(now), spelling::others(filters.get("text")));
    let Page { events, next } = match filter.clone() {
        Ok(filter) => page(&visit, filter, before.or(searched), PATIENCE).await?,
        Err(_) => Page { events: Vec::new(), next: None },
    };
    // After an action, an empty list is its result, and another spelling's events would pass for ones that it missed.
    let found_nothing = events.is_empty() && next.is_none() && before.is_none() && visit.query.get("did").is_empty();
    for spelling in spellings.iter().filter(|_| found_nothing) {
        let Ok(filter) = filter.clone() else { break };
        let filter = Filter { contains: Some(spelling.clone()), ..filter };
        if !page(&visit, filter, None, PATIENCE / 4).await?.events.is_empty() {
            let respelled = filters.clone().with("typed", filters.get("text")).with("text", spelling);
            return Ok(reply::redirect(&respelled.address("events")));
        }
    }
    let state = filter.as_ref().ok().and_then(|filter| filter.state);
    let is_possible = |work| match work {
        Work::Events(Action::Replay | Action::Erase) => true,
        Work::Events(_) => matches!(state, None | Some(State::Pending | State::Failed)),
        Work::Pause | Work::Resume => false,
    };
    let sources = visit.sources();
    let page = Events {
        frame: visit.frame("Events"),
        now: Moment(now),
        sources: sources.names().into_iter().cloned().collect(),
        destinations: sources.destinations().map(|destination| destination.address.name().to_owned()).collect(),
        offers: deed::offers(|work| is_possible(work).then(|| filters.clone())),
        mistake: filter.err(),
        typed: visit.query.optional("typed"),
        spellings,
        filters,
        rows: rows(&visit, events).await?,
        is_first: before.is_none(),
        next,
    };
    Ok(reply::page(if page.mistake.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK }, &page))
}

async fn page(visit: &Visit, filter: Filter, from: Option<Cursor>, patience: Duration) -> Result<Page, Problem> {
    visit.read(move |database| search::page(database, &filter, from, PAGE, patience)).await
}

#[derive(Template)]
#[template(path = "found.html")]
struct Found {
    frame: Frame,
    rows: Vec<Row>,
}

/// Leads to the event with this id, or else to the events whose bodies hold the text.
pub async fn find(visit: Visit) -> Reply {
    let [id, source] = ["q", "source"].map(|name| visit.query.optional(name).filter(|text| !text.contains('\0')));
    let find = move |database: &mut _| inspect::find(database, &id.unwrap_or_default(), source.as_deref());
    let events = visit.read(find).await?;
    let Some(first) = events.first() else {
        return Ok(reply::redirect(&Query::default().with("text", visit.query.get("q")).address("events")));
    };
    if events.iter().any(|other| other.event_seq != first.event_seq) {
        let page = Found { frame: visit.frame("Events"), rows: rows(&visit, events).await? };
        return Ok(reply::page(StatusCode::OK, &page));
    }
    Ok(reply::redirect(&Query::default().with("seq", events[inspect::foremost(&events)].seq).address("event")))
}
