//! The bodies that an editor, a shell or text-mode I/O could have turned into this one.

use crate::request::json::BYTE_ORDER_MARK;

pub(super) fn any_original(body: &[u8], was_signed: impl Fn(&[u8]) -> bool) -> bool {
    let (other_mark, own_mark, text) = match body.strip_prefix(BYTE_ORDER_MARK) {
        Some(text) => (&b""[..], BYTE_ORDER_MARK, text),
        None => (BYTE_ORDER_MARK, &b""[..], body),
    };
    let mut texts = vec![text.to_vec(), with_line_ends(text, b"\n"), with_line_ends(text, b"\r\n")];
    texts.dedup();
    texts.iter().any(|text| {
        let endings: [(&[u8], &[u8]); 4] = [(text, b""), (text, b"\n"), (text, b"\r\n"), (without_line_end(text), b"")];
        let signed_with = |mark: &[u8]| endings.iter().any(|(text, end)| was_signed(&[mark, text, end].concat()));
        signed_with(own_mark) || signed_with(other_mark)
    })
}

fn with_line_ends(text: &[u8], end: &[u8]) -> Vec<u8> {
    let mut rewritten = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        rewritten.extend(without_line_end(line));
        if line.ends_with(b"\n") {
            rewritten.extend(end);
        }
    }
    rewritten
}

fn without_line_end(text: &[u8]) -> &[u8] {
    text.strip_suffix(b"\r\n").or(text.strip_suffix(b"\n")).unwrap_or(text)
}
