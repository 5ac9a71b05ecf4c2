//! Tells a compressed body by its first bytes, or by what its sender says.

pub(crate) fn is_gzip(body: &[u8]) -> bool {
    body.starts_with(b"\x1f\x8b")
}

/// `content_encoding` is that header's value.
pub(crate) fn names_gzip(content_encoding: &[u8]) -> bool {
    content_encoding.windows(4).any(|word| word.eq_ignore_ascii_case(b"gzip"))
}
