//! The whole request, for an adapter that reads the body itself.

use std::ffi::{c_char, c_int};

use hookseal_core::host::{self, Reading, Step, Stream};
use hookseal_core::{Answer, Context, Error, Outcome, Verifier};

use crate::adapter::conclude;
use crate::input::{Pairs, bytes, hookseal_pair, listed, packed, text};
use crate::output::{hookseal_answer, hookseal_delivery, hookseal_error, required, write_answer};
use crate::report::report;
use crate::status::hookseal_status;
use crate::verifier::{hookseal_verifier, with_option};

/// What an adapter knows of a request's stream.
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
    limit: u64,
    headers: Result<impl Pairs<'a>, Error>,
    read: u64,
    stream: c_int,
    wanted: *mut u64,
    answer: *mut hookseal_answer,
) -> Result<(), Error> {
    unsafe {
        write_answer(answer, Answer::failure())?;
        required(wanted)?.write(0);
        match Reading::new(limit, headers?).step(read, known(stream)?)? {
            Step::Read(most) => wanted.write(most),
            Step::Judge => {}
            Step::Answer(response) => write_answer(answer, response)?,
        }
    }
    Ok(())
}

unsafe fn decide<'a>(
    verifier: *const hookseal_verifier,
    limit: u64,
    stream: c_int,
    headers: impl Pairs<'a>,
    body: &'a [u8],
    now: i64,
    options: impl Pairs<'a>,
) -> Result<(Outcome<'a>, Option<&'a Verifier>), Error> {
    let (mut reading, mut context) = (Reading::new(limit, headers.clone()), Context::new().at(now));
    for option in options {
        match option {
            (b"explain", value) => {
                reading = reading.explaining(text(value)?.parse().map_err(|_| host::invalid_argument())?)
            }
            other => context = with_option(context, other)?,
        }
    }
    let verifier = unsafe { verifier.as_ref() }.map(|verifier| &verifier.0);
    Ok((reading.decide(known(stream)?, verifier, headers, body, &context)?, verifier))
}

/// Says what to do once `read` bytes of a body have come, under a limit from hookseal_body_limit. `stream` is a
/// hookseal_stream. On HOOKSEAL_OK, read at most `wanted` more bytes and ask again; when `wanted` is 0 the body is
/// whole, so call hookseal_decide. On any other status send the answer, log the error and read no more.
/// Of the headers it looks at content-length, transfer-encoding and content-encoding.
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
    unsafe { report(error, || step(limit, listed(headers, header_count), read, stream, wanted, answer)) }
}

/// hookseal_body_step with a packed block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_body_step_packed(
    limit: u64,
    headers: *const c_char,
    headers_len: usize,
    read: u64,
    stream: c_int,
    wanted: *mut u64,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe { report(error, || step(limit, packed(headers, headers_len), read, stream, wanted, answer)) }
}

/// hookseal_body_step and then hookseal_receive, for a stream that is no longer open. A null verifier means that the
/// application has none for this request, which is then refused. One more option is "explain": with "true", each
/// refusal's error says what hookseal_explain finds. That is slow, and is for development.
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
        let outcome = || {
            let (headers, options) = (listed(headers, header_count)?, listed(options, option_count)?);
            decide(verifier, limit, stream, headers, bytes(body, body_len)?, now, options)
        };
        conclude(outcome, delivery, answer, error)
    }
}

/// hookseal_decide with packed blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_decide_packed(
    verifier: *const hookseal_verifier,
    limit: u64,
    stream: c_int,
    headers: *const c_char,
    headers_len: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const c_char,
    options_len: usize,
    delivery: *mut hookseal_delivery,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        let outcome = || {
            let (headers, options) = (packed(headers, headers_len)?, packed(options, options_len)?);
            decide(verifier, limit, stream, headers, bytes(body, body_len)?, now, options)
        };
        conclude(outcome, delivery, answer, error)
    }
}
