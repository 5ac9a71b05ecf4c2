//! `Hookseal::Native`, the private half of the gem. The public classes are in `lib/`.

mod adapter;
mod arguments;
mod body;
mod errors;
mod headers;
mod results;
mod signer;
mod verifier;

use hookseal::host;
use magnus::{Exception, Ruby, function, prelude::*};

use crate::errors::{OrRaise, Result, guard};

fn providers(ruby: &Ruby) -> Result<Vec<&'static str>> {
    guard(ruby, || Ok(hookseal::providers().collect()))
}

fn generate_secret(ruby: &Ruby) -> Result<String> {
    guard(ruby, || hookseal::generate_secret().or_raise(ruby))
}

fn generate_key_pair(ruby: &Ruby) -> Result<(String, String)> {
    guard(ruby, || hookseal::generate_key_pair().or_raise(ruby))
}

fn max_body_bytes(ruby: &Ruby, given: Option<f64>) -> Result<u64> {
    guard(ruby, || host::max_body_bytes(given).or_raise(ruby))
}

fn invalid_json(ruby: &Ruby) -> Result<Exception> {
    guard(ruby, || errors::exception(ruby, &host::invalid_json()))
}

fn unknown_option(ruby: &Ruby, name: String) -> Result<Exception> {
    guard(ruby, || errors::exception(ruby, &host::unknown_option(&name)))
}

/// A large body makes it panic while the GVL is let go.
#[cfg(feature = "test-panic")]
fn test_panic(ruby: &Ruby, body: magnus::Value) -> Result<()> {
    guard(ruby, || body::Body::new(ruby, body)?.hash(ruby, |_| panic!("test panic")))
}

#[magnus::init]
fn init(ruby: &Ruby) -> Result<()> {
    let gem = ruby.define_module("Hookseal")?;
    gem.const_set("VERSION", ruby.str_new(env!("CARGO_PKG_VERSION")).to_interned_str())?;

    let native = gem.define_module("Native")?;
    native.const_set("HASH_BACKEND", ruby.str_new(host::HASH_BACKEND).to_interned_str())?;
    native.define_singleton_method("providers", function!(providers, 0))?;
    native.define_singleton_method("generate_secret", function!(generate_secret, 0))?;
    native.define_singleton_method("generate_key_pair", function!(generate_key_pair, 0))?;
    native.define_singleton_method("max_body_bytes", function!(max_body_bytes, 1))?;
    native.define_singleton_method("invalid_json", function!(invalid_json, 0))?;
    native.define_singleton_method("unknown_option", function!(unknown_option, 1))?;
    #[cfg(feature = "test-panic")]
    native.define_singleton_method("test_panic", function!(test_panic, 1))?;
    adapter::define(ruby, native)?;
    verifier::define(ruby, native)?;
    signer::define(ruby, native)
}
