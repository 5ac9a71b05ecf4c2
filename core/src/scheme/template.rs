//! The signed text: fixed words, and parts of the request.

use arrayvec::ArrayVec;

use crate::request::fields::Fields;
use crate::request::names::Slot;

pub(super) const MAX_PIECES: usize = 24;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Piece {
    Literal(Box<str>),
    Body,
    Time,
    Id,
    Url,
    Method,
    Header(Slot),
}

/// One request's values for the pieces.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub(crate) body: &'a [u8],
    /// As it was sent.
    pub(crate) time: &'a [u8],
    pub(crate) id: &'a str,
    pub(crate) url: &'a str,
    pub(crate) method: &'a str,
    pub(crate) fields: &'a Fields<'a, 'a>,
}

impl Piece {
    #[inline]
    pub(super) fn value<'a>(&'a self, parts: &Parts<'a>) -> &'a [u8] {
        match self {
            Self::Literal(text) => text.as_bytes(),
            Self::Body => parts.body,
            Self::Time => parts.time,
            Self::Id => parts.id.as_bytes(),
            Self::Url => parts.url.as_bytes(),
            Self::Method => parts.method.as_bytes(),
            Self::Header(slot) => parts.fields.single(*slot).unwrap_or_default(),
        }
    }
}

/// At most [`MAX_PIECES`].
pub(crate) struct Template(pub(super) Vec<Piece>);

impl Template {
    /// Lends out the text in pieces, so that a body is never copied to join it to the rest.
    #[inline]
    pub(crate) fn with_text<T>(&self, parts: &Parts, use_text: impl FnOnce(&[&[u8]]) -> T) -> T {
        let mut text = ArrayVec::<_, MAX_PIECES>::new();
        text.extend(self.0.iter().map(|piece| piece.value(parts)));
        use_text(&text)
    }

    pub(super) fn position(&self, wanted: &Piece) -> Option<usize> {
        self.0.iter().position(|piece| piece == wanted)
    }
}
