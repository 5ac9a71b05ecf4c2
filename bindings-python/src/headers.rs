//! Reads header lines from whatever a framework hands over.

use std::ptr::null_mut;

use pyo3::ffi::PyDict_Next;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::errors::wrong_type;
use crate::text::{NotUtf8, Text};

/// Says whether a header's name matters.
pub trait Wanted: Fn(&[u8]) -> bool + Copy {}

impl<F: Fn(&[u8]) -> bool + Copy> Wanted for F {}

/// Names and values. They stay valid even if another thread changes the collection that they came from.
pub struct Headers<'py>(Vec<(Text<'py>, Text<'py>)>);

impl<'py> Headers<'py> {
    /// The lines whose names are `wanted`. Entries that are neither text nor whole numbers are passed over.
    #[inline]
    pub fn of(headers: &Bound<'py, PyAny>, wanted: impl Wanted) -> PyResult<Self> {
        let mut lines = Self(Vec::new());
        if let Ok(dict) = headers.cast_exact() {
            lines.add_dict(dict, wanted)?;
        } else if is_list_or_tuple(headers) {
            lines.add_pairs(headers, wanted)?;
        } else {
            lines.add_object(headers, wanted)?;
        }
        Ok(lines)
    }

    /// The same from a WSGI environ, which holds more than headers, and gives each byte of them as a character.
    pub fn of_environ(environ: &Bound<'py, PyAny>, wanted: impl Wanted) -> PyResult<Self> {
        let is_header = |name: &[u8]| name.starts_with(b"HTTP_") || name.starts_with(b"CONTENT_");
        let mut lines = Self::of(environ, |name| is_header(name) && wanted(name))?;
        for (_, value) in lines.0.iter_mut().filter(|(_, value)| !value.as_ref().is_ascii()) {
            let text = String::from_utf8_lossy(value.as_ref());
            let bytes: Vec<_> = text.chars().map(|each| each.try_into().unwrap_or(b'?')).collect();
            *value = Text::of_bytes(PyBytes::new(environ.py(), &bytes));
        }
        Ok(lines)
    }

    /// Frameworks' header classes are not all mappings, but each has an `items()` that gives every line. For the three
    /// commonest that costs more than the whole verification, so they are read in a quicker public way.
    fn add_object(&mut self, headers: &Bound<'py, PyAny>, wanted: impl Wanted) -> PyResult<()> {
        let py = headers.py();
        if headers.is_instance_of::<PyString>() || headers.is_instance_of::<PyBytes>() {
            return Err(not_headers(headers));
        }
        let class = headers.get_type();
        let (module, name) = (Text::of_str(&class.module()?)?, Text::of_str(&class.qualname()?)?);
        match (module.as_ref(), name.as_ref()) {
            (b"starlette.datastructures", b"Headers") => self.add_pairs(&headers.getattr(intern!(py, "raw"))?, wanted),
            (b"werkzeug.datastructures.headers", b"EnvironHeaders") => {
                let environ = headers.getattr(intern!(py, "environ"))?;
                match environ.cast() {
                    Ok(dict) => self.add_dict(dict, wanted),
                    Err(_) => self.add_object(&environ, wanted),
                }
            }
            (b"django.http.request", b"HttpHeaders") => self.add_by_lookup(headers, wanted),
            _ => match headers.getattr_opt(intern!(py, "items"))? {
                Some(items) => self.add_pairs(&items.call0()?, wanted),
                None => self.add_pairs(headers, wanted),
            },
        }
    }

    /// PyO3's iterator takes a reference to every name and value, and in the stable ABI each costs two calls.
    #[inline]
    fn add_dict(&mut self, dict: &Bound<'py, PyDict>, wanted: impl Wanted) -> PyResult<()> {
        let (mut position, mut name, mut value) = (0, null_mut(), null_mut());
        // SAFETY: `dict` is a live dict and the GIL is held. A change to it between calls only skips or repeats entries.
        while unsafe { PyDict_Next(dict.as_ptr(), &mut position, &mut name, &mut value) } != 0 {
            // SAFETY: the dict keeps both alive until Python code runs, and none does before we own them.
            let [name, value] = [name, value].map(|each| unsafe { Borrowed::from_ptr(dict.py(), each) });
            match Text::peek(&name) {
                Ok(Some(text)) if !wanted(text) => {}
                Ok(Some(_)) => self.add(&name.to_owned(), &value.to_owned(), |_: &[u8]| true)?,
                Ok(None) => self.add(&name.to_owned(), &value.to_owned(), wanted)?,
                // Making the error may have run the collector, so the entry may be gone. It was no header's name.
                Err(NotUtf8) => {}
            }
        }
        Ok(())
    }

    fn add_pairs(&mut self, pairs: &Bound<'py, PyAny>, wanted: impl Wanted) -> PyResult<()> {
        for pair in pairs.try_iter().map_err(|_| not_headers(pairs))? {
            if let Some((name, value)) = split(&pair?)? {
                self.add(&name, &value, wanted)?;
            }
        }
        Ok(())
    }

    fn add_by_lookup(&mut self, mapping: &Bound<'py, PyAny>, wanted: impl Wanted) -> PyResult<()> {
        for name in mapping.try_iter()? {
            let name = name?;
            if Text::of(&name)?.is_some_and(|text| wanted(text.as_ref())) {
                self.add(&name, &mapping.get_item(&name)?, wanted)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, name: &Bound<'py, PyAny>, value: &Bound<'py, PyAny>, wanted: impl Wanted) -> PyResult<()> {
        let Some(name_text) = Text::of(name)?.filter(|name| wanted(name.as_ref())) else { return Ok(()) };
        if let Some(value) = value_text(value)? {
            self.0.push((name_text, value));
        } else if is_list_or_tuple(value) {
            for line in value.try_iter()? {
                self.0.extend(Text::of(name)?.zip(value_text(&line?)?));
            }
        }
        Ok(())
    }

    pub fn lines(&self) -> &[(Text<'py>, Text<'py>)] {
        &self.0
    }
}

#[inline]
fn value_text<'py>(value: &Bound<'py, PyAny>) -> PyResult<Option<Text<'py>>> {
    Ok(Text::of(value)?.or_else(|| digits(value)))
}

#[cold]
fn digits<'py>(value: &Bound<'py, PyAny>) -> Option<Text<'py>> {
    let digits = match value.cast::<PyFloat>() {
        Ok(float) => (float.value().fract() == 0.0).then(|| float.value().to_string())?,
        Err(_) if value.is_instance_of::<PyBool>() => return None,
        Err(_) => value.cast::<PyInt>().ok()?.extract::<i128>().ok()?.to_string(),
    };
    Some(Text::of_bytes(PyBytes::new(value.py(), digits.as_bytes())))
}

pub fn is_list_or_tuple(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>()
}

fn split<'py>(pair: &Bound<'py, PyAny>) -> PyResult<Option<(Bound<'py, PyAny>, Bound<'py, PyAny>)>> {
    Ok(match (pair.cast::<PyTuple>(), pair.cast::<PyList>()) {
        (Ok(pair), _) if pair.len() == 2 => Some((pair.get_item(0)?, pair.get_item(1)?)),
        (_, Ok(pair)) if pair.len() == 2 => Some((pair.get_item(0)?, pair.get_item(1)?)),
        _ => None,
    })
}

fn not_headers(given: &Bound<'_, PyAny>) -> PyErr {
    wrong_type("headers", "a mapping or a list of (name, value) pairs", given)
}
