//! The core's state machine and path rule, for `lib/hookseal/gate.rb` and the middleware.

use hookseal::host::{self, Step, Stream};
use magnus::{IntoValue, RModule, RString, Ruby, Value, function, method, prelude::*};

use crate::arguments::{self, Circumstances};
use crate::body::Body;
use crate::errors::{OrRaise, Result, guard};
use crate::headers::Headers;
use crate::results::{self, Decided};
use crate::verifier::Verifier;

#[magnus::wrap(class = "Hookseal::Native::Reading", free_immediately, size)]
struct Reading {
    core: host::Reading,
    explains: bool,
}

#[magnus::wrap(class = "Hookseal::Native::GuardedPath", free_immediately, size)]
struct GuardedPath(host::GuardedPath);

pub fn define(ruby: &Ruby, native: RModule) -> Result<()> {
    let reading = native.define_class("Reading", ruby.class_object())?;
    reading.define_singleton_method("new", function!(Reading::new, 3))?;
    reading.define_method("step", method!(Reading::step, 2))?;
    reading.define_method("decide", method!(Reading::decide, 5))?;
    for (name, stream) in [
        ("OPEN", Stream::Open),
        ("ENDED", Stream::Ended),
        ("ENDED_UNSURE", Stream::EndedUnsure),
        ("BROKEN", Stream::Broken),
        ("CONSUMED", Stream::Consumed),
        ("KEPT", Stream::Kept),
    ] {
        reading.const_set(name, stream as i64)?;
    }
    let path = native.define_class("GuardedPath", ruby.class_object())?;
    path.define_singleton_method("new", function!(GuardedPath::new, 2))?;
    path.define_method("cover?", method!(GuardedPath::covers, 2))
}

fn stream_of(ruby: &Ruby, number: i64) -> Result<Stream> {
    Stream::from_number(number).ok_or_else(host::invalid_argument).or_raise(ruby)
}

impl Reading {
    fn new(ruby: &Ruby, limit: u64, framing: Value, explains: bool) -> Result<Self> {
        guard(ruby, || {
            let core = host::Reading::new(limit, Headers::pick(ruby, framing, |_| true)?.lines());
            Ok(Self { core: core.explaining(explains), explains })
        })
    }

    /// How many more bytes to read, `nil` once the body is whole, or an Outcome.
    fn step(ruby: &Ruby, this: &Self, read: u64, stream: i64) -> Result<Option<Value>> {
        guard(ruby, || match this.core.step(read, stream_of(ruby, stream)?).or_raise(ruby)? {
            Step::Read(count) => Ok(Some(count.into_value_with(ruby))),
            Step::Judge => Ok(None),
            Step::Answer(answer) => results::outcome(ruby, None, answer).map(Some),
        })
    }

    fn decide(
        ruby: &Ruby,
        this: &Self,
        stream: i64,
        verifier: Option<&Verifier>,
        env: Value,
        body: Value,
        (url, query, method): (Value, Value, Value),
    ) -> Result<Value> {
        guard(ruby, || {
            let (stream, verifier) = (stream_of(ruby, stream)?, verifier.map(|verifier| &verifier.0));
            let is_wanted = |name: &[u8]| this.explains || verifier.is_some_and(|it| host::reads_header(it, name));
            let (body, headers) = (Body::new(ruby, body)?, Headers::pick(ruby, env, is_wanted)?);
            let query = arguments::optional_text(ruby, "query", query)?;
            let request = Circumstances { query, ..Circumstances::new(ruby, ruby.qnil().as_value(), url, method)? };
            let decided = body.hash(ruby, |bytes| {
                let outcome = this.core.decide(stream, verifier, headers.lines(), bytes, &request.context());
                outcome.map(|outcome| Decided::new(outcome, verifier))
            })?;
            decided.or_raise(ruby)?.into_outcome(ruby, &body)
        })
    }
}

impl GuardedPath {
    fn new(ruby: &Ruby, setting: Value, is_rails: bool) -> Result<Self> {
        guard(ruby, || {
            let setting = arguments::utf8_bytes(ruby, "path", setting)?;
            let path = host::GuardedPath::new(&String::from_utf8_lossy(&setting)).or_raise(ruby)?;
            Ok(Self(path.ending_at_hyphen(is_rails)))
        })
    }

    fn covers(ruby: &Ruby, this: &Self, script_name: RString, path_info: RString) -> Result<bool> {
        // SAFETY: Ruby does not run while the bytes are in use.
        let (root, rest) = unsafe { (script_name.as_slice(), path_info.as_slice()) };
        guard(ruby, || Ok(this.0.covers(&[root], &[root, rest].concat())))
    }
}
