//! Every response that hookseal gives.

use crate::errors::{Error, ErrorCode, Reason};
use crate::providers::provider::Provider;
use crate::scheme::delivery::Delivery;

/// The most that an [`Answer`] holds.
const MAX_BODY_BYTES: usize = 2000;

/// The two things that can follow a request.
#[derive(Debug)]
pub enum Outcome<'a> {
    /// It is a genuine event: run the application's handler, and answer with
    /// [`Verifier::success`](crate::Verifier::success).
    Deliver(Delivery<'a>),
    /// It is refused, or is a handshake: send this and do not run the handler.
    Answer(Answer),
}

/// A whole HTTP response.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The HTTP status.
    pub status: u16,
    /// Names in lower case, and values.
    pub headers: Vec<(&'static str, String)>,
    /// At most 2,000 bytes.
    pub body: String,
    /// Why the request is refused; nothing for a handshake. It is for the log, never for the sender.
    pub cause: Option<Error>,
}

impl Answer {
    /// The answer to a body, declared or streamed, of more than `limit` bytes.
    pub fn too_large(limit: u64) -> Self {
        Self::refusal(Reason::BodyTooLarge(limit).into())
    }

    /// The answer to a request for which the application has no verifier. To the sender it is any other refusal.
    pub fn unknown_endpoint() -> Self {
        Self::refusal(Reason::UnknownEndpoint.into())
    }

    /// The answer where the application failed, so that the sender tries again.
    pub fn failure() -> Self {
        Self::empty(500)
    }

    pub(super) fn refusal(cause: Error) -> Self {
        let answer = match cause.code() {
            ErrorCode::BodyTooLarge => Self::text(413, "Request body too large\n"),
            ErrorCode::BodyIncomplete => Self::text(400, "Request body incomplete\n"),
            _ => Self::text(401, "Webhook verification failed\n"),
        };
        Self { cause: Some(cause), ..answer }
    }

    pub(crate) fn refusal_for(provider: &Provider, cause: Error) -> Self {
        let answer = Self::refusal(cause);
        if provider.refuses_silently { Self { cause: answer.cause, ..Self::empty(answer.status) } } else { answer }
    }

    pub(super) fn success_for(provider: &Provider) -> Self {
        let success = &provider.success;
        let headers = Vec::from_iter(success.content_type.clone().map(|value| ("content-type", value)));
        Self { status: success.status, headers, body: success.body.clone(), cause: None }
    }

    /// A stranger's text, sent back so that no browser runs it. Nothing if it is too long.
    pub(super) fn echo(text: &[u8]) -> Option<Self> {
        let text = str::from_utf8(text).ok().filter(|text| text.len() <= MAX_BODY_BYTES)?;
        Some(Self::text(200, text).with("x-content-type-options", "nosniff"))
    }

    pub(super) fn json(body: String) -> Self {
        Self { body, ..Self::empty(200).with("content-type", "application/json") }
    }

    pub(super) fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: String::new(), cause: None }
    }

    pub(super) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    fn text(status: u16, body: &str) -> Self {
        Self { body: body.to_owned(), ..Self::empty(status).with("content-type", "text/plain; charset=utf-8") }
    }
}
