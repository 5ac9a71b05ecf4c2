//! How many events came, went and failed in each five minutes. A crash loses the last second's counts.

use std::collections::BTreeMap;

use super::session::Session;
use super::sql::{Row, Statement, params};
use crate::error::Result;
use crate::time::Millis;

pub const PERIOD: Millis = 5 * 60 * 1000;
const KEPT: Millis = 48 * 3600 * 1000;

#[derive(Debug, PartialEq, Eq)]
pub struct Activity {
    pub source: String,
    /// The start of the period.
    pub at: Millis,
    pub received: i64,
    pub delivered: i64,
    /// Attempts, not events.
    pub failures: i64,
}

#[derive(Clone, Copy)]
pub(super) enum Happening {
    Received,
    Delivered,
    Failure,
}

/// Counts that are not stored yet. Were each commit to add its own, all inboxes would queue for one row.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<(Millis, String), [i64; 3]>);

impl Tally {
    pub fn count(&mut self, source: &str, at: Millis, happening: Happening) {
        self.0.entry((at - at % PERIOD, source.to_owned())).or_default()[happening as usize] += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn store(&self, sql: &mut Session) -> Result<()> {
        let add = Statement::each(
            "INSERT INTO hookseal_activity SELECT $1, $2, $3, $4, $5 {each} WHERE TRUE
             ON CONFLICT (began_at, source) DO UPDATE SET received = hookseal_activity.received + excluded.received,
                 delivered = hookseal_activity.delivered + excluded.delivered,
                 failures = hookseal_activity.failures + excluded.failures",
            self.0.iter().map(|((at, source), counts)| params![*at, &**source, counts[0], counts[1], counts[2]]),
        );
        let oldest = self.0.first_key_value().map_or(0, |((at, _), _)| at - KEPT);
        sql.run([Statement::new("DELETE FROM hookseal_activity WHERE began_at < $1", params![oldest]), add]).map(drop)
    }
}

pub(super) fn read(sql: &mut Session, from: Millis) -> Result<Vec<Activity>> {
    let select = "SELECT source, began_at, received, delivered, failures FROM hookseal_activity
        WHERE began_at > $1 ORDER BY began_at, source";
    let activity = |mut row: Row| {
        let (source, at) = (row.take()?, row.take()?);
        Ok(Activity { source, at, received: row.take()?, delivered: row.take()?, failures: row.take()? })
    };
    sql.query(select, params![from - PERIOD])?.into_iter().map(activity).collect()
}
