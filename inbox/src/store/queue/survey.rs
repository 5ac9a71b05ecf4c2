//! Which destinations have work. One that is idle is in no list, and costs little to survey.

use std::collections::HashMap;
use std::time::Duration;

use crate::error::Result;
use crate::event::Address;
use crate::store::database::Database;
use crate::store::indexed::{HAS_TURN, IS_STALLED, TURN};
use crate::store::mark;
use crate::store::order::{LEAVE, Lines};
use crate::store::session::{Commit, Session};
use crate::store::sql::{Row, Statement, column, distinct, params};
use crate::time::Millis;

/// The next survey takes the rest.
const MOST_RELEASED: usize = 1000;

pub struct Survey {
    pub due: Vec<Address>,
    /// Back from an outage, with deliveries that still wait out their schedule.
    pub recovering: Vec<Address>,
    /// With whether an operator did it.
    pub paused: HashMap<Address, bool>,
    /// With the time that is left.
    pub resting: HashMap<Address, Duration>,
}

/// It also keeps the clock, and frees the lines whose last attempt died with its inbox. It is always a write, so that
/// it fails when storing an event would.
pub fn survey(database: &mut Database) -> Result<Survey> {
    let clock = database.clock()?;
    let now = clock.now();
    let due = format!(
        "{} SELECT value FROM found WHERE $1 >= (
             SELECT {TURN} FROM hookseal_deliveries WHERE destination = value AND {HAS_TURN} ORDER BY {TURN} LIMIT 1)",
        distinct("destination", HAS_TURN)
    );
    let recovering = format!(
        "{} SELECT address FROM found JOIN hookseal_destinations ON address = value WHERE recovered_at >= (
             SELECT stalled_at FROM hookseal_deliveries WHERE destination = value AND {IS_STALLED}
             ORDER BY stalled_at LIMIT 1)",
        distinct("destination", IS_STALLED)
    );
    let halted = "SELECT address, paused_at, is_paused_by_hand, resting_until FROM hookseal_destinations
        WHERE paused_at IS NOT NULL OR resting_until > $1";
    let abandoned = format!(
        "SELECT seq, destination, order_key FROM hookseal_deliveries WHERE leaving_until <= $1 LIMIT {MOST_RELEASED}"
    );
    let [due, recovering, halted] = database.write(Commit::Bookkeeping, |sql| {
        let [_, mark, abandoned] = sql.run([
            Statement::new("DELETE FROM hookseal_activity WHERE FALSE", params![]),
            mark::select(),
            Statement::new(abandoned, params![now]),
        ])?;
        let (mark, wall) = mark::read(mark, &clock)?;
        release(sql, abandoned, now)?;
        let [due, recovering, halted, _] = sql.commit([
            Statement::new(due, params![now]),
            Statement::new(recovering, params![]),
            Statement::new(halted, params![now]),
            mark::update(clock.follow(mark, wall, now)),
        ])?;
        Ok([due, recovering, halted])
    })?;

    let addresses = |rows: Vec<Row>| rows.into_iter().map(|mut row| row.salvage()).collect();
    let (paused, resting) = Default::default();
    let mut survey = Survey { due: addresses(due), recovering: addresses(recovering), paused, resting };
    for mut row in halted {
        let (address, paused_at, by_hand): (Address, Option<Millis>, i64) = (row.take()?, row.salvage(), row.salvage());
        let left = row.salvage::<Option<Millis>>().and_then(|until| u64::try_from(until - now).ok());
        survey.paused.extend(paused_at.map(|_| (address.clone(), by_hand != 0)));
        survey.resting.extend(left.map(|left| (address, Duration::from_millis(left))));
    }
    Ok(survey)
}

/// The destinations that are owed an attempt, now or later.
pub fn owed(database: &mut Database) -> Result<Vec<Address>> {
    let select = format!("{} SELECT value FROM found WHERE value IS NOT NULL", distinct("destination", HAS_TURN));
    database.read(|sql| column(sql.query(select, params![])?))
}

fn release(sql: &mut Session, rows: Vec<Row>, now: Millis) -> Result<()> {
    let read = |mut row: Row| Ok((row.take()?, row.salvage(), row.salvage()));
    let mut rows = rows.into_iter().map(read).collect::<Result<Vec<(i64, Address, Option<i64>)>>>()?;
    rows.sort_unstable();
    let lines = Lines::of(rows.iter().map(|(_, destination, key)| (destination, *key)));
    let leave =
        format!("UPDATE hookseal_deliveries SET {LEAVE} {{each}} WHERE seq = $1 AND COALESCE(leased_until, 0) <= $2");
    let leave = Statement::each(leave, rows.iter().map(|(seq, ..)| params![*seq, now]));
    sql.run([lines.lock(sql), leave, lines.advance()]).map(drop)
}
