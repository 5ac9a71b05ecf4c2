//! Answers the calls that `protocol.rs` defines.

use super::calls::{self, BODY_TYPE_MESSAGE, HASH_BACKEND};
use super::facts;
use super::fetching;
use super::frame::{self, Fields, Head, broken};
use super::once::once;
use super::protocol::{Call, flags};
use super::replies::Out;
use crate::crypto::generate::generate_secret;
use crate::errors::{Error, ErrorCode, Result, Ticket};
use crate::explain::ExplanationCode;
use crate::keys::saved::STORE_SECONDS;
use crate::providers::provider::Provider;
use crate::providers::table;
use crate::receive::answer::Outcome;
use crate::receive::framing::Stream;
use crate::receive::guard::{Guard, Progress, Step};
use crate::receive::lambda::LambdaEvent;
use crate::request::context::Context;
use crate::request::fields::Fields as Headers;
use crate::request::url::query_of;
use crate::scheme::delivery::Delivery;
use crate::signer::Signer;
use crate::signer::draft::Draft;
use crate::signer::keys::generate_key_pair_for;
use crate::verifier::options::Options;
use crate::verifier::{Verifier, verify_webhook_at};

/// Room for any reply of [`open`], and for the usual ones of [`call`].
pub const USUAL_REPLY_BYTES: usize = 4096;
/// `url`, `method` and `target`.
const FIELDS_BEFORE_HEADERS: usize = 3;

/// What a call is made on.
pub enum Subject {
    Verifier(Verifier),
    Signer(Signer),
}

/// Makes a verifier or signer, or replies why not.
pub fn open(frame: &[u8], reply: &mut [u8]) -> Option<Subject> {
    let opened = calls::guard(|| {
        let (head, mut fields) = frame::read(frame)?;
        let secrets: Vec<_> = std::iter::from_fn(|| fields.bytes()).collect();
        let options = read_options(fields)?;
        Ok(match Call::from_number(head.what)? {
            Call::OpenVerifier => {
                let verifier = Verifier::with_options(secrets, &options)?;
                facts_of(&verifier.provider, Some(&verifier), Out(reply));
                Subject::Verifier(verifier)
            }
            Call::OpenSigner => {
                let signer = Signer::with_options(secrets, &options)?;
                Out(reply).texts([signer.provider()]);
                Subject::Signer(signer)
            }
            _ => return Err(broken()),
        })
    });
    opened.flatten().map_err(|error| Out(reply).error(&error)).ok()
}

/// Gives the reply's length. If that is more than there is room for, nothing is written: call again with more.
#[inline]
pub fn call(subject: Option<&Subject>, frame: &[u8], body: &[u8], reply: &mut [u8]) -> usize {
    let length = calls::guard(|| {
        let (head, mut fields) = frame::read(frame)?;
        match (Call::from_number(head.what)?, subject) {
            (Call::Verify, Some(Subject::Verifier(verifier))) => {
                let context = read_context(head, &mut fields)?;
                let mut headers = Headers::empty(&verifier.provider.scheme.names);
                let mut values = fields;
                if values.bytes().is_some() {
                    headers.fill(fields.pairs());
                } else {
                    facts::usual_slots(&verifier.provider).for_each(|slot| headers.set(slot, values.bytes()));
                }
                // The delivery is read where it lies, since WebAssembly pays for each move.
                Ok(match &verifier.verify_fields(&headers, body, &context) {
                    Ok(delivery) if head.flags & flags::NO_ID_FIELD != 0 => Out(reply).event(delivery, 0),
                    Ok(delivery) => Out(reply).event(delivery, id_field(delivery, fields)),
                    Err(error) => failure(error, subject, Out(reply)),
                })
            }
            (call, _) => call_other(call, subject, head, fields, body, Out(reply)),
        }
    });
    length.flatten().unwrap_or_else(|error| failure(&error, subject, Out(reply)))
}

#[cold]
fn failure(error: &Error, subject: Option<&Subject>, out: Out) -> usize {
    match error.errand() {
        Some(errand) => step_on(verifier_in(subject), errand.clone().into(), None, out),
        None => out.error(error),
    }
}

fn verifier_in(subject: Option<&Subject>) -> Option<&Verifier> {
    if let Some(Subject::Verifier(verifier)) = subject { Some(verifier) } else { None }
}

