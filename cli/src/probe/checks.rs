//! The checklist, and the requests behind each line. Which of them apply to a provider is learnt from the core's own
//! verifier, so a check never asks for more than the provider signs.

use hookseal::{Signer, host};

use super::rewrite;
use crate::mistake::{Mistake, Result};
use crate::sender::{Sender, Signed, new_id};
use crate::vendor::Vendor;
use crate::{generate, time, vendor};

/// A stale time is this far past twice the tolerance, so that a skewed clock cannot make it fresh.
const CLOCK_MARGIN_SECONDS: i64 = 60;
const BODY_UNSIGNED: &str = "this provider does not sign the whole body";

#[derive(Clone, Copy)]
pub enum Expect {
    Accept,
    Refuse,
    /// The very status and content type with which the vendor wants an event acknowledged.
    VendorsSuccess,
    /// The very status of the vendor's refusal, with no body.
    SilentRefusal,
}

pub enum Plan {
    Send(Vec<Signed>),
    Skip(&'static str),
    /// The check is for other vendors, and gets no line.
    Omit,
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
        plan: |probe| Ok(Plan::Send(vec![probe.forged()?])),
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
    Check {
        name: "success_answer",
        title: "acknowledges as this provider asks",
        expect: Expect::VendorsSuccess,
        fix: "Answer 200, with a JSON body for Storyblok and Teams: this provider may count another 2xx as a failure.",
        plan: |probe| probe.only_if(vendor::wanted_success(&probe.sender.verifier).is_some(), Probe::genuine),
    },
    Check {
        name: "refusal_answer",
        title: "refuses as this provider asks",
        expect: Expect::SilentRefusal,
        fix: "Answer a wrong signature with 401 and no body, or this provider will not turn the webhook on.",
        plan: |probe| probe.only_if(host::unknown_endpoint(&probe.sender.verifier).body.is_empty(), Probe::forged),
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
    pub fn new(sender: &'a Sender, tolerance: Option<u32>) -> Result<Self> {
        let options = &sender.options;
        let is_pair = sender.secrets[0].contains("whsk_");
        let other = [generate::keys(options, is_pair)?.0];
        let (before, after) = (other.iter().chain(&sender.secrets), sender.secrets.iter().chain(&other));

        let (id, now) = (new_id(), time::now());
        let trial = sender.request(&sender.sign(&sender.signer, sender.stamped_body(&id, now), &id, now)?)?;
        let delivery = sender.verdict(&trial).map_err(|refusal| {
            Mistake::new(format!("With this --body or -H, a genuine event of this provider is refused. {refusal}"))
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

    fn event(&self, signer: &Signer, id: &str, timestamp: i64) -> Result<Signed> {
        self.sender.sign(signer, self.sender.stamped_body(id, timestamp), id, timestamp)
    }

    /// Each has an id of its own, or an endpoint could answer a forgery as the repeat of an earlier event.
    fn genuine(&self) -> Result<Signed> {
        self.event(&self.sender.signer, &new_id(), time::now())
    }

    fn forged(&self) -> Result<Signed> {
        self.event(&self.stranger, &new_id(), time::now())
    }

    fn only_if(&self, applies: bool, event: fn(&Self) -> Result<Signed>) -> Result<Plan> {
        Ok(if applies { Plan::Send(vec![event(self)?]) } else { Plan::Omit })
    }

    fn with_signatures(&self, changes: &[fn(&str) -> String]) -> Result<Plan> {
        let headers = host::signature_header_names(&self.sender.verifier).iter().map(|name| &**name);
        let names: Vec<&str> = headers.chain(self.sender.vendor.signature_members().iter().copied()).collect();
        let forge = |change: &fn(&str) -> String| {
            let mut request = self.genuine()?;
            for (_, value) in request.proof.iter_mut().filter(|(name, _)| names.contains(name)) {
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
    if !host::signs_body(&sender.verifier) {
        return Ok(Plan::Skip(BODY_UNSIGNED));
    }
    match rewrite::oddly_written(&sender.stamped_body(&id, now)) {
        Some(body) => Ok(Plan::Send(vec![sender.sign(&sender.signer, body, &id, now)?])),
        None => Ok(Plan::Skip("the event is not a JSON object")),
    }
}

fn repeated_id(probe: &Probe) -> Result<Plan> {
    if !probe.has_id {
        return Ok(Plan::Skip("the event has no id"));
    }
    if probe.sender.vendor == Vendor::Mailgun {
        return Ok(Plan::Skip("refusing a repeated token is this provider's defence against replay"));
    }
    let (id, now) = (new_id(), time::now());
    let body = probe.sender.stamped_body(&id, now);
    let attempt = |timestamp| probe.sender.sign(&probe.sender.signer, body.clone(), &id, timestamp);
    Ok(Plan::Send(vec![attempt(now - 1)?, attempt(now)?]))
}

fn changed_body(probe: &Probe) -> Result<Plan> {
    let mut signed = probe.genuine()?;
    signed.event = match probe.sender.vendor.with_signed_field_changed(&signed.event) {
        Some(changed) => changed,
        None if host::signs_body(&probe.sender.verifier) => rewrite::changed(&signed.event),
        None => return Ok(Plan::Skip(BODY_UNSIGNED)),
    };
    Ok(Plan::Send(vec![signed]))
}

/// First all of them, then each that the provider cannot do without.
fn missing_headers(probe: &Probe) -> Result<Plan> {
    let mut events = vec![probe.genuine()?];
    for (missing, _) in std::mem::take(&mut events[0].proof) {
        let mut signed = probe.genuine()?;
        signed.proof.retain(|(name, _)| *name != missing);
        if probe.sender.verdict(&probe.sender.request(&signed)?).is_err() {
            events.push(signed);
        }
    }
    Ok(Plan::Send(events))
}
