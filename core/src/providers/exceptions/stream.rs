//! Stream may gzip a body, and signs it as it was before. Like its SDK we go by the bytes, not by `content-encoding`,
//! which stays when a framework has inflated the body.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;

use crate::crypto::hash::Tag;
use crate::crypto::key::Key;
use crate::crypto::keyring::Keyring;
use crate::crypto::signature::any_equals;
use crate::errors::{ErrorCode, Reason, Result};
use crate::request::gzip::is_gzip;
use crate::scheme::model::Scheme;
use crate::scheme::{signing, verifying};

const MAX_INFLATED_BYTES: usize = 32 * 1024 * 1024;
const MAX_RATIO: usize = 200;

pub(super) fn adapt(scheme: &mut Scheme) {
    scheme.engine.verify = |scheme, keys, request| {
        verifying::verify_by(scheme, request, &mut |parts, offered| {
            let mut tags = tags(keys, parts.body)?.into_iter();
            Ok(keys.first_match(|_| tags.next().is_some_and(|tag| any_equals(offered, &tag))))
        })
    };
    scheme.engine.sign = |scheme, keys, request| {
        signing::sign_by(scheme, request, &|parts| Ok(tags(keys, parts.body)?.into_iter().map(Vec::from).collect()))
    };
}

/// Each secret's HMAC. The body is inflated a block at a time, and none of it is kept.
fn tags(keys: &Keyring, body: &[u8]) -> Result<Vec<Tag>> {
    let begin = |key: &Key| if let Key::Hmac(key) = key { Some(key.begin()) } else { None };
    let mut states: Vec<_> = keys.secrets.iter().filter_map(|secret| begin(&secret.key)).collect();
    let mut update = |block: &[u8]| states.iter_mut().for_each(|state| state.update(block));
    if is_gzip(body) {
        inflate(body, &mut update)?
    } else {
        update(body)
    }
    Ok(states.into_iter().map(|state| state.finish()).collect())
}

/// It reads every member and refuses other bytes after them, since the application's own gunzip would see those.
fn inflate(body: &[u8], update: &mut impl FnMut(&[u8])) -> Result<()> {
    let broken = Reason::Unsignable("The body starts as gzip does, but does not inflate. Pass its raw bytes.");
    let too_large = "The body inflates to over 32 MiB or 200 times its size, which no event does.";
    let mut room = MAX_INFLATED_BYTES.min(body.len().saturating_mul(MAX_RATIO));
    let (mut gzip, mut block) = (MultiGzDecoder::new(body), vec![0; 16 * 1024]);
    loop {
        let length = gzip.read(&mut block).map_err(|_| broken.clone())?;
        if length == 0 {
            return Ok(());
        }
        room = room.checked_sub(length).ok_or(Reason::Particular(ErrorCode::BodyTooLarge, too_large))?;
        update(&block[..length]);
    }
}
