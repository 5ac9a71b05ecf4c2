//! Mandrill: the URL, and then each name and value of a form, sorted by name.

use super::twilio::form_fields;
use crate::errors::{Reason, Result};
use crate::request::form;
use crate::scheme::model::Scheme;
use crate::scheme::seams::Seams;
use crate::scheme::template::Parts;
use crate::scheme::{signing, verifying};

const EVENTS_FIELD: &str = "mandrill_events";
/// Mandrill has published this key, and signs with it the empty batch by which it tests a new URL.
pub(crate) const TEST_KEY: &str = "test-webhook";

pub(crate) fn is_empty_batch(body: &[u8]) -> bool {
    form::decode(body).strip_prefix(EVENTS_FIELD.as_bytes()) == Some(b"=[]")
}

pub(super) fn adapt(scheme: &mut Scheme) {
    scheme.seams = Seams::default();
    scheme.engine.verify = |scheme, keys, request| {
        verifying::verify_by(scheme, request, &mut |parts, offered| {
            Ok(keys.signer_of(&[parts.url.as_bytes(), &sorted_form(parts)?], offered))
        })
    };
    scheme.engine.sign = |scheme, keys, request| {
        signing::sign_by(scheme, request, &|parts| Ok(keys.sign(&[parts.url.as_bytes(), &sorted_form(parts)?])))
    };
}

fn sorted_form(parts: &Parts) -> Result<Vec<u8>> {
    let mut fields = form_fields(parts.body)?;
    fields.sort_by(|[name, _], [other, _]| name.cmp(other));
    let text = fields.as_flattened().concat();
    // Names and values are joined with nothing between, so the same text could be cut into another form.
    let is_whole =
        |[name, value]: &[Vec<u8>; 2]| name == EVENTS_FIELD.as_bytes() && value.len() + name.len() == text.len();
    let is_recut = text.starts_with(EVENTS_FIELD.as_bytes()) && text.ends_with(b"]") && !fields.iter().any(is_whole);
    if is_recut || parts.url.contains(EVENTS_FIELD) {
        let message = "Mandrill's form is cut in another place, or runs into the url. Pass both as they were sent.";
        return Err(Reason::Unsignable(message).into());
    }
    Ok(text)
}
