//! One suite for both stores. The tests move the clock by hand.

mod events;
mod leases;
mod schedules;
mod versions;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::database::connect;
use super::inspect::{self, Summary};
use super::intake::{self, Saved};
use super::queue::{self, Demand, Lease, Report, Work};
use super::{Database, Location, Opener, State};
use crate::event::{Event, Headers};
use crate::schedule::Schedule;
use crate::time::Millis;

const SOURCE: &str = "shop";
const START: Millis = 1_800_000_000_000;
const SECOND: Millis = 1000;
const MINUTE: Millis = 60 * SECOND;
const HOUR: Millis = 60 * MINUTE;

/// Runs each function, which takes a `Place`, as one test for each store.
macro_rules! on_both_stores {
    ($($name:ident),* $(,)?) => {
        mod sqlite {$(
            #[test]
            fn $name() {
                super::$name(&super::Place::sqlite());
            }
        )*}
        mod postgres {$(
            #[test]
            fn $name() {
                super::$name(&super::Place::postgres());
            }
        )*}
    };
}
use on_both_stores;

/// The server stops when this process ends and so closes its input.
static POSTGRES: LazyLock<(String, Child)> = LazyLock::new(|| {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/postgres.py");
    let mut server = Command::new("python3").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().expect("PostgreSQL did not start");
    (url.unwrap(), server)
});

/// Where no store is yet.
struct Place {
    location: Location,
    _directory: Option<tempfile::TempDir>,
}

impl Place {
    fn sqlite() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { location: Location::parse("inbox.db", directory.path()).unwrap(), _directory: Some(directory) }
    }

    fn postgres() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let at = |name: &str| Location::parse(&format!("{}{name}", POSTGRES.0), Path::new("")).unwrap();
        let name = format!("test_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        connect(&at("postgres"), Opener::Operator).unwrap().script(&format!("CREATE DATABASE {name}")).unwrap();
        Self { location: at(&name), _directory: None }
    }

    fn script(&self, sql: &str) {
        connect(&self.location, Opener::Server).unwrap().script(sql).unwrap();
    }

    fn open(&self) -> Inbox {
        let database = Database::open(&self.location, Opener::Server).unwrap();
        Inbox { database, now: START, schedule: Schedule::default() }
    }
}

struct Inbox {
    database: Database,
    now: Millis,
    schedule: Schedule,
}

fn event(source: &str, id: &str, body: &[u8]) -> Event {
    let (source, id) = (source.to_owned(), id.to_owned());
    Event { source, id, sender_id: None, received_at: START, headers: Headers::default(), body: body.to_vec() }
}

impl Inbox {
    fn receive(&mut self, id: &str) -> Saved {
        let event = Event { received_at: self.now, ..event(SOURCE, id, b"{}") };
        intake::save(&mut self.database, &[event]).unwrap()[0]
    }

    fn lease_from(&mut self, source: &str, slots: usize) -> Vec<Work> {
        let demand = Demand { source: source.into(), slots, timeout: Duration::from_secs(600) };
        queue::turn(&mut self.database, self.now, &[], &[demand]).unwrap().work
    }

    fn lease(&mut self) -> Vec<Lease> {
        self.lease_from(SOURCE, 100).into_iter().map(|work| work.lease).collect()
    }

    fn report(&mut self, lease: &Lease, status: u16) {
        let report = Report::new(lease.clone(), Ok(status), self.now, &self.schedule);
        queue::turn(&mut self.database, self.now, &[report], &[]).unwrap();
    }

    /// Attempts all that is due, and says how many that was.
    fn answer(&mut self, status: u16) -> usize {
        let leases = self.lease();
        leases.iter().for_each(|lease| self.report(lease, status));
        leases.len()
    }

    fn get(&mut self, id: &str) -> Summary {
        inspect::find(&mut self.database, id, Some(SOURCE)).unwrap().pop().unwrap()
    }

    fn retry(&mut self, id: &str) {
        let event = self.get(id);
        inspect::request_retry(&mut self.database, &event, self.now).unwrap();
    }

    fn ids(&mut self, state: Option<State>) -> Vec<String> {
        inspect::list(&mut self.database, state, None, i64::MAX).unwrap().into_iter().map(|event| event.id).collect()
    }

    fn paused(&mut self) -> Vec<String> {
        inspect::paused(&mut self.database).unwrap()
    }
}
