//! What the inbox counts. Counts go by a source's name, and so outlast a reload.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::event::Address;

const ACKNOWLEDGE_SECONDS: [f64; 10] = [0.001, 0.005, 0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 3.0, 10.0];
const DELIVER_SECONDS: [f64; 10] = [0.05, 0.25, 1.0, 5.0, 15.0, 60.0, 600.0, 3600.0, 21_600.0, 86_400.0];
/// Longer than the wait between two failing turns of the forwarder.
const UNHEALTHY_AFTER_FAILURE: Duration = Duration::from_secs(5);
/// The forwarder turns several times a second, so this much silence is a store that hangs.
const UNHEALTHY_AFTER_SILENCE: Duration = Duration::from_secs(10);

/// What became of a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Received {
    Stored,
    Skipped,
    Repeat,
    /// A known key with another body.
    Variant,
    Handshake,
    Refused,
    Incomplete,
    Unavailable,
}

impl Received {
    const ACKNOWLEDGED: [Self; 4] = [Self::Stored, Self::Skipped, Self::Repeat, Self::Variant];
    const NAMES: [&str; 8] =
        ["stored", "skipped", "repeat", "variant", "handshake", "refused", "incomplete", "unavailable"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn is_acknowledged(self) -> bool {
        Self::ACKNOWLEDGED.contains(&self)
    }
}

const ATTEMPT_RESULTS: [&str; 2] = ["failure", "success"];

type Labels<const N: usize> = [(&'static str, Arc<str>); N];

/// So many refusals with no genuine request between them are more than a stray one.
pub const FEWEST_REFUSALS: u64 = 3;

struct Families {
    requests: Family<Labels<2>, Counter>,
    refusals: Family<Labels<2>, Counter>,
    secrets: Family<Labels<2>, Counter>,
    attempts: Family<Labels<3>, Counter>,
    acknowledging: Family<Labels<1>, Histogram>,
    delivering: Family<Labels<2>, Histogram>,
    paused: Family<Labels<2>, Gauge>,
    refusal_runs: Mutex<HashMap<String, Arc<RefusalRun>>>,
    failures: Mutex<HashMap<Address, Arc<Mutex<Failures>>>>,
    reload_failed: Gauge,
}

static FAMILIES: LazyLock<Families> = LazyLock::new(|| Families {
    requests: Family::default(),
    refusals: Family::default(),
    secrets: Family::default(),
    attempts: Family::default(),
    acknowledging: Family::new_with_constructor(|| Histogram::new(ACKNOWLEDGE_SECONDS)),
    delivering: Family::new_with_constructor(|| Histogram::new(DELIVER_SECONDS)),
    paused: Family::default(),
    refusal_runs: Mutex::default(),
    failures: Mutex::default(),
    reload_failed: Gauge::default(),
});

pub fn register(registry: &mut Registry) {
    let Families { requests, refusals, secrets, attempts, acknowledging, delivering, reload_failed, .. } = &*FAMILIES;
    registry.register("requests", "Requests to a source, by what became of them", requests.clone());
    registry.register("refusals", "Refused requests, by the error's code", refusals.clone());
    registry.register("secret_matches", "Genuine events, by the number of the secret that matched", secrets.clone());
    registry.register("attempts", "Attempts to deliver an event", attempts.clone());
    registry.register("acknowledge_seconds", "From a request's head to its event's commit", acknowledging.clone());
    registry.register("deliver_seconds", "From an event's arrival to its delivery", delivering.clone());
    registry.register("reload_failed", "1 while the last reload was refused", reload_failed.clone());
}

pub fn set_reload_failed(failed: bool) {
    FAMILIES.reload_failed.set(failed.into());
}

/// A request to a path that no source has counts under the empty name.
pub fn count_refusal(source: Option<&str>, code: &str) {
    FAMILIES.refusals.get_or_create(&[("source", source.unwrap_or_default().into()), ("code", code.into())]).inc();
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// When something last happened, by a clock that never steps.
#[derive(Default)]
struct Moment(AtomicU64);

impl Moment {
    /// Never 0, which stands for no moment yet.
    fn millis() -> u64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_millis() as u64 + 1
    }

    fn mark(&self) {
        self.0.store(Self::millis(), Relaxed);
    }

    fn age(&self) -> Option<Duration> {
        let at = self.0.load(Relaxed);
        (at > 0).then(|| Duration::from_millis(Self::millis().saturating_sub(at)))
    }
}

#[derive(Default)]
struct RefusalRun {
    length: AtomicU64,
    latest: Moment,
}

pub struct SourceCounters {
    labels: Labels<1>,
    requests: [Counter; Received::NAMES.len()],
    refusals: Arc<RefusalRun>,
}

impl SourceCounters {
    pub fn of(source: &str) -> Self {
        let label = ("source", Arc::from(source));
        let counter = |result: &str| FAMILIES.requests.get_or_create_owned(&[label.clone(), ("result", result.into())]);
        let mut runs = lock(&FAMILIES.refusal_runs);
        let refusals = runs.entry(source.to_owned()).or_default().clone();
        Self { requests: Received::NAMES.map(counter), labels: [label], refusals }
    }

    pub fn count_request(&self, outcome: Received) {
        if let Received::Refused = outcome {
            self.refusals.latest.mark();
            self.refusals.length.fetch_add(1, Relaxed);
        } else if outcome.is_acknowledged() {
            self.refusals.length.store(0, Relaxed);
        }
        self.requests[outcome as usize].inc();
    }

    pub fn count_secret(&self, number: usize) {
        FAMILIES.secrets.get_or_create(&[self.labels[0].clone(), ("secret", number.to_string().into())]).inc();
    }

    /// How many requests were refused since the last genuine one, and how long ago the latest refusal was.
    pub fn refusals(&self) -> Option<(u64, Duration)> {
        Some((self.refusals.length.load(Relaxed), self.refusals.latest.age()?))
    }

    pub fn acknowledged(&self) -> u64 {
        Received::ACKNOWLEDGED.iter().map(|&outcome| self.requests[outcome as usize].get()).sum()
    }

    pub fn time_acknowledgement(&self, took: Duration) {
        FAMILIES.acknowledging.get_or_create(&self.labels).observe(took.as_secs_f64());
    }
}

#[derive(Default)]
struct Failures {
    latest_reason: Option<String>,
    /// The id and the reason of the first delivery that has failed for good since the alerts last looked.
    delivery: Option<(String, String)>,
}

pub struct DestinationCounters {
    labels: Labels<2>,
    attempts: [Counter; ATTEMPT_RESULTS.len()],
    paused: Gauge,
    failures: Arc<Mutex<Failures>>,
}

impl DestinationCounters {
    pub fn of(address: &Address) -> Self {
        let labels = [("source", Arc::from(address.source())), ("destination", address.name().into())];
        let counter = |result: &str| {
            let [source, destination] = labels.clone();
            FAMILIES.attempts.get_or_create_owned(&[source, destination, ("result", result.into())])
        };
        let failures = lock(&FAMILIES.failures).entry(address.clone()).or_default().clone();
        Self {
            attempts: ATTEMPT_RESULTS.map(counter),
            paused: FAMILIES.paused.get_or_create_owned(&labels),
            labels,
            failures,
        }
    }

    pub fn count_attempt(&self, succeeded: bool) {
        self.attempts[usize::from(succeeded)].inc();
    }

    /// With the delivery's id, if this was its last attempt.
    pub fn note_failure(&self, reason: String, last_of: Option<&str>) {
        let mut failures = lock(&self.failures);
        if let Some(id) = last_of {
            failures.delivery.get_or_insert_with(|| (id.to_owned(), reason.clone()));
        }
        failures.latest_reason = Some(reason);
    }

    pub fn latest_failure(&self) -> Option<String> {
        lock(&self.failures).latest_reason.clone()
    }

    pub fn take_failed_delivery(&self) -> Option<(String, String)> {
        lock(&self.failures).delivery.take()
    }

    pub fn time_delivery(&self, took: Duration) {
        FAMILIES.delivering.get_or_create(&self.labels).observe(took.as_secs_f64());
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.paused.set(is_paused.into());
    }

    pub fn is_paused(&self) -> bool {
        self.paused.get() == 1
    }
}

#[derive(Default)]
pub struct StoreHealth {
    worked: Moment,
    failed: Moment,
}

impl StoreHealth {
    pub fn worked(&self) {
        self.worked.mark();
    }

    pub fn failed(&self) {
        self.failed.mark();
    }

    pub fn is_good(&self) -> bool {
        self.worked.age().is_some_and(|age| age < UNHEALTHY_AFTER_SILENCE)
            && self.failed.age().is_none_or(|age| age > UNHEALTHY_AFTER_FAILURE)
    }
}
