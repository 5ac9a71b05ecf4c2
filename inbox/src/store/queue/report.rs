//! What an attempt's result does to its event.

use std::time::Duration;

use super::lease::{Kind, Lease, Plan};
use crate::schedule::Schedule;
use crate::store::order;
use crate::store::session::Session;
use crate::store::sql::{Statement, params};
use crate::time::{Millis, millis};

/// `Retry-After` is held within these.
const SHORTEST_REST: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(3600);
/// From an event's first `Retry-After`, how long such answers use up no attempt.
const DEFERRAL_LIMIT: Duration = Duration::from_secs(24 * 3600);
/// Between two scheduled attempts.
const MAX_EARLY_ATTEMPTS: i64 = 3;
const DAMAGED: &str = "The stored event is damaged: its body is missing or unreadable, or a value has the wrong type.";

#[derive(Clone, Default)]
pub struct Answer {
    pub status: u16,
    pub retry_after: Option<Duration>,
    /// The start of the body.
    pub excerpt: Vec<u8>,
}

#[derive(Clone)]
pub enum Outcome {
    Answered(Answer),
    /// With the reason.
    Unanswered(String),
    /// Nothing could be sent.
    Damaged,
}

impl Outcome {
    pub fn status(&self) -> Option<u16> {
        if let Self::Answered(answer) = self { Some(answer.status) } else { None }
    }

    pub fn error(&self) -> Option<&str> {
        match self {
            Self::Answered(_) => None,
            Self::Unanswered(why) => Some(why),
            Self::Damaged => Some(DAMAGED),
        }
    }

    /// Whether it speaks of the application as a whole, and not of this event.
    pub fn shows_outage(&self) -> bool {
        matches!(self, Self::Unanswered(_) | Self::Answered(Answer { status: 429 | 502..=504, .. }))
    }
}

#[derive(Clone)]
pub struct Report {
    pub lease: Lease,
    pub outcome: Outcome,
    pub started_at: Millis,
    pub ended_at: Millis,
    /// The application has asked to be left alone until then, and the attempt does not count.
    pub rest_until: Option<Millis>,
    plan: Plan,
}

impl Report {
    /// `jitter`, from 0 to 1, makes a wait up to a tenth longer.
    pub fn new(lease: Lease, outcome: Outcome, times: [Millis; 2], schedule: &Schedule, jitter: f64) -> Self {
        let ([started_at, ended_at], mut plan) = (times, lease.plan);
        let stretch = |wait: Duration| wait.mul_f64(1.0 + jitter / 10.0);
        let deferred_since = plan.deferred_since.unwrap_or(ended_at);
        let rest_until = match outcome {
            Outcome::Answered(Answer { status: 429 | 503, retry_after: Some(rest), .. })
                if ended_at - deferred_since < millis(DEFERRAL_LIMIT) =>
            {
                Some(ended_at + millis(stretch(rest.clamp(SHORTEST_REST, LONGEST_REST))))
            }
            _ => None,
        };
        if let Outcome::Damaged = outcome {
            plan.due_at = None;
        } else if rest_until.is_some() {
            plan.deferred_since = Some(deferred_since);
            plan.due_at = if lease.kind == Kind::Scheduled { rest_until } else { plan.due_at };
        } else if lease.kind == Kind::Scheduled {
            let wait = schedule.delay_after(plan.failures as usize).map(stretch);
            let due_at = wait.map(|wait| ended_at + millis(wait));
            plan = Plan { due_at, failures: plan.failures + 1, stalled_at: Some(ended_at), early_attempts: 0, ..plan };
        } else if lease.kind == Kind::Early {
            plan.early_attempts += 1;
            plan.stalled_at = (outcome.shows_outage() && plan.early_attempts < MAX_EARLY_ATTEMPTS).then_some(ended_at);
        }
        Self { lease, outcome, started_at, ended_at, rest_until, plan }
    }

    pub fn succeeded(&self) -> bool {
        matches!(self.outcome.status(), Some(200..300))
    }

    /// After a failure: the next scheduled attempt, if any is left.
    pub fn next_at(&self) -> Option<Millis> {
        self.plan.due_at
    }
}

