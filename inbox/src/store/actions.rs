//! What operators do to events, from the command and from the console.

use std::collections::BTreeSet;
use std::thread;
use std::time::Instant;

use super::database::Database;
use super::erase::{self, Eraser};
use super::inspect::Summary;
use super::order;
use super::search::{Filter, Order, Scan};
use super::session::{Commit, Session};
use super::sql::{Statement, params};
use super::state::State;
use crate::error::{Error, Result};
use crate::event;
use crate::time::Millis;

/// Of one transaction: little enough that senders do not notice the wait.
const BATCH: usize = 250;
const BATCH_BYTES: i64 = 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// One attempt now, under the same id.
    Retry,
    /// A new event with the same content.
    Replay,
    Cancel,
    Erase,
}

#[derive(Clone)]
pub enum Target {
    One(Summary),
    All(Filter),
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub count: usize,
    /// The id of the last replay.
    pub replay_id: Option<String>,
    /// What the operator should know besides.
    pub note: Option<String>,
}

impl Action {
    /// Why it cannot be done to this event.
    pub fn objection(self, event: &Summary) -> Option<&'static str> {
        match self {
            Self::Retry | Self::Replay if event.erased_at.is_some() => {
                Some("It was erased, so nothing is left to send.")
            }
            Self::Retry if event.is(State::Cancelled) => Some("It was cancelled. To send it after all, replay it."),
            Self::Cancel if event.is(State::Cancelled) => Some("It is cancelled already."),
            Self::Cancel if event.is(State::Delivered) => Some("It was delivered already."),
            _ => None,
        }
    }

    /// Whether it is done to an event that a filter finds. Some are left out unless their state is asked for.
    fn takes(self, event: &Summary, filter: &Filter) -> bool {
        self.objection(event).is_none()
            && match self {
                Self::Retry => filter.state.is_some() || !event.is(State::Delivered),
                Self::Replay => filter.state.is_some_and(|it| it != State::Delivered) || event.replay_of.is_none(),
                Self::Cancel => true,
                Self::Erase => event.erased_at.is_none(),
            }
    }
}

/// Gives `visit` the events that the action would be done to, oldest first, and how many were looked at so far.
pub fn select(
    database: &mut Database,
    action: Action,
    target: &Target,
    mut visit: impl FnMut(&mut Database, &[Summary], usize) -> Result<()>,
) -> Result<()> {
    let filter = match target {
        Target::All(filter) => filter,
        Target::One(event) => {
            return match action.objection(event) {
                Some(why) => Err(Error::Failed(format!("{}: {why}", event.id))),
                None => visit(database, std::slice::from_ref(event), 1),
            };
        }
    };
    let mut scan = Scan::new(database, filter, Order::OldestFirst)?;
    while let Some(mut events) = scan.step(database, usize::MAX)? {
        events.retain(|event| action.takes(event, filter));
        visit(database, &events, scan.examined)?;
    }
    Ok(())
}

pub fn count(database: &mut Database, action: Action, target: &Target) -> Result<usize> {
    let mut count = 0;
    select(database, action, target, |_, events, _| {
        count += events.len();
        Ok(())
    })?;
    Ok(count)
}

/// Commits as it goes, and tells `progress` how many events are done.
pub fn apply(
    database: &mut Database,
    action: Action,
    target: &Target,
    now: Millis,
    progress: &mut dyn FnMut(usize),
) -> Result<Outcome> {
    let (mut outcome, mut eraser) = (Outcome::default(), Eraser::default());
    let done = select(database, action, target, |database, events, _| {
        for batch in batches(events) {
            let began = Instant::now();
            outcome.count += match action {
                Action::Retry => database.write(Commit::Durable, |sql| retry(sql, batch, now)),
                Action::Replay => {
                    database.write(Commit::Durable, |sql| replay(sql, batch, now, &mut outcome.replay_id))
                }
                Action::Cancel => database.write(Commit::Durable, |sql| erase::cancel(sql, batch, now)),
                Action::Erase => eraser.erase(database, batch, now),
            }?;
            if database.has_one_writer() {
                // The inbox's turn with the file.
                thread::sleep(began.elapsed());
            }
        }
        progress(outcome.count);
        Ok(())
    });
    done.map_err(
        |error| if outcome.count > 0 { error.within(format!("After {} events", outcome.count)) } else { error },
    )?;
    if action == Action::Erase {
        outcome.note = erase::scrub(database)?;
    }
    Ok(outcome)
}

fn batches(events: &[Summary]) -> impl Iterator<Item = &[Summary]> {
    let (mut count, mut bytes) = (0, 0);
    events.split_inclusive(move |event| {
        (count, bytes) = (count + 1, bytes + event.size);
        let is_full = count == BATCH || bytes >= BATCH_BYTES;
        if is_full {
            (count, bytes) = (0, 0);
        }
        is_full
    })
}

/// It also ends a rest that the application asked for, which would hold the attempt up.
fn retry(sql: &mut Session, events: &[Summary], now: Millis) -> Result<usize> {
    let keys = || events.iter().filter_map(|event| event.order_key);
    let seqs: BTreeSet<_> = events.iter().map(|event| event.seq).collect();
    let sources: BTreeSet<_> = events.iter().map(|event| &*event.source).collect();
    let [_, requested, ..] = sql.commit([
        order::lock(sql, keys()),
        order::request_attempts(seqs, now),
        order::advance(keys().map(|key| (key, None))),
        Statement::each(
            "UPDATE hookseal_sources SET resting_until = NULL {each} WHERE name = $1 AND resting_until IS NOT NULL",
            sources.into_iter().map(|source| params![source]),
        ),
    ])?;
    Ok(requested.len())
}

fn replay(sql: &mut Session, events: &[Summary], now: Millis, last_id: &mut Option<String>) -> Result<usize> {
    let keys = || events.iter().filter_map(|event| event.order_key);
    let ids = events.iter().map(|event| event::random_id(event.tenant.as_deref())).collect::<Result<Vec<_>>>()?;
    let heads = events.iter().zip(&ids).map(|(event, id)| {
        params![
            &*event.source,
            &**id,
            event.sender_id.as_deref(),
            event.tenant.as_deref(),
            event.event_type.as_deref(),
            event.first_id(),
            now,
            event.size,
            event.order_key,
            i64::from(event.order_key.is_some()),
            event.seq,
        ]
    });
    let insert = Statement::each(
        "INSERT INTO hookseal_events
             (source, id, sender_id, tenant, event_type, replay_of, received_at, size, order_key, is_held, state, due_at)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'pending', $7 {each}
         WHERE (SELECT event FROM hookseal_payloads WHERE event = $11) IS NOT NULL RETURNING id, seq",
        heads,
    );
    let [_, inserted] = sql.run([order::lock(sql, keys()), insert])?;
    let mut copies = Vec::new();
    for mut row in inserted {
        let id = last_id.insert(row.take()?);
        copies
            .extend(ids.iter().position(|own| own == id).map(|index| params![row.salvage::<i64>(), events[index].seq]));
    }
    let count = copies.len();
    let copy = "INSERT INTO hookseal_payloads SELECT $1, (SELECT headers FROM hookseal_payloads WHERE event = $2),
        (SELECT body FROM hookseal_payloads WHERE event = $2) {each}";
    sql.commit([Statement::each(copy, copies), order::advance(keys().map(|key| (key, None)))])?;
    Ok(count)
}
