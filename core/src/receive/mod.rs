//! What a server answers. It is told the facts of a request and says what to do, with no I/O of its own.

pub(crate) mod answer;
mod outcome;
pub(crate) mod path;
pub(crate) mod reading;
mod signed_handshakes;
pub(crate) mod unsigned_handshakes;
