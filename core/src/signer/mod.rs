//! The sender's side, for sending webhooks and for testing handlers.

pub(crate) mod draft;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use self::draft::Draft;
use crate::crypto::keyring::Keyring;
use crate::crypto::secret::Role;
use crate::errors::{Error, ErrorCode, ErrorKind, Reason};
use crate::providers::provider::Provider;
use crate::request::fields::MAX_SIGNATURES;
use crate::scheme::model::{Headers, Outgoing};
use crate::verifier::options::Options;

/// The headers to send with a body: names in lower case, and values. Mailgun and Adyen put their signature in the
/// body, so for them these are the JSON members to add.
pub type SignedHeaders = Vec<(&'static str, String)>;

/// Signs bodies as a provider would.
#[derive(Clone)]
pub struct Signer {
    pub(crate) provider: Arc<Provider>,
    pub(crate) keys: Keyring,
}

impl Signer {
    /// A Standard Webhooks signer, from a `whsec_` secret or a `whsk_` key.
    pub fn new(secret: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::with_options([secret], &Options::new())
    }

    /// A signer that sends one signature for each of `secrets`.
    pub fn with_options(secrets: impl IntoIterator<Item: AsRef<[u8]>>, options: &Options) -> Result<Self, Error> {
        let (provider, keys) = options.provider_and_keys(secrets, Role::Sign)?;
        if keys.secrets.len() > MAX_SIGNATURES {
            let problem = "is one too many: a receiver reads at most 32 signatures. Drop the old secrets.";
            return Err(Reason::Secret { position: MAX_SIGNATURES, problem }.into());
        }
        Ok(Self { provider, keys })
    }

    /// The provider's name, as it was chosen; `custom` for a description.
    pub fn provider(&self) -> &'static str {
        self.provider.name
    }

    /// The headers for `body`, with a new id and the current time.
    pub fn sign(&self, body: &[u8]) -> Result<SignedHeaders, Error> {
        self.sign_with(body, &Draft::new())
    }

    /// The headers for `body`, with a chosen id, time, URL or method.
    pub fn sign_with(&self, body: &[u8], draft: &Draft) -> Result<SignedHeaders, Error> {
        Ok(self.headers(body, draft)?.into_iter().map(|(name, value)| (lasting(&name), value)).collect())
    }

    pub(crate) fn headers(&self, body: &[u8], draft: &Draft) -> Result<Headers, Error> {
        let scheme = &self.provider.scheme;
        let request = Outgoing {
            body,
            id: &draft.checked_id()?,
            timestamp: draft.checked_timestamp()?,
            url: &scheme.signed_url(&draft.context)?,
            context: &draft.context,
            headers: draft.headers,
        };
        let mut headers = (scheme.engine.sign)(scheme, &self.keys, &request).map_err(as_callers_mistake)?;
        headers.extend(self.provider.fixed_headers.iter().cloned());
        Ok(headers)
    }
}

/// What a verifier would hold against a request is here the fault of whoever drafted it.
fn as_callers_mistake(error: Error) -> Error {
    match error.code().kind() {
        ErrorKind::Verification => Reason::Explained(ErrorCode::InvalidOption, error.to_string().into()).into(),
        _ => error,
    }
}

/// [`SignedHeaders`] has names that last for good, so each distinct one is kept once.
fn lasting(name: &str) -> &'static str {
    static KEPT: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.get(name).copied().unwrap_or_else(|| {
        let name = &*name.to_owned().leak();
        kept.insert(name);
        name
    })
}

impl fmt::Debug for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signer").field("provider", &self.provider.name).finish_non_exhaustive()
    }
}