/// Each statement can be run twice, or late, without harm.
pub(super) fn record<'a>(sql: &Session, reports: &'a [Report], unused: &'a [Lease]) -> Vec<Statement<'a>> {
    let mut reports: Vec<_> = reports.iter().collect();
    reports.sort_by_key(|report| report.lease.seq);
    let (successes, failures): (Vec<&Report>, Vec<_>) = reports.iter().partition(|report| report.succeeded());
    let keys = || reports.iter().filter_map(|report| report.lease.order_key);

    // Where several statements change events, the rows are first locked in the order that the commands keep too.
    let mut seqs: Vec<_> = reports.iter().map(|it| &it.lease).chain(unused).map(|lease| lease.seq).collect();
    seqs.retain(|_| !sql.dialect().has_one_writer && successes.len() < reports.len() + unused.len());
    seqs.sort_unstable();
    let lock = "SELECT seq FROM hookseal_events WHERE seq = $1 FOR NO KEY UPDATE";

    vec![
        order::lock(sql, keys()),
        Statement::each(lock, seqs.into_iter().map(|seq| params![seq])),
        Statement::each(
            "UPDATE hookseal_events SET state = 'delivered', finished_at = $2, due_at = NULL, retry_requested_at = NULL,
                 leased_until = NULL, stalled_at = NULL, deferred_since = NULL {each} WHERE seq = $1",
            successes.iter().map(|report| params![report.lease.seq, report.ended_at]),
        ),
        record_failures(&failures),
        record_attempts(&reports),
        Statement::each(
            "UPDATE hookseal_events SET attempts = attempts - 1, leased_until = NULL {each}
             WHERE seq = $1 AND attempts = $2 AND leased_until = $3",
            unused.iter().map(|lease| params![lease.seq, lease.number, lease.until]),
        ),
        Statement::each(
            "DELETE FROM hookseal_attempts WHERE (event, number) IN (
                 SELECT $1, $2 {each} WHERE $2 > (SELECT attempts FROM hookseal_events WHERE seq = $1))",
            unused.iter().map(|lease| params![lease.seq, lease.number]),
        ),
        order::advance(keys().map(|key| (key, None))),
    ]
}

/// An event with no `due_at` was not pending, or has been cancelled meanwhile, and keeps its state.
fn record_failures(reports: &[&Report]) -> Statement<'static> {
    let values = |Report { lease, plan, rest_until, outcome, .. }: &Report| {
        let ends_request = (lease.kind == Kind::Manual && rest_until.is_none()) || matches!(outcome, Outcome::Damaged);
        params![
            lease.seq,
            lease.number,
            if plan.due_at.is_some() { "pending" } else { "failed" },
            plan.due_at,
            plan.due_at.and(plan.stalled_at),
            plan.failures,
            plan.early_attempts,
            plan.deferred_since,
            i64::from(ends_request),
        ]
    };
    Statement::each(
        "UPDATE hookseal_events SET state = CASE WHEN due_at IS NULL THEN state ELSE $3 END,
             due_at = CASE WHEN due_at IS NOT NULL THEN $4 END, stalled_at = CASE WHEN due_at IS NOT NULL THEN $5 END,
             failures = $6, early_attempts = $7, deferred_since = $8, leased_until = NULL,
             retry_requested_at = CASE WHEN $9 = 0 THEN retry_requested_at END
         {each} WHERE seq = $1 AND attempts = $2 AND leased_until IS NOT NULL",
        reports.iter().map(|report| values(report)),
    )
}

fn record_attempts<'a>(reports: &[&'a Report]) -> Statement<'a> {
    let values = |Report { lease, outcome, started_at, ended_at, .. }: &'a Report| {
        let excerpt = if let Outcome::Answered(answer) = outcome { &*answer.excerpt } else { &[] };
        let (status, excerpt) = (outcome.status().map(i64::from), Some(excerpt).filter(|it| !it.is_empty()));
        params![lease.seq, lease.number, *started_at, *ended_at, status, outcome.error(), excerpt]
    };
    Statement::each(
        "UPDATE hookseal_attempts SET started_at = $3, ended_at = $4, status = $5, error = $6,
             answer = CASE WHEN $7 IS NOT NULL THEN (SELECT $7 FROM hookseal_events WHERE seq = $1 AND erased_at IS NULL) END
         {each} WHERE event = $1 AND number = $2",
        reports.iter().map(|report| values(report)),
    )
}
