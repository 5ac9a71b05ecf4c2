//! Signs by a description.

use super::model::{Headers, IdSource, Outgoing, Scheme, TimeSource};
use super::template::{Parts, Piece};
use super::verifying::{joined_id, time_in_body};
use crate::crypto::keyring::Keyring;
use crate::errors::{Reason, Result};
use crate::request::fields::{Fields, as_id};
use crate::request::names::Slot;

pub(crate) fn sign(scheme: &Scheme, keys: &Keyring, request: &Outgoing) -> Result<Headers> {
    sign_by(scheme, request, &|parts| Ok(scheme.template.with_text(parts, |text| keys.sign(text))))
}

/// Gives one signature for each secret.
type Signatures<'call> = &'call dyn Fn(&Parts) -> Result<Vec<Vec<u8>>>;

pub(crate) fn sign_by(scheme: &Scheme, request: &Outgoing, signatures: Signatures) -> Result<Headers> {
    let time = written_time(scheme, request)?;
    let mut headers = other_headers(scheme, request, &time)?;

    let mut fields = Fields::empty(&scheme.names);
    fields.fill(headers.iter().map(|(name, value)| (&**name, value)));
    let joined_id = joined_id(scheme, request.body)?;
    let parts = Parts {
        body: request.body,
        time: match &scheme.time {
            TimeSource::Field(path) if scheme.joins_time => time_in_body(request.body, path, scheme.unit)?.0,
            _ => time.as_bytes(),
        },
        id: joined_id.as_deref().unwrap_or(request.id),
        url: request.url,
        method: request.context.method_or_post(),
        fields: &fields,
    };
    scheme.seams.check(&parts)?;
    let value = signature_header(scheme, &signatures(&parts)?, &time)?;
    drop(fields);
    headers.push((scheme.names.all()[0].clone(), value));
    Ok(headers)
}

pub(crate) fn written_time(scheme: &Scheme, request: &Outgoing) -> Result<String> {
    Ok(scheme
        .unit
        .write(request.timestamp)
        .ok_or(Reason::Option("timestamp must be Unix seconds, not milliseconds."))?)
}

fn other_headers(scheme: &Scheme, request: &Outgoing, time: &str) -> Result<Headers> {
    let name = |slot: Slot| scheme.names.all()[slot].clone();
    let mut headers = Headers::new();
    if let IdSource::Headers(slots) = &scheme.id {
        headers.push((name(slots[0]), request.id.to_owned()));
    }
    for &slot in &scheme.required {
        let given = request.headers.iter().find(|(given, _)| scheme.names.slot(given.as_bytes()) == Some(slot));
        let value = match (&scheme.time, given) {
            (TimeSource::Header(time_slot), _) if *time_slot == slot => time,
            (_, Some((_, value))) => value.trim_ascii(),
            _ if &*name(slot) == "content-type" => "application/json",
            // Such a header is most often a nonce, and any text serves a test.
            _ => request.id,
        };
        if value.is_empty() || as_id(value.as_bytes()).is_none() {
            return Err(Reason::Option("A header to sign must be 1 to 1024 printable ASCII characters.").into());
        }
        if headers.iter().all(|(earlier, _)| *earlier != name(slot)) {
            headers.push((name(slot), value.to_owned()));
        }
    }
    Ok(headers)
}

fn signature_header(scheme: &Scheme, signatures: &[Vec<u8>], time: &str) -> Result<String> {
    let labelled = |signature: &Vec<u8>| [&scheme.label, &*scheme.encoding.encode(signature)].concat();
    let mut items: Vec<_> = signatures.iter().map(labelled).collect();
    let time_is_last = signs_time_last(scheme);
    match &scheme.time {
        TimeSource::Item(label) => items.insert(if time_is_last { items.len() } else { 0 }, [label, time].concat()),
        TimeSource::FirstItem => items.insert(0, time.to_owned()),
        _ => {}
    }
    if items.len() > scheme.most_entries {
        let problem =
            "is one too many: a receiver reads at most 32 entries, and one is the time. Drop the old secrets.";
        return Err(Reason::Secret { position: scheme.most_entries - 1, problem }.into());
    }
    Ok(items.join(&scheme.separator))
}

/// A header's items stand in the order of the signed text.
fn signs_time_last(scheme: &Scheme) -> bool {
    scheme.template.position(&Piece::Time) > scheme.template.position(&Piece::Body)
}
