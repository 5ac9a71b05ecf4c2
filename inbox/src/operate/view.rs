//! Events as text and as JSON.

use serde_json::{Map, Value, json};

use crate::error::printable;
use crate::event::Headers;
use crate::store::inspect::{Attempt, Summary};
use crate::time::rfc3339;

pub const TABLE_HEAD: &str =
    "RECEIVED                  STATE      ATTEMPTS  SOURCE        ID                                    TYPE";

pub fn table_row(event: &Summary) -> String {
    let Summary { state, attempts, source, id, .. } = event;
    let (time, event_type) = (rfc3339(event.received_at), event.event_type.as_deref().unwrap_or("-"));
    printable(format!("{time}  {state:<9}  {attempts:>8}  {source:<12}  {id:<36}  {event_type}").as_bytes())
}

pub fn summary_json(event: &Summary) -> Value {
    json!({
        "source": event.source,
        "id": event.id,
        "sender_id": event.sender_id,
        "tenant": event.tenant,
        "type": event.event_type,
        "replay_of": event.replay_of,
        "state": event.state,
        "received_at": rfc3339(event.received_at),
        "bytes": event.size,
        "attempt_count": event.attempts,
        "next_attempt_at": event.next_attempt_at.map(rfc3339),
        "delivered_at": event.delivered_at.map(rfc3339),
        "erased_at": event.erased_at.map(rfc3339),
        "held": event.is_held,
    })
}

pub fn details_json(event: &Summary, headers: &Headers, attempts: &[Attempt], replays: &[Summary]) -> Value {
    let attempt = |attempt: &Attempt| {
        json!({
            "number": attempt.number,
            "kind": attempt.kind,
            "started_at": rfc3339(attempt.started_at),
            "ended_at": attempt.ended_at.map(rfc3339),
            "status": attempt.status,
            "error": attempt.error,
            "answer": attempt.answer.as_deref().map(String::from_utf8_lossy),
        })
    };
    let mut details = summary_json(event);
    let headers: Map<_, _> = headers.iter().map(|(name, value)| (printable(name), printable(value).into())).collect();
    details["headers"] = headers.into();
    details["attempts"] = attempts.iter().map(attempt).collect();
    details["replays"] = replays.iter().map(|replay| &*replay.id).collect();
    details
}

pub fn details(event: &Summary, headers: &Headers, attempts: &[Attempt], replays: &[Summary]) -> String {
    let next_attempt = |at| if event.is_held { "after the earlier events with its key".into() } else { rfc3339(at) };
    let facts = [
        ("Id", Some(event.id.clone())),
        ("Sender's id", event.sender_id.clone()),
        ("Source", Some(event.source.clone())),
        ("Tenant", event.tenant.clone()),
        ("Type", event.event_type.clone()),
        ("Replay of", event.replay_of.clone()),
        ("State", Some(event.state.clone())),
        ("Received", Some(rfc3339(event.received_at))),
        ("Delivered", event.delivered_at.map(rfc3339)),
        ("Next attempt", event.next_attempt_at.map(next_attempt)),
        ("Erased", event.erased_at.map(rfc3339)),
        ("Body", event.erased_at.is_none().then(|| format!("{} bytes", event.size))),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some((label.to_owned(), value?)));
    let headers = headers.iter().map(|(name, value)| ("Header".into(), printable(&[name, b": ", value].concat())));
    let attempts = attempts.iter().flat_map(|attempt| {
        let answer = attempt.answer.as_deref().map(|answer| ("  Answer".into(), printable(answer.trim_ascii())));
        [(format!("Attempt {}", attempt.number), describe(attempt))].into_iter().chain(answer)
    });
    let replays = replays.iter().map(|replay| ("Replayed as".into(), format!("{} ({})", replay.id, replay.state)));
    let line = |(label, value): (String, String)| format!("{label:<14}{}", printable(value.as_bytes()));
    facts.chain(headers).chain(attempts).chain(replays).map(line).collect::<Vec<_>>().join("\n")
}

fn describe(attempt: &Attempt) -> String {
    let result = match (attempt.ended_at, attempt.status) {
        (Some(end), Some(status)) => format!("HTTP {status} after {} ms", end - attempt.started_at),
        (Some(_), None) => attempt.error.clone().unwrap_or_default(),
        (None, _) => "no result: in flight, or its inbox died".into(),
    };
    format!("{}  {:<9}  {result}", rfc3339(attempt.started_at), attempt.kind)
}
