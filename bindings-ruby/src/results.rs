//! From the core's results to Ruby's objects.

use hookseal::{Answer, Delivery, Outcome, Verifier};
use magnus::value::Lazy;
use magnus::{RClass, RModule, Ruby, Value, prelude::*};

use crate::body::Body;
use crate::errors::{self, Result};

static DELIVERY: Lazy<RClass> = Lazy::new(|ruby| class(ruby, "Delivery"));
static OUTCOME: Lazy<RClass> = Lazy::new(|ruby| class(ruby, "Outcome"));

fn class(ruby: &Ruby, name: &str) -> RClass {
    let gem = ruby.class_object().const_get::<_, RModule>("Hookseal");
    gem.and_then(|gem| gem.const_get(name)).expect("lib/hookseal.rb defines it")
}

/// A [`Delivery`] that no longer borrows from the body.
pub struct Verified {
    id: Option<String>,
    id_signed: bool,
    body_signed: bool,
    timestamp: Option<i64>,
    key_index: usize,
}

impl From<Delivery<'_>> for Verified {
    #[inline]
    fn from(delivery: Delivery<'_>) -> Self {
        Self {
            id: delivery.id().map(str::to_owned),
            id_signed: delivery.id_signed(),
            body_signed: delivery.body_signed(),
            timestamp: delivery.timestamp(),
            key_index: delivery.key_index(),
        }
    }
}

#[inline]
pub fn delivery(ruby: &Ruby, verified: Verified, body: &Body) -> Result<Value> {
    let Verified { id, id_signed, body_signed, timestamp, key_index } = verified;
    ruby.get_inner(&DELIVERY).new_instance((id, id_signed, body_signed, timestamp, key_index, body.string()))
}

/// An [`Outcome`] that no longer borrows from the body. An event has its provider's success as its answer.
pub struct Decided {
    event: Option<Verified>,
    answer: Answer,
}

impl Decided {
    #[inline]
    pub fn new(outcome: Outcome<'_>, verifier: Option<&Verifier>) -> Self {
        match outcome {
            Outcome::Deliver(delivery) => {
                Self { event: Some(delivery.into()), answer: verifier.expect("only a verifier delivers").success() }
            }
            Outcome::Answer(answer) => Self { event: None, answer },
        }
    }

    #[inline]
    pub fn into_outcome(self, ruby: &Ruby, body: &Body) -> Result<Value> {
        outcome(ruby, self.event.map(|event| delivery(ruby, event, body)).transpose()?, self.answer)
    }
}

pub fn outcome(ruby: &Ruby, delivery: Option<Value>, answer: Answer) -> Result<Value> {
    let error = answer.cause.map(|cause| errors::exception(ruby, &cause)).transpose()?;
    let headers = ruby.hash_from_iter(answer.headers);
    ruby.get_inner(&OUTCOME).new_instance((delivery, answer.status, headers, answer.body, error))
}
