//! Forms and query strings, decoded to bytes: a lossy decoding would let two forms sign alike.

use percent_encoding::percent_decode;

pub(crate) fn decode(text: &[u8]) -> Vec<u8> {
    let spaced: Vec<u8> = text.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    percent_decode(&spaced).collect()
}

/// Each name and value, in order. Between two `&` with nothing between them, both are empty.
pub(crate) fn fields(form: &[u8]) -> impl Iterator<Item = [Vec<u8>; 2]> {
    form.split(|&byte| byte == b'&').map(|field| {
        let mut halves = field.splitn(2, |&byte| byte == b'=').map(decode);
        [halves.next().unwrap_or_default(), halves.next().unwrap_or_default()]
    })
}

/// The value of a field that is there exactly once.
pub(crate) fn only(form: &[u8], name: &str) -> Option<Vec<u8>> {
    let mut values = fields(form).filter(|[found, _]| found == name.as_bytes()).map(|[_, value]| value);
    values.next().filter(|_| values.next().is_none())
}
