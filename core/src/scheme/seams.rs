//! Where the parts of a signed text meet. One text could be cut into several requests, which would then share a
//! signature; each check here leaves only the sender's own cut. The body may hold anything, so the text is read from
//! both ends towards it, and every part on the way must show where it stops.

use super::template::{Parts, Piece};
use crate::errors::{Name, Reason, Result};
use crate::request::json::without_byte_order_mark;
use crate::request::time::{Unit, starts_with_date};
use crate::request::url::Url;

/// None of these starts or ends with another.
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

#[derive(Default)]
pub(crate) struct Seams(Vec<Seam>);

#[derive(Clone, Copy, PartialEq)]
enum Side {
    BeforeBody,
    AfterBody,
}

enum Seam {
    TimeWidth(usize),
    KnownMethod,
    Url(Side),
    /// The URL's query, where an id or a header lies between it and the body.
    Query(Stop),
    /// A part that may be any text, and the name by which a refusal calls it.
    Text(Piece, Name, Stop, Side),
}

/// What ends a part that may be any text.
enum Stop {
    Literal(Box<str>),
    /// The literal, where ten digits follow it.
    LiteralAndTime(Box<str>),
    Date,
    /// The body's outer bracket.
    Json,
}

impl Seams {
    /// Nothing if some cut stays open whatever is checked. `name_of` names the id or a header.
    pub(super) fn of(pieces: &[Piece], unit: Unit, name_of: impl Fn(&Piece) -> Name) -> Option<Self> {
        let body = pieces.iter().position(|piece| *piece == Piece::Body)?;
        let towards_body = [
            (Side::BeforeBody, pieces[..=body].iter().collect::<Vec<_>>()),
            (Side::AfterBody, pieces[body..].iter().rev().collect()),
        ];
        let mut seams = Vec::new();
        for (side, run) in towards_body {
            for (at, &piece) in run.iter().enumerate() {
                let inner = &run[at + 1..];
                seams.extend(match piece {
                    Piece::Literal(_) | Piece::Body => None,
                    Piece::Time if is_set_apart(inner[0]) && run[..at].last().copied().is_none_or(is_set_apart) => None,
                    Piece::Time => unit.usual_width().map(Seam::TimeWidth),
                    // The application's own URL starts where the method ends.
                    Piece::Method if at == 0 && side == Side::BeforeBody && *inner[0] == Piece::Url => None,
                    Piece::Method => Some(Seam::KnownMethod),
                    Piece::Url => Some(match inner[0] {
                        Piece::Literal(text) if text.contains(|letter: char| letter <= ' ') => {
                            Seam::Text(Piece::Url, "url".into(), Stop::Literal(text.clone()), side)
                        }
                        Piece::Id | Piece::Header(_) | Piece::Url => return None,
                        _ if side == Side::BeforeBody && inner.iter().any(|piece| is_free_text(piece)) => {
                            Seam::Query(Stop::before(inner, unit, side)?)
                        }
                        _ => Seam::Url(side),
                    }),
                    Piece::Id | Piece::Header(_) => {
                        Some(Seam::Text(piece.clone(), name_of(piece), Stop::before(inner, unit, side)?, side))
                    }
                });
            }
        }
        Some(Self(seams))
    }

    pub(super) fn look_into_body(&self) -> bool {
        self.0.iter().any(|seam| !matches!(seam, Seam::TimeWidth(_) | Seam::KnownMethod))
    }

    #[inline]
    pub(super) fn check(&self, parts: &Parts) -> Result<()> {
        self.0.iter().try_for_each(|seam| seam.check(parts))
    }
}

fn is_free_text(piece: &Piece) -> bool {
    matches!(piece, Piece::Id | Piece::Header(_))
}

/// Whether a number beside it must end there.
fn is_set_apart(neighbour: &Piece) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    matches!(neighbour, Piece::Literal(text) if !text.starts_with(is_digit) && !text.ends_with(is_digit))
}

impl Stop {
    /// `inner` is what lies between a part and the body, nearest first, and then the body.
    fn before(inner: &[&Piece], unit: Unit, side: Side) -> Option<Self> {
        let is_date = unit.usual_width().is_none();
        // These have a known width, so what lies beyond them places them too.
        let skipped = inner.iter().take_while(|&&piece| *piece == Piece::Method || *piece == Piece::Time && !is_date);
        let skipped = skipped.count();
        match &inner[skipped..] {
            [Piece::Time, ..] | [Piece::Literal(_), Piece::Time, ..] if is_date => Some(Self::Date),
            [Piece::Literal(text), ..] if skipped > 0 && text.chars().all(char::is_alphanumeric) => None,
            [Piece::Literal(text), Piece::Time, ..] if skipped == 0 && side == Side::BeforeBody && text.len() == 1 => {
                is_set_apart(inner[0]).then(|| Self::LiteralAndTime(text.clone()))
            }
            [Piece::Literal(text), ..] => Some(Self::Literal(text.clone())),
            [Piece::Body] => Some(Self::Json),
            _ => None,
        }
    }

