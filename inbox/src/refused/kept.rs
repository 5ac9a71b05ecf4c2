//! Going through the kept requests, and naming them.

use crate::error::Result;
use crate::store::Database;
use crate::store::refused::{self, Refused};

const PAGE: usize = 500;
pub const NONE_KEPT: &str = "No refused request is kept. An inbox keeps them when it runs with --keep-refused COUNT.";

/// Newest first, without headers and bodies.
pub fn each_kept(
    database: &mut Database,
    source: Option<&str>,
    mut most: usize,
    mut visit: impl FnMut(Refused) -> Result<()>,
) -> Result<()> {
    let mut before = i64::MAX;
    loop {
        let page = refused::list(database, source, before, PAGE.min(most))?;
        let Some(last) = page.last() else { return Ok(()) };
        (before, most) = (last.seq, most - page.len());
        page.into_iter().try_for_each(&mut visit)?;
    }
}

/// The source, and the tenant if there is one.
pub fn place(request: &Refused) -> String {
    request.tenant.as_ref().map_or_else(|| request.source.clone(), |tenant| format!("{}/{tenant}", request.source))
}
