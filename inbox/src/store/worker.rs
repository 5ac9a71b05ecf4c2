//! A thread that owns a connection. Events that arrive during one commit share the next.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use super::database::Database;
use super::intake::{self, Receipt};
use super::location::Location;
use super::opener::Opener;
use super::traffic::Gauge;
use crate::error::{Error, Result};
use crate::event::{Event, LARGE_BODY_BYTES};

const CHORE_INTERVAL: Duration = Duration::from_secs(1);
/// With no event for so long, the traffic is over.
const LULL: Duration = Duration::from_millis(20);

type Task = Box<dyn FnOnce(&mut Database) + Send>;
type Save = (Event, Waiter);

struct Waiter {
    reply: oneshot::Sender<Result<Receipt>>,
    runtime: Handle,
    /// It stays taken even if the sender hangs up.
    _room: OwnedSemaphorePermit,
}

enum Job {
    Save(Box<Save>),
    Run(Task),
}

/// The thread closes its connection and ends once every clone is gone.
#[derive(Clone)]
pub struct Worker(mpsc::Sender<Job>);

impl Worker {
    /// For an operator's work inside a running inbox. It connects when it is first used.
    pub fn start(location: &Location) -> Result<Self> {
        Ok(Self::spawn(Database::on_demand(location, Opener::Operator), None)?.0)
    }

    /// SQLite's one writer has a gauge, and tends the ids.
    pub(super) fn spawn(database: Database, gauge: Option<Arc<Gauge>>) -> Result<(Self, thread::JoinHandle<()>)> {
        let (jobs, queue) = mpsc::channel();
        let thread = thread::Builder::new().name("store".into()).spawn(move || work(database, &queue, gauge))?;
        Ok((Self(jobs), thread))
    }

    pub(super) async fn save(&self, event: Event, room: OwnedSemaphorePermit) -> Result<Receipt> {
        let (reply, receipt) = oneshot::channel();
        let waiter = Waiter { reply, runtime: Handle::current(), _room: room };
        self.0.send(Job::Save(Box::new((event, waiter)))).map_err(stopped)?;
        receipt.await.map_err(stopped)?
    }

    pub async fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, result) = oneshot::channel();
        let task = move |database: &mut Database| {
            if !reply.is_closed() {
                let _ = reply.send(task(database));
            }
        };
        self.0.send(Job::Run(Box::new(task))).map_err(stopped)?;
        result.await.map_err(stopped)?
    }
}

/// Each round commits all the small events and one large one, so a small one waits for one large at most.
fn work(mut database: Database, queue: &mpsc::Receiver<Job>, gauge: Option<Arc<Gauge>>) {
    let mut large = VecDeque::new();
    let [mut chores_at, mut saved_at] = [Instant::now(); 2];
    loop {
        let is_busy = !large.is_empty() || database.has_ids_to_file();
        let first = match queue.recv_timeout(if is_busy { Duration::ZERO } else { CHORE_INTERVAL }) {
            Err(RecvTimeoutError::Disconnected) => return database.store_tally(),
            first => first.ok(),
        };
        let (mut small, mut tasks) = (Vec::new(), Vec::new());
        for job in first.into_iter().chain(queue.try_iter()) {
            match job {
                Job::Save(save) if save.0.body.len() >= LARGE_BODY_BYTES => large.push_back(*save),
                Job::Save(save) => small.push(*save),
                Job::Run(task) => tasks.push(task),
            }
        }
        if !small.is_empty() {
            gauge.iter().for_each(|gauge| gauge.note(small.len()));
            commit(&mut database, small);
            saved_at = Instant::now();
        } else if saved_at.elapsed() > LULL {
            gauge.iter().for_each(|gauge| gauge.clear());
        }
        tasks.into_iter().for_each(|task| task(&mut database));
        commit(&mut database, large.pop_front().into_iter().collect());

        // A chore that fails loses no event, and the next commit reports the cause.
        let has_chores = chores_at <= Instant::now();
        if database.has_ids_to_file() || (has_chores && gauge.is_some()) {
            let _ = database.tend_ids();
        }
        if has_chores {
            database.store_tally();
            chores_at = Instant::now() + CHORE_INTERVAL;
        }
    }
}

fn commit(database: &mut Database, saves: Vec<Save>) {
    let Some(runtime) = saves.first().map(|(_, waiter)| waiter.runtime.clone()) else { return };
    let (events, waiting): (Vec<_>, Vec<_>) = saves.into_iter().unzip();
    let mut receipts = intake::save(database, &events).map(Vec::into_iter);
    // Waking each sender and freeing its body would hold up the next commit.
    runtime.spawn(async move {
        drop(events);
        for waiter in waiting {
            let receipt = receipts.as_mut().map_err(|error| error.clone());
            let _ = waiter.reply.send(receipt.map(|receipts| receipts.next().expect("each event has a receipt")));
        }
    });
}

fn stopped<E>(_: E) -> Error {
    Error::Failed("The store's thread has stopped.".into())
}
