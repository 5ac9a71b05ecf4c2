//! A request that verified.

use std::borrow::Cow;
use std::fmt;

use serde_core::Deserialize;

use crate::errors::{Error, Reason};
use crate::request::json::without_byte_order_mark;

/// A genuine event. It borrows from the request.
#[derive(Clone)]
pub struct Delivery<'a> {
    pub(crate) id: Option<Cow<'a, str>>,
    pub(crate) id_signed: bool,
    pub(crate) body_signed: bool,
    pub(crate) timestamp: Option<i64>,
    pub(crate) key_index: usize,
    pub(crate) body: &'a [u8],
}

impl<'a> Delivery<'a> {
    /// The key for dropping repeats, where the provider has one: printable ASCII, at most 1,024 bytes.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Whether there is an id and the signature covers it.
    pub fn id_signed(&self) -> bool {
        self.id_signed
    }

    /// False for the few providers whose signature covers only some fields of the body.
    pub fn body_signed(&self) -> bool {
        self.body_signed
    }

    /// The signed time in Unix seconds, where the provider signs one.
    pub fn timestamp(&self) -> Option<i64> {
        self.timestamp
    }

    /// The position of the first secret that matched, after splitting.
    pub fn key_index(&self) -> usize {
        self.key_index
    }

    /// The bytes that were verified.
    pub fn body(&self) -> &'a [u8] {
        self.body
    }

    /// Parses the body, skipping a byte order mark. It fails with `invalid_json`.
    pub fn json<T: Deserialize<'a>>(&self) -> Result<T, Error> {
        serde_json::from_slice(without_byte_order_mark(self.body)).map_err(|_| Reason::InvalidJson.into())
    }
}

impl fmt::Debug for Delivery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delivery")
            .field("id", &self.id)
            .field("timestamp", &self.timestamp)
            .field("key_index", &self.key_index)
            .finish_non_exhaustive()
    }
}
