//! Whether the store can be used, and whether anything in it is stuck.

use std::collections::BTreeSet;

use super::finding::{Finding, Grade, some_of};
use crate::error::Result;
use crate::forward::pause_notice;
use crate::settings::Settings;
use crate::store::{Database, Opener, SCHEMA_VERSION, State, checkup, inspect};

const STORE: &str = "store";

pub fn check(settings: &Settings) -> Vec<Finding> {
    findings(settings).unwrap_or_else(|error| vec![Grade::Fail.of(STORE, error)])
}

fn findings(Settings { location, sources, .. }: &Settings) -> Result<Vec<Finding>> {
    let checkup = checkup::examine(location)?;
    let mut findings = vec![match checkup.version {
        0 => Grade::Ok.of(STORE, format!("{location} has no inbox yet. `inbox serve` will create it.")),
        SCHEMA_VERSION => Grade::Ok.of(STORE, format!("{location} is ready.")),
        _ => Grade::Warn.of(
            STORE,
            format!(
                "{location} is of an older release. `inbox serve` will migrate it, so stop the older inboxes first."
            ),
        ),
    }];
    if !checkup.is_durable {
        findings.push(Grade::Warn.of(STORE, "The server has fsync off, so a power cut loses events. Turn it on."));
    }
    if checkup.version == SCHEMA_VERSION {
        let mut database = Database::open(location, Opener::Operator)?;
        findings
            .extend(inspect::paused(&mut database)?.iter().map(|source| Grade::Warn.of(STORE, pause_notice(source))));
        let backlogs = inspect::backlog(&mut database)?;
        let waiting = backlogs.iter().filter(|backlog| backlog.state == State::Pending).map(|backlog| &*backlog.source);
        let unserved: BTreeSet<_> = waiting.filter(|name| sources.named(name).is_none()).collect();
        if !unserved.is_empty() {
            let names = some_of(unserved.into_iter());
            let text = format!("Events wait for sources that these settings lack: {names}. Keep a source's name.");
            findings.push(Grade::Warn.of(STORE, text));
        }
    }
    Ok(findings)
}
