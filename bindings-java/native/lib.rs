//! The JNI library. Java packs a call's arguments into one byte array, the frame, and gets the reply back in it: a
//! crossing costs about as much as a block of SHA-256, so there is one, and no call back into Java.

mod arrays;
mod calls;
mod frame;
mod kept;
mod reply;

use std::ffi::c_void;
use std::ptr;

use hookseal::host;
use jni_sys::{JNIEnv, JavaVM, jbyteArray, jclass, jint};

use crate::arrays::Array;
use crate::frame::Frame;
use crate::reply::Reply;

/// Returns the array that holds the reply: `frame` itself, where it fits. Null leaves an `OutOfMemoryError` pending.
///
/// # Safety
///
/// Only `Native.call` may call it, with two different arrays, their lengths, and a frame that `Frame.java` wrote.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_io_github_hookseal_Native_exchange(
    env: *mut JNIEnv,
    _: jclass,
    frame: jbyteArray,
    frame_length: jint,
    body: jbyteArray,
    body_length: jint,
) -> jbyteArray {
    let (frame, body) = (Array(frame, frame_length), Array(body, body_length));
    let run = |arguments: &[u8], body: &[u8]| {
        host::guard(|| calls::run(Frame::new(arguments), body)).flatten().unwrap_or_else(|error| Reply::failure(&error))
    };
    // SAFETY: the lengths are the arrays' own, `run` calls no JNI function, and nothing is pinned after it.
    unsafe {
        arrays::with_both(env, frame, body, run).map_or(ptr::null_mut(), |reply| frame.overwritten(env, reply.bytes()))
    }
}

/// The class loader is gone, and with it all that could have used or freed a verifier.
#[unsafe(no_mangle)]
pub extern "system" fn JNI_OnUnload(_: *mut JavaVM, _: *mut c_void) {
    kept::forget_all();
}
