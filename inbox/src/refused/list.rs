//! `inbox refused`.

use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};

use super::kept::{NONE_KEPT, each_kept, place};
use crate::error::{Error, Result, printable};
use crate::operate::write_body;
use crate::receive::shown_headers;
use crate::settings::StoreFlags;
use crate::store::refused::{self, Refused};
use crate::store::{Database, Opener};
use crate::time::rfc3339;

const TABLE_HEAD: &str = "NUMBER  RECEIVED                  SOURCE        CAUSE";

#[derive(clap::Args)]
pub struct List {
    /// Show the request with this number, and its headers
    number: Option<i64>,
    /// Only this source
    #[arg(long, value_name = "NAME", conflicts_with = "number")]
    source: Option<String>,
    /// At most this many
    #[arg(long, value_name = "COUNT", conflicts_with = "number")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print only the request's body: its exact bytes or, to a terminal, with control characters escaped
    #[arg(long, requires = "number", conflicts_with = "json")]
    body: bool,
    #[command(flatten)]
    store: StoreFlags,
}

impl List {
    pub fn run(self) -> Result<()> {
        let mut database = Database::open(&self.store.location()?, Opener::Operator)?;
        let Some(number) = self.number else { return self.list(&mut database) };
        let gone = || Error::Failed(format!("No refused request has the number {number}. It may have made room."));
        let request = refused::get(&mut database, number)?.ok_or_else(gone)?;
        if self.body {
            return write_body(&request.body);
        }
        let text = if self.json { format!("{:#}", details_json(&request)) } else { details(&request) };
        Ok(writeln!(io::stdout(), "{text}")?)
    }

    fn list(&self, database: &mut Database) -> Result<()> {
        if !self.json && refused::count(database)? == 0 {
            return Ok(writeln!(io::stdout(), "{NONE_KEPT}")?);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        write!(out, "{}", if self.json { "[" } else { TABLE_HEAD })?;
        let mut comma = "";
        each_kept(database, self.source.as_deref(), self.limit.unwrap_or(usize::MAX), |request| {
            let line = if self.json { summary_json(&request).to_string() } else { table_row(&request) };
            write!(out, "{comma}\n{line}")?;
            comma = if self.json { "," } else { "" };
            Ok(())
        })?;
        writeln!(out, "{}", if self.json { "]" } else { "" })?;
        Ok(out.flush()?)
    }
}

fn cause(request: &Refused) -> String {
    let code = request.cause_code.as_ref().unwrap_or(&request.code);
    format!("{code}: {}", request.cause.as_deref().unwrap_or_default())
}

fn table_row(request: &Refused) -> String {
    let row =
        format!("{:>6}  {}  {:<12}  {}", request.seq, rfc3339(request.received_at), place(request), cause(request));
    printable(row.as_bytes())
}

fn summary_json(request: &Refused) -> Value {
    json!({
        "number": request.seq,
        "source": request.source,
        "tenant": request.tenant,
        "received_at": rfc3339(request.received_at),
        "method": request.method,
        "peer": request.peer,
        "bytes": request.size,
        "code": request.code,
        "cause_code": request.cause_code,
        "cause": request.cause,
    })
}

fn details_json(request: &Refused) -> Value {
    let mut details = summary_json(request);
    details["headers"] = shown_headers(&request.headers).into_iter().collect();
    details
}

fn details(request: &Refused) -> String {
    let facts = [
        ("Source", place(request)),
        ("Received", rfc3339(request.received_at)),
        ("Request", format!("{} from {}", request.method, request.peer)),
        ("Refused as", request.code.clone()),
        ("Cause", cause(request)),
        ("Body", format!("{} bytes", request.size)),
    ];
    let header = |(name, value): (_, Option<_>)| ("Header", format!("{name}: {}", value.unwrap_or("(hidden)".into())));
    let lines = facts.into_iter().chain(shown_headers(&request.headers).into_iter().map(header));
    lines.map(|(label, value)| format!("{label:<14}{}", printable(value.as_bytes()))).collect::<Vec<_>>().join("\n")
}
