//! The store. Its rules are written once, in SQL that both databases run; a driver only carries statements.

mod database;
pub mod inspect;
pub mod intake;
mod location;
mod postgres;
pub mod queue;
mod schema;
mod sql;
mod sqlite;
#[cfg(test)]
mod tests;
mod worker;

pub use database::{Database, Opener};
pub use location::Location;
pub use worker::{Worker, Workers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum State {
    /// Waiting for an attempt, or in flight
    Pending,
    /// The application answered 2xx
    Delivered,
    /// Every scheduled attempt failed
    Failed,
}

impl State {
    /// A condition on `hookseal_events`, in the words of the partial index that serves it.
    fn condition(self) -> &'static str {
        match self {
            Self::Pending => "due_at IS NOT NULL",
            Self::Delivered => "state = 'delivered'",
            Self::Failed => "state = 'failed'",
        }
    }
}
