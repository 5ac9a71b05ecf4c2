//! Replies, in the JSON that `lib/core.cjs` reads. They are lists, which JavaScript parses faster than objects.

use hookseal::{Answer, Delivery, Error, ErrorKind};
use serde_core::Serialize;

pub fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("text, numbers and lists of them are JSON")
}

pub fn delivery(delivery: &Delivery) -> String {
    let signed = (delivery.id_signed(), delivery.body_signed());
    tagged("delivery", json((delivery.id(), delivery.timestamp(), delivery.key_index(), signed.0, signed.1)))
}

pub fn answer(answer: &Answer) -> String {
    json((answer.status, &answer.headers, &answer.body, answer.cause.as_ref().map(describe)))
}

pub fn failure(error: &Error) -> String {
    tagged("error", json(describe(error)))
}

fn describe(error: &Error) -> (&'static str, &'static str, String) {
    let kind = match error.code().kind() {
        ErrorKind::Config => "config",
        ErrorKind::Verification => "verification",
        ErrorKind::Other => "other",
    };
    (kind, error.code().as_str(), error.to_string())
}

fn tagged(tag: &str, value: String) -> String {
    ["{\"", tag, "\":", &value, "}"].concat()
}
