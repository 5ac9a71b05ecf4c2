//! `Hookseal::Native::Signer`.

use hookseal::{Draft, host};
use magnus::{RHash, RModule, Ruby, Value, function, method, prelude::*};

use crate::arguments::{self, optional_text};
use crate::body::Body;
use crate::errors::{OrRaise, Result, guard};
use crate::headers::Headers;

#[magnus::wrap(class = "Hookseal::Native::Signer", free_immediately, size)]
struct Signer(hookseal::Signer);

pub fn define(ruby: &Ruby, native: RModule) -> Result<()> {
    let class = native.define_class("Signer", ruby.class_object())?;
    class.define_singleton_method("new", function!(Signer::new, 2))?;
    class.define_method("provider", method!(Signer::provider, 0))?;
    class.define_method("sign", method!(Signer::sign, 6))
}

impl Signer {
    fn new(ruby: &Ruby, secrets: Value, options: RHash) -> Result<Self> {
        guard(ruby, || {
            let (secrets, options) = (arguments::secrets(ruby, secrets)?, arguments::options(ruby, options)?);
            hookseal::Signer::with_options(&secrets, &options).map(Self).or_raise(ruby)
        })
    }

    fn provider(&self) -> &'static str {
        self.0.provider()
    }

    #[expect(clippy::too_many_arguments, reason = "Ruby passes each keyword by position")]
    fn sign(
        ruby: &Ruby,
        this: &Self,
        body: Value,
        id: Value,
        time: Value,
        url: Value,
        method: Value,
        others: Value,
    ) -> Result<RHash> {
        guard(ruby, || {
            let body = Body::new(ruby, body)?;
            let id = optional_text(ruby, "id", id)?;
            let url = optional_text(ruby, "url", url)?;
            let method = optional_text(ruby, "method", method)?;
            let timestamp = arguments::unix_seconds(ruby, "timestamp", time)?;
            let others = if others.is_nil() { None } else { Some(Headers::pick(ruby, others, |_| true)?) };
            let as_text = |(name, value)| Some((str::from_utf8(name).ok()?, str::from_utf8(value).ok()?));
            let others: Vec<_> = others.iter().flat_map(Headers::lines).filter_map(as_text).collect();
            let draft = Draft::new().id(id.as_deref()).timestamp(timestamp).url(url.as_deref());
            let draft = draft.method(method.as_deref()).headers(&others);
            let headers = body.hash(ruby, |bytes| host::sign(&this.0, bytes, &draft))?.or_raise(ruby)?;
            Ok(ruby.hash_from_iter(headers.iter().map(|(name, value)| (&**name, &**value))))
        })
    }
}
