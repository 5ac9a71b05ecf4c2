//! The kinds of answer that the console gives, and the headers that guard them all.

use askama::Template;
use hyper::StatusCode;
use hyper::header::{CONTENT_DISPOSITION, HeaderName, HeaderValue, LOCATION};

use crate::error::Error;
use crate::http::{self, Response};

const GUARDS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("cross-origin-resource-policy", "same-origin"),
    // With no-referrer, browsers would send a form's origin as null.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("x-robots-tag", "noindex"),
];

pub type Reply = Result<Response, Problem>;

/// Why a page cannot be shown, in words for whoever asked.
pub struct Problem {
    pub status: StatusCode,
    pub title: &'static str,
    pub text: String,
}

impl Problem {
    pub fn new(status: StatusCode, title: &'static str, text: impl Into<String>) -> Self {
        Self { status, title, text: text.into() }
    }

    pub fn mistake(text: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "That cannot be done", text)
    }

    pub fn no_event() -> Self {
        Self::new(StatusCode::NOT_FOUND, "No such event", "Delivered events are removed when their retention ends.")
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "The store cannot be read", error.to_string())
    }
}

pub fn page(status: StatusCode, page: &impl Template) -> Response {
    match page.render() {
        Ok(html) => http::respond(status, "text/html; charset=utf-8", html),
        Err(_) => http::plain(StatusCode::INTERNAL_SERVER_ERROR),
    }
}

pub fn redirect(address: &str) -> Response {
    with_header(http::plain(StatusCode::SEE_OTHER), LOCATION, address)
}

/// Never under the sender's content type, which could have a browser run it.
pub fn download(name: &str, seq: i64, body: Vec<u8>) -> Response {
    let response = http::respond(StatusCode::OK, "application/octet-stream", body);
    with_header(response, CONTENT_DISPOSITION, &format!("attachment; filename=\"{name}-{seq}.body\""))
}

pub fn asset(name: &str) -> Option<Response> {
    let (content_type, text) = match name {
        "console.css" => ("text/css; charset=utf-8", include_str!("assets/console.css")),
        "console.js" => ("text/javascript; charset=utf-8", include_str!("assets/console.js")),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => return None,
    };
    Some(http::respond(StatusCode::OK, content_type, text))
}

pub fn with_header(mut response: Response, name: HeaderName, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().expect("the console's header values are ASCII"));
    response
}

pub fn guarded(mut response: Response) -> Response {
    for (name, value) in GUARDS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
