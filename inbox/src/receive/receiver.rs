//! One request, from its head to its answer, with what is logged and counted on the way.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hookseal::{Answer, ErrorCode, Fetch, Stream, Verifier, host};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::task::{block_in_place, spawn_blocking};
use tokio::time::{sleep, timeout};

use super::body::{discard_body, read_body};
use super::judge::{Sent, Verdict};
use super::keeper::Keeper;
use super::privacy::hands_over_secret;
use super::reply;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::http::{Handler, Pass, Request, Response};
use crate::logging::Throttle;
use crate::metrics::{self, Received, StoreHealth};
use crate::settings::{LiveSources, Secrets, Source, is_tenant_name};
use crate::store::Intake;
use crate::store::intake::{Receipt, Saved};
use crate::time;

/// How many tenants' files are read at once. A flood of made-up names then takes no more threads than this.
const TENANT_READERS: usize = 4;
const NO_ROOM: &str = "Too many large bodies are arriving at once.";
const TOO_SLOW: &str = "The body took longer than read_timeout.";
const VARIANT: &str = "A known event came with another body. It is kept as skipped: replay it if it is a new event.";
const VARIANT_NOT_KEPT: &str = "A known event came with yet another body, which is not kept.";
const WRONG_METHOD: &str = "method_not_allowed";
const LONGEST_METHOD_LOGGED: usize = 16;

pub struct Receiver {
    sources: LiveSources,
    store: Intake,
    health: Arc<StoreHealth>,
    keeper: Arc<Keeper>,
    read_timeout: Duration,
    /// Hashing large bodies, which anyone can send, leaves a core for the rest.
    large_checks: Semaphore,
    tenant_readers: Semaphore,
    /// For what any sender can cause.
    refusals: Throttle,
    /// Apart, so that a flood of refusals hides no failure.
    failures: Throttle,
}

impl Handler for Receiver {
    async fn handle(&self, request: Request, peer: SocketAddr, pass: &Pass) -> Response {
        let began = Instant::now();
        let found = self.sources.borrow().at(request.uri().path());
        if let Some(response) = self.refuse_method(&request, found.as_ref().map(|(source, _)| &**source), peer) {
            return self.turn_away(request, response).await;
        }
        let Some((source, tenant)) = found else {
            return self.turn_away(request, self.refuse(Answer::unknown_endpoint(), None, None, peer)).await;
        };
        let tenant = tenant.filter(|name| is_tenant_name(name)).map(str::to_owned);
        let (outcome, response) = self.receive(&source, tenant, request, peer, pass).await;
        source.counters.count_request(outcome);
        if outcome.is_acknowledged() {
            source.counters.time_acknowledgement(began.elapsed());
        }
        response
    }
}

impl Receiver {
    pub fn new(
        sources: LiveSources,
        store: Intake,
        health: Arc<StoreHealth>,
        keeper: Arc<Keeper>,
        read_timeout: Duration,
    ) -> Self {
        Self {
            sources,
            store,
            health,
            keeper,
            read_timeout,
            large_checks: Semaphore::new(Handle::current().metrics().num_workers()),
            tenant_readers: Semaphore::new(TENANT_READERS),
            refusals: Throttle::default(),
            failures: Throttle::default(),
        }
    }

