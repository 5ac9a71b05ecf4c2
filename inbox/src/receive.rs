//! The way in: read, verify, commit, and only then acknowledge.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hookseal::{Answer, Context, Outcome, host};
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Incoming};
use hyper::header::{ALLOW, HeaderValue, RETRY_AFTER};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use tokio::sync::{Notify, Semaphore};
use tokio::task::block_in_place;
use tokio::time::timeout;

use crate::error::{Error, Result};
use crate::event::{self, Event, Headers};
use crate::http::{self, Handler, Pass, Request, Response};
use crate::logging::Throttle;
use crate::metrics::{self, Received, StoreHealth};
use crate::settings::{LiveSources, Source};
use crate::store::Worker;
use crate::store::intake::Saved;
use crate::time::{self, Millis};

/// The headers without which the body cannot be read.
const BODY_HEADERS: [&str; 2] = ["content-type", "content-encoding"];
/// Carries the query string where the provider signs it, since the event's data may be there.
const QUERY_HEADER: &str = "hookseal-query";
const COMMIT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Receiver {
    pub sources: LiveSources,
    pub store: Worker,
    pub health: Arc<StoreHealth>,
    pub new_events: Arc<Notify>,
    pub read_timeout: Duration,
    /// Hashing large bodies, which anyone can send, leaves a core for the rest.
    pub large_checks: Semaphore,
    pub throttle: Throttle,
}

enum Verdict {
    Genuine(Event),
    Answered(Answer),
}

enum Unread {
    TooLarge,
    NoRoom,
    Broken,
    TimedOut,
}

impl Handler for Receiver {
    async fn handle(&self, request: Request, peer: SocketAddr, pass: &Pass) -> Response {
        if request.method() != Method::POST {
            let mut response = http::plain(StatusCode::METHOD_NOT_ALLOWED);
            response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
            return response;
        }
        let began = Instant::now();
        let Some(source) = self.sources.borrow().at(request.uri().path()).cloned() else {
            return self.relay(Answer::unknown_endpoint(), None, peer);
        };
        let (outcome, response) = self.receive(&source, request, peer, pass).await;
        source.counters.count_request(outcome);
        if matches!(outcome, Received::Stored | Received::Repeat) {
            source.counters.time_acknowledgement(began.elapsed());
        }
        response
    }
}

impl Receiver {
    async fn receive(&self, source: &Source, request: Request, peer: SocketAddr, pass: &Pass) -> (Received, Response) {
        let arrived_at = time::now();
        let (head, body) = request.into_parts();
        let body = timeout(self.read_timeout, read_body(body, source.max_body_bytes, pass)).await;
        let body = match body.unwrap_or(Err(Unread::TimedOut)) {
            Ok(body) => body,
            Err(unread) => return self.give_up(unread, source, peer),
        };
        let verdict = if body.len() < host::LARGE_BODY_BYTES {
            judge(source, &head, body, arrived_at)
        } else {
            let _turn = self.large_checks.acquire().await;
            block_in_place(|| judge(source, &head, body, arrived_at))
        };
        match verdict {
            Ok(Verdict::Genuine(event)) => {
                pass.protect();
                self.commit(source, event).await
            }
            Ok(Verdict::Answered(answer)) => {
                let outcome = if answer.cause.is_some() { Received::Refused } else { Received::Handshake };
                (outcome, self.relay(answer, Some(source), peer))
            }
            Err(error) => {
                self.log_failure("receive_failed", source, &error);
                (Received::Unavailable, http::plain(StatusCode::INTERNAL_SERVER_ERROR))
            }
        }
    }

    async fn commit(&self, source: &Source, event: Event) -> (Received, Response) {
        let (id, bytes) = (event.id.clone(), event.body.len());
        let saved = timeout(COMMIT_TIMEOUT, self.store.save(event)).await;
        let outcome = match saved.unwrap_or_else(|_| Err(Error::Failed("The store did not commit in time.".into()))) {
            Ok(Saved::New) => {
                self.new_events.notify_one();
                Received::Stored
            }
            Ok(Saved::Repeat) => Received::Repeat,
            Err(error) => {
                self.health.failed();
                self.log_failure("store_failed", source, &error);
                return unavailable();
            }
        };
        log::info!(source = source.name.as_str(), id = id.as_str(), bytes; "{}", outcome.name());
        let mut response = Response::default();
        *response.status_mut() = StatusCode::NO_CONTENT;
        (outcome, response)
    }

