//! All that the core asks of the machine: the time, random bytes and Unicode's tables.

pub(crate) mod nfkd;

pub(crate) use platform::{now, random};

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use platform::{System, install_system};

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod platform {
    use std::time::{SystemTime, UNIX_EPOCH};

    use crate::errors::{Reason, Result};

    pub(crate) fn now() -> Result<i64> {
        let elapsed = SystemTime::now().duration_since(UNIX_EPOCH);
        Ok(elapsed.map_err(|_| Reason::Unavailable("time after 1970"))?.as_secs().cast_signed())
    }

    pub(crate) fn random(bytes: &mut [u8]) -> Result<()> {
        getrandom::fill(bytes).map_err(|_| Reason::Unavailable("random bytes").into())
    }
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
#[cfg_attr(false, mutants::skip)]
mod platform {
    use std::sync::OnceLock;

    use crate::errors::{Reason, Result};

    /// Bare wasm has no clock and no randomness but those its host lends it.
    pub struct System {
        /// Unix seconds.
        pub now: fn() -> i64,
        /// Fills the slice with bytes fit for a key.
        pub random: fn(&mut [u8]),
    }

    static SYSTEM: OnceLock<System> = OnceLock::new();

    /// Only the first call counts.
    pub fn install_system(system: System) {
        SYSTEM.get_or_init(|| system);
    }

    pub(crate) fn now() -> Result<i64> {
        Ok((SYSTEM.get().ok_or(Reason::Unavailable("clock, so pass the time"))?.now)())
    }

    pub(crate) fn random(bytes: &mut [u8]) -> Result<()> {
        (SYSTEM.get().ok_or(Reason::Unavailable("random bytes"))?.random)(bytes);
        Ok(())
    }
}
