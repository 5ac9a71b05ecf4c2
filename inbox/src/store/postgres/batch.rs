//! Turns a statement with many lists of values into one that reads them from arrays, so that it is planned once.

use tokio_postgres::types::{ToSql, Type};

use crate::store::dialect::POSTGRES;
use crate::store::sql::{Param, Statement};

const EACH: &str = "{each}";

type Value<'a> = Box<dyn ToSql + Sync + 'a>;

pub struct Batch<'a> {
    pub sql: String,
    values: Vec<(Value<'a>, Type)>,
}

impl<'a> Batch<'a> {
    pub fn of(Statement { sql, lists }: &Statement<'a>) -> Self {
        let sql = POSTGRES.spell(sql);
        if let [list] = &lists[..] {
            return Self { sql: sql.replace(EACH, ""), values: list.iter().map(scalar).collect() };
        }
        let width = lists.first().map_or(0, Vec::len);
        let numbered = |prefix: &str| (1..=width).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>().join(", ");
        let from = format!("FROM unnest({}) AS given({})", numbered("$"), numbered("c"));
        let sql = sql.replace('$', "given.c");
        let sql = if sql.contains(EACH) {
            sql.replace(EACH, &from)
        } else {
            // The offset has it run once for each list, and not become a join.
            format!("SELECT answer.* {from}, LATERAL (SELECT * FROM ({sql}) AS one OFFSET 0) AS answer")
        };
        Self { sql, values: (0..width).map(|index| array(lists, index)).collect() }
    }

    pub fn values(&self) -> Vec<(&(dyn ToSql + Sync), Type)> {
        self.values.iter().map(|(value, kind)| (&**value as _, kind.clone())).collect()
    }
}

fn scalar<'a>(param: &Param<'a>) -> (Value<'a>, Type) {
    match *param {
        Param::Integer(value) => (Box::new(value), Type::INT8),
        Param::Text(value) => (Box::new(value.map(storable)), Type::TEXT),
        Param::Bytes(value) => (Box::new(value), Type::BYTEA),
    }
}

fn array<'a>(lists: &[Vec<Param<'a>>], index: usize) -> (Value<'a>, Type) {
    let (mut integers, mut texts, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
    for list in lists {
        match list[index] {
            Param::Integer(value) => integers.push(value),
            Param::Text(value) => texts.push(value.map(storable)),
            Param::Bytes(value) => bytes.push(value),
        }
    }
    match lists[0][index] {
        Param::Integer(_) => (Box::new(integers), Type::INT8_ARRAY),
        Param::Text(_) => (Box::new(texts), Type::TEXT_ARRAY),
        Param::Bytes(_) => (Box::new(bytes), Type::BYTEA_ARRAY),
    }
}

/// PostgreSQL's text holds no NUL, and one sender's would fail the commit that others share.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}
