//! What operators read of one event, and of the backlog.

use std::collections::HashMap;

pub use super::activity::{Activity, PERIOD as ACTIVITY_PERIOD};
use super::database::Database;
use super::sql::{Param, Row, Statement, params};
use super::state::State;
use super::{activity, ids};
use crate::error::Result;
use crate::event::{self, Address, Headers};
use crate::time::Millis;

pub(super) const SUMMARY: &str = "SELECT destination, d.seq, d.event, COALESCE(d.id, e.id), sender_id, tenant,
        d.event_type, replay_of, repeat_of, repeats, state, created_at, size, attempts, finished_at, erased_at,
        order_key, is_held, changed_at, due_at, retry_requested_at
    FROM hookseal_deliveries d LEFT JOIN hookseal_events e ON e.seq = d.event";
const ATTEMPT: &str = "number, kind, started_at, ended_at, status, exit_code, error, answer";
/// More than a page or a message has room for.
const MOST_ROWS: usize = 1000;

/// One delivery, with what it shares with its event's others.
#[derive(Clone, Debug)]
pub struct Summary {
    pub seq: i64,
    pub event_seq: i64,
    pub source: String,
    /// A skipped event has none.
    pub destination: Option<String>,
    pub id: String,
    pub sender_id: Option<String>,
    pub tenant: Option<String>,
    pub event_type: Option<String>,
    pub replay_of: Option<String>,
    /// The id of the event whose key came again with this other body.
    pub repeat_of: Option<String>,
    /// How often the event's key came again.
    pub repeats: i64,
    pub state: String,
    /// For a replay, when it was made.
    pub received_at: Millis,
    pub size: i64,
    pub attempts: i64,
    /// Scheduled or manual, whichever is first.
    pub next_attempt_at: Option<Millis>,
    pub delivered_at: Option<Millis>,
    pub erased_at: Option<Millis>,
    /// Whether it waits for another delivery with its ordering key.
    pub is_held: bool,
    pub(super) order_key: Option<i64>,
    pub(super) changed_at: Millis,
}

impl Summary {
    pub(super) fn read(mut row: Row, to_wall: Millis) -> Self {
        let address: Address = row.salvage();
        let mut it = Self {
            source: address.source().to_owned(),
            destination: address.named().map(str::to_owned),
            seq: row.salvage(),
            event_seq: row.salvage(),
            id: row.salvage(),
            sender_id: row.salvage(),
            tenant: row.salvage(),
            event_type: row.salvage(),
            replay_of: row.salvage(),
            repeat_of: row.salvage(),
            repeats: row.salvage(),
            state: row.salvage(),
            received_at: row.salvage(),
            size: row.salvage(),
            attempts: row.salvage(),
            delivered_at: row.salvage(),
            erased_at: row.salvage(),
            order_key: row.salvage(),
            is_held: row.salvage::<i64>() != 0,
            changed_at: row.salvage(),
            next_attempt_at: row.salvage::<Option<Millis>>().map(|due_at| due_at + to_wall),
        };
        it.next_attempt_at = [it.next_attempt_at, row.salvage()].into_iter().flatten().min();
        it.delivered_at = it.delivered_at.filter(|_| it.is(State::Delivered));
        it.is_held &= it.next_attempt_at.is_some();
        it
    }

    pub fn is(&self, state: State) -> bool {
        self.state == state.name()
    }

    pub fn address(&self) -> Address {
        Address::new(&self.source, self.destination.as_deref().unwrap_or_default())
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
    pub exit_code: Option<i64>,
    pub error: Option<String>,
    /// The start of the response's body, or of the program's output.
    pub answer: Option<Vec<u8>>,
}

impl Attempt {
    fn read(mut row: Row) -> Self {
        Self {
            number: row.salvage(),
            kind: row.salvage(),
            started_at: row.salvage(),
            ended_at: row.salvage(),
            status: row.salvage(),
            exit_code: row.salvage(),
            error: row.salvage(),
            answer: row.salvage(),
        }
    }
}

/// The pending or the failed deliveries of one destination.
#[derive(Debug, PartialEq, Eq)]
pub struct Backlog {
    pub destination: Address,
    pub state: State,
    pub events: i64,
    pub oldest_at: Millis,
}

fn rows(database: &mut Database, condition: &str, params: Vec<Param>) -> Result<Vec<Summary>> {
    let to_wall = database.clock()?.to_wall();
    let select = format!("{SUMMARY} WHERE {condition} ORDER BY d.seq + 0 LIMIT {MOST_ROWS}");
    Ok(database.read(|sql| sql.query(select, params))?.into_iter().map(|row| Summary::read(row, to_wall)).collect())
}

/// Each source's rows with this id or, failing that, those that an application or the sender knows by it. Where only
/// replays are left of the event, it gives nothing.
pub fn find(database: &mut Database, id: &str, source: Option<&str>) -> Result<Vec<Summary>> {
    let mut found = with_id(database, id, source)?;
    if found.is_empty()
        && let Some((own_source, id)) = event::unshared_id(id).filter(|(own, _)| source.is_none_or(|it| it == own))
    {
        found = with_id(database, &id, Some(&own_source))?;
    }
    let mut by_sender = firsts(database, "sender_id", id, source)?;
    by_sender.retain(|row| found.iter().all(|own| own.source != row.source));
    found.extend(by_sender);
    Ok(found)
}

fn with_id(database: &mut Database, id: &str, source: Option<&str>) -> Result<Vec<Summary>> {
    let mut found = firsts(database, "id", id, source)?;
    found.extend(rows(database, "d.id = $1 AND source = COALESCE($2, source)", params![id, source])?);
    Ok(found)
}

fn firsts(database: &mut Database, column: &str, id: &str, source: Option<&str>) -> Result<Vec<Summary>> {
    of_events(database, "replay_of IS NULL", column, id, source)
}

fn of_events(
    database: &mut Database,
    which: &str,
    column: &str,
    id: &str,
    source: Option<&str>,
) -> Result<Vec<Summary>> {
    let narrowed = if database.has_one_writer() { ids::MAY_HAVE_ID } else { "$2 IS NOT NULL" };
    let condition = format!(
        "{which} AND d.event IN (
             SELECT seq FROM hookseal_events e WHERE {narrowed} AND {column} = $1 AND source = COALESCE($3, source))"
    );
    rows(database, &condition, params![id, ids::hash(id), source])
}

