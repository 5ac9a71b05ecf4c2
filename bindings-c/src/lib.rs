//! The C ABI. `cbindgen.toml` holds the rules on pointers and ownership, which are every function's safety contract.
#![allow(non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments, clippy::enum_variant_names)]

pub mod about;
pub mod adapter;
pub mod config;
pub mod input;
pub mod output;
pub mod reading;
pub mod report;
pub mod signer;
pub mod status;
pub mod verifier;
/// cbindgen:ignore
#[cfg(target_family = "wasm")]
mod wasm;
