//! One POST to the application.

use std::time::{Duration, Instant, SystemTime};

use hookseal::{Draft, host};
use reqwest::header::{CONTENT_LENGTH, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Request, Response, redirect};
use tokio::task::block_in_place;
use tokio::time::timeout_at;

use crate::error::{Error, Result, root_cause};
use crate::event::Headers;
use crate::settings::Source;
use crate::store::queue::{Answer, Outcome, Work};

const USER_AGENT: &str = concat!("hookseal-inbox/", env!("CARGO_PKG_VERSION"));
/// Shorter than servers keep an idle connection, so that an attempt seldom meets one that is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(1);
/// The status has decided the attempt, so a response's body is not waited for long.
const RESPONSE_BODY_TIMEOUT: Duration = Duration::from_millis(200);
const EXCERPT_BYTES: usize = 1024;

pub fn client(source: &Source) -> Result<Client> {
    let builder = Client::builder()
        .user_agent(USER_AGENT)
        .redirect(redirect::Policy::none())
        .no_proxy()
        .pool_idle_timeout(IDLE_TIMEOUT);
    // Plain HTTP must work in a container that has no root certificates.
    let builder = if source.forward.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
    builder.build().map_err(|error| Error::Failed(format!("Cannot set up TLS: {}", root_cause(&error))))
}

pub async fn post(client: &Client, source: &Source, work: &Work, headers: Headers, body: Vec<u8>) -> Outcome {
    let deadline = work.lease.cutoff.min(Instant::now() + source.timeout);
    let is_large = body.len() >= host::LARGE_BODY_BYTES;
    let build = || request(client, source, work, &headers, body);
    let Some(request) = (if is_large { block_in_place(build) } else { build() }) else { return Outcome::Damaged };
    match timeout_at(deadline.into(), client.execute(request)).await {
        Ok(Ok(response)) => Outcome::Answered(read_answer(response, deadline).await),
        // The URL may hold a password.
        Ok(Err(error)) => Outcome::Unanswered(root_cause(&error.without_url())),
        Err(_) => Outcome::Unanswered(format!("no answer within {}", humantime::format_duration(source.timeout))),
    }
}

/// Nothing if the stored id or headers are not such as the inbox writes.
fn request(client: &Client, source: &Source, work: &Work, headers: &Headers, body: Vec<u8>) -> Option<Request> {
    let mut request = client.post(source.forward.clone()).header("hookseal-source", &source.name);
    for (name, value) in source.signer.sign_with(&body, &Draft::new().id(&*work.lease.id)).ok()? {
        request = request.header(name, value);
    }
    for (name, value) in headers.iter() {
        request = request.header(name, value);
    }
    let notes = [
        ("hookseal-sender-id", &work.sender_id),
        ("hookseal-tenant", &work.tenant),
        ("hookseal-replay-of", &work.replay_of),
    ];
    for (name, value) in notes {
        if let Some(Ok(value)) = value.as_deref().map(HeaderValue::from_str) {
            request = request.header(name, value);
        }
    }
    // Left to itself the client omits a length of zero, and some servers refuse a POST without one.
    request.header(CONTENT_LENGTH, body.len()).body(body).build().ok()
}

async fn read_answer(mut response: Response, deadline: Instant) -> Answer {
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| wait(value.to_str().ok()?.trim()));
    let (status, mut excerpt) = (response.status().as_u16(), Vec::new());
    // To its end, so that the connection can be used again.
    let read = async {
        while let Ok(Some(chunk)) = response.chunk().await {
            excerpt.extend(chunk.iter().take(EXCERPT_BYTES - excerpt.len()));
        }
    };
    let _ = timeout_at(deadline.min(Instant::now() + RESPONSE_BODY_TIMEOUT).into(), read).await;
    Answer { status, retry_after, excerpt }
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
