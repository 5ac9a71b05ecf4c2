//! One request to an application. It follows no redirect and takes no proxy.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1;
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_LENGTH, HOST, HeaderMap, HeaderValue, RETRY_AFTER, USER_AGENT};
use hyper::{Method, Request, Response, Uri};
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::timeout_at;
use tower::ServiceExt;

use super::wire::{self, Connector};
use crate::error::{Error, Result, root_cause};
use crate::event::LARGE_BODY_BYTES;
use crate::store::queue::{Answer, Outcome};
use crate::time::spell;

const AGENT: &str = concat!("hookseal-inbox/", env!("CARGO_PKG_VERSION"));
/// Shorter than servers keep an idle connection, so that an attempt seldom meets one that is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(1);
/// The status has decided the attempt, so the rest of an answer is not waited for long.
pub(super) const LAST_WORDS_TIMEOUT: Duration = Duration::from_millis(200);
pub(super) const EXCERPT_BYTES: usize = 1024;
/// A server that is at work may send one every second.
const MOST_INTERIM_ANSWERS: u32 = 10_000;

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outgoing = Request<Full<Bytes>>;

/// For all URLs of one scheme. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    connector: Connector,
    pool: legacy::Client<Connector, Full<Bytes>>,
}

impl Client {
    pub fn new(url: &Url) -> Result<Self> {
        let tls = hookseal_fetch::tls::config(url).map_err(|why| Error::Failed(format!("Cannot set up TLS: {why}")))?;
        let (connector, mut pool) = (wire::connector(tls), legacy::Client::builder(TokioExecutor::new()));
        pool.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_TIMEOUT);
        Ok(Self { pool: pool.build(connector.clone()), connector })
    }

    pub async fn post(
        &self,
        url: &Url,
        has_secret_path: bool,
        mut headers: HeaderMap,
        body: Vec<u8>,
        timeout: Duration,
    ) -> Outcome {
        let deadline = Instant::now() + timeout;
        // Left to itself hyper omits a length of zero, and some servers refuse a POST without one.
        headers.insert(CONTENT_LENGTH, body.len().into());
        let secrets = secrets(url, has_secret_path, &headers);
        let mut own_connection = JoinSet::new();
        let sent = self.send(Method::POST, url, headers, body, &mut own_connection);
        let outcome = match timeout_at(deadline.into(), sent).await {
            Ok(Ok(response)) => Outcome::Answered(read_answer(response, deadline, &secrets).await),
            Ok(Err(error)) => Outcome::Unanswered(root_cause(&*error)),
            Err(_) => Outcome::Unanswered(format!("no answer within {}", spell(timeout))),
        };
        if outcome.succeeded() {
            // An application may say yes first, and then read.
            let _ = timeout_at(deadline.into(), own_connection.join_next()).await;
        }
        outcome
    }

    /// An error is the cause, and whether a connection was made.
    pub async fn options(&self, url: &Url, headers: HeaderMap) -> std::result::Result<Response<()>, (String, bool)> {
        let sent = self.send(Method::OPTIONS, url, headers, Vec::new(), &mut JoinSet::new()).await;
        sent.map(|response| response.map(drop)).map_err(|error| {
            (root_cause(&*error), !error.downcast_ref::<legacy::Error>().is_some_and(legacy::Error::is_connect))
        })
    }

    /// A large body gets a connection that ends with `tasks`. The pool's would hold it for as long as nobody reads.
    async fn send(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Vec<u8>,
        tasks: &mut JoinSet<hyper::Result<()>>,
    ) -> std::result::Result<Response<Incoming>, Failure> {
        let is_large = body.len() >= LARGE_BODY_BYTES;
        let (mut request, interim) = (request(method, url, headers, body)?, Arc::new(Semaphore::new(0)));
        let count = interim.clone();
        hyper::ext::on_informational(&mut request, move |_| count.add_permits(1));
        let exchange = async {
            if !is_large {
                return Ok(self.pool.request(request).await?);
            }
            let stream = self.connector.clone().oneshot(request.uri().clone()).await?;
            let (mut sender, connection) = http1::handshake(stream).await?;
            tasks.spawn(connection);
            *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
            Ok(sender.send_request(request).await?)
        };
        tokio::select! {
            biased;
            response = exchange => response,
            _ = interim.acquire_many(MOST_INTERIM_ANSWERS) => {
                Err(format!("no answer after {MOST_INTERIM_ANSWERS} interim ones, such as 100 Continue").into())
            }
        }
    }
}

fn request(method: Method, url: &Url, mut headers: HeaderMap, body: Vec<u8>) -> std::result::Result<Outgoing, Failure> {
    let host = url.authority().rsplit('@').next().unwrap_or_default();
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    headers.insert(HOST, host.try_into()?);
    headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(AGENT));
    headers.entry(ACCEPT).or_insert(HeaderValue::from_static("*/*"));
    if let Some(login) = login(url) {
        headers.insert(AUTHORIZATION, format!("Basic {login}").try_into()?);
    }
    let uri = format!("{}://{host}{}{query}", url.scheme(), url.path());
    let mut request = Request::builder().method(method).uri(uri).body(Full::from(body))?;
    *request.headers_mut() = headers;
    Ok(request)
}

fn login(url: &Url) -> Option<String> {
    (!url.username().is_empty() || url.password().is_some()).then(|| {
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        STANDARD.encode(Vec::from_iter(percent_decode_str(&pair)))
    })
}

/// What an error page may quote of the request, and must not be stored. Of a header, that is the word after `Bearer`.
fn secrets(url: &Url, has_secret_path: bool, headers: &HeaderMap) -> Vec<Vec<u8>> {
    let values = headers.values().filter(|value| value.is_sensitive());
    let words = values.flat_map(|value| value.as_bytes().rsplit(|&byte| byte == b' ').next());
    let (login, path) = (login(url), Some(url.path()).filter(|&path| has_secret_path && path != "/"));
    let parts = [login.as_deref(), path, url.query()].into_iter().flatten().map(str::as_bytes);
    words.chain(parts).map(Vec::from).collect()
}

async fn read_answer(response: Response<Incoming>, deadline: Instant, secrets: &[Vec<u8>]) -> Answer {
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| wait(value.to_str().ok()?.trim()));
    let (status, mut body, mut excerpt) = (response.status().as_u16(), response.into_body(), Vec::new());
    let most = EXCERPT_BYTES + secrets.iter().map(Vec::len).max().unwrap_or(0);
    // To its end, so that the connection can be used again.
    let read = async {
        while let Some(Ok(frame)) = body.frame().await {
            excerpt.extend(frame.into_data().unwrap_or_default().iter().take(most - excerpt.len()));
        }
    };
    let _ = timeout_at(deadline.min(Instant::now() + LAST_WORDS_TIMEOUT).into(), read).await;
    secrets.iter().for_each(|secret| blot_out(&mut excerpt, secret));
    excerpt.truncate(EXCERPT_BYTES);
    Answer { status, retry_after, excerpt }
}

fn blot_out(text: &mut [u8], word: &[u8]) {
    for start in 0..text.len() {
        if text[start..].starts_with(word) {
            text[start..start + word.len()].fill(b'*');
        }
    }
}

/// Seconds, which some frameworks give with a fraction, or a date.
fn wait(retry_after: &str) -> Option<Duration> {
    match retry_after.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            Some(httpdate::parse_http_date(retry_after).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
