//! Listing deliveries, and reading one event.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answers::{Delivery, Details, History};
use super::requests::{Filters, Name, Paging};
use crate::error::{Error, Result, printable};
use crate::event::Address;
use crate::store::inspect::{self, Summary};
use crate::store::{Database, search};
use crate::time;

/// Other readers wait for a search, so it gives what it has after this long.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Page {
    /// Newest first. A slow search may give few or none, and still have a `next`.
    pub deliveries: Vec<Delivery>,
    /// The cursor of the next page, or null on the last.
    pub next: Option<String>,
}

pub fn list(database: &mut Database, filters: &Filters, paging: &Paging) -> Result<Page> {
    let page = search::page(database, &filters.resolve(time::now())?, paging.cursor()?, paging.limit()?, PATIENCE)?;
    Ok(Page { deliveries: page.events.iter().map(Delivery::from).collect(), next: page.next.map(|it| it.to_string()) })
}

pub fn show(database: &mut Database, name: &Name) -> Result<Details> {
    let rows = rows(database, name)?;
    let mut deliveries = Vec::new();
    for row in &rows {
        let attempts = inspect::attempts(database, row)?.into_iter().map(Into::into).collect();
        deliveries.push(History { delivery: row.into(), attempts });
    }

    let mut headers = BTreeMap::<_, String>::new();
    for (name, value) in inspect::payload(database, &rows[0])?.0.iter() {
        let value = printable(value);
        headers.entry(printable(name)).and_modify(|first| *first = format!("{first}, {value}")).or_insert(value);
    }
    let mut replays: Vec<_> = inspect::replays(database, &rows[0])?.into_iter().map(|replay| replay.id).collect();
    replays.dedup();
    let related = inspect::relatives(database, &rows[0])?;
    let related = related.iter().filter(|other| other.id != rows[0].id).map(Delivery::from).collect();
    Ok(Details { foremost: deliveries[inspect::foremost(&rows)].clone(), headers, deliveries, replays, related })
}

pub fn body(database: &mut Database, name: &Name) -> Result<Vec<u8>> {
    let row = rows(database, name)?.remove(0);
    if row.erased_at.is_some() {
        return Err(Error::Conflict(format!("{}: It was erased, so it has no body.", row.id)));
    }
    Ok(inspect::payload(database, &row)?.1)
}

/// There is at least one.
fn rows(database: &mut Database, name: &Name) -> Result<Vec<Summary>> {
    let mut rows = name.find(database)?;
    rows.sort_by(|a, b| a.destination.cmp(&b.destination));
    let Some(wanted) = &name.destination else { return Ok(rows) };
    rows.retain(|row| row.destination.as_ref().is_some_and(|own| Address::new(&row.source, own).is_called(wanted)));
    if rows.is_empty() {
        return Err(Error::Missing(format!("The event {} has no delivery to {wanted}.", name.id)));
    }
    Ok(rows)
}
