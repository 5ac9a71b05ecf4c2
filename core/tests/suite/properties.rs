//! Whatever is signed verifies, and no single-bit change to it does.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hookseal::{Context, Draft, Options, Signer, Verifier};
use sha2::{Digest, Sha256};

/// Repeatable bytes, so that a failure can be run again from its seed.
fn bytes(seed: u32, purpose: &str, length: usize) -> Vec<u8> {
    (0..).flat_map(|block| Sha256::digest(format!("{seed} {purpose} {block}"))).take(length).collect()
}

fn number(seed: u32, purpose: &str, below: u64) -> u64 {
    u64::from_le_bytes(bytes(seed, purpose, 8).try_into().unwrap()) % below
}

#[derive(Clone, Copy, Debug)]
enum Version {
    V1,
    V1a,
    V2a,
}

struct Sample {
    verifier: Verifier,
    names: Vec<&'static str>,
    /// The header values, then the body.
    parts: Vec<Vec<u8>>,
    now: i64,
}

impl Sample {
    fn new(version: Version, seed: u32, max_length: u64) -> Self {
        let key = bytes(seed, "key", 1 + number(seed, "key length", 200) as usize);
        let pair = ed25519_dalek::SigningKey::from_bytes(&bytes(seed, "key", 32).try_into().unwrap());
        let written = |prefix: &str, key: &[u8]| format!("{prefix}{}", BASE64_STANDARD.encode(key));
        let shared = written("whsec_", &[&[1], &key[..]].concat());
        let asymmetric = (written("whsk_", pair.as_bytes()), written("whpk_", pair.verifying_key().as_bytes()));
        let ((signing, verifying), options) = match version {
            Version::V1 => ((shared.clone(), shared), Options::new()),
            Version::V1a => (asymmetric, Options::new()),
            Version::V2a => (asymmetric, Options::new().endpoint_id(format!("ep_{seed}"))),
        };

        let id = bytes(seed, "id", 1 + number(seed, "id length", max_length.min(1024)) as usize);
        let id: String = id.iter().map(|byte| char::from(b'!' + byte % 94)).collect();
        let id = id.replace('.', "_");
        let now = 1 + number(seed, "time", 10_u64.pow(1 + seed % 15) - 1) as i64;
        let body = bytes(seed, "body", number(seed, "body length", max_length) as usize);

        let signer = Signer::with_options([signing], &options).unwrap();
        let headers = signer.sign_with(&body, &Draft::new().id(&*id).timestamp(now)).unwrap();
        let (names, mut parts): (_, Vec<_>) = headers.into_iter().map(|(name, value)| (name, value.into())).unzip();
        parts.push(body);
        Self { verifier: Verifier::with_options([verifying], &options).unwrap(), names, parts, now }
    }

    fn verifies(&self) -> bool {
        let headers = self.names.iter().zip(&self.parts);
        self.verifier.verify_with(headers, self.parts.last().unwrap(), &Context::new().at(self.now)).is_ok()
    }
}

#[test]
fn whatever_is_signed_verifies() {
    for (version, samples) in [(Version::V1, 1000), (Version::V1a, 100), (Version::V2a, 100)] {
        for seed in 0..samples {
            assert!(Sample::new(version, seed, 1500).verifies(), "{version:?}, seed {seed}");
        }
    }
}

#[test]
fn no_single_bit_change_verifies() {
    for (version, samples) in [(Version::V1, 30), (Version::V1a, 2), (Version::V2a, 2)] {
        for seed in 0..samples {
            let mut sample = Sample::new(version, seed, 80);
            for part in 0..sample.parts.len() {
                for bit in 0..sample.parts[part].len() * 8 {
                    sample.parts[part][bit / 8] ^= 1 << (bit % 8);
                    assert!(!sample.verifies(), "{version:?}, seed {seed}, part {part}, bit {bit}");
                    sample.parts[part][bit / 8] ^= 1 << (bit % 8);
                }
            }
            assert!(sample.verifies());
        }
    }
}
