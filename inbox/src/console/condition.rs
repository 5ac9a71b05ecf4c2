//! How a destination or a source is doing, from its figures.

use super::text::{Badge, Moment, Tone};
use crate::event::Address;
use crate::metrics::FEWEST_REFUSALS;
use crate::settings::{Sources, Target};
use crate::store::State;
use crate::store::destinations::Status;
use crate::store::inspect::{ACTIVITY_PERIOD, Activity, Backlog};
use crate::time::{self, Millis};

/// A delivery that has been pending for this long, after its `delay`, is late.
const LATE: Millis = 60 * 1000;

/// Of one destination's deliveries, or of all.
#[derive(Default)]
pub struct Deliveries {
    pub pending: i64,
    pub failed: i64,
    pub oldest: Option<Moment>,
    /// For arrivals and for replays.
    pub queued: i64,
    pub replayed: i64,
    pub delivered: i64,
    pub failures: i64,
}

impl Deliveries {
    pub fn add_backlog(&mut self, backlog: &Backlog) {
        if backlog.state == State::Pending {
            self.pending += backlog.events;
            self.oldest = self.oldest.into_iter().chain([Moment(backlog.oldest_at)]).min_by_key(|at| at.0);
        } else {
            self.failed += backlog.events;
        }
    }

    pub fn add_activity(&mut self, activity: &Activity) {
        self.queued += activity.received + activity.replayed;
        self.replayed += activity.replayed;
        self.delivered += activity.delivered;
        self.failures += activity.failures;
    }

    pub fn is_empty(&self) -> bool {
        self.pending + self.failed + self.queued + self.delivered == 0
    }
}

/// Of one source's requests, or of all.
#[derive(Default)]
pub struct Requests {
    pub received: i64,
    pub skipped: i64,
    /// No event has been stored from then on.
    silent_from: Millis,
    /// Since the last genuine request.
    pub refused_in_a_row: u64,
    pub refused_at: Option<Moment>,
}

impl Requests {
    /// Periods must come oldest first.
    pub fn add_activity(&mut self, activity: &Activity) {
        self.received += activity.received;
        self.skipped += activity.skipped;
        self.silent_from = activity.at + ACTIVITY_PERIOD;
    }

    /// `own` is this inbox's run of refusals, with the latest's time. The times of those that are `kept` tell of other
    /// inboxes too, and of the time before a restart.
    pub fn set_refusals(&mut self, own: Option<(u64, Millis)>, kept: &[Millis]) {
        let (in_a_row, own_at) = own.unzip();
        let unknown = kept.iter().filter(|&&at| at >= self.silent_from && Some(at) > own_at).count();
        self.refused_in_a_row = in_a_row.unwrap_or_default().max(unknown as u64);
        self.refused_at = kept.iter().copied().chain(own_at).max().map(Moment);
    }

    pub fn condition(&self) -> Condition {
        match self {
            Self { refused_in_a_row: FEWEST_REFUSALS.., refused_at: Some(_), .. } => Condition::Refusing,
            Self { received: 0, .. } => Condition::Quiet,
            _ => Condition::Working,
        }
    }
}

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Refusing,
    /// By the inbox, after days of failures.
    GivenUp,
    Failing,
    Paused,
    HasFailed,
    Removed,
    Blind,
    NotServed,
    Resting,
    Unheard,
    Behind,
    Working,
    Quiet,
}

impl Condition {
    pub fn of(address: &Address, figures: &Deliveries, status: Option<&Status>, sources: &Sources) -> Self {
        let (served, is_waiting) = (sources.destination(address), figures.pending > 0);
        let has_backlog = is_waiting || figures.failed > 0;
        let router = sources.named(address.source()).map(|source| &source.router);
        let delay = router.map_or(0, |router| time::millis(router.delay_of(address)));
        let waited = figures.oldest.map_or(0, |oldest| time::now() - oldest.0 - delay);
        let is_pulled = served.is_some_and(|it| matches!(it.target, Target::Pull(_)));
        let is_untried = waited > 0 && figures.delivered + figures.failures == 0;
        match status {
            None | Some(Status { is_listed: false, .. }) if served.is_none() && has_backlog => Self::Removed,
            Some(Status { paused_at: Some(_), is_paused_by_hand: true, .. }) => Self::Paused,
            Some(Status { paused_at: Some(_), .. }) => Self::GivenUp,
            _ if is_waiting && served.is_none() => Self::NotServed,
            Some(Status { resting_until: Some(_), .. }) if is_waiting => Self::Resting,
            Some(Status { failing_since: Some(_), .. }) if is_waiting => Self::Failing,
            _ if figures.failed > 0 => Self::HasFailed,
            _ if router.is_some_and(|it| it.blind_spots().any(|spot| spot.destination == *address)) => Self::Blind,
            _ if is_pulled && (is_untried || waited >= LATE) => Self::Unheard,
            _ if waited >= LATE => Self::Behind,
            _ if served.is_none() || figures.is_empty() => Self::Quiet,
            _ => Self::Working,
        }
    }

    pub fn badge(self) -> Badge {
        let (tone, label, _) = self.words();
        Badge::new(tone, label)
    }

    /// Ends "The destination is".
    pub fn predicate(self) -> &'static str {
        self.words().2
    }

    fn words(self) -> (Tone, &'static str, &'static str) {
        match self {
            Self::Refusing => (Tone::Bad, "Refusing", "refusing requests"),
            Self::GivenUp => (Tone::Bad, "Paused", "paused after days of failures"),
            Self::Failing => (Tone::Bad, "Failing", "failing"),
            Self::Removed => (Tone::Warn, "Removed", "removed, with events left over"),
            Self::Paused => (Tone::Warn, "Paused", "paused"),
            Self::HasFailed => (Tone::Warn, "Some failed", "left with failed events"),
            Self::Blind => (Tone::Warn, "Finds no value", "looking for a value that events lack"),
            Self::NotServed => (Tone::Warn, "Not served here", "not served here"),
            Self::Resting => (Tone::Warn, "Resting", "resting, after a Retry-After"),
            Self::Unheard => (Tone::Warn, "Waits for listen", "waiting for hookseal listen"),
            Self::Behind => (Tone::Warn, "Behind", "behind"),
            Self::Working => (Tone::Good, "Working", "working"),
            Self::Quiet => (Tone::Plain, "Quiet", "quiet"),
        }
    }
}
