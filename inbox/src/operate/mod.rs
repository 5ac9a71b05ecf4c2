//! The commands that look into a store, or steer the inbox that runs on it.

mod act;
mod look;
mod progress;
mod scope;
mod steer;
mod view;

pub use act::{Choice, Erase, Retry};
pub use look::{List, Show, write_body};
pub use steer::{Migrate, Resume};
