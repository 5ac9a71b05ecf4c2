//! The flags that say which store, and which of its events.

use clap::builder::NonEmptyStringValueParser;

use crate::error::{Error, Result, printable, usage};
use crate::event;
use crate::forward::pause_notice;
use crate::settings::StoreFlags;
use crate::store::inspect::{self, Summary};
use crate::store::search::Filter;
use crate::store::{Database, Opener, State};
use crate::time::{self, Millis};

#[derive(clap::Args)]
pub struct Scope {
    #[command(flatten)]
    store: StoreFlags,
    /// Only this source
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Only this tenant
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
}

impl Scope {
    /// Opens the store, and points out what keeps its events from going out.
    pub fn open(&self) -> Result<Database> {
        let mut database = Database::open(&self.store.location()?, Opener::Operator)?;
        for source in inspect::paused(&mut database)? {
            eprintln!("warning: {}", printable(pause_notice(&source).as_bytes()));
        }
        Ok(database)
    }

    pub fn find(&self, database: &mut Database, id: &str) -> Result<Summary> {
        let (id, mut found) = (id.trim(), Vec::new());
        for id in [&event::for_tenant(self.tenant.as_deref(), id), id] {
            if found.is_empty() {
                found = inspect::find(database, id, self.source.as_deref())?;
                found.retain(|event| self.tenant.is_none() || event.tenant == self.tenant);
            }
        }
        if found.is_empty()
            && let Some(replay) = inspect::replays_of(database, id, self.source.as_deref())?.first()
        {
            return Err(Error::Failed(format!("The event {id} was pruned. Name its replay, {}, instead.", replay.id)));
        }
        if found.len() > 1 {
            let choices: Vec<_> = found.iter().map(|event| format!("--source {} {}", event.source, event.id)).collect();
            return usage(format!("Several events have this id. Name one: {}", choices.join(", or ")));
        }
        found.pop().ok_or_else(|| Error::Failed(format!("No event has the id {id}.")))
    }

    pub fn filter(&self, flags: &Filters) -> Result<Filter> {
        let Filters { state, since, until, event_type, contains } = flags.clone();
        if let Some((since, until)) = since.zip(until).filter(|(since, until)| since >= until) {
            let [since, until] = [since, until].map(time::rfc3339);
            return usage(format!("--since ({since}) must be earlier than --until ({until})."));
        }
        Ok(Filter {
            source: self.source.clone(),
            tenant: self.tenant.clone(),
            event_type,
            contains,
            state,
            since,
            until,
        })
    }
}

#[derive(Clone, clap::Args)]
#[group(id = "filters")]
pub struct Filters {
    /// Only events in this state
    #[arg(long)]
    state: Option<State>,
    /// Received from then on: an age such as 90m, or a time such as 2026-03-01T09:00 (UTC, or add +02:00)
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Millis>,
    /// Received before then
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Millis>,
    /// Only this type; * stands for any text, as in 'invoice.*'
    #[arg(long = "type", value_name = "PATTERN")]
    event_type: Option<String>,
    /// Only bodies that hold exactly this text
    // An empty text, as from a variable that is not set, would find every event.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    contains: Option<String>,
}

fn moment(text: &str) -> std::result::Result<Millis, String> {
    time::parse_moment(text, time::now())
}
