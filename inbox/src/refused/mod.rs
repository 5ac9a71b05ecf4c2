//! The commands on the refused requests that an inbox has kept.

mod kept;
mod list;
mod recheck;

pub use list::List;
pub use recheck::Recheck;
