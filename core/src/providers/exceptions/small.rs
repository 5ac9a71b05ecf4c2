//! Providers that differ from their description in one detail.

use zeroize::Zeroizing;

use crate::crypto::key::Algorithm;
use crate::crypto::secret::{self, KeyForm};
use crate::crypto::signature::MOST_ENTRIES;
use crate::request::time::Unit;
use crate::scheme::model::{Scheme, TimeSource};
use crate::scheme::{signing, verifying};
use crate::system::nfkd::nfkd;

pub(super) fn cloudinary(scheme: &mut Scheme) {
    scheme.keys.algorithm = Algorithm::SuffixedHash;
}

/// An account may have 100 keys, and each signs in a header of its own.
pub(super) fn docusign(scheme: &mut Scheme) {
    scheme.names.number_the_first();
    scheme.most_entries = MOST_ENTRIES;
}

pub(super) fn easypost(scheme: &mut Scheme) {
    scheme.keys.read =
        Some(|text, role| secret::read_key(&Zeroizing::new(nfkd(text)), KeyForm::Text, Algorithm::HmacSha256, role));
}

pub(super) fn orb(scheme: &mut Scheme) {
    scheme.unit = Unit::Rfc3339OrUtc;
}

pub(super) fn patreon(scheme: &mut Scheme) {
    scheme.keys.algorithm = Algorithm::HmacMd5;
}

pub(super) fn recurly(scheme: &mut Scheme) {
    scheme.time = TimeSource::FirstItem;
}

pub(super) fn teams(scheme: &mut Scheme) {
    const WORD: &str = "HMAC ";
    // A bearer token can have the form of a signature.
    scheme.engine.recognises = |scheme, fields, body| {
        fields.single(0).is_ok_and(|value| value.starts_with(WORD.as_bytes()))
            && verifying::recognises(scheme, fields, body)
    };
    scheme.engine.verify = |scheme, keys, request| {
        let delivery = verifying::verify(scheme, keys, request)?;
        let start = request.fields.single(0)?.get(..WORD.len());
        let has_word = start.is_some_and(|start| start.eq_ignore_ascii_case(WORD.as_bytes()));
        if has_word { Ok(delivery) } else { Err(request.fields.mismatch(0)) }
    };
    scheme.engine.sign = |scheme, keys, request| {
        let mut headers = signing::sign(scheme, keys, request)?;
        headers.iter_mut().for_each(|(_, value)| value.insert_str(0, WORD));
        Ok(headers)
    };
}