    /// What is wrong with `value`, ending the sentence "The x header ...".
    fn problem(&self, value: &[u8], side: Side) -> Option<&'static str> {
        let tails = || (0..value.len()).map(|start| &value[start..]);
        let (found, problem) = match self {
            Self::Literal(text) => {
                // With all but one byte of the literal beside it, so that an overlap shows too.
                let text = text.as_bytes();
                let joined = match side {
                    Side::BeforeBody => [value, &text[..text.len() - 1]].concat(),
                    Side::AfterBody => [&text[1..], value].concat(),
                };
                (
                    joined.windows(text.len()).any(|window| window == text),
                    "must not hold the text that sets it apart in what is signed",
                )
            }
            Self::LiteralAndTime(text) => (
                tails().filter_map(|tail| tail.strip_prefix(text.as_bytes())).any(starts_with_ten_digits),
                "must not hold the scheme's separator followed by ten digits",
            ),
            Self::Date => (tails().any(starts_with_date), "must not hold a date and time"),
            Self::Json => (value.iter().any(|byte| b"{}[]".contains(byte)), "must not hold a bracket or brace"),
        };
        found.then_some(problem)
    }
}

pub(crate) fn starts_with_ten_digits(text: &[u8]) -> bool {
    text.first_chunk::<10>().is_some_and(|ten| ten.iter().all(u8::is_ascii_digit))
}

impl Seam {
    fn check(&self, parts: &Parts) -> Result<()> {
        let message = match self {
            Self::TimeWidth(digits) if parts.time.len() != *digits => {
                "For this provider the timestamp must lie between the years 2001 and 2286. Check its unit."
            }
            Self::KnownMethod if !METHODS.iter().any(|method| method.eq_ignore_ascii_case(parts.method)) => {
                "This scheme signs the method, which must be GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS."
            }
            Self::Url(Side::BeforeBody) if url_runs_into_json(parts) => {
                "The url runs on into the JSON body, or the body into the url. Pass both as they were sent."
            }
            Self::Url(Side::AfterBody) if url_repeats_itself(parts.url) => {
                "The url holds its own address again, as if part of the body had moved there. Pass it as it was sent."
            }
            Self::Query(stop) if stop.problem(query(parts.url), Side::BeforeBody).is_some() => {
                "The url's query holds the text that ends it in what is signed, so the next part could have moved \
                 there. Give the sender a URL without it."
            }
            Self::Text(piece, name, stop, side) => match stop.problem(piece.value(parts), *side) {
                Some(problem) => return Err(Reason::MalformedHeader { header: name.clone(), problem }.into()),
                None if matches!(stop, Stop::Json) && !has_json_edge(parts.body, *side) => {
                    "This scheme joins a header to the body with nothing between, so the body must be a JSON object \
                     or array: nothing else shows where the two meet."
                }
                None => return Ok(()),
            },
            _ => return Ok(()),
        };
        Err(Reason::Unsignable(message).into())
    }
}

fn query(url: &str) -> &[u8] {
    Url::split(url).query.unwrap_or_default().as_bytes()
}

fn has_json_edge(body: &[u8], side: Side) -> bool {
    match side {
        Side::BeforeBody => matches!(without_byte_order_mark(body).trim_ascii_start(), [] | [b'{' | b'[', ..]),
        Side::AfterBody => matches!(body.trim_ascii_end(), [] | [.., b'}' | b']']),
    }
}

/// A sender chooses the URL's query, and so could move text between it and the JSON that follows.
fn url_runs_into_json(parts: &Parts) -> bool {
    let url_like = parts.body.iter().take_while(|byte| byte.is_ascii_graphic() && !b"{\"".contains(byte)).count();
    let url_in_body = url_like > 0 && parts.body[0] != b'[' && parts.body[url_like..].starts_with(b"{\"");
    url_in_body || parts.url.contains('{') || parts.url.ends_with('[')
}

/// The application chooses all before the query, so another cut needs that a second time.
fn url_repeats_itself(url: &str) -> bool {
    let parts = Url::split(url);
    parts.query.is_some_and(|query| query.contains(&Url { query: None, fragment: "", ..parts }.to_string()))
}
