//! The core's state machine and path rule, for the middleware and the decorators.

use hookseal::Context;
use hookseal::host::{self, Reading, Step, Stream};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{self, Optional};
use crate::body::Body;
use crate::clock::time_for;
use crate::errors::{OrRaise, exception, guard, raise, wrong_type};
use crate::headers::{Headers, Wanted};
use crate::outcome::Outcome;
use crate::verifier::Verifier;

/// A request whose body is being read.
#[pyclass(module = "hookseal._native")]
pub struct Incoming {
    reading: Reading,
    headers: Py<PyAny>,
    is_environ: bool,
    explains: bool,
    /// The first piece, which is often the only one, and then a `BytesIO` of them all.
    body: Py<PyAny>,
    size: u64,
    stream: Stream,
    /// How many more bytes to read at most; 0 once reading is over.
    #[pyo3(get)]
    wanted: u64,
    /// The outcome, where reading alone decides it.
    #[pyo3(get)]
    outcome: Option<Py<Outcome>>,
}

impl Incoming {
    fn step(&mut self, py: Python<'_>) -> PyResult<()> {
        self.wanted = 0;
        match self.reading.step(self.size, self.stream).or_raise()? {
            Step::Read(bytes) => self.wanted = bytes,
            Step::Judge => {}
            Step::Answer(answer) => self.outcome = Some(Py::new(py, Outcome::of_answer(py, answer)?)?),
        }
        Ok(())
    }
}

#[pymethods]
impl Incoming {
    #[new]
    fn new(headers: &Bound<'_, PyAny>, is_environ: bool, limit: u64, explains: bool) -> PyResult<Self> {
        guard(|| {
            let py = headers.py();
            let framing = lines(headers, is_environ, Reading::reads_header)?;
            let mut incoming = Self {
                reading: Reading::new(limit, framing.lines()).explaining(explains),
                headers: headers.clone().unbind(),
                is_environ,
                explains,
                body: PyBytes::new(py, b"").into_any().unbind(),
                size: 0,
                stream: Stream::Open,
                wanted: 0,
                outcome: None,
            };
            incoming.step(py).map(|()| incoming)
        })
    }

    #[getter]
    fn declared(&self) -> Option<u64> {
        self.reading.declared()
    }

    /// Adds a piece of the body, and says how the stream stands after it.
    fn take(&mut self, piece: &Bound<'_, PyAny>, stream: i64) -> PyResult<()> {
        guard(|| {
            let py = piece.py();
            self.stream = Stream::from_number(stream).ok_or_else(|| raise(&host::invalid_argument()))?;
            let size = piece.len()? as u64;
            if self.size == 0 && piece.is_exact_instance_of::<PyBytes>() {
                self.body = piece.clone().unbind();
            } else if size > 0 {
                if self.body.bind(py).is_instance_of::<PyBytes>() {
                    let first = std::mem::replace(&mut self.body, py.import("io")?.call_method0("BytesIO")?.unbind());
                    self.body.call_method1(py, intern!(py, "write"), (first,))?;
                }
                self.body.call_method1(py, intern!(py, "write"), (piece,))?;
            }
            self.size += size;
            self.step(py)
        })
    }

    fn decide(
        &self,
        py: Python<'_>,
        verifier: Optional,
        url: Option<String>,
        query: &[u8],
        method: String,
    ) -> PyResult<Outcome> {
        guard(|| {
            let wrong_result = |given| wrong_type("the verifier function's result", "a Verifier or None", given);
            let verifier = verifier.map(|given| given.cast::<Verifier>().map_err(|_| wrong_result(given)));
            let verifier = verifier.transpose()?.map(|verifier| &*verifier.get().0);
            let is_read = |name: &[u8]| verifier.is_some_and(|it| self.explains || host::reads_header(it, name));
            let headers = lines(self.headers.bind(py), self.is_environ, is_read)?;
            let now = verifier.map_or(Ok(None), |verifier| time_for(py, verifier, None))?;
            let query = String::from_utf8_lossy(query);
            let context = Context::new().at(now).url(url.as_deref()).query(&*query).method(&*method);
            let body = match self.body.bind(py) {
                whole if whole.is_instance_of::<PyBytes>() => whole.clone(),
                pieces => pieces.call_method0(intern!(py, "getvalue"))?,
            };
            let (borrowed, reading, stream) = (Body::of(&body)?, self.reading, self.stream);
            let outcome = borrowed.lend(py, |bytes| reading.decide(stream, verifier, headers.lines(), bytes, &context));
            Outcome::new(outcome?.or_raise()?, verifier, &body)
        })
    }
}

fn lines<'py>(headers: &Bound<'py, PyAny>, is_environ: bool, wanted: impl Wanted) -> PyResult<Headers<'py>> {
    if is_environ { Headers::of_environ(headers, wanted) } else { Headers::of(headers, wanted) }
}

/// A middleware's `path`.
#[pyclass(module = "hookseal._native", frozen)]
pub struct GuardedPath(host::GuardedPath);

#[pymethods]
impl GuardedPath {
    #[new]
    fn new(path: &Bound<'_, PyAny>) -> PyResult<Self> {
        guard(|| host::GuardedPath::new(&arguments::string("path", path)?).map(Self).or_raise())
    }

    fn covers(&self, roots: Vec<Bound<'_, PyAny>>, path: &Bound<'_, PyAny>) -> PyResult<bool> {
        guard(|| {
            let roots = roots.iter().map(|root| arguments::text("root_path", root)).collect::<PyResult<Vec<_>>>()?;
            let roots: Vec<_> = roots.iter().map(AsRef::as_ref).collect();
            Ok(self.0.covers(&roots, arguments::text("path", path)?.as_ref()))
        })
    }

    fn could_cover(&self, path: &Bound<'_, PyAny>) -> PyResult<bool> {
        guard(|| Ok(self.0.could_cover(arguments::text("path", path)?.as_ref())))
    }
}

#[pyfunction]
pub fn checked_limit(max_body_bytes: Optional) -> PyResult<u64> {
    let as_number = |given| arguments::number(given)?.ok_or_else(|| wrong_type("max_body_bytes", "int", given));
    guard(|| host::max_body_bytes(max_body_bytes.map(as_number).transpose()?).or_raise())
}

#[pyfunction]
pub fn websocket_refused(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    guard(|| exception(py, &host::websocket_refused()))
}
