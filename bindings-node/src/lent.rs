//! What JavaScript does for the WebAssembly back end, because it is faster or smaller there.

use hmac::digest::block_api::BlockSizeUser;
use hmac::digest::consts::{U32, U64};
use hmac::digest::{FixedOutput, HashMarker, Output, OutputSizeUser, Update};
use hmac::{KeyInit, SimpleHmac};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn sha256(bytes: *const u8, length: usize, digest: *mut u8);
    /// Each of the `count` parts is an address and a length.
    safe fn hmac(key: &[u8; 64], parts: *const [usize; 2], count: usize, tag: &mut [u8; 32]);
    /// Gives the length that it wrote.
    safe fn normalize(text: *const u8, length: usize, normal: *mut u8, room: usize) -> usize;
}

/// The host's HMAC object takes as long to make as its one-shot hash needs for 2 KiB, but it spares a copy.
const COPIED_UNDER_BYTES: usize = 16 * 1024;
/// U+FDFA grows from 3 bytes to 33, and no character grows more.
const MOST_NFKD_GROWTH: usize = 11;

pub fn hmac_sha256(key: &[u8; 64], parts: &[&[u8]]) -> Option<[u8; 32]> {
    if parts.iter().map(|part| part.len()).sum::<usize>() < COPIED_UNDER_BYTES {
        let mut state = SimpleHmac::<HostSha256>::new(key.into());
        parts.iter().for_each(|part| state.update(part));
        return Some(state.finalize_fixed().into());
    }
    let spans: Vec<_> = parts.iter().map(|part| [part.as_ptr().expose_provenance(), part.len()]).collect();
    let mut tag = [0; 32];
    hmac(key, spans.as_ptr(), spans.len(), &mut tag);
    Some(tag)
}

pub fn nfkd(text: &str) -> String {
    let mut normal = vec![0; text.len() * MOST_NFKD_GROWTH];
    let length = normalize(text.as_ptr(), text.len(), normal.as_mut_ptr(), normal.len());
    normal.truncate(length);
    String::from_utf8(normal).expect("JavaScript writes text as UTF-8")
}

/// Gathers a message for the host's one-shot hash.
struct HostSha256(Vec<u8>);

impl Default for HostSha256 {
    fn default() -> Self {
        Self(Vec::with_capacity(size_of::<[u8; 64]>() + COPIED_UNDER_BYTES))
    }
}

impl HashMarker for HostSha256 {}

impl BlockSizeUser for HostSha256 {
    type BlockSize = U64;
}

impl OutputSizeUser for HostSha256 {
    type OutputSize = U32;
}

impl Update for HostSha256 {
    fn update(&mut self, part: &[u8]) {
        self.0.extend_from_slice(part);
    }
}

impl FixedOutput for HostSha256 {
    fn finalize_into(self, digest: &mut Output<Self>) {
        sha256(self.0.as_ptr(), self.0.len(), digest.as_mut_ptr());
    }
}