    fn give_up(&self, unread: Unread, source: &Source, peer: SocketAddr) -> (Received, Response) {
        let (why, result) = match unread {
            Unread::TooLarge => {
                return (Received::Refused, self.relay(Answer::too_large(source.max_body_bytes), Some(source), peer));
            }
            Unread::NoRoom => ("Too many large bodies are arriving at once.", unavailable()),
            Unread::Broken => ("The body broke off.", (Received::Incomplete, http::plain(StatusCode::BAD_REQUEST))),
            Unread::TimedOut => (
                "The body took longer than read_timeout.",
                (Received::Incomplete, http::plain(StatusCode::REQUEST_TIMEOUT)),
            ),
        };
        if self.throttle.allows() {
            log::warn!(source = source.name.as_str(), peer:%, error = why; "body_not_read");
        }
        result
    }

    /// Sends the core's answer, and logs its cause.
    fn relay(&self, answer: Answer, source: Option<&Source>, peer: SocketAddr) -> Response {
        if let Some(error) = answer.cause {
            let (source, code) = (source.map(|source| source.name.as_str()), error.code().as_str());
            metrics::count_refusal(source, code);
            if self.throttle.allows() {
                log::warn!(source, peer:%, code, error:%; "refused");
            }
        }
        let response = hyper::Response::builder().status(answer.status);
        let response =
            answer.headers.into_iter().fold(response, |response, (name, value)| response.header(name, value));
        response.body(Full::from(answer.body)).unwrap_or_else(|_| http::plain(StatusCode::INTERNAL_SERVER_ERROR))
    }

    fn log_failure(&self, event: &str, source: &Source, error: &Error) {
        if self.throttle.allows() {
            log::error!(source = source.name.as_str(), error:%; "{event}");
        }
    }
}

fn unavailable() -> (Received, Response) {
    let mut response = http::plain(StatusCode::SERVICE_UNAVAILABLE);
    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("5"));
    (Received::Unavailable, response)
}

async fn read_body(mut body: Incoming, limit: u64, pass: &Pass) -> std::result::Result<Vec<u8>, Unread> {
    let most = body.size_hint().exact().unwrap_or(limit);
    if most > limit {
        return Err(Unread::TooLarge);
    }
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        let Ok(chunk) = frame.map_err(|_| Unread::Broken)?.into_data() else { continue };
        let needed = bytes.len() + chunk.len();
        if needed as u64 > limit {
            return Err(Unread::TooLarge);
        }
        // Room follows the bytes that came. Declaring a length costs a sender nothing.
        if needed > bytes.capacity() {
            let capacity = needed.next_power_of_two().min(most as usize).max(needed);
            if !pass.grow_body_to(capacity) {
                return Err(Unread::NoRoom);
            }
            bytes.reserve_exact(capacity - bytes.len());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn judge(source: &Source, head: &Parts, body: Vec<u8>, arrived_at: Millis) -> Result<Verdict> {
    let context = Context::new().at(arrived_at / 1000).url(source.public_url.as_deref()).query(head.uri.query());
    let delivery = match source.verifier.receive(&head.headers, &body, &context)? {
        Outcome::Deliver(delivery) => delivery,
        Outcome::Answer(answer) => return Ok(Verdict::Answered(answer)),
    };
    let headers = headers_that_matter(source, head);
    let id = event::identify(&source.name, delivery.id())?;
    let sender_id = delivery.id().filter(|&theirs| theirs != id).map(str::to_owned);
    Ok(Verdict::Genuine(Event { source: source.name.clone(), id, sender_id, received_at: arrived_at, headers, body }))
}

/// The sender's signature is left out: with it, whoever reads the store could replay the request.
fn headers_that_matter(source: &Source, head: &Parts) -> Headers {
    let mut headers = Headers::default();
    for &name in BODY_HEADERS.iter().chain(host::event_header_names(&source.verifier)) {
        if let Some(value) = head.headers.get(name) {
            headers.push(name, value.as_bytes());
        }
    }
    if let Some(query) = head.uri.query().filter(|_| host::signs_url(&source.verifier)) {
        headers.push(QUERY_HEADER, query.as_bytes());
    }
    headers
}
