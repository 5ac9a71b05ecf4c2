//! The cryptography behind TLS.

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but the core links it already")]
pub fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
