//! From a whole request to an event, or to the answer that it gets instead.

use hookseal::{Answer, Context, Outcome, Verifier};
use hyper::HeaderMap;

use crate::error::Result;
use crate::event::{Arrival, Event, Headers};
use crate::settings::Source;
use crate::time::Millis;

const QUERY_HEADER: &str = "hookseal-query";

/// A request whose body is read.
pub struct Sent {
    pub tenant: Option<String>,
    pub arrived_at: Millis,
    pub method: String,
    pub query: Option<String>,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

pub enum Verdict {
    Genuine(Event),
    Answered(Answer),
}

impl Sent {
    pub fn context<'a>(&'a self, url: Option<&'a str>) -> Context<'a> {
        Context::new().at(self.arrived_at / 1000).url(url).query(self.query.as_deref()).method(&*self.method)
    }

    /// A genuine request's body moves into its event. An unknown tenant has no verifier.
    pub fn judge(&mut self, source: &Source, verifier: Option<&Verifier>) -> Result<Verdict> {
        let Some(verifier) = verifier else { return Ok(Verdict::Answered(Answer::unknown_endpoint())) };
        let url = source.public_url(self.tenant.as_deref());
        let delivery = match verifier.receive(&self.headers, &self.body, &self.context(url.as_deref()))? {
            Outcome::Deliver(delivery) => delivery,
            Outcome::Answer(answer) => return Ok(Verdict::Answered(answer)),
        };
        let (sender_id, is_id_signed) = (delivery.id().map(str::to_owned), delivery.id_signed());
        let arrival = Arrival {
            source: &source.name,
            tenant: self.tenant.as_deref(),
            sender_id: sender_id.as_deref(),
            is_id_signed,
            event_type: None,
            order_value: None,
            received_at: self.arrived_at,
            headers: self.passed_headers(source),
            body: std::mem::take(&mut self.body),
        };
        Event::new(arrival).map(Verdict::Genuine)
    }

    fn passed_headers(&self, source: &Source) -> Headers {
        let mut headers = Headers::default();
        for name in &source.passed_headers {
            self.headers.get_all(name).iter().for_each(|value| headers.push(name.as_str(), value.as_bytes()));
        }
        if let Some(query) = &self.query {
            headers.push(QUERY_HEADER, query.as_bytes());
        }
        headers
    }
}
