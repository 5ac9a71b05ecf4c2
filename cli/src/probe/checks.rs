//! The checklist, and the requests behind each line. Which of them apply to a provider is learnt from the core's own
//! verifier, so a check never asks for more than the provider signs.

use hookseal::{Options, Signer, host};

use super::rewrite;
use crate::mistake::{Mistake, Result};
use crate::sender::{Request, Sender, new_id};
use crate::{generate, time};

/// A stale time is this far past twice the tolerance, so that a skewed clock cannot make it fresh.
const CLOCK_MARGIN_SECONDS: i64 = 60;

#[derive(Clone, Copy)]
pub enum Expect {
    Accept,
    Refuse,
}

pub enum Plan {
    Send(Vec<Request>),
    Skip(&'static str),
}

pub struct Check {
    pub name: &'static str,
    pub title: &'static str,
    pub expect: Expect,
    pub fix: &'static str,
    pub plan: fn(&Probe) -> Result<Plan>,
}

pub const CHECKS: &[Check] = &[
    Check {
        name: "genuine",
        title: "accepts a genuine event",
        expect: Expect::Accept,
        fix: "Check that the endpoint has this secret and provider and verifies the raw body. If it needs an event of \
              another shape, add --body.",
        plan: |probe| Ok(Plan::Send(vec![probe.genuine()?])),
    },
    Check {
        name: "second_signature",
        title: "accepts a second signature in the list",
        expect: Expect::Accept,
        fix: "Try every signature in the header: there are several while a secret is being changed.",
        plan: second_signature,
    },
    Check {
        name: "odd_json",
        title: "accepts non-ASCII and oddly spaced JSON",
        expect: Expect::Accept,
        fix: "Verify the body's raw bytes, before anything decodes, trims or parses it.",
        plan: odd_json,
    },
    Check {
        name: "repeated_id",
        title: "accepts a repeated id",
        expect: Expect::Accept,
        fix: "Answer a repeat with 2xx and skip its work, or the provider keeps retrying it.",
        plan: repeated_id,
    },
    Check {
        name: "changed_body",
        title: "refuses a changed body",
        expect: Expect::Refuse,
        fix: "Verify the signature over the whole body, and answer 401 when it fails.",
        plan: changed_body,
    },
    Check {
        name: "wrong_secret",
        title: "refuses a wrong secret",
        expect: Expect::Refuse,
        fix: "Act on the verifier's result, and answer 401 when it fails.",
        plan: |probe| Ok(Plan::Send(vec![probe.event(&probe.stranger, &new_id(), time::now())?])),
    },
    Check {
        name: "empty_signature",
        title: "refuses an empty signature",
        expect: Expect::Refuse,
        fix: "Refuse unless a whole signature matches: an empty one must not skip the comparison.",
        plan: |probe| probe.with_signatures(&[|value| rewrite::cut_signatures(value, |_| 0), |_| String::new()]),
    },
    Check {
        name: "short_signature",
        title: "refuses a shortened signature",
        expect: Expect::Refuse,
        fix: "Compare the whole signature, length included, never a prefix.",
        // Half of it, in whole groups of four, still decodes as hex or base64.
        plan: |probe| probe.with_signatures(&[|value| rewrite::cut_signatures(value, |length| length / 8 * 4)]),
    },
    Check {
        name: "missing_headers",
        title: "refuses missing headers",
        expect: Expect::Refuse,
        fix: "Refuse a request that lacks a signed header, rather than skipping verification.",
        plan: missing_headers,
    },
    Check {
        name: "stale_time",
        title: "refuses a stale time",
        expect: Expect::Refuse,
        fix: "Refuse an old signed time, or a captured request can be replayed for ever.",
        plan: |probe| probe.out_of_time(-1),
    },
    Check {
        name: "future_time",
        title: "refuses a future time",
        expect: Expect::Refuse,
        fix: "Check the signed time in both directions.",
        plan: |probe| probe.out_of_time(1),
    },
];

pub struct Probe<'a> {
    sender: &'a Sender,
    /// Signs with a secret that the endpoint does not have.
    stranger: Signer,
    /// Sign with that secret before and after the real ones.
    rotating: [Signer; 2],
    has_id: bool,
    signs_time: bool,
    tolerance: Option<i64>,
}

