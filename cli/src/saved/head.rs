//! The request line and headers, on their own or amid the output of `curl -v` or a log.

use crate::header::{self, Header};
use crate::mistake::{Mistake, Result};

const MAX_LINES: usize = 1000;
const CURL_MARGIN: &[u8] = b"> ";
const METHODS: [&str; 5] = ["POST", "GET", "PUT", "PATCH", "DELETE"];

#[derive(Default)]
pub struct Head<'a> {
    pub method: Option<String>,
    pub query: Option<String>,
    pub headers: Vec<Header>,
    /// Whether something stands before each line.
    pub has_margin: bool,
    /// What follows the empty line.
    pub rest: &'a [u8],
}

struct Line<'a> {
    number: usize,
    text: &'a [u8],
    rest: &'a [u8],
}

struct RequestLine<'a> {
    prefix: &'a [u8],
    method: &'a str,
    target: &'a str,
}

/// Whether the file has a request line, or starts with headers.
pub fn is_in(file: &[u8]) -> bool {
    let lines = first_lines(file);
    let first = lines.iter().find(|line| !line.text.trim_ascii().is_empty());
    find_request_line(&lines).is_some() || first.is_some_and(|line| is_header(line.text))
}

pub fn parse(file: &[u8]) -> Result<Head<'_>> {
    let lines = first_lines(file);
    let Some((line, request)) = find_request_line(&lines) else { return without_request_line(&lines) };

    // A log may put its prefix before every line or the first alone, and curl's progress meter may precede its own.
    let following = &lines[line.number..];
    let is_margin = |prefix: &&[u8]| following.first().is_some_and(|next| starts_like(next.text, prefix));
    let head = headers(following, [request.prefix, CURL_MARGIN].into_iter().find(is_margin).unwrap_or_default())?;
    if head.headers.is_empty() {
        return Err(Mistake::new(format!(
            "No header follows the request line, line {}. Remove the empty lines that a paste put between them.",
            line.number
        )));
    }
    let query = request.target.split_once('?').map(|(_, query)| query.to_owned());
    Ok(Head { method: Some(request.method.to_owned()), query, ..head })
}

fn first_lines(mut rest: &[u8]) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    while !rest.is_empty() && lines.len() < MAX_LINES {
        let text;
        (text, rest) = split_line(rest);
        lines.push(Line { number: lines.len() + 1, text, rest });
    }
    lines
}

/// The first line without its LF or CRLF, and what follows it.
pub fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    let (line, rest) = match bytes.iter().position(|&byte| byte == b'\n') {
        Some(end) => (&bytes[..end], &bytes[end + 1..]),
        None => (bytes, &[][..]),
    };
    (line.strip_suffix(b"\r").unwrap_or(line), rest)
}

/// A log's prefix before JSON, such as `INFO:` or a time, would pass for a header's name.
fn is_header(line: &[u8]) -> bool {
    header::parse(line.strip_prefix(b":").unwrap_or(line))
        .is_some_and(|(name, value)| !value.contains(&b'{') && !name.as_str().starts_with(|c: char| c.is_ascii_digit()))
}

fn find_request_line<'a, 'l>(lines: &'l [Line<'a>]) -> Option<(&'l Line<'a>, RequestLine<'a>)> {
    // What follows a block of headers is a body, even if it quotes a request.
    let starts_with_header = lines.first().is_some_and(|line| header::parse(line.text).is_some());
    let mut candidates = lines.iter().take_while(|line| !(starts_with_header && line.text.is_empty()));
    candidates.find_map(|line| Some((line, request_line(line.text)?)))
}

fn request_line(line: &[u8]) -> Option<RequestLine<'_>> {
    let (before, version) = str::from_utf8(line).ok()?.trim_end().rsplit_once(" HTTP/")?;
    let (before, target) = before.rsplit_once(' ')?;
    let (method, prefix) = METHODS.iter().find_map(|method| Some((method, before.strip_suffix(method)?)))?;
    let is_version = version.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_version.then_some(RequestLine { prefix: prefix.as_bytes(), method, target })
}

fn without_request_line<'a>(lines: &[Line<'a>]) -> Result<Head<'a>> {
    let lines = &lines[lines.iter().take_while(|line| line.text.trim_ascii().is_empty()).count()..];
    let holds = |text: &[u8], part: &[u8]| text.windows(part.len()).any(|window| window == part);
    let first = lines.first().map_or(&[][..], |line| line.text);

    let problem = if holds(first, b"\r") {
        "The request file's lines end with CR alone. Save it with LF or CRLF line ends."
    } else if holds(first, b" HTTP/") && holds(first, b"\\n") {
        "The request is on one line, with its line ends written as \\n, as a log escapes it. Save it unescaped, or pass \
         its parts with -H and --body."
    } else if header::parse(first.strip_prefix(b":").unwrap_or(first)).is_some() {
        return headers(lines, &[]);
    } else {
        "The request file has no request line, such as \"POST /webhooks HTTP/1.1\", and is not headers, a curl command, \
         a tool's JSON or a page of GitHub's. To verify a body alone, pass it with --body and its headers with -H."
    };
    Err(Mistake::new(problem))
}

fn headers<'a>(lines: &[Line<'a>], margin: &[u8]) -> Result<Head<'a>> {
    let mut head = Head { has_margin: !margin.is_empty(), ..Head::default() };
    for line in lines {
        let text = if starts_like(line.text, margin) { &line.text[margin.len()..] } else { &[] };
        head.rest = line.rest;
        if text.trim_ascii().is_empty() {
            return Ok(head);
        }
        // Tools show HTTP/2's request line as ":method" and the like.
        if text.starts_with(b":") {
            continue;
        }
        head.headers.push(header::parse(text).ok_or_else(|| {
            Mistake::new(format!(
                "Line {} of the request file is not a header (name: value). Join a line that was wrapped, and keep an \
                 empty line between the headers and the body.",
                line.number
            ))
        })?);
    }
    if !head.rest.is_empty() {
        return Err(Mistake::new(format!("The headers do not end within the limit of {MAX_LINES} lines.")));
    }
    Ok(head)
}

/// The digits of a log's prefix change from line to line.
fn starts_like(line: &[u8], prefix: &[u8]) -> bool {
    let is_alike = |(a, b): (&u8, &u8)| a == b || a.is_ascii_digit() && b.is_ascii_digit();
    line.len() >= prefix.len() && line.iter().zip(prefix).all(is_alike)
}
