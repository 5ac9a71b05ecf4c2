//! Verifying and explaining.

use std::ffi::c_char;
use std::ptr;

use hookseal_core::{Context, Error, Verifier, host};

use crate::config::{construct, hookseal_config};
use crate::input::{Pairs, bytes, free, handle, hookseal_pair, listed, packed, text};
use crate::output::{
    hookseal_delivery, hookseal_error, hookseal_explanation, hookseal_text, hookseal_verdict, write_delivery,
    write_explanation, write_text,
};
use crate::report::report;
use crate::status::hookseal_status;

/// Prepared keys and settings for one endpoint.
pub struct hookseal_verifier(pub(crate) Verifier);

pub(crate) struct Request<'a, H> {
    pub(crate) verifier: &'a Verifier,
    pub(crate) headers: H,
    pub(crate) body: &'a [u8],
    pub(crate) context: Context<'a>,
}

#[inline]
pub(crate) fn with_option<'a>(context: Context<'a>, (name, value): (&[u8], &'a [u8])) -> Result<Context<'a>, Error> {
    match text(name)? {
        "url" => Ok(context.url(text(value)?)),
        // A sender writes the query. One that is not text was not signed, and must not look like the caller's fault.
        "query" => Ok(context.query(text(value).unwrap_or("\u{fffd}"))),
        "method" => Ok(context.method(text(value)?)),
        unknown => Err(host::unknown_option(unknown)),
    }
}

impl<'a, H: Pairs<'a>> Request<'a, H> {
    #[inline(always)]
    pub(crate) unsafe fn read(
        verifier: *const hookseal_verifier,
        headers: Result<H, Error>,
        body: *const c_char,
        body_len: usize,
        now: i64,
        options: Result<impl Pairs<'a>, Error>,
    ) -> Result<Self, Error> {
        let context = options?.try_fold(Context::new().at(now), with_option)?;
        unsafe { Ok(Self { verifier: &handle(verifier)?.0, headers: headers?, body: bytes(body, body_len)?, context }) }
    }

    #[inline]
    unsafe fn verify(self, out: *mut hookseal_delivery) -> Result<(), Error> {
        unsafe { write_delivery(out, &self.verifier.verify_with(self.headers, self.body, &self.context)?) }
    }

    unsafe fn explain(self, out: *mut hookseal_explanation) -> Result<(), Error> {
        unsafe { write_explanation(out, &self.verifier.explain(self.headers, self.body, &self.context)?) }
    }
}

/// Verifies a Standard Webhook from the values of its three headers. It returns 0 (HOOKSEAL_OK) only when verified.
/// Pass the current Unix time as now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_verify_webhook(
    secret: *const c_char,
    secret_len: usize,
    id: *const c_char,
    id_len: usize,
    timestamp: *const c_char,
    timestamp_len: usize,
    signature: *const c_char,
    signature_len: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
) -> hookseal_status {
    unsafe {
        report(ptr::null_mut(), || {
            let values = [bytes(id, id_len)?, bytes(timestamp, timestamp_len)?, bytes(signature, signature_len)?];
            let headers = host::STANDARD_HEADERS.into_iter().zip(values);
            let body = bytes(body, body_len)?;
            Verifier::new(bytes(secret, secret_len)?)?.verify_with(headers, body, &Context::new().at(now)).map(drop)
        })
    }
}

/// hookseal_verify_webhook with all of a request's headers, as a packed block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_verify_webhook_packed(
    secret: *const c_char,
    secret_len: usize,
    headers: *const c_char,
    headers_len: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
) -> hookseal_status {
    unsafe {
        report(ptr::null_mut(), || {
            let (headers, body) = (packed(headers, headers_len)?, bytes(body, body_len)?);
            Verifier::new(bytes(secret, secret_len)?)?.verify_with(headers, body, &Context::new().at(now)).map(drop)
        })
    }
}

