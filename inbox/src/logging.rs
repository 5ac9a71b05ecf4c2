//! Writes the `log` macros' records to standard error, one JSON object a line. A record's message is its `event`.

use std::io::{self, BufWriter, Stderr, Write};
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use log::kv::{self, Key, Value, VisitSource};
use log::{LevelFilter, Record};
use serde::ser::{Serialize, SerializeMap, Serializer};
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};

use crate::time;

const MAX_WAITING_LINES: usize = 16 * 1024;
/// Lines that arrive this close together share one write.
const GATHER: Duration = Duration::from_millis(5);
const THROTTLED_LINES_A_SECOND: u64 = 10;

/// A thread does the writing, so that a stalled reader stalls no request. Dropping the guard writes what waits.
pub fn start() -> WorkerGuard {
    let dropped = Arc::new(OnceLock::new());
    let output = Output { stderr: BufWriter::new(io::stderr()), dropped: dropped.clone(), reported: 0 };
    let (queue, guard) = NonBlockingBuilder::default().buffered_lines_limit(MAX_WAITING_LINES).finish(output);
    dropped.get_or_init(|| queue.error_counter());
    // The libraries' own records stay out: they may quote a URL or a statement's values.
    env_logger::Builder::new()
        .filter_module(env!("CARGO_CRATE_NAME"), LevelFilter::Info)
        .format(|out, record| writeln!(out, "{}", serde_json::to_string(&Line(record))?))
        .target(env_logger::Target::Pipe(Box::new(queue)))
        .init();
    guard
}

struct Line<'a>(&'a Record<'a>);

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = Fields(serializer.serialize_map(None)?);
        fields.0.serialize_entry("time", &time::rfc3339(time::now()))?;
        fields.0.serialize_entry("level", &self.0.level().as_str().to_ascii_lowercase())?;
        fields.0.serialize_entry("event", self.0.args())?;
        self.0.key_values().visit(&mut fields).map_err(serde::ser::Error::custom)?;
        fields.0.end()
    }
}

struct Fields<M>(M);

impl<M: SerializeMap> VisitSource<'_> for Fields<M> {
    fn visit_pair(&mut self, key: Key, value: Value) -> Result<(), kv::Error> {
        self.0.serialize_entry(&key, &value).map_err(|_| kv::Error::msg("a field has no JSON form"))
    }
}

struct Output {
    stderr: BufWriter<Stderr>,
    dropped: Arc<OnceLock<ErrorCounter>>,
    reported: usize,
}

impl Write for Output {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.stderr.write(line)
    }

    /// The thread calls this whenever no line waits.
    fn flush(&mut self) -> io::Result<()> {
        let dropped = self.dropped.get().map_or(0, ErrorCounter::dropped_lines);
        if dropped > self.reported {
            log::warn!(count = dropped - self.reported; "log_lines_dropped");
            self.reported = dropped;
        }
        // A log that cannot be written, as on a full disk, is no reason to stop.
        let _ = self.stderr.flush();
        thread::sleep(GATHER);
        Ok(())
    }
}

/// Holds lines that anyone can cause to a few a second. The metrics count every case.
#[derive(Default)]
pub struct Throttle {
    second: AtomicI64,
    lines: AtomicU64,
}

impl Throttle {
    pub fn allows(&self) -> bool {
        let second = time::now() / 1000;
        if self.second.swap(second, Relaxed) != second {
            self.lines.store(0, Relaxed);
        }
        self.lines.fetch_add(1, Relaxed) < THROTTLED_LINES_A_SECOND
    }
}
