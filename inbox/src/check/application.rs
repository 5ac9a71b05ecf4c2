//! The way to each destination. A URL is asked with OPTIONS, which has no body and no signature, and so is no event.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::{StreamExt, stream};
use hyper::Response;
use hyper::header::{ALLOW, DATE, HeaderName, LOCATION};
use reqwest::Url;
use tokio::time::timeout;

use super::finding::{Finding, Grade, some_of};
use crate::forward::{self, Client};
use crate::settings::{Destination, Program, Settings, Target};

const AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_secs(5);
/// Standard Webhooks libraries allow five minutes.
const WORRYING_SKEW: Duration = Duration::from_secs(120);

pub async fn check(settings: &Settings) -> Vec<Finding> {
    let (mut by_url, mut others) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for destination in settings.sources.destinations() {
        let address = &destination.address;
        match &destination.target {
            Target::Forward(url) => {
                let headers = destination.headers.iter().map(|(name, value)| (name.as_str(), value));
                by_url.entry((url, Vec::from_iter(headers))).or_default().push(destination);
            }
            Target::Run(program) => others.push(check_program(destination, program)),
            Target::Pull(_) if settings.admin_listen.is_none() => {
                others.push(Grade::Warn.of("pull", format!("{address}: Set admin_listen, where listeners connect.")));
            }
            Target::Pull(_) => {
                others
                    .push(Grade::Ok.of("pull", format!("{address}: Waits for `hookseal listen` at /pull/{address}.")));
            }
        }
    }
    let asked = stream::iter(by_url).map(|((url, _), destinations)| check_url(url, destinations)).buffered(AT_ONCE);
    asked.chain(stream::iter(others)).collect().await
}

/// Reading the settings has found it. To start it would be to give it an event.
fn check_program(Destination { address, .. }: &Destination, program: &Program) -> Finding {
    let (grade, text) = match forward::input(b"{}") {
        Ok(_) => (Grade::Ok, format!("{} is there. It was not started.", program.path.display())),
        Err(error) => (Grade::Fail, format!("A body cannot go in a temporary file: {error}. Set TMPDIR to a folder.")),
    };
    grade.of("program", format!("{address}: {text}"))
}

/// Only the URL's origin is shown, since the rest may hold a password.
async fn check_url(url: &Url, destinations: Vec<&Arc<Destination>>) -> Finding {
    let (grade, text) = ask(url, destinations[0]).await.unwrap_or_else(|problem| (Grade::Fail, problem));
    let names = some_of(destinations.iter().map(|destination| destination.address.as_str()));
    grade.of("application", format!("{names}: {} {text}", url.origin().ascii_serialization()))
}

async fn ask(url: &Url, destination: &Destination) -> Result<(Grade, String), String> {
    let client = Client::new(url).map_err(|error| format!("is out of reach. {error}. {ROOTS}"))?;
    let patience = destination.timeout.min(PATIENCE);
    match timeout(patience, client.options(url, destination.headers.clone())).await {
        Ok(Ok(response)) => Ok(judge(url, &response)),
        Ok(Err((cause, is_connected))) => Err(format!("is out of reach: {cause}.{}", remedy(&cause, is_connected))),
        Err(_) => Err(format!(
            "gave no answer within {}. Check the host, the port and any firewall on the way.",
            crate::time::spell(patience)
        )),
    }
}

const ROOTS: &str = "Set SSL_CERT_FILE to the certificate of the authority that signed the application's.";

fn remedy(cause: &str, is_connected: bool) -> &'static str {
    match cause {
        _ if cause.contains("the server's certificate") => "",
        _ if cause.contains("certificate") => " Give the application a certificate that is valid for this host.",
        _ if is_connected || cause.contains("corrupt message") => " Check whether forward needs http or https.",
        _ if cause.contains("refused") => {
            " Start the application, or mend forward. In a container, 127.0.0.1 is the container itself."
        }
        _ => " Check the host and the port in forward.",
    }
}

fn judge(url: &Url, response: &Response<()>) -> (Grade, String) {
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
