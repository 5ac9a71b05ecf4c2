//! Runs the built command as a user does.

mod arguments;
mod captures;
mod probe;
mod providers;
mod saved;
mod send;
mod server;
mod sign;
mod support;
mod verify;
