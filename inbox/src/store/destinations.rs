//! The destinations that the store knows: their filters, how they fare, and pausing them.

use std::collections::HashMap;

use super::database::Database;
use super::indexed::HAS_TURN;
use super::session::Commit;
use super::sql::{Row, Statement, params};
use crate::error::{Error, Result};
use crate::event::{ALERTS_SOURCE, Address};
use crate::routing::Router;
use crate::scheduler::Standing;
use crate::time::Millis;

pub(super) const STANDING: &str = "failing_since, failed_at, trouble, recovered_at, paused_at, resting_until";

#[derive(Clone, Debug)]
pub struct Status {
    pub address: Address,
    /// Whether its source had it when an inbox last read the settings.
    pub is_listed: bool,
    pub paused_at: Option<Millis>,
    pub is_paused_by_hand: bool,
    /// Names the current pause, alike on all inboxes.
    pub pause: Option<i64>,
    pub failing_since: Option<Millis>,
    /// Names the current outage, alike on all inboxes.
    pub outage: Option<i64>,
    pub resting_until: Option<Millis>,
}

pub(super) fn read_standing(row: &mut Row) -> Standing {
    Standing {
        failing_since: row.salvage(),
        failed_at: row.salvage(),
        trouble: row.salvage(),
        recovered_at: row.salvage(),
        paused_at: row.salvage(),
        resting_until: row.salvage(),
    }
}

/// For rows that are locked.
pub(super) fn update_standings(standings: &HashMap<Address, Standing>) -> Statement<'_> {
    let lists = standings.iter().map(|(to, it)| {
        params![
            to.as_str(),
            it.failing_since,
            it.failed_at,
            it.trouble,
            it.recovered_at,
            it.paused_at,
            it.resting_until
        ]
    });
    let update = "UPDATE hookseal_destinations SET failing_since = $2, failed_at = $3, trouble = $4, recovered_at = $5,
        paused_at = $6, resting_until = $7 {each} WHERE address = $1";
    Statement::each(update, lists)
}

/// Leaves each source's filters where commands find them. Other sources stay as they are: another inbox may serve them.
pub fn publish(database: &mut Database, sources: &[(&str, &Router)]) -> Result<()> {
    let mut routers: Vec<_> = sources.iter().map(|&(source, router)| (source, router.to_json())).collect();
    let mut listed: Vec<_> =
        sources.iter().flat_map(|(source, router)| router.names().map(|name| Address::new(source, name))).collect();
    routers.sort_unstable();
    listed.sort_unstable();
    let statements = [
        Statement::each(
            "INSERT INTO hookseal_routers {row} $1, $2 {for_each} ON CONFLICT (source) DO UPDATE SET router = excluded.router",
            routers.iter().map(|(source, router)| params![*source, &**router]),
        ),
        Statement::each(
            "UPDATE hookseal_destinations SET is_listed = 0 {each} WHERE source = $1",
            routers.iter().map(|(source, _)| params![*source]),
        ),
        Statement::each(
            "INSERT INTO hookseal_destinations (address, source) {row} $1, $2 {for_each}
             ON CONFLICT (address) DO UPDATE SET is_listed = 1",
            listed.iter().map(|to| params![to.as_str(), to.source()]),
        ),
    ];
    database.write(Commit::Durable, |sql| sql.commit(statements).map(drop))
}

/// Nothing until an inbox of this release has served the source.
pub(super) fn router(database: &mut Database, source: &str) -> Result<Option<Router>> {
    let row =
        database.read(|sql| sql.query("SELECT router FROM hookseal_routers WHERE source = $1", params![source]))?.pop();
    row.map(|mut row| Router::from_json(&row.take::<String>()?)).transpose()
}

