//! What `send` and `probe` share: their options, and the making of a request as the provider would make it.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use hookseal::{Context, Delivery, Draft, Options, SignedHeaders, Signer, Verifier, host};
use reqwest::Url;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, HOST, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use crate::client::{self, Client};
use crate::endpoint::Endpoint;
use crate::header::{self, Header};
use crate::mistake::Result;
use crate::request::Request;
use crate::sample::{self, Sample};
use crate::vendor::Vendor;
use crate::{input, output, time};

#[derive(clap::Args)]
pub struct Target {
    /// The endpoint to post to
    #[arg(value_parser = client::parse_url)]
    url: Url,
    /// A built-in Typizer or Lingo.dev event [default: run.succeeded; translation.completed for --provider lingo]
    #[arg(long, value_name = "TYPE", value_parser = PossibleValuesParser::new(sample::names()))]
    event: Option<String>,
    /// Your own event, in place of a built-in one; - for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "event")]
    body: Option<PathBuf>,
    /// One more header, another content-type, or the value of a header that the scheme signs; repeat it for each
    #[arg(short = 'H', long, value_name = "NAME: VALUE", value_parser = header::parse_argument)]
    header: Vec<Header>,
    /// The URL that the endpoint verifies against, for a provider that signs it [default: URL]
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// How long to wait for an answer
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = time::parse_timeout)]
    timeout: Duration,
}

pub enum Event {
    Sample(&'static Sample),
    Own(Vec<u8>),
}

/// An event and what the signer made of it, which a probe may change before they become a request.
pub struct Signed {
    pub event: Vec<u8>,
    /// Headers, or for a few vendors members of the body.
    pub proof: SignedHeaders,
    url: String,
    signed_url: String,
}

pub struct Sender {
    pub client: Client,
    pub event: Event,
    pub options: Options,
    pub secrets: Vec<String>,
    pub signer: Signer,
    pub vendor: Vendor,
    /// A correct receiver of the same provider and secrets.
    pub verifier: Verifier,
    /// The user's own. They replace others of the same name.
    headers: Vec<Header>,
    url: Url,
    public_url: String,
}

impl Sender {
    pub fn new(target: &Target, endpoint: &Endpoint) -> Result<Self> {
        let (options, secrets) = (endpoint.options()?, endpoint.secrets()?);
        let signer = Signer::with_options(&secrets, &options)?;
        let event = match &target.body {
            Some(path) => {
                let body = input::body(path)?;
                input::body_encoding_note(&body).inspect(|note| output::note(note));
                Event::Own(body)
            }
            None => Event::Sample(sample::choose(target.event.as_deref(), signer.provider())),
        };
        let mut url = target.url.clone();
        url.set_fragment(None);
        Ok(Self {
            client: Client::new(&url, target.timeout)?,
            verifier: host::verifier_of(&signer),
            vendor: Vendor::named(signer.provider()),
            headers: target.header.clone(),
            public_url: target.public_url.clone().unwrap_or_else(|| url.to_string()),
            url,
            event,
            options,
            secrets,
            signer,
        })
    }

    /// The event, with this id and time in it where the provider keeps them in the body.
    pub fn stamped_body(&self, id: &str, timestamp: i64) -> Vec<u8> {
        let body = match &self.event {
            Event::Sample(sample) => self.vendor.sample(id, timestamp).unwrap_or_else(|| sample.body(id, timestamp)),
            Event::Own(body) => body.clone(),
        };
        let id = host::body_id_field(&self.verifier).map(|path| (path, Value::from(id)));
        let time = host::body_time_field(&self.verifier, timestamp)
            .map(|(path, json)| (path, json.parse().expect("the core writes a time as JSON")));
        if id.is_none() && time.is_none() {
            return body;
        }
        let Ok(mut event @ Value::Object(_)) = serde_json::from_slice(&body) else { return body };
        for (path, value) in id.into_iter().chain(time) {
            *path.split('.').fold(&mut event, member) = value;
        }
        event.to_string().into_bytes()
    }

    pub fn sign(&self, signer: &Signer, event: Vec<u8>, id: &str, timestamp: i64) -> Result<Signed> {
        let signed_url = host::url_for_body(&self.verifier, &self.public_url, &event);
        // A scheme may sign headers that HTTP itself adds.
        let length = event.len().to_string();
        let implied =
            [("content-type", self.vendor.content_type()), ("host", self.host()), ("content-length", &length)];
        let headers: Vec<_> = header::as_text(&self.headers).chain(implied).collect();
        let draft = Draft::new().id(id).timestamp(timestamp).url(&*signed_url).headers(&headers);
        let proof = signer.sign_with(&event, &draft)?;
        Ok(Signed { url: host::url_for_body(&self.verifier, self.url.as_str(), &event), event, proof, signed_url })
    }

    pub fn request(&self, signed: &Signed) -> Result<Request> {
        let (proof, body) = self.vendor.assemble(&signed.proof, &signed.event)?;
        let value = |bytes: &[u8]| HeaderValue::from_bytes(bytes).expect("-H and the core refuse control characters");
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(self.vendor.content_type()))]);
        let proof = proof.iter().map(|(name, text)| (HeaderName::from_static(name), value(text.as_bytes())));
        headers.extend(proof.collect::<HeaderMap>());
        headers.extend(self.headers.iter().map(|(name, bytes)| (name.clone(), value(bytes))).collect::<HeaderMap>());
        // A scheme may sign these, and a probe cannot leave them out or keep a length that no longer fits.
        headers.insert(CONTENT_LENGTH, body.len().into());
        headers.entry(HOST).or_insert_with(|| value(self.host().as_bytes()));
        Ok(Request { url: signed.url.clone(), headers, body, signed_url: signed.signed_url.clone() })
    }

    fn host(&self) -> &str {
        self.url.authority().rsplit('@').next().unwrap_or_default()
    }

    /// What a correct receiver makes of the request.
    pub fn verdict<'a>(&self, request: &'a Request) -> std::result::Result<Delivery<'a>, hookseal::Error> {
        self.verifier.verify_with(&request.headers, &request.body, &Context::new().url(&*request.signed_url))
    }
}

/// The member of that name, in an object that is made if there is none.
fn member<'a>(parent: &'a mut Value, name: &str) -> &'a mut Value {
    if !parent.is_object() {
        *parent = Value::Null;
    }
    &mut parent[name]
}

/// It need only differ from those of other runs.
pub fn new_id() -> String {
    format!("evt_test{:016x}", RandomState::new().hash_one(()))
}
