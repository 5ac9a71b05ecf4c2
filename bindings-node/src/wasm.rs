//! The WebAssembly back end. An instance holds only the verifier or signer that was opened last: edge runtimes have
//! no dependable finalizers, and a trap discards the instance, so JavaScript keeps what it needs to open one again.

use std::cell::RefCell;

use hookseal::host::{self, System};

use crate::calls::{self, Subject};
use crate::lent;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn now() -> f64;
    safe fn random(bytes: *mut u8, length: usize);
    safe fn reply(text: *const u8, length: usize);
}

thread_local! {
    /// A frame, then a body.
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SUBJECT: RefCell<Option<Subject>> = const { RefCell::new(None) };
}

#[unsafe(no_mangle)]
extern "C" fn start(host_has_sha256: bool) {
    host::install_system(System { now: || now() as i64, random: |bytes| random(bytes.as_mut_ptr(), bytes.len()) });
    host::lend_nfkd(lent::nfkd);
    if host_has_sha256 {
        host::lend_hmac(lent::hmac_sha256);
    }
}

/// Where JavaScript may write the next call's `length` bytes.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        if input.len() < length {
            *input = vec![0; length];
        }
        input.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn open() {
    match INPUT.with_borrow_mut(|frame| calls::open(frame)) {
        Ok(subject) => SUBJECT.set(Some(subject)),
        Err(failure) => reply(failure.as_ptr(), failure.len()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn call(on_subject: bool, frame_length: usize, body_length: usize) {
    let text = INPUT.with_borrow_mut(|input| {
        let (frame, rest) = input.split_at_mut(frame_length);
        SUBJECT.with_borrow(|subject| calls::call(subject.as_ref().filter(|_| on_subject), frame, &rest[..body_length]))
    });
    if let Some(text) = text {
        reply(text.as_ptr(), text.len());
    }
}
