//! What operators read of one event, and of the sources.

pub use super::activity::{Activity, PERIOD as ACTIVITY_PERIOD};
use super::database::Database;
use super::session::Commit;
use super::sql::{Row, column, params};
use super::state::State;
use super::{activity, ids};
use crate::error::Result;
use crate::event::Headers;
use crate::time::Millis;

pub(super) const SUMMARY: &str = "SELECT seq, source, id, sender_id, tenant, event_type, replay_of, state, received_at,
    size, attempts, due_at, retry_requested_at, finished_at, erased_at, order_key, is_held FROM hookseal_events";
/// More than a page or a message has room for.
const MOST_RELATIVES: usize = 100;

#[derive(Clone, Debug)]
pub struct Summary {
    pub seq: i64,
    pub source: String,
    pub id: String,
    pub sender_id: Option<String>,
    pub tenant: Option<String>,
    pub event_type: Option<String>,
    pub replay_of: Option<String>,
    pub state: String,
    pub received_at: Millis,
    pub size: i64,
    pub attempts: i64,
    /// Scheduled or manual, whichever is first.
    pub next_attempt_at: Option<Millis>,
    pub delivered_at: Option<Millis>,
    pub erased_at: Option<Millis>,
    /// Whether it waits for another event with its ordering key.
    pub is_held: bool,
    pub(super) order_key: Option<i64>,
}

impl Summary {
    pub(super) fn read(mut row: Row) -> Self {
        let mut event = Self {
            seq: row.salvage(),
            source: row.salvage(),
            id: row.salvage(),
            sender_id: row.salvage(),
            tenant: row.salvage(),
            event_type: row.salvage(),
            replay_of: row.salvage(),
            state: row.salvage(),
            received_at: row.salvage(),
            size: row.salvage(),
            attempts: row.salvage(),
            next_attempt_at: [row.salvage::<Option<_>>(), row.salvage()].into_iter().flatten().min(),
            delivered_at: row.salvage(),
            erased_at: row.salvage(),
            order_key: row.salvage(),
            is_held: row.salvage::<i64>() != 0,
        };
        event.delivered_at = event.delivered_at.filter(|_| event.is(State::Delivered));
        event.is_held &= event.next_attempt_at.is_some();
        event
    }

    pub fn is(&self, state: State) -> bool {
        self.state == state.name()
    }

    /// The id of the event that came from the sender: its own, unless it is a replay.
    pub fn first_id(&self) -> &str {
        self.replay_of.as_ref().unwrap_or(&self.id)
    }
}

#[derive(Debug)]
pub struct Attempt {
    pub number: i64,
    pub kind: String,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    pub status: Option<i64>,
    pub error: Option<String>,
    /// The start of the response's body.
    pub answer: Option<Vec<u8>>,
}

/// The undelivered events of one source.
#[derive(Debug, PartialEq, Eq)]
pub struct Backlog {
    pub source: String,
    pub state: State,
    pub events: i64,
    pub oldest_at: Millis,
}

/// The events with this id or, failing that, with this id from their sender.
pub fn find(database: &mut Database, id: &str, source: Option<&str>) -> Result<Vec<Summary>> {
    let narrowed = if database.has_one_writer() { ids::MAY_HAVE_ID } else { "$2 IS NOT NULL" };
    for condition in ["id = $1", "sender_id = $1 AND replay_of IS NULL"] {
        let select = format!("{SUMMARY} WHERE {narrowed} AND {condition} AND source = COALESCE($3, source) LIMIT 10");
        let rows = database.read(|sql| sql.query(select, params![id, ids::hash(id), source]))?;
        if !rows.is_empty() {
            return Ok(rows.into_iter().map(Summary::read).collect());
        }
    }
    Ok(Vec::new())
}

pub fn get(database: &mut Database, seq: i64) -> Result<Option<Summary>> {
    Ok(database.read(|sql| sql.query(format!("{SUMMARY} WHERE seq = $1"), params![seq]))?.pop().map(Summary::read))
}

pub fn replays(database: &mut Database, event: &Summary) -> Result<Vec<Summary>> {
    replays_of(database, &event.id, Some(&event.source))
}

/// The replays that are not erased come first.
pub fn replays_of(database: &mut Database, id: &str, source: Option<&str>) -> Result<Vec<Summary>> {
    let select = format!(
        "{SUMMARY} WHERE replay_of = $1 AND source = COALESCE($2, source)
         ORDER BY erased_at IS NOT NULL, seq LIMIT {MOST_RELATIVES}"
    );
    Ok(database.read(|sql| sql.query(select, params![id, source]))?.into_iter().map(Summary::read).collect())
}

/// Empty for an event that was erased.
pub fn payload(database: &mut Database, event: &Summary) -> Result<(Headers, Vec<u8>)> {
    let select = "SELECT headers, body FROM hookseal_payloads WHERE event = $1";
    let row = database.read(|sql| sql.query(select, params![event.seq]))?.pop();
    Ok(row.map(|mut row| (Headers(row.salvage()), row.salvage())).unwrap_or_default())
}

pub fn attempts(database: &mut Database, event: &Summary) -> Result<Vec<Attempt>> {
    let select = "SELECT number, kind, started_at, ended_at, status, error, answer FROM hookseal_attempts
        WHERE event = $1 ORDER BY number";
    let attempt = |mut row: Row| Attempt {
        number: row.salvage(),
        kind: row.salvage(),
        started_at: row.salvage(),
        ended_at: row.salvage(),
        status: row.salvage(),
        error: row.salvage(),
        answer: row.salvage(),
    };
    Ok(database.read(|sql| sql.query(select, params![event.seq]))?.into_iter().map(attempt).collect())
}

pub fn backlog(database: &mut Database) -> Result<Vec<Backlog>> {
    let count = "SELECT source, count(*), min(received_at) FROM hookseal_events WHERE state = $1 GROUP BY source";
    let mut backlog = Vec::new();
    for state in [State::Pending, State::Failed] {
        for mut row in database.read(|sql| sql.query(count, params![state.name()]))? {
            backlog.push(Backlog { source: row.salvage(), state, events: row.salvage(), oldest_at: row.salvage() });
        }
    }
    Ok(backlog)
}

/// The periods from the one that holds `from`, oldest first. Two days are kept.
pub fn activity(database: &mut Database, from: Millis) -> Result<Vec<Activity>> {
    database.read(|sql| activity::read(sql, from))
}

pub fn paused(database: &mut Database) -> Result<Vec<String>> {
    let select = "SELECT name FROM hookseal_sources WHERE paused_at IS NOT NULL ORDER BY name";
    database.read(|sql| column(sql.query(select, params![])?))
}

/// Names the sources that were paused. Their 72 hours start anew.
pub fn resume(database: &mut Database, source: Option<&str>) -> Result<Vec<String>> {
    let update = "UPDATE hookseal_sources SET paused_at = NULL, failing_since = NULL, resting_until = NULL
        WHERE paused_at IS NOT NULL AND name = COALESCE($1, name) RETURNING name";
    database.write(Commit::Durable, |sql| column(sql.query(update, params![source])?))
}
