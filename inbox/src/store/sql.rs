//! What a driver must do, and the values that cross to and from it.

use std::borrow::Cow;
use std::vec;

use super::dialect::Dialect;
use crate::error::{Error, Result};
use crate::event::Address;

pub trait Driver: Send {
    fn dialect(&self) -> &'static Dialect;

    fn is_closed(&self) -> bool;

    /// Fails if what is committed from now on would not be found again.
    fn check_place(&mut self) -> Result<()> {
        Ok(())
    }

    /// Runs statements that have no parameters and no placeholders.
    fn script(&mut self, sql: &str) -> Result<()>;

    /// Runs the statements in order, in one round trip, and gives the rows of each.
    fn run(&mut self, statements: &[&Statement]) -> Result<Vec<Vec<Row>>>;
}

/// SQL whose parameters are `$1`, `$2`..., with the values for each time that it applies.
pub struct Statement<'a> {
    pub sql: Cow<'static, str>,
    pub lists: Vec<Vec<Param<'a>>>,
}

impl<'a> Statement<'a> {
    pub fn new(sql: impl Into<Cow<'static, str>>, params: Vec<Param<'a>>) -> Self {
        Self::each(sql, [params])
    }

    /// It applies to each list, and with none it is not run. A driver may run it once, over a table of the lists. So a
    /// statement that is no `SELECT` marks with `{each}` where that table's `FROM` goes, and an `INSERT` puts its values
    /// between `{row}` and `{for_each}`.
    pub fn each(sql: impl Into<Cow<'static, str>>, lists: impl IntoIterator<Item = Vec<Param<'a>>>) -> Self {
        Self { sql: sql.into(), lists: lists.into_iter().collect() }
    }
}

/// The first column of each row.
pub fn column<T: FromCell>(rows: Vec<Row>) -> Result<Vec<T>> {
    rows.into_iter().map(|mut row| row.take()).collect()
}

pub fn only(rows: Vec<Row>) -> Result<Row> {
    rows.into_iter().next().ok_or_else(damaged)
}

/// A `WITH` clause that lists in `found(value)` the values of an index's first column, with one probe for each.
pub fn distinct(column: &str, index_condition: &str) -> String {
    let next = |after: &str| {
        format!(
            "(SELECT {column} FROM hookseal_deliveries WHERE {index_condition} AND {after} ORDER BY {column} LIMIT 1)"
        )
    };
    let (first, following) = (next(&format!("{column} >= ''")), next(&format!("{column} > value")));
    format!(
        "WITH RECURSIVE found(value) AS (SELECT {first} UNION ALL SELECT {following} FROM found WHERE value IS NOT NULL)"
    )
}

#[derive(Clone, Copy)]
pub enum Param<'a> {
    Integer(Option<i64>),
    Text(Option<&'a str>),
    Bytes(Option<&'a [u8]>),
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::sql::Param::from($value)),*] };
}
pub(super) use params;

macro_rules! param_from {
    ($($variant:ident: $type:ty),*) => {$(
        impl<'a> From<$type> for Param<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(Some(value))
            }
        }

        impl<'a> From<Option<$type>> for Param<'a> {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}
param_from!(Integer: i64, Text: &'a str, Bytes: &'a [u8]);

pub enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
    /// Of a type that the inbox never writes.
    Other,
}

pub struct Row {
    cells: vec::IntoIter<Cell>,
    pub is_damaged: bool,
}

impl Row {
    pub fn new(cells: Vec<Cell>) -> Self {
        Self { cells: cells.into_iter(), is_damaged: false }
    }

    /// The next column.
    pub fn take<T: FromCell>(&mut self) -> Result<T> {
        self.cells.next().and_then(T::from_cell).ok_or_else(damaged)
    }

    /// The next column, where one damaged row must not stop the work on the others.
    pub fn salvage<T: FromCell + Default>(&mut self) -> T {
        let value = self.take();
        self.is_damaged |= value.is_err();
        value.unwrap_or_default()
    }
}

pub trait FromCell: Sized {
    fn from_cell(cell: Cell) -> Option<Self>;
}

macro_rules! from_cell {
    ($($variant:ident: $type:ty),*) => {$(
        impl FromCell for $type {
            fn from_cell(cell: Cell) -> Option<Self> {
                if let Cell::$variant(value) = cell { Some(value) } else { None }
            }
        }
    )*};
}
from_cell!(Integer: i64, Text: String, Bytes: Vec<u8>);

impl FromCell for Address {
    fn from_cell(cell: Cell) -> Option<Self> {
        String::from_cell(cell).map(|text| Self::from(&*text))
    }
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: Cell) -> Option<Self> {
        if let Cell::Null = cell { Some(None) } else { T::from_cell(cell).map(Some) }
    }
}

pub fn damaged() -> Error {
    Error::Failed("The store lacks a row or holds a value of the wrong type. Was it edited by hand?".into())
}