/// A reply that does not fit is asked for again, and the call must not then wait for its own fetch.
fn step_on(verifier: Option<&Verifier>, step: Step, lambda: Option<&LambdaEvent>, out: Out) -> usize {
    let (room, ticket) = (out.0.len(), if let Step::Fetch(request) = &step { Some(request.ticket) } else { None });
    let length = out.step(step, lambda);
    if let (true, Some(ticket), Some(remote)) = (length > room, ticket, verifier.and_then(|it| it.remote.as_ref())) {
        remote.withdraw(ticket);
    }
    length
}

#[inline]
fn id_field(delivery: &Delivery, headers: Fields) -> usize {
    let is_id = |value: &[u8]| delivery.id().is_some_and(|id| std::ptr::eq(value, id.as_bytes()));
    headers.pairs().position(|(_, value)| is_id(value)).map_or(0, |line| FIELDS_BEFORE_HEADERS + 2 * line + 1)
}

#[inline(never)]
fn call_other(
    call: Call,
    subject: Option<&Subject>,
    head: Head,
    mut fields: Fields,
    body: &[u8],
    out: Out,
) -> Result<usize> {
    let any_verifier = verifier_in(subject);
    let verifier = || any_verifier.ok_or_else(broken);
    let provider = || any_verifier.map_or_else(|| table::find(None), |verifier| Ok(verifier.provider.clone()));
    Ok(match call {
        Call::OpenVerifier | Call::OpenSigner | Call::Verify => return Err(broken()),
        Call::Receive => {
            let context = read_context(head, &mut fields)?;
            match verifier()?.receive(fields.pairs(), body, &context)? {
                Outcome::Deliver(delivery) => out.step(Step::Handle { delivery, success: verifier()?.success() }, None),
                Outcome::Answer(answer) => out.send(&answer, None, None),
            }
        }
        Call::Explain => {
            let context = read_context(head, &mut fields)?;
            let found = verifier()?.explain(fields.pairs(), body, &context)?;
            out.texts([found.code.as_str(), &found.message])
        }
        Call::Guard => {
            let guard = read_guard(head, &mut fields)?;
            let stream = Stream::from_number((head.flags & flags::STREAM).into()).ok_or_else(broken)?;
            let progress = read_progress(head, any_verifier, { fields }.text()?).body(body, stream);
            let context = read_context(head, &mut fields)?;
            step_on(any_verifier, guard.step(fields.pairs(), &context, &progress), None, out)
        }
        Call::Lambda => {
            let (guard, event) = (read_guard(head, &mut fields)?, LambdaEvent::read(body)?);
            let progress = read_progress(head, any_verifier, fields.text()?);
            let step = event.step(&guard, Some(calls::unix_seconds(head.number)?), &progress);
            step_on(any_verifier, step, Some(&event), out)
        }
        Call::Fetched => {
            fetching::fetched(verifier()?, Ticket(head.detail), head.number as u16, fields.pairs(), body);
            out.detail(0)
        }
        Call::LoadKeys => {
            let context = read_context(head, &mut fields)?;
            fetching::load_keys(verifier()?, fields.pairs(), body, &context).map(|()| out.detail(0))?
        }
        Call::Merge => {
            out.detailed(STORE_SECONDS, &[fetching::merge_stored(verifier()?, body).as_ref().map(|it| it.as_bytes())])
        }
        Call::StoreName => out.done(&[fetching::store_name(verifier()?).as_deref().map(str::as_bytes)]),
        Call::CheckLimit => read_guard(head, &mut fields).map(|_| out.detail(0))?,
        Call::EventKey => {
            let (id, id_signed) = (fields.text()?, head.flags & flags::ID_SIGNED != 0);
            out.texts([&*facts::event_key(verifier()?, id, id_signed, fields.text()?, body)?])
        }
        Call::EventType => {
            let (_id, announced) = (fields.bytes(), fields.text()?);
            out.done(&[facts::event_type(verifier()?, announced, body).as_deref().map(str::as_bytes)])
        }
        Call::VerifyWebhook => {
            let (secret, now) = (fields.bytes().unwrap_or_default(), calls::unix_seconds(head.number)?);
            out.detail(verify_webhook_at(secret, fields.pairs(), body, now).into())
        }
        Call::Challenge => out.texts([&*verifier()?.challenge_response(fields.bytes().unwrap_or_default())?]),
        Call::Sign | Call::SignRequest | Call::SignNested => {
            let Some(Subject::Signer(signer)) = subject else { return Err(broken()) };
            sign(call, signer, head, fields, body, out)?
        }
        Call::Payload => out.done(&[Some(facts::event_payload(verifier()?, body).as_deref().unwrap_or(body))]),
        Call::VerifyNested => out.done(&[Some(&verifier()?.verify_nested(&String::from_utf8_lossy(body))?)]),
        Call::Facts => facts_of(&*provider()?, any_verifier, out),
        Call::GenerateSecret => out.texts([&*generate_secret()?]),
        Call::GenerateKeyPair => {
            let (signing, public) = generate_key_pair_for(&read_options(fields)?)?;
            out.texts([&*signing, &public])
        }
        Call::Providers => out.texts(table::providers()),
        Call::About => out.texts([env!("CARGO_PKG_VERSION"), HASH_BACKEND, &BODY_TYPE_MESSAGE.to_string_lossy()]),
        Call::Codes => {
            let errors = ErrorCode::ALL.iter().map(|code| Some(code.as_str().as_bytes()));
            let explanations = ExplanationCode::ALL.iter().map(|code| Some(code.as_str().as_bytes()));
            out.done(&Vec::from_iter(errors.chain([None]).chain(explanations)))
        }
        Call::InvalidJson => return Err(calls::invalid_json()),
        Call::Internal => return Err(calls::internal()),
        Call::UnknownOption => return Err(calls::unknown_option(fields.text()?.unwrap_or_default())),
        Call::Once => {
            let mut text = || fields.text().map(Option::unwrap_or_default);
            out.texts(once(text()?, text()?, text()?)?)
        }
        Call::Panic => panic!("a test asked for this panic"),
    })
}

