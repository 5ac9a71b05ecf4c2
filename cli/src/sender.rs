//! What `send` and `probe` share: their options, and the making of a request as the provider would make it.

use std::time::Duration;

use hookseal::{Delivery, Draft, Options, SignedRequest, Signer, Verifier, host};
use reqwest::Url;
use reqwest::header::{CONTENT_LENGTH, HOST, HeaderMap, HeaderName, HeaderValue};

use crate::client::{self, Client};
use crate::endpoint::Endpoint;
use crate::event::{self, Event, Letter};
use crate::header::{self, Header};
use crate::mistake::Result;
use crate::request::{Request, with_query};
use crate::stamp::Stamp;
use crate::{time, vendor};

type Outcome<T> = std::result::Result<T, hookseal::Error>;

#[derive(clap::Args)]
pub struct Target {
    /// The endpoint to post to
    #[arg(value_parser = client::parse_url)]
    url: Url,
    #[command(flatten)]
    event: event::Args,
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

pub struct Sender {
    pub client: Client,
    pub event: Event,
    pub options: Options,
    pub secrets: Vec<String>,
    pub signer: Signer,
    /// A correct receiver of the same provider and secrets.
    pub verifier: Verifier,
    /// The user's own. They replace others of the same name.
    headers: Vec<Header>,
    /// Both without their query.
    url: Url,
    public_url: String,
    query: String,
}

impl Sender {
    pub fn new(target: &Target, endpoint: &Endpoint) -> Result<Self> {
        let options = endpoint.options()?;
        let secrets = endpoint.signing_secrets(&options)?;
        let signer = Signer::with_options(&secrets, &options)?;
        let verifier = host::verifier_of(&signer);
        let event = Event::new(&target.event, &verifier, &endpoint.account)?;
        let mut url = target.url.clone();
        url.set_fragment(None);
        let public_url = target.public_url.clone().unwrap_or_else(|| url.to_string());
        // As at the endpoint, the public URL's query counts only for a request that has none.
        let query = url.query().or(host::query_of(public_url.as_ref())).unwrap_or_default().to_owned();
        url.set_query(None);
        Ok(Self {
            client: Client::new(&url, target.timeout)?,
            verifier,
            headers: target.header.clone(),
            public_url: with_query(&public_url, ""),
            url,
            query,
            event,
            options,
            secrets,
            signer,
        })
    }

    pub fn letter(&self, id: Option<&str>, timestamp: i64) -> Result<Letter> {
        self.event.letter(&self.signer, &self.verifier, id, timestamp)
    }

    pub fn sign(&self, signer: &Signer, letter: &Letter) -> Result<SignedRequest> {
        self.with_draft(letter, |draft| Ok(signer.sign_request(&letter.event, draft)?))
    }

    /// The user's own event, changed no more than its proof and the stamp need.
    pub fn sign_own(&self, letter: &Letter, stamp: &Stamp) -> Result<SignedRequest> {
        self.with_draft(letter, |draft| stamp.sign(&self.signer, &letter.event, draft, Some(&self.public_url)))
    }

    /// Refuses an option that does not show in what was signed.
    pub fn check(&self, letter: &Letter, request: &Request) -> Result<()> {
        let context = request.context().at(letter.timestamp);
        let sent = self.verifier.verify_with(&request.headers, &request.body, &context);
        sent.map_or(Ok(()), |delivery| self.event.check(letter, &delivery))
    }

    pub fn with_draft<T>(&self, letter: &Letter, sign: impl Fn(&Draft) -> Result<T>) -> Result<T> {
        let url = with_query(&self.public_url, &self.query);
        let draft = Draft::new().id(letter.id.as_deref()).timestamp(letter.timestamp).url(&*url);
        // A scheme may sign headers that HTTP itself adds, and those depend on what the signer makes of the event.
        let implied = |name: &str| host::reads_header(&self.verifier, name.as_ref());
        let headers = |content_type, length| {
            let all = [("content-type", content_type), ("host", self.host()), ("content-length", length)];
            let vendors = letter.headers.iter().map(|(name, value)| (&**name, &**value));
            let mut headers = Vec::from_iter(header::as_text(&self.headers));
            for (name, value) in vendors.chain(all.into_iter().filter(|(name, _)| implied(name))) {
                headers.extend(headers.iter().all(|(given, _)| *given != name).then_some((name, value)));
            }
            headers
        };
        let (content_type, mut length) = (host::content_type_of(&letter.event), letter.event.len().to_string());
        if implied("content-length") {
            let trial = self.signer.sign_request(&letter.event, &draft.headers(&headers(content_type, "0")))?;
            length = trial.body.len().to_string();
        }
        sign(&draft.headers(&headers(content_type, &length)))
    }

    /// The request that someone would send who has no secret.
    pub fn unsigned(&self, mut signed: SignedRequest, letter: &Letter) -> SignedRequest {
        if host::signature_header_names(&self.verifier).is_empty() {
            signed.body.clone_from(&letter.event);
        }
        signed.headers = vec![("content-type".into(), host::content_type_of(&signed.body).into())];
        signed.query.clone_from(&self.query);
        signed
    }

    pub fn request(&self, signed: &SignedRequest) -> Request {
        let spelled = |name: &str| vendor::header_name(self.signer.provider(), name);
        let name = |name: &str| HeaderName::try_from(spelled(name)).expect("the core checks the names of headers");
        let value = |bytes: &[u8]| HeaderValue::from_bytes(bytes).expect("-H and the core refuse control characters");
        let mut headers =
            HeaderMap::from_iter(signed.headers.iter().map(|(it, text)| (name(it), value(text.as_ref()))));
        headers.extend(self.headers.iter().map(|(name, bytes)| (name.clone(), value(bytes))).collect::<HeaderMap>());
        // A scheme may sign these, and a probe cannot leave them out or keep a length that no longer fits.
        headers.insert(CONTENT_LENGTH, signed.body.len().into());
        headers.entry(HOST).or_insert_with(|| value(self.host().as_bytes()));
        let [url, signed_url] = [self.url.as_str(), &self.public_url].map(|url| with_query(url, &signed.query));
        Request { url, headers, body: signed.body.clone(), signed_url }
    }

    fn host(&self) -> &str {
        self.url.authority().rsplit('@').next().unwrap_or_default()
    }

    /// What a correct receiver makes of the request.
    pub fn verdict<'a>(&self, request: &'a Request) -> Outcome<Delivery<'a>> {
        self.verifier.verify_with(&request.headers, &request.body, &request.context())
    }
}
