//! TLS to PostgreSQL, with the `ssl*` parameters meaning what they mean to libpq.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::{Check, Trust, public_key};
use super::parameters::{Parameters, home_file};
use crate::error::{Result, usage};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

const MODES: [(&str, Mode); 6] = [
    ("disable", Mode::Disable),
    ("allow", Mode::Allow),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];

/// The kinds of connection to try, in order, and their TLS settings.
pub fn configure(parameters: &Parameters) -> Result<(&'static [SslMode], MakeRustlsConnect)> {
    let default = if wants_system_roots(parameters) { Mode::VerifyFull } else { Mode::Prefer };
    let mode = parameters.choice("sslmode", &MODES)?.unwrap_or(default);
    let provider = Arc::new(crate::crypto::provider());
    let check = Check { trust: trust(parameters, mode)?, algorithms: provider.signature_verification_algorithms };
    let identity = if mode == Mode::Disable { None } else { identity(parameters, &provider)? };

    let builder = ClientConfig::builder_with_provider(provider).with_protocol_versions(&versions(parameters)?);
    let builder = builder
        .or_else(|_| usage("ssl_min_protocol_version to ssl_max_protocol_version must allow TLSv1.2 or TLSv1.3."))?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(check));
    let mut config = match identity {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    config.enable_sni = parameters.get("sslsni") != Some("0");
    let attempts: &[_] = match mode {
        Mode::Disable => &[SslMode::Disable],
        Mode::Allow => &[SslMode::Disable, SslMode::Prefer],
        Mode::Prefer => &[SslMode::Prefer, SslMode::Disable],
        _ => &[SslMode::Require],
    };
    Ok((attempts, MakeRustlsConnect::new(config)))
}

fn wants_system_roots(parameters: &Parameters) -> bool {
    parameters.get("sslrootcert") == Some("system")
}

fn file(parameters: &Parameters, name: &str, default: &str) -> Option<PathBuf> {
    parameters.path(name).or_else(|| home_file(&format!(".postgresql/{default}"), default))
}

fn trust(parameters: &Parameters, mode: Mode) -> Result<Option<Trust>> {
    let own_roots = file(parameters, "sslrootcert", "root.crt").filter(|_| !wants_system_roots(parameters));
    let trust = match own_roots {
        _ if mode == Mode::Disable => return Ok(None),
        Some(file) => Trust::own(&certificates(&file, "sslrootcert")?, mode == Mode::VerifyFull),
        None if mode >= Mode::VerifyCa || wants_system_roots(parameters) => Trust::system(),
        None => return Ok(None),
    };
    if file(parameters, "sslcrl", "root.crl").or(parameters.path("sslcrldir")).is_some() {
        return usage(
            "The inbox checks no revocation list. Remove sslcrl, sslcrldir, their variables and ~/.postgresql/root.crl, \
             or connect through a PgBouncer or stunnel of your own.",
        );
    }
    trust.map_or_else(
        || usage("Found no root certificate to check the server with. Set sslrootcert to a PEM file."),
        |it| Ok(Some(it)),
    )
}

fn versions(parameters: &Parameters) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let minors = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
    let lowest = parameters.choice("ssl_min_protocol_version", &minors)?.unwrap_or(0);
    let highest = parameters.choice("ssl_max_protocol_version", &minors)?.unwrap_or(3);
    let allowed = [(3, &TLS13), (2, &TLS12)].into_iter().filter(|(minor, _)| (lowest..=highest).contains(minor));
    Ok(allowed.map(|(_, version)| version).collect())
}

fn identity(parameters: &Parameters, provider: &CryptoProvider) -> Result<Option<CertifiedKey>> {
    parameters.refuse("sslcertmode", &["allow", "disable"], "Have pg_hba.conf ask for the certificate instead.")?;
    let chain_file = file(parameters, "sslcert", "postgresql.crt");
    let Some(chain_file) = chain_file.filter(|_| parameters.get("sslcertmode") != Some("disable")) else {
        return Ok(None);
    };
    let chain = certificates(&chain_file, "sslcert")?;
    let Some(key_file) = file(parameters, "sslkey", "postgresql.key") else {
        return usage("There is a client certificate and no key. Set sslkey to the key's file.");
    };
    let bytes = read(&key_file, "sslkey")?;
    let key = PrivateKeyDer::from_pem_slice(&bytes).ok().or_else(|| PrivateKeyDer::try_from(bytes).ok());
    let Some(key) = key.and_then(|key| provider.key_provider.load_private_key(key).ok()) else {
        return usage(
            "sslkey must be an unencrypted key: RSA from 2048 bits, P-256, P-384 or Ed25519. \
             To decrypt one, run: openssl pkey -in old.key -out new.key",
        );
    };
    if key.public_key().is_some_and(|own| Some(own) != public_key(&chain[0]).ok()) {
        return usage("sslkey is not the key of the first certificate in sslcert.");
    }
    Ok(Some(CertifiedKey::new(chain, key)))
}

/// At least one.
fn certificates(file: &Path, name: &str) -> Result<Vec<CertificateDer<'static>>> {
    let bytes = read(file, name)?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let found: Vec<_> = CertificateDer::pem_slice_iter(text).flatten().collect();
    if found.is_empty() {
        return usage(format!(
            "{name} {} holds no PEM certificate. To convert one, run: openssl x509 -inform der -in FILE",
            file.display()
        ));
    }
    Ok(found)
}

fn read(file: &Path, name: &str) -> Result<Vec<u8>> {
    if file.to_string_lossy().contains("-----BEGIN") {
        return usage(format!("{name} takes the path of a file, not its content."));
    }
    fs::read(file).or_else(|error| usage(format!("Cannot read {name} {}: {error}", file.display())))
}