/// Makes a verifier, to be freed with hookseal_verifier_free. On a failure it stores null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_verifier_new(
    config: *const hookseal_config,
    verifier: *mut *mut hookseal_verifier,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        construct(config, verifier, error, |secrets, options| {
            Verifier::with_options(secrets, options).map(hookseal_verifier)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_verifier_free(verifier: *mut hookseal_verifier) {
    unsafe { free(verifier) }
}

/// Whether verifying or receiving looks at a header of this name. The others may be left out, except for explaining.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_reads_header(
    verifier: *const hookseal_verifier,
    name: *const c_char,
    name_len: usize,
) -> bool {
    let reads = || unsafe { Ok::<_, Error>(host::reads_header(&handle(verifier)?.0, bytes(name, name_len)?)) };
    host::guard(reads).flatten() == Ok(true)
}

/// Has bit (unsigned char)name[0] % 32 set for every name that passes hookseal_reads_header, so that a binding can
/// leave most other headers out with no call for each. For a null verifier it has every bit set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_header_initials(verifier: *const hookseal_verifier) -> u32 {
    unsafe { handle(verifier) }.map_or(u32::MAX, |verifier| host::header_initials(&verifier.0))
}

/// False for the few providers whose signature covers only some fields of the body, and for a null verifier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_body_signed(verifier: *const hookseal_verifier) -> bool {
    unsafe { handle(verifier) }.is_ok_and(|verifier| host::signs_body(&verifier.0))
}

/// Verifies a request that arrived at now, in Unix seconds. It returns 0 (HOOKSEAL_OK) only when verified.
/// The options are "url", "method", and "query", which replaces the query of "url" unless it is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_verify(
    verifier: *const hookseal_verifier,
    headers: *const hookseal_pair,
    header_count: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const hookseal_pair,
    option_count: usize,
    delivery: *mut hookseal_delivery,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        report(error, || {
            Request::read(verifier, listed(headers, header_count), body, body_len, now, listed(options, option_count))?
                .verify(delivery)
        })
    }
}

/// hookseal_verify with packed blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_verify_packed(
    verifier: *const hookseal_verifier,
    headers: *const c_char,
    headers_len: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const c_char,
    options_len: usize,
    delivery: *mut hookseal_delivery,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        report(error, || {
            Request::read(verifier, packed(headers, headers_len), body, body_len, now, packed(options, options_len))?
                .verify(delivery)
        })
    }
}

/// hookseal_verify_packed with no options, for an FFI that pays for each argument. Only when verified does it write
/// verdict->delivery and return that delivery's id, which may be empty. Otherwise it writes verdict->error and
/// returns null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_verified_id(
    verifier: *const hookseal_verifier,
    headers: *const c_char,
    headers_len: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    verdict: *mut hookseal_verdict,
) -> *const c_char {
    if verdict.is_null() {
        return ptr::null();
    }
    unsafe {
        let (delivery, error) = (&raw mut (*verdict).delivery, &raw mut (*verdict).error);
        match hookseal_verify_packed(
            verifier,
            headers,
            headers_len,
            body,
            body_len,
            now,
            ptr::null(),
            0,
            delivery,
            error,
        ) {
            hookseal_status::HooksealOk => (&raw const (*delivery).id).cast(),
            _ => ptr::null(),
        }
    }
}

/// Tries the usual mistakes, for a person who is debugging. HOOKSEAL_OK here means only that there is an explanation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_explain(
    verifier: *const hookseal_verifier,
    headers: *const hookseal_pair,
    header_count: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const hookseal_pair,
    option_count: usize,
    explanation: *mut hookseal_explanation,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        report(error, || {
            Request::read(verifier, listed(headers, header_count), body, body_len, now, listed(options, option_count))?
                .explain(explanation)
        })
    }
}

/// hookseal_explain with packed blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_explain_packed(
    verifier: *const hookseal_verifier,
    headers: *const c_char,
    headers_len: usize,
    body: *const c_char,
    body_len: usize,
    now: i64,
    options: *const c_char,
    options_len: usize,
    explanation: *mut hookseal_explanation,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        report(error, || {
            Request::read(verifier, packed(headers, headers_len), body, body_len, now, packed(options, options_len))?
                .explain(explanation)
        })
    }
}

/// The value of the response header that answers a Standard Webhooks endpoint challenge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hookseal_challenge_response(
    verifier: *const hookseal_verifier,
    challenge: *const c_char,
    challenge_len: usize,
    response: *mut hookseal_text,
    error: *mut hookseal_error,
) -> hookseal_status {
    unsafe {
        report(error, || {
            write_text(response, &handle(verifier)?.0.challenge_response(bytes(challenge, challenge_len)?)?)
        })
    }
}
