//! The store. Its rules are written once, in SQL that both databases run; a driver only carries statements.

pub mod actions;
mod activity;
pub mod checkup;
mod database;
pub mod destinations;
mod dialect;
mod files;
mod ids;
mod indexed;
pub mod inspect;
pub mod intake;
mod location;
mod mark;
pub mod notes;
mod opener;
mod order;
mod postgres;
pub mod queue;
pub mod refused;
pub mod retention;
mod schema;
pub mod scrub;
pub mod search;
mod session;
mod sql;
mod sqlite;
mod state;
mod steer;
#[cfg(test)]
mod tests;
pub mod traffic;
mod worker;
mod workers;

pub use database::Database;
pub use location::Location;
pub use opener::Opener;
pub use session::SCHEMA_VERSION;
pub use state::State;
pub use worker::Worker;
pub use workers::{Arrivals, Intake, Workers};
