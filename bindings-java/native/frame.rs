//! Reads what `Frame.java` wrote. A number is 8 bytes, little-endian. A field is a 4-byte length and that many bytes;
//! a negative length stands for null. A list ends with a null. A frame that breaks these rules is a bug, and panics.

use std::iter;

use hookseal::{Context, Options};

#[derive(Clone, Copy)]
pub struct Frame<'a>(&'a [u8]);

impl<'a> Frame<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (first, rest) = self.0.split_first_chunk().expect("the frame is cut short");
        self.0 = rest;
        *first
    }

    pub fn number(&mut self) -> i64 {
        i64::from_le_bytes(self.take())
    }

    pub fn field(&mut self) -> Option<&'a [u8]> {
        let length = i32::from_le_bytes(self.take()).try_into().ok()?;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        self.field().map(as_text)
    }

    pub fn list(&mut self) -> impl Iterator<Item = &'a [u8]> {
        iter::from_fn(|| self.field())
    }

    pub fn text_pairs(&mut self) -> impl Iterator<Item = (&'a str, &'a str)> {
        iter::from_fn(|| Some((self.text()?, self.text()?)))
    }

    /// Header lines, which end a frame.
    pub fn lines(mut self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> + Clone {
        iter::from_fn(move || Some((self.field()?, self.field()?)))
    }

    pub fn context(&mut self) -> Context<'a> {
        Context::new().at(self.number()).url(self.text()).method(self.text()).query(self.text())
    }

    /// Builds a verifier or signer from its options and secrets.
    pub fn with_settings<T>(mut self, build: impl FnOnce(&mut dyn Iterator<Item = &'a [u8]>, &Options) -> T) -> T {
        let mut options = Options::new();
        self.text_pairs().for_each(|(name, value)| options.set(name, value));
        build(&mut self.list(), &options)
    }
}

fn as_text(field: &[u8]) -> &str {
    str::from_utf8(field).expect("Java encodes text as UTF-8")
}
