//! Reading a body for as long as the core says to, within the listener's memory.

use hookseal::Answer;
use hookseal::host::{Reading, Step, Stream};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Incoming};

use crate::http::Pass;

const MOST_BYTES_DISCARDED: usize = 64 * 1024;

pub enum Unread {
    /// The core has heard enough.
    Answered(Answer),
    NoRoom,
    TimedOut,
    Failed(hookseal::Error),
}

pub async fn read_body(mut body: Incoming, reading: Reading, pass: &Pass) -> Result<Vec<u8>, Unread> {
    let (mut bytes, mut stream) = (Vec::new(), Stream::Open);
    let mut chunk = Bytes::new();
    loop {
        let needed = bytes.len() + chunk.len();
        let most = match reading.step(needed as u64, stream).map_err(Unread::Failed)? {
            Step::Read(more) => reading.declared().unwrap_or(needed as u64 + more - 1),
            Step::Judge => return Ok(bytes),
            Step::Answer(answer) => return Err(Unread::Answered(answer)),
        };
        // Room follows the bytes that came. Declaring a length costs a sender nothing.
        if needed > bytes.capacity() {
            let capacity = needed.next_power_of_two().min(most as usize).max(needed);
            if !pass.grow_body_to(capacity) {
                return Err(Unread::NoRoom);
            }
            bytes.reserve_exact(capacity - bytes.len());
        }
        bytes.extend_from_slice(&std::mem::take(&mut chunk));
        match body.frame().await {
            Some(Ok(frame)) => chunk = frame.into_data().unwrap_or_default(),
            Some(Err(_)) => stream = Stream::Broken,
            None => stream = Stream::Ended,
        }
    }
}

/// Reads past a small body that nobody wants, so that its connection can serve again. Says whether it came to the end.
pub async fn discard_body(body: Incoming) -> bool {
    Limited::new(body, MOST_BYTES_DISCARDED).collect().await.is_ok()
}