fn sign(call: Call, signer: &Signer, head: Head, mut fields: Fields, body: &[u8], out: Out) -> Result<usize> {
    let draft = Draft::new().timestamp(calls::unix_seconds(head.number)?);
    let (draft, others) = (draft.id(fields.text()?).url(fields.text()?).method(fields.text()?), fields.text_pairs()?);
    let draft = draft.headers(&others);
    Ok(match call {
        Call::SignNested => out.texts([&*signer.sign_nested(body, &draft)?]),
        Call::SignRequest => {
            let signed = signer.sign_request(body, &draft)?;
            let headers = signed.headers.iter().flat_map(|(name, value)| [name.as_bytes(), value.as_bytes()]);
            out.done(&Vec::from_iter([&*signed.body, signed.query.as_bytes()].into_iter().chain(headers).map(Some)))
        }
        _ => out.texts(signer.headers(body, &draft)?.iter().flat_map(|(name, value)| [&**name, value])),
    })
}

fn facts_of(provider: &Provider, verifier: Option<&Verifier>, out: Out) -> usize {
    let sieve = provider.scheme.names.sieve().map(u32::to_le_bytes);
    let usual = facts::usual_slots(provider).map(|slot| provider.scheme.names.all()[slot].as_bytes());
    let fields = Vec::from_iter([provider.name.as_bytes(), sieve.as_flattened()].into_iter().chain(usual).map(Some));
    out.detailed(verifier.is_some_and(fetching::fetches).into(), &fields)
}

#[inline]
fn read_context<'a>(head: Head, fields: &mut Fields<'a>) -> Result<Context<'a>> {
    let context = Context::new().at(calls::unix_seconds(head.number)?).url(fields.text()?).method(fields.text()?);
    Ok(context.query(fields.bytes().and_then(query_of)).ticket(read_ticket(head)))
}

#[inline]
fn read_ticket(head: Head) -> Ticket {
    if head.flags & flags::FETCHES != 0 { Ticket(head.detail) } else { Ticket::SPENT }
}

fn read_options(fields: Fields) -> Result<Options> {
    let mut options = Options::new();
    fields.text_pairs()?.into_iter().for_each(|(name, value)| options.set(name, value));
    Ok(options)
}

fn read_guard(head: Head, fields: &mut Fields) -> Result<Guard> {
    let limit = calls::max_body_bytes(fields.text()?.map(|limit| limit.parse().unwrap_or(f64::NAN)))?;
    Ok(Guard::new().max_body_bytes(limit).explain(head.flags & flags::EXPLAINS != 0))
}

fn read_progress<'a>(head: Head, verifier: Option<&'a Verifier>, url: Option<&'a str>) -> Progress<'a> {
    let mut progress = Progress::new().ticket(read_ticket(head));
    if head.flags & flags::VERIFIER_KNOWN != 0 {
        progress = progress.verifier(verifier);
    }
    if head.flags & flags::URL_KNOWN != 0 {
        progress = progress.url(url);
    }
    if head.flags & flags::HAS_FAILED != 0 { progress.failed() } else { progress }
}
