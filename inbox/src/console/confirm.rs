//! The question before an action: what it is done to, and how many that is.

use std::time::{Duration, Instant};

use askama::Template;
use hyper::StatusCode;

use super::deed::{DEEDS, Deed};
use super::query::{FILTERS, Query};
use super::reply::{self, Problem, Reply};
use super::session::random_text;
use super::text::{Moment, counted, visible};
use super::visit::{Frame, SECTIONS, Visit};
use crate::error::Error;
use crate::store::actions::{self, Action, Target};
use crate::store::inspect;
use crate::time::{self, Millis};

const COUNT_PATIENCE: Duration = Duration::from_secs(45);
/// From this many, a click is not enough.
const MANY: usize = 100;

#[allow(clippy::large_enum_variant, reason = "a request has one")]
pub enum Plan {
    Events(Action, Target),
    /// One source, or all that are paused.
    Resume(Option<String>),
}

/// An action as a question or its answer spells it.
pub struct Order {
    pub deed: &'static Deed,
    pub plan: Plan,
    /// The page that it was asked from.
    pub back: String,
}

impl Order {
    /// A filter takes the events that had come by `asked_at`, since only those were counted.
    pub async fn read(visit: &Visit, asked_at: Millis) -> Result<Self, Problem> {
        let deed = DEEDS.iter().find(|deed| deed.name == visit.query.get("action"));
        let deed = deed.ok_or_else(|| Problem::mistake("There is no such action."))?;
        let filters = visit.query.only_filters();
        let mut filter = filters.filter(asked_at).map_err(Problem::mistake)?;
        let (plan, back) = match deed.action {
            None => (Plan::Resume(filter.source), "./".into()),
            Some(action) if visit.query.optional("seq").is_some() => {
                let event = visit.event().await?;
                if let Some(objection) = action.objection(&event) {
                    return Err(Problem::mistake(objection));
                }
                let back = Query::default().with("seq", event.seq).address("event");
                (Plan::Events(action, Target::One(event)), back)
            }
            Some(_) if filters.is_empty() => return Err(Problem::mistake("Choose an event, or set a filter.")),
            Some(action) => {
                filter.until = Some(filter.until.unwrap_or(Millis::MAX).min(asked_at));
                (Plan::Events(action, Target::All(filter)), filters.address("events"))
            }
        };
        Ok(Self { deed, plan, back })
    }

    pub fn asks_for_count(&self, count: usize) -> bool {
        count >= MANY || (count > 1 && self.deed.action == Some(Action::Erase))
    }

    pub async fn count(&self, visit: &Visit) -> Result<usize, Problem> {
        let (action, target) = match &self.plan {
            Plan::Events(_, Target::One(_)) => return Ok(1),
            Plan::Events(action, target) => (*action, target.clone()),
            Plan::Resume(only) => {
                let paused = visit.inbox.read(inspect::paused).await?;
                return Ok(paused.iter().filter(|&name| only.as_ref().is_none_or(|only| only == name)).count());
            }
        };
        let (began, mut count) = (Instant::now(), 0);
        let is_late = move || began.elapsed() >= COUNT_PATIENCE;
        let counted = visit.inbox.work(move |database| {
            let all = actions::select(database, action, &target, |_, events, _| {
                count += events.len();
                if is_late() { Err(Error::Failed("Counting was stopped.".into())) } else { Ok(()) }
            });
            all.map(|()| count)
        });
        counted.await.map_err(|error| {
            let remedy =
                format!("Counting takes too long. Set a time or a source, or use `hookseal inbox {}`.", self.deed.name);
            if is_late() { Problem::mistake(remedy) } else { error.into() }
        })
    }

    /// Each label with its value.
    fn scope(&self, query: &Query) -> Vec<(&'static str, String)> {
        let exact = |at: Millis| Moment(at).iso()[..19].replace('T', " ") + " UTC";
        match &self.plan {
            Plan::Resume(source) => vec![("Source", source.as_deref().map_or("All that are paused".into(), visible))],
            Plan::Events(_, Target::One(event)) => {
                let facts =
                    [("Id", Some(&event.id)), ("Type", event.event_type.as_ref()), ("Source", Some(&event.source))];
                facts.into_iter().filter_map(|(label, value)| Some((label, visible(value?)))).collect()
            }
            Plan::Events(_, Target::All(filter)) => {
                let value = |name| match name {
                    "since" => filter.since.map(exact),
                    "until" => filter.until.map(exact),
                    _ => query.optional(name).as_deref().map(visible),
                };
                FILTERS.into_iter().filter_map(|(name, label)| Some((label, value(name)?))).collect()
            }
        }
    }
}

#[derive(Template)]
#[template(path = "confirm.html")]
struct Confirm {
    frame: Frame,
    order: Order,
    count: usize,
    subject: String,
    scope: Vec<(&'static str, String)>,
    fields: Query,
}

pub async fn ask(visit: &Visit) -> Reply {
    let asked_at = time::now();
    let order = Order::read(visit, asked_at).await?;
    let count = order.count(visit).await?;
    let is_one = matches!(order.plan, Plan::Events(_, Target::One(_)));
    let page = Confirm {
        frame: visit.frame(""),
        subject: if is_one { "this event".into() } else { counted(count, order.deed.noun()) },
        scope: order.scope(&visit.query),
        fields: question(&visit.query).with("asked_at", asked_at).with("count", count).with("form", random_text()),
        order,
        count,
    };
    Ok(reply::page(StatusCode::OK, &page))
}

/// The fields that say what is asked.
pub fn question(query: &Query) -> Query {
    query.only_filters().with("action", query.get("action")).with("seq", query.get("seq"))
}
