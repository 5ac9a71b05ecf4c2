//! A test vector: JSON with `headers` and `body`, and perhaps its own `secret` and time, `ts`.

use serde_json::Value;

use super::members;
use crate::mistake::{Mistake, Result};
use crate::saved::request::Request;
use crate::time;

pub fn read(vector: &Value) -> Result<Request> {
    let headers: Option<_> = members::pairs(&vector["headers"]).map(members::header).collect();
    let body = vector["body"].as_str();
    let raw_body = "a string that holds the raw body. Parsed JSON has lost the bytes that were signed";
    Ok(Request {
        headers: headers.ok_or_else(|| wrong("headers", "an object of header names and their text"))?,
        body: body.unwrap_or_default().into(),
        lacks_body: body.is_none().then(|| wrong("body", raw_body).message),
        secret: optional(vector, "secret", "a string", |secret| secret.as_str().map(str::to_owned))?,
        now: optional(vector, "ts", "whole Unix seconds, not milliseconds", |now| {
            time::parse_time(&members::scalar(now)?).ok()
        })?,
        ..Request::default()
    })
}

fn optional<T>(vector: &Value, member: &str, kind: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
    let value = Some(&vector[member]).filter(|value| !value.is_null());
    value.map(|value| read(value).ok_or_else(|| wrong(member, kind))).transpose()
}

fn wrong(member: &str, kind: &str) -> Mistake {
    Mistake::new(format!("The test vector's \"{member}\" must be {kind}."))
}
