//! What to do with a request.

use hookseal::Answer;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::delivery::Delivery;
use crate::errors::{exception, guard};

/// What to answer, and the event if the request is a genuine one.
#[pyclass(module = "hookseal", frozen, generic)]
pub struct Outcome {
    /// The Delivery of a genuine event, else None.
    #[pyo3(get)]
    delivery: Option<Py<Delivery>>,
    /// Why the request is refused, else None. It is for the log, never for the sender.
    #[pyo3(get)]
    error: Option<Py<PyAny>>,
    answer: Answer,
}

impl Outcome {
    pub fn of_answer(py: Python<'_>, answer: Answer) -> PyResult<Self> {
        let error = answer.cause.as_ref().map(|cause| exception(py, cause).map(Bound::unbind)).transpose()?;
        Ok(Self { delivery: None, error, answer })
    }

    pub fn new(
        outcome: hookseal::Outcome,
        verifier: Option<&hookseal::Verifier>,
        body: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        match outcome {
            hookseal::Outcome::Answer(answer) => Self::of_answer(body.py(), answer),
            hookseal::Outcome::Deliver(verified) => {
                let delivery = Some(Py::new(body.py(), Delivery::new(&verified, body))?);
                Ok(Self { delivery, error: None, answer: verifier.expect("only a verifier delivers").success() })
            }
        }
    }
}

#[pymethods]
impl Outcome {
    /// The HTTP status. For an event it is the success that the provider wants.
    #[getter]
    fn status(&self) -> u16 {
        self.answer.status
    }

    /// The response's headers, with names in lower case.
    #[getter]
    fn headers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.answer.headers.iter().map(|(name, value)| (name, value)).into_py_dict(py)
    }

    /// The response's body.
    #[getter]
    fn body(&self) -> &[u8] {
        self.answer.body.as_bytes()
    }

    /// Leaves the headers out: a handshake's may hold a secret.
    fn __repr__(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let template = pyo3::intern!(py, "Outcome(status={!r}, delivery={!r}, error={!r})");
        guard(|| Ok(template.call_method1("format", (self.answer.status, &self.delivery, &self.error))?.unbind()))
    }
}
