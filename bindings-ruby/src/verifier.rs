//! `Hookseal::Native::Verifier`.

use hookseal::host;
use magnus::value::StaticSymbol;
use magnus::{RHash, RModule, Ruby, Value, function, method, prelude::*};

use crate::arguments::{self, Circumstances};
use crate::body::Body;
use crate::errors::{OrRaise, Result, guard};
use crate::headers::Headers;
use crate::results::{self, Decided, Verified};

#[magnus::wrap(class = "Hookseal::Native::Verifier", free_immediately, size)]
pub struct Verifier(pub hookseal::Verifier);

pub fn define(ruby: &Ruby, native: RModule) -> Result<()> {
    native.define_singleton_method("verify_webhook", function!(verify_webhook, 4))?;
    let class = native.define_class("Verifier", ruby.class_object())?;
    class.define_singleton_method("new", function!(Verifier::new, 2))?;
    class.define_method("provider", method!(Verifier::provider, 0))?;
    class.define_method("verify", method!(Verifier::verify, 5))?;
    class.define_method("explain", method!(Verifier::explain, 5))?;
    class.define_method("receive", method!(Verifier::receive, 5))?;
    class.define_method("challenge_response", method!(Verifier::challenge_response, 1))
}

fn verify_webhook(ruby: &Ruby, secret: Value, headers: Value, body: Value, now: Value) -> Result<bool> {
    guard(ruby, || {
        let body = Body::new(ruby, body)?;
        let context = hookseal::Context::new().at(arguments::unix_seconds(ruby, "now", now)?);
        let secrets = arguments::secrets(ruby, secret)?;
        let verifier = hookseal::Verifier::with_options(&secrets, &hookseal::Options::new()).ok();
        let verifier = verifier.as_ref();
        // Read even when the secret is bad, so that a wrong type always raises.
        let headers = Headers::pick(ruby, headers, |name| verifier.is_some_and(|it| host::reads_header(it, name)))?;
        body.hash(ruby, |bytes| verifier.is_some_and(|it| it.verify_with(headers.lines(), bytes, &context).is_ok()))
    })
}

impl Verifier {
    fn new(ruby: &Ruby, secrets: Value, options: RHash) -> Result<Self> {
        guard(ruby, || {
            let (secrets, options) = (arguments::secrets(ruby, secrets)?, arguments::options(ruby, options)?);
            hookseal::Verifier::with_options(&secrets, &options).map(Self).or_raise(ruby)
        })
    }

    fn provider(&self) -> &'static str {
        self.0.provider()
    }

    fn verify(
        ruby: &Ruby,
        this: &Self,
        headers: Value,
        body: Value,
        now: Value,
        url: Value,
        method: Value,
    ) -> Result<Value> {
        guard(ruby, || {
            let (body, headers) = (Body::new(ruby, body)?, this.pick(ruby, headers)?);
            let request = Circumstances::new(ruby, now, url, method)?;
            let verdict = body.hash(ruby, |bytes| {
                this.0.verify_with(headers.lines(), bytes, &request.context()).map(Verified::from)
            })?;
            results::delivery(ruby, verdict.or_raise(ruby)?, &body)
        })
    }

    fn explain(
        ruby: &Ruby,
        this: &Self,
        headers: Value,
        body: Value,
        now: Value,
        url: Value,
        method: Value,
    ) -> Result<(StaticSymbol, String)> {
        guard(ruby, || {
            let (body, headers) = (Body::new(ruby, body)?, Headers::pick(ruby, headers, |_| true)?);
            let request = Circumstances::new(ruby, now, url, method)?;
            let found =
                body.hash(ruby, |bytes| this.0.explain(headers.lines(), bytes, &request.context()))?.or_raise(ruby)?;
            Ok((ruby.sym_new(found.code.as_str()), found.message))
        })
    }

    fn receive(
        ruby: &Ruby,
        this: &Self,
        headers: Value,
        body: Value,
        now: Value,
        url: Value,
        method: Value,
    ) -> Result<Value> {
        guard(ruby, || {
            let (body, headers) = (Body::new(ruby, body)?, this.pick(ruby, headers)?);
            let request = Circumstances::new(ruby, now, url, method)?;
            let decided = body.hash(ruby, |bytes| {
                let outcome = this.0.receive(headers.lines(), bytes, &request.context());
                outcome.map(|outcome| Decided::new(outcome, Some(&this.0)))
            })?;
            decided.or_raise(ruby)?.into_outcome(ruby, &body)
        })
    }

    fn challenge_response(ruby: &Ruby, this: &Self, challenge: Value) -> Result<String> {
        guard(ruby, || this.0.challenge_response(arguments::utf8_bytes(ruby, "challenge", challenge)?).or_raise(ruby))
    }

    #[inline]
    fn pick(&self, ruby: &Ruby, headers: Value) -> Result<Headers> {
        Headers::pick(ruby, headers, |name| host::reads_header(&self.0, name))
    }
}
