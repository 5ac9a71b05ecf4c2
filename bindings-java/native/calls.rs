//! Each call reads its arguments, asks the core, and writes the reply.

use hookseal::host::{self, GuardedPath, Reading, Step, Stream};
use hookseal::{Draft, Error, Outcome, Signer, Verifier};

use crate::frame::Frame;
use crate::kept;
use crate::reply::Reply;

type Result<T = Reply> = std::result::Result<T, Error>;

/// In the order of `Call.java`.
const CALLS: [fn(Frame, &[u8]) -> Result; 17] = [
    verify,
    receive,
    explain,
    challenge_response,
    check_verifier,
    keep,
    forget,
    check_signer,
    sign,
    generate_secret,
    generate_key_pair,
    invalid_json,
    check_filter,
    covers,
    step,
    decide,
    about,
];

/// A number past the table panics, which is how the tests get a panic.
pub fn run(mut frame: Frame, body: &[u8]) -> Result {
    CALLS[frame.number() as usize](frame, body)
}

fn new_verifier(settings: &[u8]) -> Result<Verifier> {
    Frame::new(settings).with_settings(|secrets, options| Verifier::with_options(secrets, options))
}

fn new_signer(frame: &mut Frame) -> Result<Signer> {
    Frame::new(required(frame.field())?).with_settings(|secrets, options| Signer::with_options(secrets, options))
}

fn required<T>(argument: Option<T>) -> Result<T> {
    argument.ok_or_else(host::invalid_argument)
}

/// The frame gives the address of a verifier that is kept, or the settings of one for this call alone, or neither.
fn with_any_verifier<'a>(mut frame: Frame<'a>, call: impl FnOnce(Option<&Verifier>, Frame<'a>) -> Result) -> Result {
    let address = frame.number();
    match frame.field() {
        Some(settings) => call(Some(&new_verifier(settings)?), frame),
        // SAFETY: `Keys.call` holds the address's owner until the call has returned.
        None => call(unsafe { kept::at(address) }, frame),
    }
}

fn with_verifier<'a>(frame: Frame<'a>, call: impl FnOnce(&Verifier, Frame<'a>) -> Result) -> Result {
    with_any_verifier(frame, |verifier, frame| call(required(verifier)?, frame))
}

fn verify(frame: Frame, body: &[u8]) -> Result {
    with_verifier(frame, |verifier, mut frame| {
        let context = frame.context();
        Ok(Reply::new().delivery(&verifier.verify_with(frame.lines(), body, &context)?))
    })
}

fn receive(frame: Frame, body: &[u8]) -> Result {
    with_verifier(frame, |verifier, mut frame| {
        let context = frame.context();
        outcome(verifier.receive(frame.lines(), body, &context)?, Some(verifier))
    })
}

fn outcome(outcome: Outcome, verifier: Option<&Verifier>) -> Result {
    Ok(match outcome {
        Outcome::Deliver(delivery) => Reply::new().outcome(Some(&delivery), &required(verifier)?.success()),
        Outcome::Answer(answer) => Reply::new().outcome(None, &answer),
    })
}

fn explain(frame: Frame, body: &[u8]) -> Result {
    with_verifier(frame, |verifier, mut frame| {
        let context = frame.context();
        let found = verifier.explain(frame.lines(), body, &context)?;
        Ok(Reply::new().text(found.code.as_str()).text(&*found.message))
    })
}

fn challenge_response(frame: Frame, challenge: &[u8]) -> Result {
    with_verifier(frame, |verifier, _| Ok(Reply::new().text(&*verifier.challenge_response(challenge)?)))
}

fn check_verifier(frame: Frame, _: &[u8]) -> Result {
    with_verifier(frame, |it, _| Ok(Reply::new().text(it.provider()).number(host::header_initials(it).into())))
}

fn keep(_: Frame, settings: &[u8]) -> Result {
    Ok(Reply::new().number(kept::keep(new_verifier(settings)?)))
}

fn forget(mut frame: Frame, _: &[u8]) -> Result {
    kept::forget(frame.number());
    Ok(Reply::new())
}

fn check_signer(mut frame: Frame, _: &[u8]) -> Result {
    Ok(Reply::new().text(new_signer(&mut frame)?.provider()))
}

fn sign(mut frame: Frame, body: &[u8]) -> Result {
    let signer = new_signer(&mut frame)?;
    let draft = Draft::new().id(frame.text()).timestamp(frame.number()).url(frame.text()).method(frame.text());
    let headers = host::sign(&signer, body, &draft.headers(&frame.text_pairs().collect::<Vec<_>>()))?;
    Ok(Reply::new().list(headers.iter().flat_map(|(name, value)| [&**name, value])))
}

fn generate_secret(_: Frame, _: &[u8]) -> Result {
    Ok(Reply::new().text(&*hookseal::generate_secret()?))
}

fn generate_key_pair(_: Frame, _: &[u8]) -> Result {
    let (signing_key, public_key) = hookseal::generate_key_pair()?;
    Ok(Reply::new().text(&*signing_key).text(&*public_key))
}

fn invalid_json(_: Frame, _: &[u8]) -> Result {
    Err(host::invalid_json())
}

fn check_filter(mut frame: Frame, _: &[u8]) -> Result {
    GuardedPath::new(required(frame.text())?)?;
    let limit = frame.text().map(|limit| limit.parse().unwrap_or(f64::NAN));
    Ok(Reply::new().number(host::max_body_bytes(limit)? as i64))
}

fn covers(mut frame: Frame, _: &[u8]) -> Result {
    let guarded = GuardedPath::new(required(frame.text())?)?;
    let roots: Vec<_> = frame.list().collect();
    Ok(Reply::new().flag(frame.list().any(|path| guarded.covers(&roots, path))))
}

/// The number of bytes to read next, which is 0 once the body is whole, and then any outcome that is already sure.
fn step(mut frame: Frame, _: &[u8]) -> Result {
    let (read, limit, stream) = (frame.number(), frame.number(), required(Stream::from_number(frame.number()))?);
    Ok(match Reading::new(limit as u64, frame.lines()).step(read as u64, stream)? {
        Step::Read(wanted) => Reply::new().number(wanted as i64).flag(false),
        Step::Judge => Reply::new().number(0).flag(false),
        Step::Answer(answer) => Reply::new().number(0).flag(true).outcome(None, &answer),
    })
}

fn decide(frame: Frame, body: &[u8]) -> Result {
    with_any_verifier(frame, |verifier, mut frame| {
        let (context, explains) = (frame.context(), frame.number() != 0);
        let (limit, stream) = (frame.number(), required(Stream::from_number(frame.number()))?);
        let reading = Reading::new(limit as u64, frame.lines()).explaining(explains);
        outcome(reading.decide(stream, verifier, frame.lines(), body, &context)?, verifier)
    })
}

/// The providers, and then what the tests check.
fn about(_: Frame, _: &[u8]) -> Result {
    Ok(Reply::new()
        .list(hookseal::providers())
        .list((1..).map_while(host::error_code).map(|code| code.as_str()))
        .list(host::explanation_codes().iter().map(|code| code.as_str()))
        .text(host::HASH_BACKEND)
        .number(kept::count() as i64))
}
