//! Unicode's form NFKD, which EasyPost gives its secrets. The tables are a sixth of a compressed WebAssembly module,
//! so a host that has them may lend its own.

#[cfg(all(target_family = "wasm", target_os = "unknown", feature = "lent-nfkd"))]
pub use source::lend_nfkd;
pub(crate) use source::nfkd;

#[cfg(not(all(target_family = "wasm", target_os = "unknown", feature = "lent-nfkd")))]
mod source {
    pub(crate) fn nfkd(text: &str) -> String {
        unicode_normalization::UnicodeNormalization::nfkd(text).collect()
    }
}

#[cfg(all(target_family = "wasm", target_os = "unknown", feature = "lent-nfkd"))]
#[cfg_attr(false, mutants::skip)]
mod source {
    use std::sync::OnceLock;

    static LENT: OnceLock<fn(&str) -> String> = OnceLock::new();

    /// It must come before the first verifier is built. Only the first call counts.
    pub fn lend_nfkd(nfkd: fn(&str) -> String) {
        LENT.get_or_init(|| nfkd);
    }

    pub(crate) fn nfkd(text: &str) -> String {
        LENT.get().expect("a host that asks for lent-nfkd calls lend_nfkd")(text)
    }
}
