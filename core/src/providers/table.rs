//! The built-in providers: one file each in `descriptions/`, read when its name is first asked for.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::exceptions::EXCEPTIONS;
use super::provider::{EventType, Handshake, Provider, Success};
use crate::errors::{Reason, Result};
use crate::request::names::Names;
use crate::request::time::Tolerance;
use crate::scheme::reader;
use crate::scheme::table::{Table, refuse};

/// Each name and its file's text. `build.rs` lists them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/descriptions.rs"));

/// These hold no secret and never change, so every verifier of a provider shares one.
static READ: [OnceLock<Result<Arc<Provider>>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];

const FIELDS: [&str; 14] = [
    "like",
    "scheme",
    "code",
    "tolerance",
    "retries_for",
    "handshake",
    "success",
    "refuses_silently",
    "methods",
    "type",
    "event_headers",
    "fixed_headers",
    "sends_several",
    "other_secrets",
];

/// Every name that the `provider` option takes. The first is the default.
pub fn providers() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name)
}

pub(crate) fn find(name: Option<&str>) -> Result<Arc<Provider>> {
    let index = position(name.unwrap_or(FILES[0].0))?;
    READ[index].get_or_init(|| read(index).map(Arc::new)).clone()
}

fn position(name: &str) -> Result<usize> {
    providers().position(|known| known == name).ok_or_else(|| Reason::UnknownProvider(probably_meant(name)).into())
}

#[cold]
fn probably_meant(given: &str) -> Option<&'static str> {
    let given = given.trim().get(..32).unwrap_or(given.trim()).to_ascii_lowercase();
    let distances = providers().map(|name| (strsim::osa_distance(&given, name), name));
    distances.filter(|(distance, name)| *distance <= name.len() / 4).min().map(|(_, name)| name)
}

fn read(index: usize) -> Result<Provider> {
    let (name, text) = FILES[index];
    let file = Table::read(text, name, &FIELDS)?;
    let mut provider = match file.text("like")? {
        Some(other) => read(position(&other)?)?,
        None => described(&file)?,
    };
    provider.name = name;
    read_habits(&mut provider, &file)?;
    Ok(provider)
}

fn described(file: &Table<'static>) -> Result<Provider> {
    let (mut scheme, mut description) = match file.raw("scheme") {
        Some(text) => (reader::read(text)?, Ok(text)),
        None => (reader::plain(Names::of_signatures([])), Err("it has no description")),
    };
    if let Some(exception) = file.choice("code", EXCEPTIONS)? {
        (exception.adapt)(&mut scheme);
        description = Err(exception.why);
    }
    Ok(Provider { description, default_tolerance: None, event_type: None, ..Provider::custom(scheme) })
}

/// A field that is absent stays as it is in the provider that this one is like.
fn read_habits(provider: &mut Provider, file: &Table) -> Result<()> {
    let list = |field| file.texts(field).map(|texts| texts.into_iter().map(Cow::into_owned));
    provider.default_tolerance = number(file, "tolerance")?.map(Tolerance::either_way).or(provider.default_tolerance);
    // A retry that keeps its first time is older, never newer.
    if let Some((tolerance, seconds)) = provider.default_tolerance.as_mut().zip(number(file, "retries_for")?) {
        tolerance.past = seconds;
    }
    provider.handshake = file.choice("handshake", &Handshake::NAMES)?.or(provider.handshake);
    if let Some(header) = provider.handshake.and_then(Handshake::header) {
        provider.scheme.names.add(header);
    }
    provider.refuses_silently |= file.raw("refuses_silently") == Some("true");
    provider.sends_several |= file.raw("sends_several") == Some("true");
    provider.methods.extend(list("methods")?);
    provider.other_secrets.extend(list("other_secrets")?);
    provider.event_headers.extend(list("event_headers")?.map(|name| name.to_ascii_lowercase()));
    for line in list("fixed_headers")? {
        let (name, value) = line.split_once(": ").ok_or_else(|| file.wrong("fixed_headers", "lines of Name: value"))?;
        provider.fixed_headers.push((name.to_ascii_lowercase().into(), value.to_owned()));
    }
    if let Some(text) = file.raw("success") {
        let success = Table::read(text, "success", &["status", "content_type", "body"])?;
        provider.success = Success {
            status: number(&success, "status")?.ok_or_else(|| success.wrong("status", "given"))?,
            content_type: success.text("content_type")?.map(Cow::into_owned),
            body: success.text("body")?.unwrap_or_default().into_owned(),
        };
    }
    if let Some(text) = file.raw("type") {
        let place = Table::read(text, "type", &["header", "field"])?;
        let names = |field| place.texts(field).map(|texts| texts.into_iter().map(Cow::into_owned).collect::<Vec<_>>());
        provider.event_type = Some(match (names("header")?, names("field")?) {
            (headers, fields) if fields.is_empty() => EventType::Headers(headers),
            (headers, fields) if headers.is_empty() => EventType::Fields(fields),
            _ => return Err(refuse("type must have exactly one of header and field.")),
        });
    }
    Ok(())
}

fn number<T: std::str::FromStr>(table: &Table, field: &str) -> Result<Option<T>> {
    table.raw(field).map(|raw| raw.parse().map_err(|_| table.wrong(field, "a whole number"))).transpose()
}
