//! The verifiers that outlive a call. `Keys.java` decides which do, and when each is forgotten.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hookseal::Verifier;

/// The owner of them all, by address. A call goes straight to the address, and so takes no lock.
static KEPT: Mutex<BTreeMap<i64, Arc<Verifier>>> = Mutex::new(BTreeMap::new());

fn kept() -> MutexGuard<'static, BTreeMap<i64, Arc<Verifier>>> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn keep(verifier: Verifier) -> i64 {
    let verifier = Arc::new(verifier);
    let address = Arc::as_ptr(&verifier).expose_provenance() as i64;
    kept().insert(address, verifier);
    address
}

/// Nothing for the address 0.
///
/// # Safety
///
/// Any other address is from [`keep`], and is not forgotten during `'a`.
pub unsafe fn at<'a>(address: i64) -> Option<&'a Verifier> {
    // SAFETY: the caller's promise.
    unsafe { ptr::with_exposed_provenance::<Verifier>(address as usize).as_ref() }
}

pub fn forget(address: i64) {
    kept().remove(&address);
}

pub fn forget_all() {
    kept().clear();
}

pub fn count() -> usize {
    kept().len()
}