impl<'a> Probe<'a> {
    pub fn new(sender: &'a Sender, options: &Options, tolerance: Option<u32>) -> Result<Self> {
        let is_pair = sender.secrets[0].contains("whsk_");
        let other = [generate::keys(sender.signer.provider(), is_pair)?.0];
        let (before, after) = (other.iter().chain(&sender.secrets), sender.secrets.iter().chain(&other));

        let (id, now) = (new_id(), time::now());
        let trial = sender.request(&sender.signer, sender.stamped_body(&id, now), &id, now)?;
        let delivery = sender.verdict(&trial).map_err(|refusal| {
            Mistake::new(format!("The --body file is no event of this provider: signed, it is refused. {refusal}"))
        })?;
        let signs_time = delivery.timestamp().is_some();
        if tolerance.is_some() && !signs_time {
            return Err(Mistake::new("This provider signs no time, so --tolerance cannot apply. Leave it out."));
        }
        Ok(Self {
            sender,
            stranger: Signer::with_options(&other, options)?,
            rotating: [Signer::with_options(before, options)?, Signer::with_options(after, options)?],
            has_id: delivery.id().is_some(),
            signs_time,
            tolerance: tolerance.map(i64::from).or(host::default_tolerance(&sender.verifier).map(u64::cast_signed)),
        })
    }

    fn event(&self, signer: &Signer, id: &str, timestamp: i64) -> Result<Request> {
        self.sender.request(signer, self.sender.stamped_body(id, timestamp), id, timestamp)
    }

    /// Each has an id of its own, or an endpoint could answer a forgery as the repeat of an earlier event.
    fn genuine(&self) -> Result<Request> {
        self.event(&self.sender.signer, &new_id(), time::now())
    }

    fn with_signatures(&self, changes: &[fn(&str) -> String]) -> Result<Plan> {
        let names = host::signature_header_names(&self.sender.verifier);
        let forge = |change: &fn(&str) -> String| {
            let mut request = self.genuine()?;
            for (_, value) in
                request.headers.iter_mut().filter(|(name, _)| names.iter().any(|signature| **signature == **name))
            {
                *value = change(value);
            }
            Ok(request)
        };
        changes.iter().map(forge).collect::<Result<_>>().map(Plan::Send)
    }

    fn out_of_time(&self, direction: i64) -> Result<Plan> {
        match self.tolerance {
            _ if !self.signs_time => Ok(Plan::Skip("this provider signs no time")),
            None => Ok(Plan::Skip("this provider sets no age limit; add --tolerance to test yours")),
            Some(tolerance) => {
                let timestamp = time::now() + direction * (2 * tolerance + CLOCK_MARGIN_SECONDS);
                Ok(Plan::Send(vec![self.event(&self.sender.signer, &new_id(), timestamp)?]))
            }
        }
    }
}

fn second_signature(probe: &Probe) -> Result<Plan> {
    if !host::sends_several_signatures(&probe.sender.verifier) {
        return Ok(Plan::Skip("this provider sends one signature"));
    }
    let signed = probe.rotating.iter().map(|signer| probe.event(signer, &new_id(), time::now()));
    signed.collect::<Result<_>>().map(Plan::Send)
}

fn odd_json(probe: &Probe) -> Result<Plan> {
    let (sender, id, now) = (probe.sender, new_id(), time::now());
    match rewrite::oddly_written(&sender.stamped_body(&id, now)) {
        Some(body) => Ok(Plan::Send(vec![sender.request(&sender.signer, body, &id, now)?])),
        None => Ok(Plan::Skip("the event is not a JSON object")),
    }
}

fn repeated_id(probe: &Probe) -> Result<Plan> {
    if !probe.has_id {
        return Ok(Plan::Skip("the event has no id"));
    }
    let (id, now) = (new_id(), time::now());
    let body = probe.sender.stamped_body(&id, now);
    let attempt = |timestamp| probe.sender.request(&probe.sender.signer, body.clone(), &id, timestamp);
    Ok(Plan::Send(vec![attempt(now - 1)?, attempt(now)?]))
}

fn changed_body(probe: &Probe) -> Result<Plan> {
    let mut request = probe.genuine()?;
    request.body = rewrite::changed(&request.body);
    Ok(Plan::Send(vec![request]))
}

/// First all of them, then each that the provider cannot do without.
fn missing_headers(probe: &Probe) -> Result<Plan> {
    let mut requests = vec![probe.genuine()?];
    for (missing, _) in std::mem::take(&mut requests[0].headers) {
        let mut request = probe.genuine()?;
        request.headers.retain(|(name, _)| *name != missing);
        if probe.sender.verdict(&request).is_err() {
            requests.push(request);
        }
    }
    Ok(Plan::Send(requests))
}
