//! The first page: whether anything needs doing, and for which source.

use std::collections::BTreeMap;

use askama::Template;
use hyper::StatusCode;

use super::chart::Chart;
use super::reply::{self, Reply};
use super::text::{Badge, Moment, Tone, counted, number};
use super::visit::{Frame, SECTIONS, Visit};
use crate::store::inspect::{self, Activity, Backlog};
use crate::store::{State, refused};
use crate::time::{self, Millis};

const HOURS: [i64; 4] = [1, 6, 24, 48];
const DEFAULT_HOURS: i64 = 6;
const MOST_SOURCES: usize = 100;
/// An event that has been pending for this long is late.
const LATE: Millis = 60 * 1000;
/// A refusal within this long is news.
const LATELY: Millis = 15 * 60 * 1000;

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview {
    frame: Frame,
    now: Moment,
    hours: i64,
    verdict: Badge,
    has_paused: bool,
    /// The latest, and its source.
    refusal: Option<(Moment, String)>,
    total: Figures,
    chart: Chart,
    sources: Vec<Line>,
    unlisted: usize,
}

struct Line {
    condition: Condition,
    name: String,
    figures: Figures,
}

#[derive(Default)]
struct Figures {
    pending: i64,
    failed: i64,
    oldest: Option<Millis>,
    received: i64,
    delivered: i64,
    failures: i64,
    /// Whether the latest period that had attempts had only failed ones.
    is_failing: bool,
}

impl Figures {
    fn add_backlog(&mut self, backlog: &Backlog) {
        if backlog.state == State::Pending {
            self.pending += backlog.events;
            self.oldest = self.oldest.into_iter().chain([backlog.oldest_at]).min();
        } else {
            self.failed += backlog.events;
        }
    }

    /// Periods must come oldest first.
    fn add_activity(&mut self, activity: &Activity) {
        self.received += activity.received;
        self.delivered += activity.delivered;
        self.failures += activity.failures;
        if activity.delivered + activity.failures > 0 {
            self.is_failing = activity.delivered == 0;
        }
    }

    fn oldest(&self) -> Option<String> {
        self.oldest.map(|at| Moment(at).relative())
    }
}

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Condition {
    Paused,
    Failing,
    HasFailed,
    NotServed,
    Behind,
    Working,
    Quiet,
}

impl Condition {
    fn of(figures: &Figures, is_paused: bool, is_served: bool, now: Millis) -> Self {
        match figures {
            _ if is_paused => Self::Paused,
            Figures { pending: 1.., .. } if !is_served => Self::NotServed,
            Figures { pending: 1.., is_failing: true, .. } => Self::Failing,
            Figures { failed: 1.., .. } => Self::HasFailed,
            Figures { oldest: Some(oldest), .. } if now - oldest >= LATE => Self::Behind,
            Figures { pending: 0, received: 0, delivered: 0, .. } => Self::Quiet,
            _ => Self::Working,
        }
    }

    fn badge(self) -> Badge {
        match self {
            Self::Paused => Badge::new(Tone::Bad, "Paused"),
            Self::Failing => Badge::new(Tone::Bad, "Failing"),
            Self::HasFailed => Badge::new(Tone::Warn, "Some failed"),
            Self::NotServed => Badge::new(Tone::Warn, "Not served here"),
            Self::Behind => Badge::new(Tone::Warn, "Behind"),
            Self::Working => Badge::new(Tone::Good, "Working"),
            Self::Quiet => Badge::new(Tone::Plain, "Quiet"),
        }
    }
}

pub async fn show(visit: &Visit) -> Reply {
    let now = time::now();
    let hours = visit.query.number("hours").filter(|hours| HOURS.contains(hours)).unwrap_or(DEFAULT_HOURS);
    let mut chart = Chart::new(hours, now);
    let start = chart.start();
    let read = visit.inbox.read(move |database| {
        let refusal = refused::list(database, None, i64::MAX, 1)?.pop().map(|it| (it.received_at, it.source));
        Ok((inspect::backlog(database)?, inspect::activity(database, start)?, inspect::paused(database)?, refusal))
    });
    let (backlogs, activities, paused, kept_refusal) = read.await?;

    let served = visit.inbox.sources.borrow().clone();
    let names = served.names().into_iter().chain(&paused);
    let mut by_name: BTreeMap<_, _> = names.map(|name| (name, Figures::default())).collect();
    let mut total = Figures::default();
    for backlog in &backlogs {
        total.add_backlog(backlog);
        by_name.entry(&backlog.source).or_default().add_backlog(backlog);
    }
    for activity in &activities {
        chart.add(activity);
        total.add_activity(activity);
        by_name.entry(&activity.source).or_default().add_activity(activity);
    }
    let line = |(name, figures): (&String, Figures)| {
        let condition = Condition::of(&figures, paused.contains(name), served.named(name).is_some(), now);
        Line { condition, name: name.clone(), figures }
    };
    let mut sources: Vec<_> = by_name.into_iter().map(line).collect();
    sources.sort_by_key(|line| line.condition);
    let refusals = served.iter().map(|source| (source.counters.refused_at(), source.name.clone())).chain(kept_refusal);
    let cannot_store = || Badge::new(Tone::Bad, "Events cannot be stored, so senders get 503");

    let page = Overview {
        frame: visit.frame("Overview"),
        now: Moment(now),
        hours,
        verdict: if visit.inbox.health.is_good() { verdict(&sources, &total) } else { cannot_store() },
        has_paused: !paused.is_empty(),
        refusal: refusals.max().filter(|(at, _)| now - at < LATELY).map(|(at, source)| (Moment(at), source)),
        total,
        chart,
        unlisted: sources.drain(MOST_SOURCES.min(sources.len())..).count(),
        sources,
    };
    Ok(reply::page(StatusCode::OK, &page))
}

/// `sources` has the worst first.
fn verdict(sources: &[Line], total: &Figures) -> Badge {
    let worst = sources.first().map_or(Condition::Quiet, |line| line.condition);
    let who = match sources.iter().filter(|line| line.condition == worst).count() {
        1 => format!("The source {} is", sources[0].name),
        count => format!("{} are", counted(count, "source")),
    };
    let text = match worst {
        Condition::Paused => format!("{who} paused"),
        Condition::Failing => format!("{who} failing"),
        Condition::HasFailed => format!("{} failed", counted(total.failed, "event")),
        Condition::NotServed => format!("{who} not served here"),
        Condition::Behind => format!("{who} behind"),
        Condition::Working => "Events are being delivered".into(),
        Condition::Quiet => "No events in this time".into(),
    };
    Badge::new(worst.badge().tone, text)
}
