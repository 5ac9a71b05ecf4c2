//! `list` and `show`.

use std::io::{self, BufWriter, IsTerminal, Write};

use super::progress::Progress;
use super::scope::{Filters, Scope};
use super::view;
use crate::error::{Error, Result, printable};
use crate::store::inspect;
use crate::store::search::{Order, Scan};

#[derive(clap::Args)]
pub struct List {
    #[command(flatten)]
    filters: Filters,
    /// At most this many
    #[arg(long, value_name = "COUNT")]
    limit: Option<usize>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scope: Scope,
}

impl List {
    pub fn run(self) -> Result<()> {
        let (filter, mut database) = (self.scope.filter(&self.filters)?, self.scope.open()?);
        let mut scan = Scan::new(&mut database, &filter, Order::NewestFirst)?;
        let (mut out, mut progress) = (BufWriter::new(io::stdout().lock()), Progress::new("Searched"));
        let (limit, mut printed) = (self.limit.unwrap_or(usize::MAX), 0);
        write!(out, "{}", if self.json { "[".into() } else { format!("{}\n", view::TABLE_HEAD) })?;
        while printed < limit
            && let Some(events) = scan.step(&mut database, limit - printed)?
        {
            for event in events.iter().take(limit - printed) {
                progress.clear();
                if self.json {
                    write!(out, "{}\n{}", if printed > 0 { "," } else { "" }, view::summary_json(event))?;
                } else {
                    writeln!(out, "{}", view::table_row(event))?;
                }
                printed += 1;
            }
            out.flush()?;
            if filter.contains.is_some() {
                progress.show(scan.examined);
            }
        }
        progress.clear();
        write!(out, "{}", if self.json { "]\n" } else { "" })?;
        Ok(out.flush()?)
    }
}

#[derive(clap::Args)]
pub struct Show {
    /// The event's id, or its sender's id for it
    id: String,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    /// Print only the body: its exact bytes or, to a terminal, with control characters escaped
    #[arg(long, conflicts_with = "json")]
    body: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Show {
    pub fn run(self) -> Result<()> {
        let mut database = self.scope.open()?;
        let event = self.scope.find(&mut database, &self.id)?;
        let (headers, body) = inspect::payload(&mut database, &event)?;
        let (attempts, replays) = (inspect::attempts(&mut database, &event)?, inspect::replays(&mut database, &event)?);
        let mut out = io::stdout().lock();
        if self.body && event.erased_at.is_some() {
            return Err(Error::Failed(format!("{}: It was erased, so it has no body.", event.id)));
        } else if self.body {
            write_body(&body)?;
        } else if self.json {
            writeln!(out, "{:#}", view::details_json(&event, &headers, &attempts, &replays))?;
        } else {
            writeln!(out, "{}", view::details(&event, &headers, &attempts, &replays))?;
        }
        Ok(out.flush()?)
    }
}

/// The exact bytes or, to a terminal, with control characters escaped.
pub fn write_body(body: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    if out.is_terminal() {
        body.split(|&byte| byte == b'\n').try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    } else {
        out.write_all(body)?;
    }
    Ok(out.flush()?)
}
