//! What `send` and `probe` share: their options, and the making of a request as the provider would make it.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use hookseal::{Context, Delivery, Draft, SignedHeaders, Signer, Verifier, host};
use reqwest::Url;
use serde_json::{Map, Value};

use crate::client::{self, Client};
use crate::endpoint::Endpoint;
use crate::header::{self, Header};
use crate::mistake::Result;
use crate::sample::{self, Sample};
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
    /// One more header, or a content-type other than application/json; repeat it for each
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

#[derive(Clone)]
pub struct Request {
    pub target: String,
    pub headers: SignedHeaders,
    pub body: Vec<u8>,
    signed_url: String,
}

pub struct Sender {
    pub client: Client,
    pub event: Event,
    pub secrets: Vec<String>,
    pub signer: Signer,
    /// A correct receiver of the same provider and secrets.
    pub verifier: Verifier,
    url: String,
    public_url: String,
}

impl Sender {
    pub fn new(target: &Target, endpoint: &Endpoint) -> Result<Self> {
        let secrets = endpoint.secrets()?;
        let signer = Signer::with_options(&secrets, &endpoint.options())?;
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
            client: Client::new(&url, &target.header, target.timeout)?,
            verifier: host::verifier_of(&signer),
            public_url: target.public_url.clone().unwrap_or_else(|| url.to_string()),
            url: url.into(),
            event,
            secrets,
            signer,
        })
    }

    /// The event, with this id and time in it where the provider keeps them in the body.
    pub fn stamped_body(&self, id: &str, timestamp: i64) -> Vec<u8> {
        let body = match &self.event {
            Event::Sample(sample) => sample.body(id, timestamp),
            Event::Own(body) => body.clone(),
        };
        let id = host::body_id_field(&self.verifier).map(|name| (name.to_owned(), Value::from(id)));
        let time = host::body_time_field(&self.verifier, timestamp)
            .and_then(|(name, time)| Some((name.to_owned(), time.parse().ok()?)));
        if id.is_none() && time.is_none() {
            return body;
        }
        let Ok(mut members) = serde_json::from_slice::<Map<_, _>>(&body) else { return body };
        members.extend(id.into_iter().chain(time));
        Value::from(members).to_string().into_bytes()
    }

    pub fn request(&self, signer: &Signer, body: Vec<u8>, id: &str, timestamp: i64) -> Result<Request> {
        let signed_url = host::url_for_body(&self.verifier, &self.public_url, &body);
        let headers = signer.sign_with(&body, &Draft::new().id(id).timestamp(timestamp).url(&*signed_url))?;
        Ok(Request { target: host::url_for_body(&self.verifier, &self.url, &body), headers, body, signed_url })
    }

    /// What a correct receiver makes of the request.
    pub fn verdict<'a>(&self, request: &'a Request) -> std::result::Result<Delivery<'a>, hookseal::Error> {
        self.verifier.verify_with(&request.headers, &request.body, &Context::new().url(&*request.signed_url))
    }
}

/// It need only differ from those of other runs.
pub fn new_id() -> String {
    format!("evt_test{:016x}", RandomState::new().hash_one(()))
}
