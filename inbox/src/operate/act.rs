//! `retry`, `replay`, `cancel` and `erase`.

use std::io::{self, BufWriter, IsTerminal, Write};

use super::progress::Progress;
use super::scope::{Filters, Scope};
use super::view;
use crate::error::{Error, Result, printable, usage};
use crate::store::actions::{self, Action, Outcome, Target};
use crate::store::search::Filter;
use crate::store::{Database, State, erase};
use crate::time;

/// One event, or all that the filters find.
#[derive(clap::Args)]
pub struct Choice {
    /// The event's id, or its sender's id for it
    #[arg(conflicts_with = "filters")]
    id: Option<String>,
    #[command(flatten)]
    filters: Filters,
    /// List the events, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask nothing, even at a terminal
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Choice {
    pub fn replay(self) -> Result<()> {
        self.run(Action::Replay, self.filter()?)
    }

    pub fn cancel(self) -> Result<()> {
        self.run(Action::Cancel, self.filter()?)
    }

    /// Nothing if no filter is given.
    fn filter(&self) -> Result<Option<Filter>> {
        Ok(Some(self.scope.filter(&self.filters)?).filter(|filter| *filter != Filter::default()))
    }

    fn run(&self, action: Action, filter: Option<Filter>) -> Result<()> {
        if self.id.is_none() && filter.is_none() {
            let example = if action == Action::Retry { "--failed" } else { "--since 2h --type 'invoice.*'" };
            return usage(format!("Say which events to {}: give an id, or filters such as {example}.", verb(action)));
        }
        let mut database = self.scope.open()?;
        let target = match &self.id {
            Some(id) => Target::One(self.scope.find(&mut database, id)?),
            None => Target::All(filter.unwrap_or_default()),
        };
        if self.dry_run {
            return rehearse(&mut database, action, &target);
        }
        let is_weighty = action == Action::Erase || (action != Action::Retry && self.id.is_none());
        let is_asked = is_weighty && !self.yes && io::stdin().is_terminal();
        let target = if is_asked { confirm(&mut database, action, target)? } else { target };
        let mut progress = Progress::new("Done with");
        let outcome = actions::apply(&mut database, action, &target, time::now(), &mut |done| progress.show(done))?;
        progress.clear();
        outcome.note.iter().for_each(|note| eprintln!("note: {note}"));
        Ok(writeln!(io::stdout(), "{}", printable(describe(action, &target, &outcome).as_bytes()))?)
    }
}

fn rehearse(database: &mut Database, action: Action, target: &Target) -> Result<()> {
    let (mut out, mut count, mut progress) = (BufWriter::new(io::stdout().lock()), 0, Progress::new("Searched"));
    actions::select(database, action, target, |_, found, examined| {
        for event in found {
            progress.clear();
            if count == 0 {
                writeln!(out, "{}", view::TABLE_HEAD)?;
            }
            writeln!(out, "{}", view::table_row(event))?;
            count += 1;
        }
        out.flush()?;
        progress.show(examined);
        Ok(())
    })?;
    progress.clear();
    writeln!(out, "Would {} {}. Nothing was changed.", verb(action), events(count))?;
    Ok(out.flush()?)
}

/// Gives the target without the events that arrive while the operator thinks.
fn confirm(database: &mut Database, action: Action, mut target: Target) -> Result<Target> {
    if let Target::All(Filter { until, .. }) = &mut target {
        until.get_or_insert(time::now());
    }
    let count = actions::count(database, action, &target)?;
    if count > 0 {
        let warning = if action == Action::Erase { "This cannot be undone. " } else { "" };
        eprint!("{warning}Really {} {}? [y/N] ", verb(action), events(count));
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        if !["y", "yes"].contains(&&*answer.trim().to_lowercase()) {
            return Err(Error::Failed("Nothing was changed.".into()));
        }
    }
    Ok(target)
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Retry => "retry",
        Action::Replay => "replay",
        Action::Cancel => "cancel",
        Action::Erase => "erase",
    }
}

fn events(count: usize) -> String {
    format!("{count} event{}", if count == 1 { "" } else { "s" })
}

fn describe(action: Action, target: &Target, Outcome { count, replay_id, .. }: &Outcome) -> String {
    let all_failed = Filter { state: Some(State::Failed), ..Filter::default() };
    let is_all_failed =
        matches!(target, Target::All(filter) if Filter { source: None, ..filter.clone() } == all_failed);
    match (action, count, replay_id) {
        (_, 0, _) if is_all_failed => "No event has failed.".into(),
        (_, 0, _) => format!("Found no event to {}.", verb(action)),
        (Action::Retry, 1, _) => "Queued 1 event. The running inbox makes one attempt.".into(),
        (Action::Retry, ..) => format!("Queued {count} events. The running inbox makes one attempt for each."),
        (Action::Replay, 1, Some(id)) => format!("Replayed 1 event as {id}. The running inbox sends it."),
        (Action::Replay, ..) => format!("Replayed {count} events under new ids. The running inbox sends them."),
        (Action::Cancel, ..) => format!("Cancelled {}.", events(*count)),
        (Action::Erase, ..) => format!("Erased {}.", events(*count)),
    }
}

#[derive(clap::Args)]
pub struct Retry {
    /// Every failed event
    #[arg(long, conflicts_with_all = ["id", "state"])]
    failed: bool,
    /// Every event that waits for its next attempt
    #[arg(long, conflicts_with_all = ["id", "state"])]
    pending: bool,
    #[command(flatten)]
    choice: Choice,
}

impl Retry {
    pub fn run(self) -> Result<()> {
        let filter = self.choice.filter()?;
        let with_state = |state| Some(Filter { state, ..filter.clone().unwrap_or_default() });
        let filter = match (self.failed, self.pending) {
            (true, true) => with_state(None),
            (true, false) => with_state(Some(State::Failed)),
            (false, true) => with_state(Some(State::Pending)),
            (false, false) => filter,
        };
        self.choice.run(Action::Retry, filter)
    }
}

#[derive(clap::Args)]
pub struct Erase {
    #[command(flatten)]
    choice: Choice,
    /// Then rewrite the SQLite file whatever its size; senders get 503 meanwhile
    #[arg(long, conflicts_with = "dry_run")]
    vacuum: bool,
}

impl Erase {
    pub fn run(self) -> Result<()> {
        let filter = self.choice.filter()?;
        if !self.vacuum || self.choice.id.is_some() || filter.is_some() {
            self.choice.run(Action::Erase, filter)?;
        }
        if self.vacuum {
            erase::vacuum(&mut self.choice.scope.open()?)?;
            writeln!(io::stdout(), "Rewrote the file.")?;
        }
        Ok(())
    }
}
