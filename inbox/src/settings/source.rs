//! One sender, and where its events go.

use std::env;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookseal::{Options, Signer, Verifier, host};
use reqwest::Url;

use super::values::one_or_more;
use crate::error::{Error, Result, usage};
use crate::metrics::SourceCounters;
use crate::schedule::Schedule;
use crate::time::Span;

const SECRET_VARIABLE: &str = "HOOKSEAL_SECRET";
const FORWARD_SECRET_VARIABLE: &str = "HOOKSEAL_FORWARD_SECRET";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_CONCURRENCY: usize = 16;
const MAX_CONCURRENCY: usize = 1024;
const RATES: RangeInclusive<f64> = 0.001..=1e6;
/// Well inside the gigabyte that either database holds in a value.
const MAX_BODY_LIMIT: u64 = 256 * 1024 * 1024;

/// Gives the secret in a file, or a message that calls the file by the setting's name.
pub type ReadSecret = fn(&Path, &str) -> std::result::Result<String, String>;

/// A source as flags or a `[sources.NAME]` table describe it.
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[group(id = "source_flags", conflicts_with = "config")]
pub struct SourceSpec {
    /// The application's URL, to which events are posted
    #[arg(long, value_name = "URL", required_unless_present = "config")]
    forward: Option<String>,
    /// Whose signature scheme to use [default: standard]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// A file that holds the secret, in place of HOOKSEAL_SECRET; repeat it for several secrets
    #[arg(long, value_name = "FILE")]
    #[serde(default, deserialize_with = "one_or_more")]
    secret_file: Vec<PathBuf>,
    /// A file that holds the key for signing forwarded events, in place of HOOKSEAL_FORWARD_SECRET
    #[arg(long, value_name = "FILE")]
    #[serde(default, deserialize_with = "one_or_more")]
    forward_secret_file: Vec<PathBuf>,
    /// The public URL that the sender calls, for a provider that signs it
    #[arg(long)]
    url: Option<String>,
    /// How far the signed time may be from now [default: the provider's]
    #[arg(long, value_name = "SECONDS")]
    tolerance: Option<u64>,
    /// The endpoint that v2a (Ed25519) signatures are bound to
    #[arg(long, value_name = "ID")]
    endpoint_id: Option<String>,
    /// The largest body to accept [default: 32 MiB]
    #[arg(long, value_name = "BYTES")]
    max_body_bytes: Option<u64>,
    /// The waits between attempts, such as 5s,5m,2h; or typizer, lingo or none [default: typizer]
    #[arg(long, value_name = "SCHEDULE")]
    retry: Option<Schedule>,
    /// How long the application has to answer [default: 30s]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Span>,
    /// The most attempts in flight at once [default: 16]
    #[arg(long, value_name = "COUNT")]
    concurrency: Option<usize>,
    /// The most attempts a second, such as 100 or 0.5 [default: no limit]
    #[arg(long, value_name = "NUMBER")]
    rate: Option<f64>,
    /// A field of the JSON body, such as data.key; events with the same value go out one at a time, in order
    #[arg(long, value_name = "FIELD")]
    order_by: Option<String>,
    #[arg(skip)]
    path: Option<String>,
    #[arg(skip)]
    #[serde(default, deserialize_with = "one_or_more")]
    secret_env: Vec<String>,
    #[arg(skip)]
    #[serde(default, deserialize_with = "one_or_more")]
    forward_secret_env: Vec<String>,
}

pub struct Source {
    pub name: String,
    /// With no `/` at its end. Without one, the source takes every path.
    pub path: Option<String>,
    pub verifier: Verifier,
    pub public_url: Option<String>,
    pub max_body_bytes: u64,
    pub forward: Url,
    pub signer: Signer,
    pub schedule: Schedule,
    pub timeout: Duration,
    pub concurrency: usize,
    /// The most attempts a second.
    pub rate: Option<f64>,
    pub order_by: Option<String>,
    pub counters: SourceCounters,
}

impl SourceSpec {
    pub fn into_only_source(mut self, name: String, read_secret: ReadSecret) -> Result<Source> {
        if self.secret_file.is_empty() {
            self.secret_env.push(SECRET_VARIABLE.into());
        }
        self.build(name, ["--secret-file", "--forward-secret-file"], Path::new(""), read_secret)
    }

    pub fn into_named_source(mut self, name: String, directory: &Path, read_secret: ReadSecret) -> Result<Source> {
        if self.secret_env.is_empty() && self.secret_file.is_empty() {
            return usage(
                "Set secret_env to the name of the variable that holds the secret, or secret_file to a file.",
            );
        }
        let path = self.path.get_or_insert_with(|| format!("/{name}"));
        if !path.starts_with('/') || path.contains(['?', '#']) || !path.bytes().all(|byte| byte.is_ascii_graphic()) {
            return usage("path must start with / and be written as in a URL, with no query.");
        }
        self.build(name, ["secret_file", "forward_secret_file"], directory, read_secret)
    }