/// The id of a replay that has outlasted the first deliveries of the event with this id.
pub fn surviving_replay(database: &mut Database, id: &str, source: Option<&str>) -> Result<Option<String>> {
    Ok(of_events(database, "TRUE", "id", id, source)?.pop().map(|replay| replay.id))
}

/// Which of an event's rows to show first: one that has failed, or else one that is pending.
pub fn foremost(rows: &[Summary]) -> usize {
    [State::Failed, State::Pending].into_iter().find_map(|state| rows.iter().position(|it| it.is(state))).unwrap_or(0)
}

pub fn get(database: &mut Database, seq: i64) -> Result<Option<Summary>> {
    Ok(rows(database, "d.seq = $1", params![seq])?.pop())
}

/// The event's other rows, and those of the other bodies that came under its key.
pub fn relatives(database: &mut Database, row: &Summary) -> Result<Vec<Summary>> {
    let condition = "d.seq <> $2 AND d.event IN (
        SELECT $1 UNION ALL SELECT seq FROM hookseal_events WHERE repeat_of = $3 AND source = $4)";
    rows(database, condition, params![row.event_seq, row.seq, row.first_id(), &*row.source])
}

/// Nothing for a row that is a replay itself.
pub fn replays(database: &mut Database, row: &Summary) -> Result<Vec<Summary>> {
    rows(database, "d.event = $1 AND replay_of = $2", params![row.event_seq, &*row.id])
}

/// Empty for an event that was erased.
pub fn payload(database: &mut Database, row: &Summary) -> Result<(Headers, Vec<u8>)> {
    let select = "SELECT headers, body FROM hookseal_payloads WHERE event = $1";
    let row = database.read(|sql| sql.query(select, params![row.event_seq]))?.pop();
    Ok(row.map(|mut row| (Headers(row.salvage()), row.salvage())).unwrap_or_default())
}

pub fn attempts(database: &mut Database, row: &Summary) -> Result<Vec<Attempt>> {
    let select = format!("SELECT {ATTEMPT} FROM hookseal_attempts WHERE delivery = $1 ORDER BY number");
    Ok(database.read(|sql| sql.query(select, params![row.seq]))?.into_iter().map(Attempt::read).collect())
}

/// By the numbers of the rows that have had one.
pub fn latest_attempts(database: &mut Database, rows: &[Summary]) -> Result<HashMap<i64, Attempt>> {
    let select = format!("SELECT delivery, {ATTEMPT} FROM hookseal_attempts WHERE delivery = $1 AND number = $2");
    let select = Statement::each(select, rows.iter().map(|row| params![row.seq, row.attempts]));
    Ok(database.read(|sql| sql.one(select))?.into_iter().map(|mut row| (row.salvage(), Attempt::read(row))).collect())
}

pub fn backlog(database: &mut Database) -> Result<Vec<Backlog>> {
    let count =
        "SELECT destination, count(*), min(created_at) FROM hookseal_deliveries WHERE state = $1 GROUP BY destination";
    let mut backlog = Vec::new();
    for state in [State::Pending, State::Failed] {
        for mut row in database.read(|sql| sql.query(count, params![state.name()]))? {
            let (destination, events, oldest_at) = (row.salvage(), row.salvage(), row.salvage());
            backlog.push(Backlog { destination, state, events, oldest_at });
        }
    }
    Ok(backlog)
}

/// The periods from the one that holds `from`, oldest first. Two days are kept.
pub fn activity(database: &mut Database, from: Millis) -> Result<Vec<Activity>> {
    database.read(|sql| activity::read(sql, from))
}
