//! What the bindings, the command and the inbox share, so that none repeats a rule or a message.
//! It is not part of the crate's stable API.

mod calls;
mod dispatch;
mod entries;
mod facts;
mod fetching;
mod frame;
mod once;
pub mod protocol;
mod rehearsal;
mod replies;
mod tokens;

pub use calls::*;
pub use dispatch::{Subject, USUAL_REPLY_BYTES, call, open};
pub use entries::{ENTRIES, Entries, Lines};
pub use facts::*;
pub use fetching::*;
pub use once::once;
pub use rehearsal::*;
pub use tokens::*;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use crate::crypto::lent::{LentCheck, LentHmac, lend_check, lend_hmac};
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use crate::crypto::method::{Curve, Hash, Method};
pub use crate::errors::Errand;
pub use crate::providers::exceptions::standard::STANDARD_HEADERS;
pub use crate::receive::lambda::LambdaEvent;
pub use crate::request::form::content_type_of;
pub use crate::request::url::{query_of, query_text};
#[cfg(all(target_family = "wasm", target_os = "unknown", feature = "lent-nfkd"))]
pub use crate::system::nfkd::lend_nfkd;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use crate::system::{System, install_system};
