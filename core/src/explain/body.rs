//! What happens to a body between the sender and the verifier.

use super::case::Case;
use super::finding::{Explanation, ExplanationCode};
use super::{json, whitespace};
use crate::crypto::encoding::from_any_base64;
use crate::request::gzip::{is_gzip, names_gzip};
use crate::scheme::model::Incoming;

/// Each guess at the original body costs a copy and a hash, so larger bodies get none.
pub(super) const MAX_GUESSED_BYTES: usize = 8 * 1024 * 1024;

pub(super) fn altered(case: &Case) -> Option<Explanation> {
    let body = Some(case.request.body).filter(|body| body.len() <= MAX_GUESSED_BYTES)?;
    let was_signed = |body: &[u8]| case.matches(&case.verifier.keys, Incoming { body, ..case.request });
    if whitespace::any_original(body, was_signed) {
        Some(ExplanationCode::BodyWhitespaceChanged.saying(
            "The signature matches this body with a different final newline, line ends or byte order mark. Pass the \
             bytes as they arrived: do not trim them, or save or read them as text.",
        ))
    } else if json::any_original(body, was_signed) {
        Some(ExplanationCode::BodyReserialized.saying(
            "The signature matches the same JSON written another way, so the body was parsed and serialised again. \
             Pass the raw bytes, read before any JSON parser.",
        ))
    } else if from_any_base64(body.trim_ascii()).is_some_and(|decoded| was_signed(&decoded)) {
        Some(ExplanationCode::BodyBase64Encoded.saying(
            "The signature matches this body decoded from base64, as an API gateway encodes it. Decode it first.",
        ))
    } else {
        None
    }
}

pub(super) fn empty(case: &Case) -> Option<Explanation> {
    let message = "The body is empty, so something probably read the stream first. Verify before any body parser runs.";
    case.request.body.is_empty().then(|| ExplanationCode::BodyEmpty.saying(message))
}

pub(super) fn compressed(case: &Case) -> Option<Explanation> {
    let message = if is_gzip(case.request.body) {
        "The body is compressed with gzip. If the sender signs before it compresses, inflate the body first, with a \
         limit on its size. If it signs after, check the secret."
    } else if case.header("content-encoding").is_some_and(names_gzip) {
        "content-encoding says gzip but the body is not, so a proxy or parser inflated it. If the sender signs the \
         compressed bytes, turn that off for this route."
    } else {
        return None;
    };
    Some(ExplanationCode::BodyCompressed.saying(message))
}
