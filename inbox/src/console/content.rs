//! A body and its headers, laid out for reading.

use serde::de::IgnoredAny;

use super::text::{counted, visible};

/// A browser is slow with more.
const SHOWN_BYTES: usize = 200 * 1024;
const DEEPEST_INDENT: usize = 24;

/// A class of the style sheet, or none, and its text.
type Piece = (&'static str, String);

pub struct Content {
    pub headers: Vec<(String, String)>,
    pub size: String,
    /// What it was laid out as.
    pub form: Option<&'static str>,
    pub pieces: Vec<Piece>,
    pub remark: Option<&'static str>,
}

impl Content {
    pub fn new(headers: Vec<(String, String)>, body: &[u8]) -> Self {
        let is_form =
            |(name, value): &(String, String)| name == "content-type" && value.contains("x-www-form-urlencoded");
        let text = str::from_utf8(body).ok();
        let (form, mut layout) = (text.and_then(|text| form_of(text, headers.iter().any(is_form))), Layout::default());
        match form {
            Some(JSON) => layout.json(text.unwrap_or_default()),
            Some(_) => layout.fields(body),
            None => layout.push("", text.unwrap_or_default()),
        }
        let remark = match text {
            None => Some("It is not UTF-8 text, and may be compressed. Download it to see it."),
            Some("") => Some("The body is empty."),
            Some(_) => layout.is_cut.then_some("This is only the start. The download has all of it."),
        };
        Self { headers, size: counted(body.len(), "byte"), form, pieces: layout.pieces, remark }
    }
}

const JSON: &str = "JSON";

fn form_of(text: &str, is_called_a_form: bool) -> Option<&'static str> {
    if serde_json::from_str::<IgnoredAny>(text).is_ok() { Some(JSON) } else { is_called_a_form.then_some("a form") }
}

#[derive(Default)]
struct Layout {
    pieces: Vec<Piece>,
    bytes: usize,
    is_cut: bool,
}

impl Layout {
    fn push(&mut self, class: &'static str, text: &str) {
        let shown = &text[..text.floor_char_boundary(SHOWN_BYTES - self.bytes)];
        self.is_cut |= shown.len() < text.len();
        self.bytes += shown.len();
        match self.pieces.last_mut() {
            _ if shown.is_empty() => {}
            Some((last, text)) if *last == class => text.push_str(&visible(shown)),
            _ => self.pieces.push((class, visible(shown))),
        }
    }

    fn fields(&mut self, body: &[u8]) {
        for (name, value) in form_urlencoded::parse(body) {
            if self.is_cut {
                break;
            }
            for (class, text) in [("name", &*name), ("", " = "), ("string", &value), ("", "\n")] {
                self.push(class, text);
            }
        }
    }

    /// Changes only the space between tokens. Parsing would round numbers, sort names and drop repeated ones.
    fn json(&mut self, valid: &str) {
        let (mut rest, mut depth, mut previous) = (valid.trim_start(), 0, "");
        while !rest.is_empty() && !self.is_cut {
            let (token, after) = rest.split_at(token_length(rest));
            rest = after.trim_start();
            let (was_opened, closes) = (matches!(previous, "{" | "["), matches!(token, "}" | "]"));
            depth = depth + usize::from(was_opened) - usize::from(closes);
            if was_opened != closes || previous == "," {
                self.push("", &format!("\n{}", "  ".repeat(depth.min(DEEPEST_INDENT))));
            }
            match token {
                ":" => self.push("", ": "),
                "{" | "[" | "}" | "]" | "," => self.push("", token),
                _ if rest.starts_with(':') => self.push("name", token),
                _ => self.push(if token.starts_with('"') { "string" } else { "literal" }, token),
            }
            previous = token;
        }
    }
}

fn token_length(json: &str) -> usize {
    if json.starts_with(['{', '[', '}', ']', ',', ':']) {
        return 1;
    }
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
    values.next().and_then(Result::ok).map_or(json.len(), |_| values.byte_offset())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(content_type: &str, body: &str) -> String {
        let headers = vec![("content-type".into(), content_type.into())];
        Content::new(headers, body.as_bytes()).pieces.into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn json_keeps_its_numbers_order_and_repeats() {
        let body = r#" {"z":12345678901234567890123.10,"a":[ ],"a":[true,{"\"},":"\\"}]} "#;
        let laid_out = r#"{
  "z": 12345678901234567890123.10,
  "a": [],
  "a": [
    true,
    {
      "\"},": "\\"
    }
  ]
}"#;
        assert_eq!(shown("text/plain", body), laid_out);
    }

    #[test]
    fn a_form_has_a_line_for_each_field() {
        assert_eq!(shown("application/x-www-form-urlencoded", "To=%2B1&Body=a+b"), "To = +1\nBody = a b\n");
    }

    #[test]
    fn deep_or_long_bodies_are_cut() {
        for body in ["[".repeat(500_000) + &"]".repeat(500_000), "é".repeat(500_000), "[".repeat(500_000)] {
            assert!((SHOWN_BYTES - 4..=SHOWN_BYTES).contains(&shown("application/json", &body).len()));
        }
    }
}
