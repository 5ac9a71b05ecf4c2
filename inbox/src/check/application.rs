//! The way to each application. It is asked with OPTIONS, which has no body and no signature, and so is no event.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::{StreamExt, stream};
use reqwest::header::{ALLOW, DATE, HeaderName, LOCATION};
use reqwest::{Method, Response, Url};

use super::finding::{Finding, Grade, some_of};
use crate::error::root_cause;
use crate::forward;
use crate::settings::{Source, Sources};

const AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_secs(5);
/// Standard Webhooks libraries allow five minutes.
const WORRYING_SKEW: Duration = Duration::from_secs(120);

pub async fn check(sources: &Sources) -> Vec<Finding> {
    let mut by_url = BTreeMap::<_, Vec<_>>::new();
    for source in sources.iter() {
        by_url.entry(&source.forward).or_default().push(source);
    }
    stream::iter(by_url.into_values()).map(check_one).buffered(AT_ONCE).collect().await
}

/// All of `sources` have the same URL. Only its origin is shown, since the rest may hold a password.
async fn check_one(sources: Vec<&Arc<Source>>) -> Finding {
    let (grade, text) = ask(sources[0]).await.unwrap_or_else(|problem| (Grade::Fail, problem));
    let names = some_of(sources.iter().map(|source| source.name.as_str()));
    grade.of("application", format!("{names}: {} {text}", sources[0].forward.origin().ascii_serialization()))
}

async fn ask(source: &Source) -> Result<(Grade, String), String> {
    let client = forward::client(source).map_err(|error| format!("is out of reach. {error}. {ROOTS}"))?;
    let patience = source.timeout.min(PATIENCE);
    match client.request(Method::OPTIONS, source.forward.clone()).timeout(patience).send().await {
        Ok(response) => Ok(judge(&source.forward, &response)),
        Err(error) if error.is_timeout() => Err(format!(
            "gave no answer within {}. Check the host, the port and any firewall on the way.",
            humantime::format_duration(patience)
        )),
        Err(error) => {
            let is_connected = !error.is_connect();
            let cause = root_cause(&error.without_url());
            Err(format!("is out of reach: {cause}. {}", remedy(&cause, is_connected)))
        }
    }
}

const ROOTS: &str = "Set SSL_CERT_FILE to the certificate of the authority that signed the application's.";

fn remedy(cause: &str, is_connected: bool) -> &'static str {
    match cause {
        _ if cause.contains("UnknownIssuer") => ROOTS,
        _ if cause.contains("certificate") => "Give the application a certificate that is valid for this host.",
        _ if is_connected || cause.contains("corrupt message") => "Check whether forward needs http or https.",
        _ if cause.contains("refused") => {
            "Start the application, or mend forward. In a container, 127.0.0.1 is the container itself."
        }
        _ => "Check the host and the port in forward.",
    }
}

fn judge(url: &Url, response: &Response) -> (Grade, String) {
    let header = |name: HeaderName| response.headers().get(name).and_then(|value| value.to_str().ok());
    let skew = header(DATE).and_then(|date| httpdate::parse_http_date(date).ok());
    let skew = skew.map(|date| SystemTime::now().duration_since(date).unwrap_or_else(|early| early.duration()));
    let status = response.status().as_u16();
    match status {
        300..400 => {
            let remedy = match header(LOCATION).and_then(|location| url.join(location).ok()) {
                Some(to) if to.scheme() != url.scheme() => format!("Write forward with {}://.", to.scheme()),
                Some(to) if to.path() == format!("{}/", url.path()) => "Add a / at the end of forward.".into(),
                Some(to) if format!("{}/", to.path()) == url.path() => "Remove the / at the end of forward.".into(),
                _ => "Give forward the final URL, and keep sign-in pages off it.".into(),
            };
            (Grade::Fail, format!("redirects ({status}), and the inbox follows no redirect. {remedy}"))
        }
        502..=504 => (Grade::Fail, format!("answers {status}, so the application behind it is down or overloaded.")),
        404 => (
            Grade::Warn,
            "answers 404 to OPTIONS. Check the path, unless your framework does so, as Rails does.".into(),
        ),
        // A 405 of Starlette's names only the first route's methods.
        200..300 if header(ALLOW).is_some_and(|methods| !methods.contains("POST")) => {
            (Grade::Warn, "says that it takes no POST at this path. Check the path and the route.".into())
        }
        _ => match skew.filter(|&skew| skew >= WORRYING_SKEW) {
            Some(skew) => {
                let seconds = skew.as_secs();
                (Grade::Warn, format!("has a clock {seconds} s from this one, and may refuse signatures. Set both."))
            }
            None => (Grade::Ok, "answers.".into()),
        },
    }
}
