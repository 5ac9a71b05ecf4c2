//! One `name: value` line, from `-H` or a saved request.

use reqwest::header::HeaderName;

pub type Header = (HeaderName, Vec<u8>);

pub fn parse(line: &[u8]) -> Option<Header> {
    let colon = line.iter().position(|&byte| byte == b':')?;
    let name = HeaderName::from_bytes(line[..colon].trim_ascii()).ok()?;
    Some((name, line[colon + 1..].trim_ascii().to_vec()))
}

pub fn find<'a>(headers: &'a [Header], wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name == wanted).and_then(|(_, value)| str::from_utf8(value).ok())
}

/// Those that a signer can take, which are text.
pub fn as_text(headers: &[Header]) -> impl Iterator<Item = (&str, &str)> {
    headers.iter().filter_map(|(name, value)| Some((name.as_str(), str::from_utf8(value).ok()?)))
}

pub fn parse_argument(text: &str) -> Result<Header, &'static str> {
    parse(text.as_bytes())
        .filter(|(_, value)| !value.iter().any(|byte| byte.is_ascii_control() && *byte != b'\t'))
        .ok_or("write one header as 'name: value', in quotes and on one line")
}