    async fn receive(
        &self,
        source: &Arc<Source>,
        tenant: Option<String>,
        request: Request,
        peer: SocketAddr,
        pass: &Pass,
    ) -> (Received, Response) {
        let (head, mut body) = request.into_parts();
        let (method, query) = (head.method.to_string(), head.uri.query().map(str::to_owned));
        let (arrived_at, headers) = (time::now(), head.headers);
        let mut sent =
            Sent { tenant, arrived_at, method, query, headers, body: Vec::new(), stream: Stream::Open, ticket: None };
        let mut verifier = None;
        loop {
            match self.judge(&mut sent, source, verifier.as_ref().map(Option::as_deref)).await {
                Ok(Verdict::Read { most, declared }) => {
                    match timeout(self.read_timeout, read_body(&mut body, most, declared, pass)).await {
                        Ok(Some(read)) => (sent.body, sent.stream) = read,
                        Ok(None) => {
                            return self.give_up(NO_ROOM, Received::Unavailable, reply::unavailable(), source, peer);
                        }
                        Err(_) => return self.give_up(TOO_SLOW, Received::Incomplete, reply::too_slow(), source, peer),
                    }
                }
                Ok(Verdict::FindVerifier) => verifier = Some(self.verifier(source, sent.tenant.as_deref()).await),
                Ok(Verdict::Fetch(request)) => fetch(verifier.clone().flatten(), request).await,
                Ok(Verdict::Wait(pause)) => sleep(pause).await,
                Ok(Verdict::Genuine(event, secret)) => {
                    pass.protect();
                    return self.commit(source, *event, secret).await;
                }
                Ok(Verdict::Answered(answer)) => return self.answer(answer, source, verifier, sent, peer),
                Err(error) => return self.fail(source, &error),
            }
        }
    }

    async fn judge(&self, sent: &mut Sent, source: &Source, verifier: Option<Option<&Verifier>>) -> Result<Verdict> {
        if verifier.is_none() || sent.body.len() < host::LARGE_BODY_BYTES {
            return sent.judge(source, verifier);
        }
        let _turn = self.large_checks.acquire().await;
        block_in_place(|| sent.judge(source, verifier))
    }

    /// `verifier` is nothing where the guard has answered before it had the whole body.
    fn answer(
        &self,
        answer: Answer,
        source: &Arc<Source>,
        verifier: Option<Option<Arc<Verifier>>>,
        sent: Sent,
        peer: SocketAddr,
    ) -> (Received, Response) {
        match (answer.cause.clone(), verifier) {
            (None, _) => self.shake_hands(answer, source, &sent),
            (Some(cause), Some(verifier)) if cause.code() == ErrorCode::KeyUnavailable => {
                self.log_failure("key_unavailable", source, &cause.clone().into());
                // A sender that gives up before the key can be had leaves the event to `recheck`.
                self.keeper.add(source, verifier, sent, peer, &cause);
                (Received::Unavailable, reply::try_again(reply::relay(answer)))
            }
            (Some(cause), _) if answer.is_failure() => self.fail(source, &cause.into()),
            (Some(cause), _) if cause.code() == ErrorCode::BodyIncomplete => {
                self.give_up(&cause.to_string(), Received::Incomplete, reply::relay(answer), source, peer)
            }
            (Some(_), None) => (Received::Refused, self.refuse(answer, Some(source), None, peer)),
            (Some(cause), Some(verifier)) => {
                // A name that no tenant has is a stranger's text, and may be a secret that was put in a URL.
                let tenant = verifier.as_ref().and(sent.tenant.as_deref());
                let response = self.refuse(answer, Some(source), tenant, peer);
                self.keeper.add(source, verifier, sent, peer, &cause);
                (Received::Refused, response)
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
            if self.refusals.allows() {
                log::error!(source = source.name.as_str(), tenant, error:%; "tenant_unusable");
            }
            None
        })
    }

    async fn commit(&self, source: &Source, event: Event, secret: usize) -> (Received, Response) {
        // People count secrets from 1, as the messages about them do.
        let secret = secret + 1;
        source.counters.count_secret(secret);
        let bytes = event.body.len();
        let Receipt { saved, id } = match self.store.save(event).await {
            Ok(receipt) => receipt,
            Err(error) => {
                self.health.failed();
                self.log_failure("store_failed", source, &error);
                return (Received::Unavailable, reply::unavailable());
            }
        };
        let (outcome, note) = match saved {
            Saved::New => (Received::Stored, None),
            Saved::Skipped => (Received::Skipped, None),
            Saved::Repeat => (Received::Repeat, None),
            Saved::Variant => (Received::Variant, Some(VARIANT)),
            Saved::VariantNotKept => (Received::Variant, Some(VARIANT_NOT_KEPT)),
        };
        let (name, id, event) = (source.name.as_str(), id.as_str(), outcome.name());
        match note {
            None => log::info!(source = name, id, bytes, secret; "{event}"),
            Some(note) => log::warn!(source = name, id, bytes, secret, note; "{event}"),
        }
        (outcome, reply::relay(source.secrets.provider().success()))
    }

