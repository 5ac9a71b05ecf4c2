//! Forms and query strings, decoded to bytes: a lossy decoding would let two forms sign alike.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};

use super::json;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The bytes that a name or value stands for, one at a time.
pub(crate) fn decoded(text: &[u8]) -> impl Iterator<Item = u8> {
    let words = text.split(|&byte| byte == b'+').enumerate();
    words.flat_map(|(index, word)| (index > 0).then_some(b' ').into_iter().chain(percent_decode(word)))
}

pub(crate) fn decode(text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    bytes.extend(text.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }));
    if memchr::memchr(b'%', text).is_some() { percent_decode(&bytes).collect() } else { bytes }
}

/// Each name and value as it is written, in order. Between two `&` with nothing between them, both are empty.
pub(crate) fn raw_fields(form: &[u8]) -> impl Iterator<Item = [&[u8]; 2]> {
    form.split(|&byte| byte == b'&').map(|field| {
        let mut halves = field.splitn(2, |&byte| byte == b'=');
        [halves.next().unwrap_or_default(), halves.next().unwrap_or_default()]
    })
}

pub(crate) fn fields(form: &[u8]) -> impl Iterator<Item = [Vec<u8>; 2]> {
    raw_fields(form).map(|field| field.map(decode))
}

/// The value of a field that is there exactly once.
pub(crate) fn only(form: &[u8], name: &str) -> Option<Vec<u8>> {
    only_where(form, |found| decoded(found).eq(name.bytes()))
}

/// [`only`] for a body that may be no form at all. The path `a.b` also finds `a[b]`.
pub(crate) fn only_at(body: &[u8], path: &str) -> Option<Vec<u8>> {
    let as_path = |name| decoded(name).filter(|&byte| byte != b']').map(|byte| if byte == b'[' { b'.' } else { byte });
    has_only_names(body).then(|| only_where(body, |name| as_path(name).eq(path.bytes())))?
}

/// XML or text can hold a link with a query, whose parameters are not the body's fields.
fn has_only_names(body: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"%+-._~*[]".contains(byte));
    raw_fields(body).all(|[name, _]| is_name(name))
}

pub(crate) fn is_form(body: &[u8]) -> bool {
    !json::starts_as_container(body) && body.contains(&b'=') && has_only_names(body)
}

/// Whether no parser can take it for anything else. The content type is not signed, and with line breaks an unsigned
/// field could hold a multipart body, whose fields the application would read.
pub(crate) fn is_only_a_form(body: &[u8]) -> bool {
    is_form(body) && memchr::memchr2(b'\r', b'\n', body.trim_ascii_end()).is_none()
}

/// What a sender would call this body.
pub fn content_type_of(body: &[u8]) -> &'static str {
    if is_form(body) { "application/x-www-form-urlencoded" } else { "application/json" }
}

/// Whether some parser takes a name, as it is written, for `wanted`. PHP turns dots and spaces into
/// underscores, drops leading spaces, and ends a name at a bracket or a zero.
pub(crate) fn passes_for(written: &[u8], wanted: &str) -> bool {
    let fold = |byte: u8| if b". ".contains(&byte) { b'_' } else { byte.to_ascii_lowercase() };
    let ends = |byte: &u8| *byte == 0 || *byte == b'[' && !wanted.contains('[');
    decoded(written)
        .skip_while(|&byte| byte == b' ')
        .take_while(|byte| !ends(byte))
        .map(fold)
        .eq(wanted.bytes().map(fold))
}

pub(crate) fn escaped(text: &[u8]) -> String {
    percent_encode(text, ESCAPED).to_string()
}

/// The form with this field last, and no other of its name.
pub(crate) fn with_field(form: &str, name: &str, value: &[u8]) -> String {
    let is_other =
        |field: &&str| raw_fields(field.as_bytes()).any(|[own, _]| !own.is_empty() && !passes_for(own, name));
    let field = format!("{}={}", escaped(name.as_bytes()), escaped(value));
    Vec::from_iter(form.split('&').filter(is_other).chain([&*field])).join("&")
}

fn only_where<'a>(form: &'a [u8], is_wanted: impl Fn(&'a [u8]) -> bool) -> Option<Vec<u8>> {
    let mut values = raw_fields(form).filter(|[name, _]| is_wanted(name)).map(|[_, value]| value);
    values.next().filter(|_| values.next().is_none()).map(decode)
}

/// The value of a form's field as it is written, if the form has no other.
pub(crate) fn sole<'a>(body: &'a [u8], name: &str) -> Option<&'a [u8]> {
    body.strip_prefix(name.as_bytes())?.strip_prefix(b"=").filter(|value| memchr::memchr(b'&', value).is_none())
}