/// In the order of their addresses. One that was removed is left out once nothing waits for it.
pub fn list(database: &mut Database) -> Result<Vec<Status>> {
    let clock = database.clock()?;
    let (now, to_wall) = (clock.now(), clock.to_wall());
    let select = format!(
        "SELECT address, is_listed, is_paused_by_hand, {STANDING} FROM hookseal_destinations WHERE is_listed = 1 OR (
             SELECT seq FROM hookseal_deliveries WHERE destination = address AND {HAS_TURN} LIMIT 1) IS NOT NULL"
    );
    let status = |mut row: Row| {
        let (address, is_listed, by_hand) = (row.salvage(), row.salvage::<i64>() != 0, row.salvage::<i64>() != 0);
        let standing = read_standing(&mut row);
        let wall = |time: Option<Millis>| time.map(|time| time + to_wall);
        Status {
            address,
            is_listed,
            paused_at: wall(standing.paused_at),
            is_paused_by_hand: by_hand && standing.paused_at.is_some(),
            pause: standing.paused_at,
            failing_since: wall(standing.failing_since),
            outage: standing.failing_since.filter(|_| standing.is_in_outage()),
            resting_until: wall(standing.resting_until.filter(|&until| until > now)),
        }
    };
    let mut all: Vec<_> = database.read(|sql| sql.query(select, params![]))?.into_iter().map(status).collect();
    all.sort_unstable_by(|a, b| a.address.cmp(&b.address));
    Ok(all)
}

/// Those of the source and with the name, where these are given. It fails if they are given and there is none.
pub(super) fn named(database: &mut Database, source: Option<&str>, name: Option<&str>) -> Result<Vec<Address>> {
    let all: Vec<_> = list(database)?.into_iter().map(|status| status.address).collect();
    let is_meant = |to: &&Address| source.is_none_or(|it| it == to.source()) && name.is_none_or(|it| to.is_called(it));
    let meant: Vec<_> = all.iter().filter(is_meant).cloned().collect();
    let unknown = match (source, name) {
        (Some(source), Some(name)) => format!("The source {source} has no destination named {name}."),
        (None, Some(name)) => format!("No destination is named {name}."),
        (Some(source), None) => format!("No source is named {source}."),
        (None, None) => return Ok(meant),
    };
    if !meant.is_empty() {
        return Ok(meant);
    }
    let known: Vec<_> = all.iter().take(20).map(Address::as_str).collect();
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    let hint = "It learns of a new one when the inbox starts or reloads.";
    Err(Error::Missing(format!("{unknown} The store knows {known}. {hint}")))
}

/// Gives those that were not paused already. The alerts go on unless their source is named.
pub fn pause(database: &mut Database, source: Option<&str>, name: Option<&str>) -> Result<Vec<Address>> {
    let mut meant = named(database, source, name)?;
    meant.retain(|to| source.is_some() || to.source() != ALERTS_SOURCE);
    change(database, meant, true, |it, now| Standing { paused_at: it.paused_at.or(Some(now)), ..it })
}

/// Gives those that were paused, or resting as their application had asked.
pub fn resume(database: &mut Database, source: Option<&str>, name: Option<&str>) -> Result<Vec<Address>> {
    let meant = named(database, source, name)?;
    change(database, meant, false, |it, now| if it.is_open(now) { it } else { it.resumed() })
}

fn change(
    database: &mut Database,
    meant: Vec<Address>,
    is_by_hand: bool,
    rule: impl Fn(Standing, Millis) -> Standing,
) -> Result<Vec<Address>> {
    let now = database.clock()?.now();
    let select = format!("SELECT address, {STANDING} FROM hookseal_destinations WHERE address = $1 {{lock}}");
    let changed = database.write(Commit::Durable, |sql| {
        let mut changed = HashMap::new();
        for mut row in sql.one(Statement::each(select, meant.iter().map(|to| params![to.as_str()])))? {
            let (address, before): (Address, _) = (row.take()?, read_standing(&mut row));
            changed.extend(Some((address, rule(before, now))).filter(|(_, after)| *after != before));
        }
        let by_hand = Statement::each(
            "UPDATE hookseal_destinations SET is_paused_by_hand = $2 {each} WHERE address = $1",
            changed.keys().map(|to| params![to.as_str(), i64::from(is_by_hand)]),
        );
        sql.commit([update_standings(&changed), by_hand])?;
        Ok(changed)
    })?;
    Ok(meant.into_iter().filter(|to| changed.contains_key(to)).collect())
}
