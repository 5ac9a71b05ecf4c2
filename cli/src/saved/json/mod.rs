//! Requests that a tool saved as JSON: one, a list, one on each line, or amid a log.

mod har;
mod lambda;
mod members;
mod ngrok;
mod vector;
mod webhook_site;

use serde_json::{Deserializer, Value};

use super::request::Request;
use crate::mistake::{Mistake, Result};

/// Where HAR, ngrok and webhook.site keep their lists.
const LISTS: [&str; 3] = ["/log/entries", "/requests", "/data"];

pub fn is_in(text: &str) -> bool {
    let names = ["\"headers\"", "\"multiValueHeaders\"", "requestContext"];
    text.contains('{') && names.iter().any(|name| text.contains(name))
}

pub fn parse(text: &str) -> Result<Vec<Request>> {
    let objects = objects(text)?;
    let mut requests = Vec::new();
    for object in &objects {
        let list = LISTS.iter().find_map(|path| object.pointer(path)?.as_array()).filter(|_| reader(object).is_none());
        for entry in list.map_or(std::slice::from_ref(object), Vec::as_slice) {
            requests.extend(reader(entry).map(|read| read(entry)).transpose()?);
        }
    }
    if requests.is_empty() {
        return Err(Mistake::new(
            "The request file is JSON that holds no request with headers: no HAR entry, Lambda event, webhook.site or \
             ngrok request, or test vector. If it is the body, pass it with --body and its headers with -H.",
        ));
    }
    Ok(requests)
}

fn reader(entry: &Value) -> Option<fn(&Value) -> Result<Request>> {
    let has = |name| entry.get(name).is_some();
    let has_headers = entry["headers"].is_object();
    Some(match &entry["request"]["headers"] {
        _ if has_headers && (has("secret") || has("ts")) => vector::read,
        _ if has_headers && has("content") && !has("body") => webhook_site::read,
        _ if has("requestContext") || has("httpMethod") || has_headers && has("isBase64Encoded") => lambda::read,
        _ if has_headers => vector::read,
        Value::Array(_) => har::read,
        Value::Object(_) if entry["request"].get("uri").is_some() => ngrok::read,
        _ => return None,
    })
}

/// The outermost objects. What stands between them is a list's punctuation, a log's prefix or a code fence.
fn objects(text: &str) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    let mut end = 0;
    while let Some(start) = text[end..].find('{').map(|skipped| end + skipped) {
        let mut values = Deserializer::from_str(&text[start..]).into_iter();
        objects.extend(values.next().transpose().map_err(|error| not_json(&error, &text[..start]))?);
        end = start + values.byte_offset();
    }
    Ok(objects)
}

/// A syntax error gives a position and quotes nothing.
fn not_json(error: &serde_json::Error, before: &str) -> Mistake {
    let message = error.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    let fix = if error.is_eof() {
        "It was cut short; save it again."
    } else {
        "Save it as the tool wrote it. To log an event, use json.dumps or JSON.stringify, not print or console.log alone."
    };
    let line = before.matches('\n').count() + error.line();
    Mistake::new(format!("The request file is not plain JSON: {problem} at line {line}. {fix}"))
}
