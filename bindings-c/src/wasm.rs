//! What the Go module needs besides the C ABI, once this is built for WebAssembly and translated to Go.

use std::alloc::{self, Layout};

use hookseal_core::host;

use crate::input::handle;
use crate::verifier::hookseal_verifier;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn random(bytes: *mut u8, length: usize);
    /// Each part is an address and a length.
    fn hmac(key: *const [u8; 64], parts: *const [usize; 2], count: usize, tag: *mut [u8; 32]);
}

/// More than any signed text has.
const MAX_PARTS: usize = 32;

fn lent_hmac(key: &[u8; 64], parts: &[&[u8]]) -> Option<[u8; 32]> {
    let mut places = [std::mem::MaybeUninit::<[usize; 2]>::uninit(); MAX_PARTS];
    for (place, part) in places.get_mut(..parts.len())?.iter_mut().zip(parts) {
        place.write([part.as_ptr().addr(), part.len()]);
    }
    let mut tag = [0; 32];
    unsafe { hmac(key, places.as_ptr().cast(), parts.len(), &mut tag) };
    Some(tag)
}

#[unsafe(no_mangle)]
extern "C" fn start() {
    host::lend_hmac(lent_hmac);
    host::install_system(host::System {
        now: || unreachable!("every call of the C ABI is given the time"),
        random: |bytes| unsafe { random(bytes.as_mut_ptr(), bytes.len()) },
    });
}

/// Replaces the host's buffer with a larger one. Null if there is no room.
#[unsafe(no_mangle)]
unsafe extern "C" fn reserve(old: *mut u8, old_size: usize, size: usize) -> *mut u8 {
    let layout = |size| Layout::from_size_align(size, 8).expect("the host asks for less than 2 GiB");
    unsafe {
        if !old.is_null() {
            alloc::dealloc(old, layout(old_size));
        }
        alloc::alloc(layout(size))
    }
}

/// The size from which a body may stay in the host's memory, since only its lent HMAC reads it.
#[unsafe(no_mangle)]
unsafe extern "C" fn least_lent_body(verifier: *const hookseal_verifier) -> usize {
    let is_lendable = unsafe { handle(verifier) }.is_ok_and(|verifier| host::only_hashes_large_bodies(&verifier.0));
    if is_lendable { host::LARGE_BODY_BYTES } else { isize::MAX as usize }
}
