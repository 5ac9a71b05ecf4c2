//! Which rows an action is offered.

use super::ticket::Ticket;
use crate::error::{Error, Result};
use crate::store::database::Database;
use crate::store::inspect::Summary;
use crate::store::search::{Filter, Order, Scan};
use crate::store::state::State;

/// Of one transaction: little enough that senders do not notice the wait.
const BATCH: usize = 250;
const BATCH_BYTES: i64 = 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// One attempt now, under the same id.
    Retry,
    /// New deliveries of the event, under a new id.
    Replay,
    Cancel,
    Erase,
}

#[derive(Clone)]
pub enum Target {
    /// The rows of one source with one id.
    One {
        rows: Vec<Summary>,
        destination: Option<String>,
    },
    All(Filter),
}

impl Action {
    /// Why it cannot be done to this row.
    pub fn objection(self, row: &Summary) -> Option<&'static str> {
        match self {
            Self::Retry | Self::Replay if row.erased_at.is_some() => Some("It was erased, so nothing is left to send."),
            Self::Retry if row.is(State::Cancelled) => Some("It was cancelled. To send it after all, replay it."),
            Self::Retry if row.is(State::Skipped) => Some("It was skipped. To send it after all, replay it."),
            Self::Retry | Self::Cancel if row.is(State::Replaced) => Some("A replay has taken its place. Name that."),
            Self::Cancel if row.is(State::Skipped) => Some("It was skipped, so nothing is going to send it."),
            Self::Cancel if row.is(State::Cancelled) => Some("It is cancelled already."),
            Self::Cancel if row.is(State::Delivered) => Some("It was delivered already."),
            _ => None,
        }
    }

    /// Whether it is done to a row that a filter finds. Some are left out unless their state is asked for.
    fn takes(self, row: &Summary, filter: &Filter) -> bool {
        self.objection(row).is_none()
            && match (self, filter.state) {
                (Self::Retry, None) => !row.is(State::Delivered),
                (Self::Replay, None) => row.replay_of.is_none() && row.repeat_of.is_none(),
                (Self::Replay, Some(State::Delivered)) => row.replay_of.is_none(),
                (Self::Replay, Some(State::Skipped)) => row.repeat_of.is_none(),
                _ => true,
            }
    }
}

/// It is told how many rows were looked at so far, and says whether to go on.
type Visit<'a> = dyn FnMut(&mut Database, &[Summary], usize) -> Result<bool> + 'a;

/// Oldest first. A batch may be empty though more follow.
pub(super) fn batches(
    database: &mut Database,
    action: Action,
    target: &Target,
    ticket: Option<&Ticket>,
    visit: &mut Visit,
) -> Result<()> {
    let filter = match target {
        Target::One { rows, destination } => {
            return visit(database, &named(action, rows, destination.as_deref())?, rows.len()).map(drop);
        }
        // A replay's destination says where it goes, and the event may never have been there.
        Target::All(filter) if action == Action::Replay => &Filter { destination: None, ..filter.clone() },
        Target::All(filter) => filter,
    };
    // Without a state in the filter, a row that changes can only drop out.
    let was_shown = |row: &Summary| {
        ticket.is_none_or(|it| row.seq <= it.last_seq && (filter.state.is_none() || row.changed_at <= it.last_change))
    };
    let mut scan = Scan::new(database, filter, Order::OldestFirst)?;
    while let Some(mut rows) = scan.step(database, usize::MAX)? {
        rows.retain(|row| action.takes(row, filter) && was_shown(row));
        for batch in split(&rows).chain(rows.is_empty().then_some(&[][..])) {
            if !visit(database, batch, scan.examined)? {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn named(action: Action, rows: &[Summary], destination: Option<&str>) -> Result<Vec<Summary>> {
    let is_meant =
        |row: &&Summary| action == Action::Replay || destination.is_none_or(|it| row.address().is_called(it));
    let meant: Vec<_> = rows.iter().filter(is_meant).collect();
    let mut taken: Vec<_> = meant.iter().filter(|row| action.objection(row).is_none()).copied().cloned().collect();
    if action == Action::Retry && taken.iter().any(|row| !row.is(State::Delivered)) {
        taken.retain(|row| !row.is(State::Delivered));
    }
    let Some(first) = rows.first().filter(|_| taken.is_empty()) else { return Ok(taken) };
    let why = meant.first().and_then(|row| action.objection(row)).unwrap_or("It has no delivery to that destination.");
    Err(Error::Conflict(format!("{}: {why}", first.id)))
}

fn split(rows: &[Summary]) -> impl Iterator<Item = &[Summary]> {
    let (mut count, mut bytes) = (0, 0);
    rows.split_inclusive(move |row| {
        (count, bytes) = (count + 1, bytes + row.size);
        let is_full = count == BATCH || bytes >= BATCH_BYTES;
        if is_full {
            (count, bytes) = (0, 0);
        }
        is_full
    })
}