    fn build(mut self, name: String, file_settings: [&str; 2], directory: &Path, read: ReadSecret) -> Result<Source> {
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if !is_word || !(1..=64).contains(&name.len()) {
            return usage("A source's name is 1 to 64 letters, digits, - and _.");
        }
        let names_no_forward_secret = self.forward_secret_env.is_empty() && self.forward_secret_file.is_empty();
        if names_no_forward_secret && env::var_os(FORWARD_SECRET_VARIABLE).is_some() {
            self.forward_secret_env.push(FORWARD_SECRET_VARIABLE.into());
        }
        let secrets = |variables: &[String], files: &[PathBuf], setting| {
            let files = files.iter().map(|file| read(&directory.join(file), setting).map_err(Error::Usage));
            variables.iter().map(|name| variable(name, setting)).chain(files).collect::<Result<Vec<_>>>()
        };
        let own_secrets = secrets(&self.secret_env, &self.secret_file, file_settings[0])?;
        let verifier = Verifier::with_options(&own_secrets, &self.options())?;
        let forward_secrets = secrets(&self.forward_secret_env, &self.forward_secret_file, file_settings[1])?;

        let concurrency = self.concurrency.unwrap_or(DEFAULT_CONCURRENCY);
        if !(1..=MAX_CONCURRENCY).contains(&concurrency) {
            return usage(format!("concurrency must be from 1 to {MAX_CONCURRENCY}."));
        }
        if self.rate.is_some_and(|rate| !RATES.contains(&rate)) {
            return usage("rate is the most attempts a second, from 0.001 to 1000000. Leave it out for no limit.");
        }
        if self.order_by.as_ref().is_some_and(|field| field.split('.').any(|name| name.is_empty() || name == "$")) {
            return usage("order_by must name a field of the JSON body, with dots between levels, such as data.key.");
        }
        let max_body_bytes = host::max_body_bytes(self.max_body_bytes.map(|bytes| bytes as f64))?;
        if max_body_bytes > MAX_BODY_LIMIT {
            return usage(format!("max_body_bytes must be at most {MAX_BODY_LIMIT}."));
        }
        // A missing url would otherwise show only when the first event is refused.
        let context = hookseal::Context::new().url(self.url.as_deref());
        verifier.receive(&[] as &[(&str, &str)], b"", &context)?;

        Ok(Source {
            counters: SourceCounters::of(&name),
            name,
            path: self.path.map(|path| path.trim_end_matches('/').to_owned()),
            forward: forward_url(self.forward.as_deref())?,
            signer: signer(&forward_secrets, &own_secrets, &verifier)?,
            verifier,
            public_url: self.url,
            max_body_bytes,
            schedule: self.retry.unwrap_or_default(),
            timeout: self.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0),
            concurrency,
            rate: self.rate,
            order_by: self.order_by,
        })
    }

    fn options(&self) -> Options {
        let options = self.provider.iter().fold(Options::new(), Options::provider);
        let options = self.endpoint_id.iter().fold(options, Options::endpoint_id);
        self.tolerance.map(Duration::from_secs).into_iter().fold(options, Options::tolerance)
    }
}

fn variable(name: &str, file_setting: &str) -> Result<String> {
    env::var(name).or_else(|_| {
        // What does not look like a variable's name may be the secret itself.
        let is_name = name.starts_with(|first: char| first.is_ascii_uppercase())
            && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
            && (name.contains('_') || name.len() < 16);
        usage(if is_name {
            format!("There is no secret. Set {name} to it, or name a file with {file_setting}.")
        } else {
            "A secret's variable is not set. secret_env and forward_secret_env take a name, not the secret.".into()
        })
    })
}

fn forward_url(text: Option<&str>) -> Result<Url> {
    let url = text.and_then(|text| Url::parse(text).ok()).filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map_or_else(|| usage("forward must be the application's URL, such as http://127.0.0.1:3000/webhooks."), Ok)
}

fn signer(forward_secrets: &[String], own_secrets: &[String], verifier: &Verifier) -> Result<Signer> {
    if !forward_secrets.is_empty() {
        let signer = Signer::with_options(forward_secrets, &Options::new());
        return signer.map_err(|error| Error::from(error).within("The forward secret"));
    }
    // Another provider's secret may look like a Standard Webhooks one, and a public key signs nothing.
    let usable = own_secrets.iter().filter(|secret| host::is_standard(verifier) && Signer::new(secret).is_ok());
    Signer::with_options(usable, &Options::new()).or_else(|_| {
        usage(format!(
            "This source has no Standard Webhooks secret to sign forwarded events with. Make one with \
             `hookseal secret`, set {FORWARD_SECRET_VARIABLE} to it, and give it to the application."
        ))
    })
}
