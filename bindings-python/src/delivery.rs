//! A request that verified.

use hookseal::host;
use pyo3::exceptions::{PyRecursionError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyString, PyType};
use pyo3::{IntoPyObjectExt, intern};

use crate::errors::{guard, raise};

/// A genuine event.
#[pyclass(module = "hookseal", frozen, generic, get_all)]
pub struct Delivery {
    /// The key for dropping repeats, where the provider has one.
    id: Option<Py<PyString>>,
    /// Whether there is an id and the signature covers it.
    id_signed: bool,
    /// Whether the signature covers the whole body. A few providers sign only some of its fields.
    body_signed: bool,
    /// The signed time in Unix seconds, where the provider signs one.
    timestamp: Option<i64>,
    /// The position of the first secret that matched, after splitting.
    key_index: usize,
    /// The object that was verified, not a copy.
    body: Py<PyAny>,
}

impl Delivery {
    #[inline]
    pub fn new(verified: &hookseal::Delivery, body: &Bound<'_, PyAny>) -> Self {
        Self {
            id: verified.id().map(|id| PyString::new(body.py(), id).unbind()),
            id_signed: verified.id_signed(),
            body_signed: verified.body_signed(),
            timestamp: verified.timestamp(),
            key_index: verified.key_index(),
            body: body.clone().unbind(),
        }
    }
}

#[pymethods]
impl Delivery {
    /// Parses the body, skipping a byte order mark. Raises VerificationError with the code `invalid_json`.
    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        guard(|| {
            parse(self.body.bind(py)).map_err(|failure| {
                let is_bad_json =
                    failure.is_instance_of::<PyValueError>(py) || failure.is_instance_of::<PyRecursionError>(py);
                if is_bad_json { raise(&host::invalid_json()) } else { failure }
            })
        })
    }

    /// Pickles name `_restore` and wait in queues, so its name and arguments stay as they are.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let body = match self.body.bind(py) {
            text if text.is_instance_of::<PyString>() => text.clone(),
            buffer => py.get_type::<PyBytes>().call1((buffer,))?,
        };
        let fields = (&self.id, self.id_signed, self.body_signed, self.timestamp, self.key_index, body);
        (py.get_type::<Self>().getattr("_restore")?, fields).into_bound_py_any(py)
    }

    #[classmethod]
    #[pyo3(name = "_restore")]
    fn restore(
        _class: &Bound<'_, PyType>,
        id: Option<Py<PyString>>,
        id_signed: bool,
        body_signed: bool,
        timestamp: Option<i64>,
        key_index: usize,
        body: Py<PyAny>,
    ) -> Self {
        Self { id, id_signed, body_signed, timestamp, key_index, body }
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let template = intern!(py, "Delivery(id={!r}, id_signed={!r}, timestamp={!r}, key_index={!r})");
        guard(|| {
            Ok(template.call_method1("format", (&self.id, self.id_signed, self.timestamp, self.key_index))?.unbind())
        })
    }
}

/// Decodes first, because `json.loads` would take bytes in UTF-16 and UTF-32 as well.
fn parse<'py>(body: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

    let py = body.py();
    let text = match body.is_instance_of::<PyString>() {
        true => body.clone(),
        false => PyString::from_encoded_object(&py.get_type::<PyBytes>().call1((body,))?, None, None)?.into_any(),
    };
    LOADS
        .import(py, "json", "loads")?
        .call1((text.call_method1(intern!(py, "removeprefix"), (intern!(py, "\u{feff}"),))?,))
}
