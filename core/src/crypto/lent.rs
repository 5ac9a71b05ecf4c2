//! WebAssembly has no SHA instructions, so a host that has a faster HMAC-SHA256 may lend it.

use std::sync::OnceLock;

/// The HMAC-SHA256 of the joined parts, under a key of 64 bytes. Nothing leaves this message to the core's own code,
/// as suits a short one where the crossing costs more than the hash.
pub type LentHmac = fn(key: &[u8; 64], parts: &[&[u8]]) -> Option<[u8; 32]>;

static LENT: OnceLock<LentHmac> = OnceLock::new();

/// Only the first call counts.
pub fn lend_hmac(hmac: LentHmac) {
    LENT.get_or_init(|| hmac);
}

#[inline]
pub(super) fn tag(key: &[u8; 64], parts: &[&[u8]]) -> Option<[u8; 32]> {
    LENT.get()?(key, parts)
}
