//! One program, since linking each of these takes longer than running it.

mod api;
mod common;
mod explain;
mod handshakes;
mod properties;
mod providers;
mod reading;
mod receive;
mod vectors;
