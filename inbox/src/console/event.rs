//! One event: its content, and every attempt to forward it.

use askama::Template;
use hyper::StatusCode;

use super::content::Content;
use super::deed::{self, Offer};
use super::query::Query;
use super::reply::{self, Problem, Reply};
use super::shown::Shown;
use super::text::{Badge, Moment, Tone, counted, number, visible, visible_bytes};
use super::visit::{Frame, SECTIONS, Visit};
use crate::store::State;
use crate::store::actions::Action;
use crate::store::inspect::{self, Attempt, Summary};
use crate::time;

#[derive(Template)]
#[template(path = "event.html")]
struct EventPage {
    frame: Frame,
    event: Summary,
    story: String,
    is_paused: bool,
    offers: Vec<Offer>,
    attempts: Vec<AttemptLine>,
    replays: Vec<Summary>,
    /// Nothing, once it is erased.
    content: Option<Content>,
}

impl EventPage {
    fn times(&self) -> Vec<(&'static str, Moment)> {
        let Summary { received_at, delivered_at, erased_at, .. } = self.event;
        let times = [("Received", Some(received_at)), ("Delivered", delivered_at), ("Erased", erased_at)];
        times.into_iter().filter_map(|(label, at)| Some((label, Moment(at?)))).collect()
    }

    /// Whether the page will soon be out of date.
    fn is_changing(&self) -> bool {
        self.frame.is_busy() || self.replays.iter().chain([&self.event]).any(|event| event.next_attempt_at.is_some())
    }
}

struct AttemptLine {
    number: i64,
    result: Badge,
    remark: String,
    started: Moment,
    /// The application's, or why there was none.
    answer: String,
}

impl AttemptLine {
    fn new(attempt: &Attempt, may_be_running: bool) -> Self {
        let result = match attempt.status.and_then(|status| StatusCode::from_u16(status as u16).ok()) {
            Some(status) => {
                let text = format!("{} {}", status.as_u16(), status.canonical_reason().unwrap_or_default());
                Badge::new(if status.is_success() { Tone::Good } else { Tone::Bad }, text)
            }
            None if attempt.ended_at.is_some() => Badge::new(Tone::Bad, "No answer"),
            None if may_be_running => Badge::new(Tone::Busy, "Under way"),
            None => Badge::new(Tone::Warn, "Cut off"),
        };
        let took = attempt.ended_at.map(|end| format!("{} ms", number((end - attempt.started_at).max(0))));
        let kind = match &*attempt.kind {
            "manual" => Some("on request".into()),
            "early" => Some("after an outage".into()),
            _ => None,
        };
        let texts = [attempt.error.as_deref().map(visible), attempt.answer.as_deref().map(visible_bytes)];
        Self {
            number: attempt.number,
            result,
            remark: [took, kind].into_iter().flatten().collect::<Vec<_>>().join(", "),
            started: Moment(attempt.started_at),
            answer: texts.into_iter().flatten().collect::<Vec<_>>().join("\n").trim().to_owned(),
        }
    }
}

pub async fn show(visit: &Visit) -> Reply {
    let event = visit.event().await?;
    let read = visit.inbox.read(move |database| {
        let (headers, body) = inspect::payload(database, &event)?;
        let headers = headers.iter().map(|(name, value)| (visible_bytes(name), visible_bytes(value))).collect();
        let content = event.erased_at.is_none().then(|| Content::new(headers, &body));
        let is_paused = event.next_attempt_at.is_some() && inspect::paused(database)?.contains(&event.source);
        Ok((content, inspect::attempts(database, &event)?, inspect::replays(database, &event)?, is_paused, event))
    });
    let (content, attempts, replays, is_paused, event) = read.await?;
    let is_served = visit.inbox.sources.borrow().named(&event.source).is_some();
    let line = |attempt: &Attempt| AttemptLine::new(attempt, attempt.number == event.attempts);
    let is_possible =
        |action: Action| action.objection(&event).is_none() && (action != Action::Erase || content.is_some());
    let page = EventPage {
        frame: visit.frame("Events"),
        story: story(&event, is_paused, is_served),
        offers: deed::offers(&Query::default().with("seq", event.seq), is_possible),
        attempts: attempts.iter().rev().map(line).collect(),
        is_paused,
        replays,
        content,
        event,
    };
    Ok(reply::page(StatusCode::OK, &page))
}

/// Where the event stands, and what happens next.
fn story(event: &Summary, is_paused: bool, is_served: bool) -> String {
    let attempts = counted(event.attempts, "attempt");
    match event.next_attempt_at {
        Some(_) if is_paused => "It waits, since its source is paused.".into(),
        Some(_) if event.is_held => "It waits for an earlier event with the same ordering key.".into(),
        Some(_) if !is_served => "It waits for an inbox that serves its source. This one does not.".into(),
        Some(at) if at > time::now() + 1000 => format!("The next attempt is {}.", Moment(at).relative()),
        Some(_) => "An attempt is due or under way.".into(),
        None if event.is(State::Delivered) => format!("The application accepted it, after {attempts}."),
        None if event.erased_at.is_some() => "It was erased before the application accepted it.".into(),
        None if event.is(State::Cancelled) => "No further attempt is made. To send it after all, replay it.".into(),
        None => format!("After {attempts}, no more are planned. Retry it once the application is mended."),
    }
}

pub async fn download(visit: &Visit) -> Reply {
    let event = visit.event().await?;
    if event.erased_at.is_some() {
        return Err(Problem::new(StatusCode::GONE, "The content was erased", "Only the id is kept."));
    }
    let seq = event.seq;
    let (_, body) = visit.inbox.read(move |database| inspect::payload(database, &event)).await?;
    Ok(reply::download("event", seq, body))
}
