//! One place that a source's events go to.

use std::ops::RangeInclusive;
use std::time::Duration;

use hyper::header::{HeaderMap, HeaderName};

use super::destination_spec::DestinationSpec;
use super::forward_key::ForwardKey;
use super::headers::fixed_headers;
use super::secrets::Origin;
use super::target::Target;
use super::values::Text;
use crate::error::{Result, usage};
use crate::event::{Address, shared_id};
use crate::metrics::DestinationCounters;
use crate::schedule::Schedule;

/// The name of the destination that a source's own keys describe.
pub const DEFAULT_DESTINATION: &str = "default";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_CONCURRENCY: usize = 16;
const MAX_CONCURRENCY: usize = 1024;
const RATES: RangeInclusive<f64> = 0.001..=1e6;

pub struct Destination {
    pub address: Address,
    pub target: Target,
    /// Whether its URL was kept out of the settings file, as Slack's is.
    pub has_secret_path: bool,
    /// Whether another source sends to the same target.
    pub is_shared: bool,
    /// A program needs none, and alerts go unsigned without one.
    pub signer: Option<ForwardKey>,
    /// Those that are secrets are marked as sensitive.
    pub headers: HeaderMap,
    /// Which of the sender's headers it gets, where other destinations may have had more stored.
    pub passed_headers: Option<Vec<HeaderName>>,
    pub schedule: Schedule,
    pub timeout: Duration,
    pub concurrency: usize,
    /// The most attempts a second.
    pub rate: Option<f64>,
    pub counters: DestinationCounters,
}

impl Destination {
    /// `default_key` is asked only if events are signed and the destination names no key.
    pub(super) fn new(
        address: Address,
        spec: &DestinationSpec,
        default_key: impl FnOnce() -> Result<Option<ForwardKey>>,
        origin: Origin,
    ) -> Result<Self> {
        if spec.after.is_some() {
            return usage("after is for [alerts]. To hold each event back for a while, set delay.");
        }
        let target = Target::new(spec, origin)?;
        let is_program = matches!(target, Target::Run(_));
        if is_program && !spec.headers.is_empty() {
            return usage("A program gets no headers. Remove headers, and give it arguments in run.");
        }
        let has_login = matches!(&target, Target::Forward(url) if url.authority().contains('@'));
        if has_login && spec.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")) {
            return usage("The user and password in forward become authorization, which headers has too. Keep one.");
        }
        if spec.rate.is_some_and(|rate| !RATES.contains(&rate)) {
            return usage("rate is the most attempts a second, from 0.001 to 1000000. Leave it out for no limit.");
        }
        let concurrency = spec.concurrency.unwrap_or(if is_program { 1 } else { DEFAULT_CONCURRENCY });
        if !(1..=MAX_CONCURRENCY).contains(&concurrency) {
            return usage(format!("concurrency must be from 1 to {MAX_CONCURRENCY}."));
        }
        let signer = if is_program {
            None
        } else if spec.names_forward_secret() {
            Some(ForwardKey::new(&forward_secrets(spec, origin)?)?)
        } else {
            default_key()?
        };
        Ok(Self {
            target,
            has_secret_path: matches!(spec.forward, Some(Text::Variable { .. } | Text::File { .. })),
            is_shared: false,
            signer,
            headers: fixed_headers(&spec.headers, origin)?,
            passed_headers: None,
            schedule: spec.retry.clone().unwrap_or_default(),
            timeout: spec.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0),
            concurrency,
            rate: spec.rate,
            counters: DestinationCounters::of(&address),
            address,
        })
    }

    /// The id by which this destination knows a stored one.
    pub fn outgoing_id(&self, tenant: Option<&str>, id: &str) -> String {
        if self.is_shared { shared_id(self.address.source(), tenant, id) } else { id.to_owned() }
    }
}

pub(super) fn forward_secrets(spec: &DestinationSpec, origin: Origin) -> Result<Vec<String>> {
    origin.secrets(&spec.forward_secret_env, &spec.forward_secret_file, "forward_secret_file")
}
