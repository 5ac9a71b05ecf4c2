//! Java's byte arrays.

use std::{ptr, slice};

use jni_sys::{JNI_ABORT, JNIEnv, jbyteArray, jint};

/// An array that is borrowed with no copy. The collector cannot move it meanwhile.
pub struct Pinned {
    env: *mut JNIEnv,
    array: jbyteArray,
    start: *mut u8,
    length: usize,
    release_mode: jint,
}

impl Pinned {
    /// # Safety
    ///
    /// `length` is the array's. Until it is dropped, the thread may call no JNI function but to pin another array.
    pub unsafe fn readable(env: *mut JNIEnv, array: jbyteArray, length: jint) -> Option<Self> {
        // SAFETY: the caller's promise.
        let start = unsafe { ((**env).v1_2.GetPrimitiveArrayCritical)(env, array, ptr::null_mut()) };
        let length = length.cast_unsigned() as usize;
        (!start.is_null()).then(|| Self { env, array, start: start.cast(), length, release_mode: JNI_ABORT })
    }

    /// # Safety
    ///
    /// As for [`Pinned::readable`], and nothing else may use the array.
    pub unsafe fn writable(env: *mut JNIEnv, array: jbyteArray, length: jint) -> Option<Self> {
        // SAFETY: the caller's promise.
        let mut pinned = unsafe { Self::readable(env, array, length) }?;
        // A JVM that lent a copy after all must copy it back.
        pinned.release_mode = 0;
        Some(pinned)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the array stays in place while it is pinned.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }

    /// Puts `bytes` at the start of a writable array, if they fit.
    pub fn overwrite(&mut self, bytes: &[u8]) -> bool {
        // SAFETY: as above, and this is the only borrow.
        let whole = unsafe { slice::from_raw_parts_mut(self.start, self.length) };
        whole.get_mut(..bytes.len()).map(|start| start.copy_from_slice(bytes)).is_some()
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let Self { env, array, start, release_mode, .. } = *self;
        // SAFETY: these are the arguments and the result of the call that pinned it.
        unsafe { ((**env).v1_2.ReleasePrimitiveArrayCritical)(env, array, start.cast(), release_mode) }
    }
}

/// # Safety
///
/// `env` is this thread's, and no array is pinned.
pub unsafe fn new_array(env: *mut JNIEnv, bytes: &[u8]) -> jbyteArray {
    let length = bytes.len().try_into().unwrap_or(jint::MAX);
    // SAFETY: the caller's promise, and `length` is within both `bytes` and the array.
    unsafe {
        let array = ((**env).v1_1.NewByteArray)(env, length);
        if !array.is_null() {
            ((**env).v1_1.SetByteArrayRegion)(env, array, 0, length, bytes.as_ptr().cast());
        }
        array
    }
}
