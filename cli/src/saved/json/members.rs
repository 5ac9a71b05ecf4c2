//! Reads the kinds of member that the tools' formats share.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::header::HeaderName;
use serde_json::Value;

use crate::header::Header;
use crate::saved::request::Request;

/// Each name with each of its values, from an object whose members are values or lists of them.
pub fn pairs(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().flat_map(|(name, value)| {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        values.iter().filter(|value| !value.is_null()).map(|value| (name.as_str(), value))
    })
}

/// Nothing for what cannot be a header, such as HTTP/2's `:path`.
pub fn header((name, value): (&str, &Value)) -> Option<Header> {
    Some((HeaderName::from_bytes(name.trim().as_bytes()).ok()?, scalar(value)?.into()))
}

pub fn headers(object: &Value) -> Vec<Header> {
    pairs(object).filter_map(header).collect()
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        // Some tools write every number with a fraction; a float prints a whole one without it.
        Value::Number(number) if number.is_f64() => Some(number.as_f64()?.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub fn base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text.trim()).ok()
}

pub fn set_body(request: &mut Request, body: &Value, is_base64: bool) {
    let problem = match body {
        Value::Null => return request.set_body(Vec::new()),
        Value::String(text) if !is_base64 => return request.set_text_body(text),
        Value::String(text) => match base64(text) {
            Some(bytes) => return request.set_body(bytes),
            None => "The file says that the body is in base64, and it is not. It was cut short or already decoded.",
        },
        _ => "The body in the file is parsed JSON, so a tool or a parser has already lost the bytes that were signed.",
    };
    request.lacks_body = Some(format!("{problem} Save the request before that happens, or add --body FILE."));
}
