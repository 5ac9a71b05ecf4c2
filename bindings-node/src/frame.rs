//! Reads what `lib/frame.cjs` writes; the layout is described there.

use hookseal::{Delivery, Error, host};

const HEAD_BYTES: usize = 32;
const ABSENT: u32 = u32::MAX;

/// Four numbers: the call's on the way in, and a delivery's on the way out.
pub struct Head<'a>(&'a mut [[u8; 8]]);

/// The fields of a call that are still to be read.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    content: &'a [u8],
    lengths: &'a [[u8; 4]],
}

pub fn split(frame: &mut [u8]) -> (Head<'_>, Fields<'_>) {
    let (head, rest) = frame.split_at_mut(HEAD_BYTES);
    let head = Head(head.as_chunks_mut().0);
    let [table, end] = [head.0[1], head.0[2]].map(|position| f64::from_le_bytes(position) as usize - HEAD_BYTES);
    (head, Fields { content: &rest[..table], lengths: rest[table..end].as_chunks().0 })
}

impl Head<'_> {
    pub fn number(&self) -> f64 {
        f64::from_le_bytes(self.0[0])
    }

    pub fn time(&self) -> Result<i64, Error> {
        host::unix_seconds(self.number())
    }

    /// Says which header's value is the id, which spares JavaScript a new string. It fails for any other id.
    pub fn write_delivery(&mut self, delivery: &Delivery, headers: Fields) -> Option<()> {
        let id_line = match delivery.id() {
            Some(id) => headers.pairs().position(|(_, value)| std::ptr::eq(value, id.as_bytes()))? as f64,
            None => f64::NAN,
        };
        let timestamp = delivery.timestamp().map_or(f64::NAN, |seconds| seconds as f64);
        let signed = u8::from(delivery.id_signed()) | u8::from(delivery.body_signed()) << 1;
        let numbers = [id_line, timestamp, delivery.key_index() as f64, f64::from(signed)];
        self.0.copy_from_slice(&numbers.map(f64::to_le_bytes));
        Some(())
    }
}

impl<'a> Fields<'a> {
    /// Nothing for an absent field, and after the last.
    #[inline]
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        match u32::from_le_bytes(*self.lengths.split_off_first()?) {
            ABSENT => None,
            length => self.content.split_off(..length as usize),
        }
    }

    #[inline]
    pub fn text(&mut self) -> Option<&'a str> {
        self.bytes().map(|bytes| str::from_utf8(bytes).expect("JavaScript writes text as UTF-8"))
    }

    /// Names and values, up to the next absent field.
    #[inline]
    pub fn pairs(mut self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        std::iter::from_fn(move || Some((self.bytes()?, self.bytes()?)))
    }
}
