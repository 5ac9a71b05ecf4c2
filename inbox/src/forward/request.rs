//! The headers under which an event reaches a destination, whether the inbox posts it or `hookseal listen` does.

use hookseal::{Draft, host};
use hyper::header::{HeaderMap, HeaderName, HeaderValue};
use tokio::task::block_in_place;

use crate::event::Headers;
use crate::settings::Destination;
use crate::store::queue::Work;

/// Nothing if the stored id or headers are not such as the inbox writes.
pub fn headers(destination: &Destination, work: &Work, stored: &Headers, body: &[u8]) -> Option<HeaderMap> {
    let outgoing = |id| destination.outgoing_id(work.tenant.as_deref(), id);
    let id = outgoing(&work.lease.id);
    let signed = match &destination.signer {
        Some(signer) => {
            let sign = || signer.sign_with(body, &Draft::new().id(&*id));
            if body.len() >= host::LARGE_BODY_BYTES { block_in_place(sign) } else { sign() }.ok()?
        }
        None => vec![("webhook-id", id)],
    };
    let mut headers = HeaderMap::new();
    for (name, value) in signed {
        headers.insert(name.parse::<HeaderName>().ok()?, value.try_into().ok()?);
    }
    for (name, value) in stored.iter() {
        let name = HeaderName::from_bytes(name).ok()?;
        let is_passed = destination.passed_headers.as_ref().is_none_or(|passed| passed.contains(&name));
        if is_passed || name.as_str().starts_with("hookseal-") {
            headers.append(name, HeaderValue::from_bytes(value).ok()?);
        }
    }
    let replay_of = work.replay_of.as_deref().map(outgoing);
    let notes = [
        ("hookseal-source", Some(destination.address.source())),
        ("hookseal-destination", Some(destination.address.name())),
        ("hookseal-sender-id", work.sender_id.as_deref().or_else(|| senders_own_id(destination, work))),
        ("hookseal-tenant", work.tenant.as_deref()),
        ("hookseal-replay-of", replay_of.as_deref()),
    ];
    for (name, value) in notes {
        if let Some(Ok(value)) = value.map(HeaderValue::from_str) {
            headers.insert(name, value);
        }
    }
    headers.extend(destination.headers.clone());
    Some(headers)
}

/// The store names the sender's id only where the event has another, and a shared target is given another.
fn senders_own_id<'a>(destination: &Destination, work: &'a Work) -> Option<&'a str> {
    let id = work.replay_of.as_ref().unwrap_or(&work.lease.id);
    (destination.is_shared && !id.contains("ibx_")).then_some(id)
}
