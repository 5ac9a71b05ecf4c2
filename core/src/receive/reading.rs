//! Reading a body. An adapter reports how far it has come, and is told to read on, to judge, or to answer.

use super::answer::{Answer, Outcome};
use crate::errors::{Error, ErrorCode, Reason, Result};
use crate::request::context::Context;
use crate::request::fields::Header;
use crate::request::gzip::is_gzip;
use crate::request::names::is_spelling_of;
use crate::verifier::Verifier;

/// The default limit on a body that an adapter reads. GitHub sends up to 25 MB.
pub const DEFAULT_MAX_BODY_BYTES: u64 = 32 * 1024 * 1024;

/// What an adapter knows of the request's stream. The numbers are those of the C API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// More may come.
    Open = 0,
    /// It ended in good order, and nothing had read from it before.
    Ended = 1,
    /// It ended, on a host where a lost sender and an earlier reader look just the same.
    EndedUnsure = 2,
    /// The sender hung up, timed out or broke the framing.
    Broken = 3,
    /// Something else has read from it, and kept no copy.
    Consumed = 4,
    /// The host or a parser has read it all, and the bytes are its copy.
    Kept = 5,
}

impl Stream {
    /// Nothing for a number that is none of them.
    pub fn from_number(number: i64) -> Option<Self> {
        let all = [Self::Open, Self::Ended, Self::EndedUnsure, Self::Broken, Self::Consumed, Self::Kept];
        all.into_iter().find(|&stream| stream as i64 == number)
    }
}

/// What an adapter does next.
#[derive(Debug)]
pub enum Step {
    /// Read on, at most this many more bytes.
    Read(u64),
    /// The body is whole: find the verifier, and call [`Reading::decide`].
    Judge,
    /// Send this, and read no more.
    Answer(Answer),
}

/// What a request's headers say of its body, and the limit on it.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    limit: u64,
    declared: Option<u64>,
    is_chunked: bool,
    is_encoded: bool,
    explains: bool,
}

impl Reading {
    /// All that [`Reading::new`] looks at, for an adapter that is faster if it picks them out.
    pub const HEADERS: [&str; 3] = ["content-length", "transfer-encoding", "content-encoding"];

    /// Whether `name` is one of [`Reading::HEADERS`], in any spelling.
    #[inline]
    pub fn reads_header(name: &[u8]) -> bool {
        Self::HEADERS.iter().any(|wanted| is_spelling_of(name, wanted))
    }

