//! Reading a body within its source's limit and the listener's memory.

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};

use crate::http::Pass;

pub enum Unread {
    TooLarge,
    NoRoom,
    Broken,
    TimedOut,
}

pub async fn read_body(mut body: Incoming, limit: u64, pass: &Pass) -> Result<Vec<u8>, Unread> {
    let most = body.size_hint().exact().unwrap_or(limit);
    if most > limit {
        return Err(Unread::TooLarge);
    }
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        let Ok(chunk) = frame.map_err(|_| Unread::Broken)?.into_data() else { continue };
        let needed = bytes.len() + chunk.len();
        if needed as u64 > limit {
            return Err(Unread::TooLarge);
        }
        // Room follows the bytes that came. Declaring a length costs a sender nothing.
        if needed > bytes.capacity() {
            let capacity = needed.next_power_of_two().min(most as usize).max(needed);
            if !pass.grow_body_to(capacity) {
                return Err(Unread::NoRoom);
            }
            bytes.reserve_exact(capacity - bytes.len());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
