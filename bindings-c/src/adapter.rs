//! What an HTTP adapter needs, so that it holds no rule or message of its own.

use std::ffi::{c_char, c_int};

use hookseal_core::{Answer, Error, ErrorCode, Outcome, Verifier, host};

use crate::input::{Pairs, bytes, hookseal_pair, listed, packed, text};
use crate::output::{hookseal_answer, hookseal_delivery, hookseal_error, required, write_answer, write_delivery};
use crate::report::report;
use crate::status::hookseal_status;
use crate::verifier::{Request, hookseal_verifier};

/// Runs `decide`, which gives the outcome and, for an event, the verifier that knows its answer.
pub(crate) unsafe fn conclude<'a>(
    decide: impl FnOnce() -> Result<(Outcome<'a>, Option<&'a Verifier>), Error>,
    delivery: *mut hookseal_delivery,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    let mut is_answered = false;
    let status = unsafe {
        report(error, || {
            // This stands if anything below fails, and makes the sender try again.
            write_answer(answer, Answer::failure())?;
            match decide()? {
                (Outcome::Deliver(genuine), verifier) => {
                    write_delivery(delivery, &genuine)?;
                    write_answer(answer, verifier.ok_or_else(host::internal)?.success())
                }
                (Outcome::Answer(response), _) => write_answer(answer, response).inspect(|()| is_answered = true),
            }
        })
    };
    if is_answered { hookseal_status::HooksealHandshake } else { status }
}

unsafe fn receive<'a, H: Pairs<'a>>(
    read: impl FnOnce() -> Result<Request<'a, H>, Error>,
    delivery: *mut hookseal_delivery,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    let decide = || {
        let Request { verifier, headers, body, context } = read()?;
        Ok((verifier.receive(headers, body, &context)?, Some(verifier)))
    };
    unsafe { conclude(decide, delivery, answer, error) }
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
        receive(
            || {
                Request::read(
                    verifier,
                    listed(headers, header_count),
                    body,
                    body_len,
                    now,
                    listed(options, option_count),
                )
            },
            delivery,
            answer,
            error,
        )
    }
}

/// hookseal_receive with packed blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_receive_packed(
    verifier: *const hookseal_verifier,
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
        receive(
            || Request::read(verifier, packed(headers, headers_len), body, body_len, now, packed(options, options_len)),
            delivery,
            answer,
            error,
        )
    }
}

/// Checks an adapter's max_body_bytes, given in decimal. Empty gives the default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_body_limit(
    setting: *const c_char,
    setting_len: usize,
    limit: *mut u64,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        report(error, || {
            let setting = Some(text(bytes(setting, setting_len)?)?).filter(|setting| !setting.is_empty());
            required(limit)?.write(host::max_body_bytes(setting.map(|setting| setting.parse().unwrap_or(f64::NAN)))?);
            Ok(())
        })
    }
}

/// The answer to a body of more than limit bytes, and the error to log. It returns HOOKSEAL_BODY_TOO_LARGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_answer_too_large(
    limit: u64,
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe { report(error, || write_answer(answer, Answer::too_large(limit))) }
}

/// The answer to a request that has no verifier, and the error to log. It returns HOOKSEAL_UNKNOWN_ENDPOINT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_answer_unknown_endpoint(
    answer: *mut hookseal_answer,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe { report(error, || write_answer(answer, Answer::unknown_endpoint())) }
}

/// The answer where the application has failed, which makes the sender try again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_answer_failure(answer: *mut hookseal_answer) -> hookseal_status {
    unsafe { report(std::ptr::null_mut(), || write_answer(answer, Answer::failure())) }
}

/// The error for a fault that only the caller can see: HOOKSEAL_INVALID_JSON or HOOKSEAL_BODY_CONSUMED, which it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_describe(status: c_int, error: *mut hookseal_error) -> hookseal_status {
    let described = || match host::error_code(status) {
        Some(ErrorCode::InvalidJson) => Err(host::invalid_json()),
        Some(ErrorCode::BodyConsumed) => Err(host::body_consumed()),
        _ => Err(host::invalid_argument()),
    };
    unsafe { report(error, described) }
}

/// What a dynamic language tells a caller who passes a parsed object as the body. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn hookseal_body_type_message() -> *const c_char {
    host::BODY_TYPE_MESSAGE.as_ptr()
}
