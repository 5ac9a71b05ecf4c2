//! `Verifier` and `verify_webhook`.

use hookseal::{Context, Options, host};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::arguments::{self, Optional};
use crate::body::Body;
use crate::clock::{given_or_now, time_for};
use crate::delivery::Delivery;
use crate::errors::{OrRaise, guard};
use crate::headers::Headers;
use crate::outcome::Outcome;

/// Whether a Standard Webhook is genuine and fresh. A Verifier is faster and says why not.
#[pyfunction]
#[pyo3(signature = (secret, headers, body, now=None))]
pub fn verify_webhook(
    secret: &Bound<'_, PyAny>,
    headers: &Bound<'_, PyAny>,
    body: &Bound<'_, PyAny>,
    now: Optional,
) -> PyResult<bool> {
    guard(|| {
        let verifier = hookseal::Verifier::with_options(arguments::secrets(secret)?, &Options::new()).ok();
        // Read even when the secret is bad, so that a wrong type always raises.
        let headers = Headers::of(headers, |name| verifier.as_ref().is_some_and(|it| host::reads_header(it, name)))?;
        let context = Context::new().at(given_or_now(body.py(), "now", now)?);
        Body::of(body)?.lend(body.py(), |bytes| {
            verifier.as_ref().is_some_and(|it| it.verify_with(headers.lines(), bytes, &context).is_ok())
        })
    })
}

/// Prepared keys and settings for one endpoint. Build it once and share it between threads.
#[pyclass(module = "hookseal", frozen)]
pub struct Verifier(
    // Boxed, since Python aligns objects to 16 bytes at most.
    pub Box<hookseal::Verifier>,
);

#[pymethods]
impl Verifier {
    #[new]
    #[pyo3(signature = (
        secrets, *, provider=None, scheme=None, tolerance=None, endpoint_id=None, verify_token=None, challenge=None,
        **unknown
    ))]
    #[pyo3(
        text_signature = "(secrets, *, provider=None, scheme=None, tolerance=None, endpoint_id=None, verify_token=None, challenge=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        secrets: &Bound<'_, PyAny>,
        provider: Optional,
        scheme: Optional,
        tolerance: Optional,
        endpoint_id: Optional,
        verify_token: Optional,
        challenge: Optional,
        unknown: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        guard(|| {
            let named = [
                ("provider", provider),
                ("scheme", scheme),
                ("tolerance", tolerance),
                ("endpoint_id", endpoint_id),
                ("verify_token", verify_token),
                ("challenge", challenge),
            ];
            let options = arguments::options(&named, unknown)?;
            Ok(Self(Box::new(hookseal::Verifier::with_options(arguments::secrets(secrets)?, &options).or_raise()?)))
        })
    }

    /// Returns the Delivery, or raises VerificationError. `body` must be the bytes as they came.
    #[pyo3(signature = (headers, body, now=None, url=None, method=None))]
    fn verify(
        &self,
        headers: &Bound<'_, PyAny>,
        body: &Bound<'_, PyAny>,
        now: Optional,
        url: Option<String>,
        method: Option<String>,
    ) -> PyResult<Delivery> {
        guard(|| {
            let headers = Headers::of(headers, |name| host::reads_header(&self.0, name))?;
            let context = context(time_for(body.py(), &self.0, now)?, &url, &method);
            let borrowed = Body::of(body)?;
            let verified = borrowed.lend(body.py(), |bytes| self.0.verify_with(headers.lines(), bytes, &context))?;
            Ok(Delivery::new(&verified.or_raise()?, body))
        })
    }

    /// What to answer to a request, handshakes and refusals included. It raises only for the application's mistake.
    #[pyo3(signature = (headers, body, now=None, url=None, method=None))]
    fn receive(
        &self,
        headers: &Bound<'_, PyAny>,
        body: &Bound<'_, PyAny>,
        now: Optional,
        url: Option<String>,
        method: Option<String>,
    ) -> PyResult<Outcome> {
        guard(|| {
            let headers = Headers::of(headers, |name| host::reads_header(&self.0, name))?;
            let context = context(time_for(body.py(), &self.0, now)?, &url, &method);
            let borrowed = Body::of(body)?;
            let outcome = borrowed.lend(body.py(), |bytes| self.0.receive(headers.lines(), bytes, &context))?;
            Outcome::new(outcome.or_raise()?, Some(&self.0), body)
        })
    }

    /// Tries the usual mistakes behind a refusal. It is slow, and is for a person who is debugging.
    #[pyo3(signature = (headers, body, now=None, url=None, method=None))]
    fn explain(
        &self,
        headers: &Bound<'_, PyAny>,
        body: &Bound<'_, PyAny>,
        now: Optional,
        url: Option<String>,
        method: Option<String>,
    ) -> PyResult<Explanation> {
        guard(|| {
            let headers = Headers::of(headers, |_| true)?;
            let context = context(time_for(body.py(), &self.0, now)?, &url, &method);
            let found = Body::of(body)?.lend(body.py(), |bytes| self.0.explain(headers.lines(), bytes, &context))?;
            found.map(|found| Explanation { code: found.code.as_str(), message: found.message }).or_raise()
        })
    }

    /// The value of the response header that answers an endpoint challenge.
    fn challenge_response(&self, challenge: &Bound<'_, PyAny>) -> PyResult<String> {
        guard(|| self.0.challenge_response(arguments::text("challenge", challenge)?).or_raise())
    }

    fn __repr__(&self) -> PyResult<String> {
        guard(|| Ok(format!("<hookseal.Verifier provider='{}'>", self.0.provider())))
    }
}

#[inline]
fn context<'a>(now: Option<i64>, url: &'a Option<String>, method: &'a Option<String>) -> Context<'a> {
    Context::new().at(now).url(url.as_deref()).method(method.as_deref())
}

/// Why a request does or does not verify.
#[pyclass(module = "hookseal", frozen, get_all)]
pub struct Explanation {
    /// The cause, for programs.
    code: &'static str,
    /// The cause and the fix, safe to log.
    message: String,
}

#[pymethods]
impl Explanation {
    fn __str__(&self) -> &str {
        &self.message
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        guard(|| Ok(format!("Explanation(code='{}', message={})", self.code, PyString::new(py, &self.message).repr()?)))
    }
}
