//! The JNI library. Java packs a call's arguments into one byte array, the frame, and gets the reply back in it: a
//! crossing costs about as much as a block of SHA-256, so there is one, and no call back into Java.

mod calls;
mod frame;
mod kept;
mod pinned;
mod reply;

use std::ffi::c_void;
use std::ptr;

use hookseal::host;
use jni_sys::{JNIEnv, JavaVM, jbyteArray, jclass, jint};

use crate::frame::Frame;
use crate::pinned::Pinned;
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
    let reply = {
        // SAFETY: the lengths are the arrays' own, and this block calls no other JNI function.
        let pinned =
            unsafe { Pinned::writable(env, frame, frame_length).zip(Pinned::readable(env, body, body_length)) };
        let Some((mut arguments, body)) = pinned else { return ptr::null_mut() };
        let reply = host::guard(|| calls::run(Frame::new(arguments.bytes()), body.bytes())).flatten();
        let reply = reply.unwrap_or_else(|error| Reply::failure(&error));
        if arguments.overwrite(reply.bytes()) {
            return frame;
        }
        reply
    };
    // SAFETY: nothing is pinned any more.
    unsafe { pinned::new_array(env, reply.bytes()) }
}

/// The class loader is gone, and with it all that could have used or freed a verifier.
#[unsafe(no_mangle)]
pub extern "system" fn JNI_OnUnload(_: *mut JavaVM, _: *mut c_void) {
    kept::forget_all();
}