    /// Other headers than [`Reading::HEADERS`] are passed over.
    #[inline]
    pub fn new<'a>(limit: u64, headers: impl IntoIterator<Item: Header<'a>>) -> Self {
        let digit =
            |sum: u64, byte: &u8| Some(sum.saturating_mul(10).saturating_add(char::from(*byte).to_digit(10)?.into()));
        let mut this = Self { limit, declared: None, is_chunked: false, is_encoded: false, explains: false };
        // No line takes back another, or a sender's `content_length: 0` could hide a body that a parser has read.
        for (name, value) in headers.into_iter().map(Header::into_parts) {
            match (Self::HEADERS.iter().position(|wanted| is_spelling_of(name, wanted)), value.trim_ascii()) {
                (None, _) | (_, []) => {}
                (Some(0), length) => this.declared = this.declared.max(length.iter().try_fold(0, digit)),
                (Some(1), _) => this.is_chunked = true,
                (_, encoding) => this.is_encoded |= !encoding.eq_ignore_ascii_case(b"identity"),
            }
        }
        this
    }

    /// For development: adds what `explain` finds to each refusal's cause. [`Reading::decide`] then wants all headers.
    #[must_use]
    pub fn explaining(self, explains: bool) -> Self {
        Self { explains, ..self }
    }

    /// The length that the request declares, for a host whose stream does not end by itself.
    pub fn declared(&self) -> Option<u64> {
        self.declared
    }

    /// What to do once `read` bytes have come. It fails with `body_consumed`, which is the application's mistake.
    #[inline]
    pub fn step(&self, read: u64, stream: Stream) -> Result<Step> {
        let declared = self.declared.unwrap_or(0);
        if read.max(declared) > self.limit {
            return Ok(Step::Answer(Answer::too_large(self.limit)));
        }
        let incomplete = || Step::Answer(Answer::refusal(Reason::BodyIncomplete.into()));
        // A proxy that joins the chunks may pass both headers on, and a server may ignore the length.
        let is_short = read < declared && !(self.is_chunked && stream == Stream::Ended);
        match stream {
            // One byte more shows that a body is over the limit.
            Stream::Open => Ok(Step::Read((self.limit - read).saturating_add(1))),
            Stream::Broken => Ok(incomplete()),
            // A parser leaves nothing, where a lost sender leaves a part.
            Stream::EndedUnsure if is_short && read > 0 => Ok(incomplete()),
            Stream::Ended | Stream::EndedUnsure if is_short => Err(Reason::BodyConsumed.into()),
            Stream::Consumed if self.declared != Some(0) || self.is_chunked => Err(Reason::BodyConsumed.into()),
            _ => Ok(Step::Judge),
        }
    }

    /// The outcome of the whole request. It takes the last [`Reading::step`] itself, so none can be skipped.
    pub fn decide<'a>(
        &self,
        stream: Stream,
        verifier: Option<&Verifier>,
        headers: impl IntoIterator<Item: Header<'a>>,
        body: &'a [u8],
        context: &Context,
    ) -> Result<Outcome<'a>> {
        let verifier = match (self.step(body.len() as u64, stream)?, verifier) {
            (Step::Read(_), _) => return Err(Reason::InvalidArgument.into()),
            (Step::Answer(answer), _) => return Ok(Outcome::Answer(answer)),
            (Step::Judge, None) => return Ok(Outcome::Answer(Answer::unknown_endpoint())),
            (Step::Judge, Some(verifier)) => verifier,
        };
        let mut outcome = if self.explains {
            explained(verifier, &headers.into_iter().map(Header::into_parts).collect::<Vec<_>>(), body, context)?
        } else {
            verifier.receive(headers, body, context)?
        };
        if let Outcome::Answer(Answer { cause: Some(cause), .. }) = &mut outcome
            && cause.code() == ErrorCode::SignatureMismatch
        {
            self.lost_body(stream, body).map_or(Ok(()), Err)?;
        }
        Ok(outcome)
    }

    /// Where only the signature tells the sender's body from what a parser left of it.
    fn lost_body(&self, stream: Stream, body: &[u8]) -> Option<Error> {
        let inflated = "A parser inflated the body before hookseal saw it, and the signature does not match the \
                        result. Put hookseal ahead of any body parser on this route.";
        match stream {
            Stream::EndedUnsure if self.is_chunked && body.is_empty() => Some(Reason::BodyConsumed.into()),
            Stream::Kept if self.is_encoded && !is_gzip(body) && self.declared != Some(body.len() as u64) => {
                Some(Reason::Particular(ErrorCode::BodyConsumed, inflated).into())
            }
            _ => None,
        }
    }
}

fn explained<'a>(
    verifier: &Verifier,
    headers: &[(&'a [u8], &'a [u8])],
    body: &'a [u8],
    context: &Context,
) -> Result<Outcome<'a>> {
    let mut outcome = verifier.receive(headers.iter().copied(), body, context)?;
    if let Outcome::Answer(Answer { cause: Some(cause), .. }) = &mut outcome
        // A handshake is refused for a cause of its own, of which `explain` knows nothing.
        && verifier.verify_with(headers.iter().copied(), body, context).is_err_and(|own| own.code() == cause.code())
        && let Ok(found) = verifier.explain(headers.iter().copied(), body, context)
    {
        *cause =
            Reason::Explained(cause.code(), format!("explain found {}: {}", found.code, found.message).into()).into();
    }
    Ok(outcome)
}
