//! The way in: read, verify, commit, and only then acknowledge.

mod body;
mod judge;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use body::{Unread, read_body};
use hookseal::{Answer, Verifier, host};
use http_body_util::Full;
use hyper::header::{ALLOW, HeaderValue, RETRY_AFTER};
use hyper::{Method, StatusCode};
use judge::{Sent, Verdict};
use tokio::sync::Semaphore;
use tokio::task::{block_in_place, spawn_blocking};
use tokio::time::timeout;

use crate::error::Error;
use crate::event::Event;
use crate::http::{self, Handler, Pass, Request, Response};
use crate::logging::Throttle;
use crate::metrics::{self, Received, StoreHealth};
use crate::settings::{LiveSources, Secrets, Source, is_tenant_name};
use crate::store::Intake;
use crate::store::intake::{Receipt, Saved};
use crate::time;

/// How many tenants' files are read at once. A flood of made-up names then takes no more threads than this.
pub const TENANT_READERS: usize = 4;

pub struct Receiver {
    pub sources: LiveSources,
    pub store: Intake,
    pub health: Arc<StoreHealth>,
    pub read_timeout: Duration,
    /// Hashing large bodies, which anyone can send, leaves a core for the rest.
    pub large_checks: Semaphore,
    pub tenant_readers: Semaphore,
    pub throttle: Throttle,
}

impl Handler for Receiver {
    async fn handle(&self, request: Request, peer: SocketAddr, pass: &Pass) -> Response {
        if request.method() != Method::POST {
            let mut response = http::plain(StatusCode::METHOD_NOT_ALLOWED);
            response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
            return response;
        }
        let began = Instant::now();
        let Some((source, tenant)) = self.sources.borrow().at(request.uri().path()) else {
            return self.relay(Answer::unknown_endpoint(), None, peer);
        };
        let tenant = tenant.filter(|name| is_tenant_name(name)).map(str::to_owned);
        let (outcome, response) = self.receive(&source, tenant, request, peer, pass).await;
        source.counters.count_request(outcome);
        if matches!(outcome, Received::Stored | Received::Repeat) {
            source.counters.time_acknowledgement(began.elapsed());
        }
        response
    }
}

impl Receiver {
    async fn receive(
        &self,
        source: &Source,
        tenant: Option<String>,
        request: Request,
        peer: SocketAddr,
        pass: &Pass,
    ) -> (Received, Response) {
        let arrived_at = time::now();
        let (head, body) = request.into_parts();
        let body = timeout(self.read_timeout, read_body(body, source.max_body_bytes, pass)).await;
        let body = match body.unwrap_or(Err(Unread::TimedOut)) {
            Ok(body) => body,
            Err(unread) => return self.give_up(unread, source, peer),
        };
        let verifier = self.verifier(source, tenant.as_deref()).await;
        let (method, query) = (head.method.to_string(), head.uri.query().map(str::to_owned));
        let mut sent = Sent { tenant, arrived_at, method, query, headers: head.headers, body };
        let verdict = if sent.body.len() < host::LARGE_BODY_BYTES {
            sent.judge(source, verifier.as_deref())
        } else {
            let _turn = self.large_checks.acquire().await;
            block_in_place(|| sent.judge(source, verifier.as_deref()))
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

    async fn verifier(&self, source: &Source, tenant: Option<&str>) -> Option<Arc<Verifier>> {
        let (tenants, tenant) = match &source.secrets {
            Secrets::Own(verifier) => return Some(verifier.clone()),
            Secrets::Tenants(tenants) => (tenants, tenant?),
        };
        if let Some(verifier) = tenants.remembered(tenant) {
            return Some(verifier);
        }
        let _turn = self.tenant_readers.acquire().await;
        let (tenants, name) = (tenants.clone(), tenant.to_owned());
        spawn_blocking(move || tenants.load(&name)).await.ok()?.unwrap_or_else(|error| {
            if self.throttle.allows() {
                log::error!(source = source.name.as_str(), tenant, error:%; "tenant_unusable");
            }
            None
        })
    }

    async fn commit(&self, source: &Source, event: Event) -> (Received, Response) {
        let bytes = event.body.len();
        let (outcome, id) = match self.store.save(event).await {
            Ok(Receipt { saved: Saved::New, id }) => (Received::Stored, id),
            Ok(Receipt { saved: Saved::Repeat, id }) => (Received::Repeat, id),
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
