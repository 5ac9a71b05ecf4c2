//! X asks an endpoint to sign a stranger's token with the key that signs events. The answer is the signature of an
//! event whose body is that token, so no body that could be a token is ever an event.

use crate::errors::Reason;
use crate::scheme::model::Scheme;
use crate::scheme::verifying;

const MAX_TOKEN_BYTES: usize = 512;

/// Whether a handshake may sign it. Both base64 alphabets fit; JSON objects, and Zoom's `v0:time:body`, cannot.
pub(crate) fn is_token(text: &[u8]) -> bool {
    (1..=MAX_TOKEN_BYTES).contains(&text.len())
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_=".contains(byte))
}

pub(super) fn adapt(scheme: &mut Scheme) {
    scheme.engine.verify = |scheme, keys, request| {
        let delivery = verifying::verify(scheme, keys, request)?;
        if is_token(request.body) {
            let message = "The body is a token such as X's handshake signs for anyone, not an event. Events are JSON.";
            return Err(Reason::Unsignable(message).into());
        }
        Ok(delivery)
    };
}
