//! A body's bytes, held still while they are hashed.

use std::ffi::c_void;
use std::hint::black_box;
use std::ptr::null_mut;

use hookseal::host;
use magnus::rb_sys::protect;
use magnus::{Error, RString, Ruby, Value};

use crate::errors::{OrRaise, Result};

/// A frozen String that shares the caller's buffer. A later write to the caller's String copies it first, so these
/// bytes never change. It must stay on the stack, where the garbage collector sees it.
pub struct Body(RString);

impl Body {
    #[inline]
    pub fn new(ruby: &Ruby, value: Value) -> Result<Self> {
        let string = RString::from_value(value)
            .ok_or_else(|| Error::new(ruby.exception_type_error(), host::BODY_TYPE_MESSAGE.to_string_lossy()))?;
        Ok(Self(RString::new_frozen(string)))
    }

    pub fn string(&self) -> RString {
        self.0
    }

    /// Runs `work` on the bytes; other threads run meanwhile if there are many.
    /// `work` must not call Ruby.
    #[inline]
    pub fn hash<T>(&self, ruby: &Ruby, work: impl FnOnce(&[u8]) -> T + Send) -> Result<T> {
        if self.0.len() < host::LARGE_BODY_BYTES {
            // SAFETY: Ruby does not run until `work` returns.
            return Ok(work(unsafe { self.0.as_slice() }));
        }
        // Even a frozen String gives up its buffer when it is interned, unless another String shares it.
        let share = RString::new_shared(self.0);
        // SAFETY: no Ruby code has `share`, which keeps its buffer alive. One this large lies outside the object
        // heap, so compaction does not move it.
        let bytes = unsafe { share.as_slice() };
        let result = without_gvl(|| host::guard(|| work(bytes)));
        black_box(&share);
        result?.or_raise(ruby)
    }
}

/// `work` must not panic.
fn without_gvl<T>(work: impl FnOnce() -> T + Send) -> Result<T> {
    unsafe extern "C" fn trampoline(call: *mut c_void) -> *mut c_void {
        // SAFETY: this is the pointer to `call` below, which outlives this function.
        unsafe { (*call.cast::<&mut dyn FnMut()>())() };
        null_mut()
    }

    let mut work = Some(work);
    let mut result = None;
    let mut call: &mut dyn FnMut() = &mut || result = work.take().map(|work| work());
    // Taking the GVL back delivers any pending `Thread#raise` or `kill`, which must not jump over Rust's frames.
    protect(|| {
        // SAFETY: `trampoline` neither touches Ruby nor unwinds.
        unsafe { rb_sys::rb_thread_call_without_gvl(Some(trampoline), (&raw mut call).cast(), None, null_mut()) };
        rb_sys::Qnil.into()
    })?;
    Ok(result.expect("Ruby either calls the function or raises"))
}