    fn shake_hands(&self, answer: Answer, source: &Source, sent: &Sent) -> (Received, Response) {
        if self.refusals.allows() {
            let source = source.name.as_str();
            if hands_over_secret(sent) {
                let error = "The handshake brought a new secret, which the inbox neither takes nor shows.";
                log::warn!(source, error; "secret_not_taken");
            } else if let Some(note) = answer.log_line() {
                log::warn!(source, note:%; "handshake");
            } else {
                log::info!(source; "handshake");
            }
        }
        (Received::Handshake, reply::relay(answer))
    }

    fn give_up(
        &self,
        why: &str,
        outcome: Received,
        response: Response,
        source: &Source,
        peer: SocketAddr,
    ) -> (Received, Response) {
        if self.refusals.allows() {
            log::warn!(source = source.name.as_str(), peer:%, error = why; "body_not_read");
        }
        (outcome, reply::closing(response))
    }

    async fn turn_away(&self, request: Request, response: Response) -> Response {
        let is_read = timeout(self.read_timeout, discard_body(request.into_body())).await;
        if is_read == Ok(true) { response } else { reply::closing(response) }
    }

    /// Nothing if the provider may use the request's method.
    fn refuse_method(&self, request: &Request, source: Option<&Source>, peer: SocketAddr) -> Option<Response> {
        let method = Some(request.method().as_str()).filter(|&method| method != "POST")?;
        let allowed = source.map_or(vec!["POST"], |source| host::methods(source.secrets.provider()));
        if allowed.contains(&method) {
            return None;
        }
        let source = source.map(|source| source.name.as_str());
        metrics::count_refusal(source, WRONG_METHOD);
        if self.refusals.allows() {
            let method = method.get(..LONGEST_METHOD_LOGGED).unwrap_or(method);
            let error = format!("Events come here by {} only.", allowed.join(", "));
            log::warn!(source, peer:%, code = WRONG_METHOD, method, error:%; "refused");
        }
        Some(reply::wrong_method(&allowed))
    }

    fn refuse(&self, answer: Answer, source: Option<&Source>, tenant: Option<&str>, peer: SocketAddr) -> Response {
        if let Some(error) = &answer.cause {
            let (source, code) = (source.map(|source| source.name.as_str()), error.code().as_str());
            metrics::count_refusal(source, code);
            if self.refusals.allows() {
                log::warn!(source, tenant, peer:%, code, error:%; "refused");
            }
        }
        reply::relay(answer)
    }

    fn fail(&self, source: &Source, error: &Error) -> (Received, Response) {
        self.log_failure("receive_failed", source, error);
        (Received::Unavailable, reply::relay(Answer::failure()))
    }

    fn log_failure(&self, event: &str, source: &Source, error: &Error) {
        if self.failures.allows() {
            log::error!(source = source.name.as_str(), error:%; "{event}");
        }
    }
}

/// Other requests may be waiting for the key, so the fetch goes on even if this one's sender hangs up.
async fn fetch(verifier: Option<Arc<Verifier>>, request: Fetch) {
    let task = async move {
        let answer = hookseal_fetch::fetch(&request).await;
        verifier.inspect(|it| it.fetched(request.ticket, answer.as_ref().cloned().map_err(String::as_str)));
    };
    // The guard's next step tells how it went.
    let _ = tokio::spawn(task).await;
}
