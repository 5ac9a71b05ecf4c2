//! The Standard Webhooks endpoint challenge, by which a receiver shows that it holds the key.

use crate::crypto::encoding::Encoding;
use crate::crypto::hash::HmacKey;
use crate::crypto::key::Key;
use crate::crypto::keyring::Keyring;
use crate::errors::{Reason, Result};

/// The answer uses a key derived from this, so no challenge can draw out a delivery's signature.
const DERIVATION_LABEL: &[u8] = b"wev-v1";

pub(super) fn respond(keys: &Keyring, challenge: &[u8]) -> Result<String> {
    let (version, derived) = match (&keys.secrets[0].key, &keys.endpoint_id) {
        (Key::Hmac(key), _) => ("v1", key.tag(&[DERIVATION_LABEL])),
        (Key::Ed25519Public(key), Some(endpoint_id)) => {
            let key = HmacKey::new(&[key.as_bytes(), &b"."[..], endpoint_id.as_bytes()].concat());
            ("v2a", key.tag(&[DERIVATION_LABEL]))
        }
        _ => return Err(Reason::Option("A public key answers a challenge only with an endpoint_id. Set it.").into()),
    };
    Ok(format!("{version},{}", Encoding::Base64.encode(&HmacKey::new(&derived).tag(&[challenge]))))
}
