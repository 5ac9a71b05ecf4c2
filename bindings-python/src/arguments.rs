//! Converts secrets, options and times.

use hookseal::{Options, host};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyBytes, PyDict, PyFloat, PyInt, PyMapping, PyString};

use crate::errors::{OrRaise, wrong_type};
use crate::headers::is_list_or_tuple;
use crate::text::Text;

/// An argument for which `None` means the default.
pub type Optional<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

pub fn secrets<'py>(given: &Bound<'py, PyAny>) -> PyResult<Vec<Text<'py>>> {
    if is_list_or_tuple(given) {
        given.try_iter()?.map(|one| secret(&one?)).collect()
    } else {
        Ok(vec![secret(given)?])
    }
}

/// `bytes` is refused because it could mean either the secret's text or the decoded key.
fn secret<'py>(given: &Bound<'py, PyAny>) -> PyResult<Text<'py>> {
    if given.is_none() {
        return Ok(Text::of_bytes(PyBytes::new(given.py(), b"")));
    }
    Text::of_str(given.cast().map_err(|_| wrong_type("a secret", "str", given))?)
}

/// `named` are the options in the constructor's signature, and `unknown` is its `**kwargs`.
pub fn options(named: &[(&str, Optional)], unknown: Option<&Bound<'_, PyDict>>) -> PyResult<Options> {
    let mut options = Options::new();
    for &(name, value) in named {
        let Some(value) = value else { continue };
        let text = match name {
            "scheme" => scheme(value)?,
            "tolerance" => tolerance(value)?.to_string(),
            "challenge" => value.cast::<PyBool>().map_err(|_| wrong_type(name, "bool", value))?.is_true().to_string(),
            _ => string(name, value)?,
        };
        options.set(name, &text);
    }
    for (name, _) in unknown.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        options.set(&name.str()?.to_string_lossy(), "");
    }
    Ok(options)
}

pub fn string(name: &str, given: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(given.cast::<PyString>().map_err(|_| wrong_type(name, "str", given))?.to_string_lossy().into_owned())
}

pub fn text<'py>(name: &str, given: &Bound<'py, PyAny>) -> PyResult<Text<'py>> {
    Text::of(given)?.ok_or_else(|| wrong_type(name, "str or bytes", given))
}

fn scheme(given: &Bound<'_, PyAny>) -> PyResult<String> {
    let py = given.py();
    if given.is_instance_of::<PyString>() {
        return string("scheme", given);
    }
    let mapping = given.cast::<PyMapping>().map_err(|_| wrong_type("scheme", "JSON text or a dict", given))?;
    let as_dict = [("default", py.get_type::<PyDict>())].into_py_dict(py)?;
    py.import("json")?.call_method("dumps", (mapping,), Some(&as_dict))?.extract()
}

fn tolerance(given: &Bound<'_, PyAny>) -> PyResult<f64> {
    match number(given)? {
        Some(seconds) => Ok(seconds),
        None if is_from_datetime(given, "timedelta")? => given.call_method0("total_seconds")?.extract(),
        None => Err(wrong_type("tolerance", "a number of seconds or a timedelta", given)),
    }
}

#[inline]
pub fn unix_seconds(name: &str, given: &Bound<'_, PyAny>) -> PyResult<i64> {
    if given.is_exact_instance_of::<PyInt>()
        && let Ok(seconds) = given.extract()
    {
        return Ok(seconds);
    }
    let seconds = match number(given)? {
        Some(seconds) => seconds,
        None if is_from_datetime(given, "datetime")? => given.call_method0("timestamp")?.extract()?,
        None => return Err(wrong_type(name, "Unix seconds or a datetime", given)),
    };
    host::unix_seconds(seconds).or_raise()
}

/// Nothing unless `given` is an `int` or a `float`. A `bool` is neither here.
pub fn number(given: &Bound<'_, PyAny>) -> PyResult<Option<f64>> {
    if given.is_instance_of::<PyBool>() || !(given.is_instance_of::<PyInt>() || given.is_instance_of::<PyFloat>()) {
        return Ok(None);
    }
    let beyond_floats = |_| given.lt(0).map(|negative| if negative { f64::NEG_INFINITY } else { f64::INFINITY });
    given.extract().or_else(beyond_floats).map(Some)
}

fn is_from_datetime(given: &Bound<'_, PyAny>, class: &str) -> PyResult<bool> {
    given.is_instance(&given.py().import(intern!(given.py(), "datetime"))?.getattr(class)?)
}
