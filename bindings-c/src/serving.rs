//! What a server does with a request.

use std::ffi::{c_char, c_int};

use hookseal_core::{Answer, DEFAULT_MAX_BODY_BYTES, Error, Guard, Outcome, Progress, Step, Stream, host};

use crate::input::{Request, handle, hookseal_pair, listed};
use crate::output::{hookseal_answer, hookseal_delivery, hookseal_error, required, write_answer, write_delivery};
use crate::report::report;
use crate::result::{hookseal_result, store};
use crate::status::hookseal_status;
use crate::verifier::hookseal_verifier;

/// What a server knows of a request's stream.
#[repr(C)]
pub enum hookseal_stream {
    /// More may come.
    HooksealStreamOpen = 0,
    /// It ended in good order, and nothing had read from it before.
    HooksealStreamEnded = 1,
    /// It ended, on a host where a lost sender and an earlier reader look just the same.
    HooksealStreamEndedUnsure = 2,
    /// The sender hung up, timed out or broke the framing.
    HooksealStreamBroken = 3,
    /// Something else has read from it, and kept no copy.
    HooksealStreamConsumed = 4,
    /// The host or a parser has read it all, and the bytes are its copy.
    HooksealStreamKept = 5,
}

fn known(stream: c_int) -> Result<Stream, Error> {
    Stream::from_number(stream.into()).ok_or_else(host::invalid_argument)
}

unsafe fn step<'a>(
    verifier: *const hookseal_verifier,
    limit: u64,
    stream: c_int,
    request: &Request<'a>,
) -> Result<Step<'a>, Error> {
    let guard = Guard::new().max_body_bytes(or_default(limit)).explain(request.explains == Some(true));
    let verifier = unsafe { verifier.as_ref() }.map(|verifier| &verifier.0);
    let progress = Progress::new().body(request.body, known(stream)?).verifier(verifier).url(request.url);
    let progress = progress.ticket(request.ticket_or_spent());
    Ok(guard.step(request.headers(), &request.context(), &progress))
}

/// Writes the last step into the caller's structs.
unsafe fn conclude<'a>(
    last_step: impl FnOnce() -> Result<Step<'a>, Error>,
    delivery: *mut hookseal_delivery,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    let mut is_answered = false;
    let status = unsafe {
        report(error, || {
            // This stands if anything below fails, and makes the sender try again.
            write_answer(answer, Answer::failure())?;
            match last_step()? {
                Step::Handle { delivery: event, success } => {
                    write_delivery(delivery, &event)?;
                    write_answer(answer, success)
                }
                Step::Send(response) => write_answer(answer, response).inspect(|()| is_answered = true),
                _ => Err(host::invalid_argument()),
            }
        })
    };
    if is_answered { hookseal_status::HooksealHandshake } else { status }
}

fn or_default(limit: u64) -> u64 {
    if limit == 0 { DEFAULT_MAX_BODY_BYTES } else { limit }
}

/// One step of a guard, given the body so far and its hookseal_stream. A limit of 0 is the default, 32 MiB. A null
/// verifier means that the application has none for this request, which is then refused. The options are those of
/// hookseal_check, and "explain": with "true", each refusal says what hookseal_explain finds, which is slow.
///
/// It stores a result whatever the status, to be freed with hookseal_result_free. On HOOKSEAL_READ_MORE, read on and
/// call it again; HOOKSEAL_FETCH and HOOKSEAL_WAIT are as in hookseal_check. On HOOKSEAL_OK, handle the event and then
/// send the answer. On any other status only send the answer, and log the message if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_guard(
    verifier: *const hookseal_verifier,
    limit: u64,
    stream: c_int,
    headers: *const hookseal_pair,
    header_count: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const hookseal_pair,
    option_count: usize,
    result: *mut *mut hookseal_result,
) -> hookseal_status {
    unsafe {
        let next = || {
            let request = Request::for_guard(headers, header_count, body, body_len, now, options, option_count)?;
            hookseal_result::of_step(step(verifier, limit, stream, &request)?)
        };
        store(result, next, |failed| failed.with(Answer::failure()))
    }
}

/// Decides what a server does with a request, given as to hookseal_verify. On HOOKSEAL_OK, handle the event and then
/// send the answer, which is the success that this provider wants. On any other status only send the answer, and
/// unless the status is HOOKSEAL_HANDSHAKE, log the error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_receive(
    verifier: *const hookseal_verifier,
    headers: *const hookseal_pair,
    header_count: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const hookseal_pair,
    option_count: usize,
    delivery: *mut hookseal_delivery,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        let last_step = || {
            let request = Request::read(headers, header_count, body, body_len, now, options, option_count)?;
            let verifier = &handle(verifier)?.0;
            Ok(match verifier.receive(request.headers(), request.body, &request.context())? {
                Outcome::Deliver(delivery) => Step::Handle { delivery, success: verifier.success() },
                Outcome::Answer(answer) => Step::Send(answer),
            })
        };
        conclude(last_step, delivery, answer, error)
    }
}

/// The reading half of hookseal_guard, with nothing to free. On HOOKSEAL_OK, read at most `wanted` more bytes and ask
/// again; when `wanted` is 0 the body is whole, so call hookseal_decide. On any other status send the answer, log the
/// error and read no more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_body_step(
    limit: u64,
    headers: *const hookseal_pair,
    header_count: usize,
    read: u64,
    stream: c_int,
    wanted: *mut u64,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        report(error, || {
            write_answer(answer, Answer::failure())?;
            required(wanted)?.write(0);
            match host::bytes_wanted(or_default(limit), listed(headers, header_count)?, read, known(stream)?) {
                Ok(most) => wanted.write(most),
                Err(response) => write_answer(answer, response)?,
            }
            Ok(())
        })
    }
}

/// The other half, for a stream that is no longer open. Its results are those of hookseal_receive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_decide(
    verifier: *const hookseal_verifier,
    limit: u64,
    stream: c_int,
    headers: *const hookseal_pair,
    header_count: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const hookseal_pair,
    option_count: usize,
    delivery: *mut hookseal_delivery,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        let request = || Request::for_guard(headers, header_count, body, body_len, now, options, option_count);
        conclude(|| step(verifier, limit, stream, &request()?.without_ticket()?), delivery, answer, error)
    }
}
