//! `hookseal._native`: converts Python's values, calls the core, and converts back.

mod adapter;
mod arguments;
mod body;
mod clock;
mod delivery;
mod errors;
mod headers;
mod outcome;
mod signer;
mod text;
mod verifier;

use pyo3::prelude::*;

// A mutable body is safe to borrow only because the GIL keeps other threads from it.
#[pymodule(gil_used = true)]
mod _native {
    use hookseal::host::{self, Stream};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::adapter::{GuardedPath, Incoming, checked_limit, websocket_refused};
    #[pymodule_export]
    use crate::delivery::Delivery;
    use crate::errors::guard;
    #[pymodule_export]
    use crate::outcome::Outcome;
    #[pymodule_export]
    use crate::signer::{Signer, generate_key_pair, generate_secret};
    #[pymodule_export]
    use crate::verifier::{Explanation, Verifier, verify_webhook};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const HASH_BACKEND: &str = host::HASH_BACKEND;

    #[pymodule_export]
    const OPEN: i64 = Stream::Open as i64;
    #[pymodule_export]
    const ENDED: i64 = Stream::Ended as i64;
    #[pymodule_export]
    const ENDED_UNSURE: i64 = Stream::EndedUnsure as i64;
    #[pymodule_export]
    const BROKEN: i64 = Stream::Broken as i64;
    #[pymodule_export]
    const CONSUMED: i64 = Stream::Consumed as i64;
    #[pymodule_export]
    const KEPT: i64 = Stream::Kept as i64;

    /// The names that the `provider` option takes.
    #[pyfunction]
    fn providers() -> PyResult<Vec<&'static str>> {
        guard(|| Ok(hookseal::providers().collect()))
    }

    /// The codes of errors, then those of explanations.
    #[pyfunction]
    fn codes() -> (Vec<&'static str>, Vec<&'static str>) {
        let errors = host::error_codes().iter().map(|code| code.as_str());
        (errors.collect(), host::explanation_codes().iter().map(|code| code.as_str()).collect())
    }

    #[cfg(feature = "test-panic")]
    #[pyfunction]
    fn panic(py: Python<'_>) -> PyResult<()> {
        guard(|| py.detach(|| panic!("a test asked for this panic")))
    }
}
