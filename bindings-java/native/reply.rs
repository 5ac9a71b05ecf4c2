//! Writes what `Reply.java` reads, in a frame's format. A reply starts with a flag that says whether the call failed.

use hookseal::{Answer, Delivery, Error, ErrorKind};

const NO_TIME: i64 = i64::MIN;

pub struct Reply(Vec<u8>);

impl Reply {
    pub fn new() -> Self {
        Self(Vec::with_capacity(256)).flag(false)
    }

    pub fn failure(error: &Error) -> Self {
        Self(Vec::with_capacity(256)).flag(true).error(error)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn flag(mut self, flag: bool) -> Self {
        self.0.push(flag.into());
        self
    }

    pub fn number(mut self, number: i64) -> Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    pub fn text<'a>(mut self, text: impl Into<Option<&'a str>>) -> Self {
        let text = text.into();
        self.0.extend(text.map_or(-1, |text| text.len() as i32).to_le_bytes());
        self.0.extend(text.unwrap_or_default().as_bytes());
        self
    }

    pub fn list<'a>(self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        texts.into_iter().fold(self, Self::text).text(None)
    }

    pub fn delivery(self, delivery: &Delivery) -> Self {
        self.text(delivery.id())
            .flag(delivery.id_signed())
            .flag(delivery.body_signed())
            .number(delivery.timestamp().unwrap_or(NO_TIME))
            .number(delivery.key_index() as i64)
    }

    pub fn outcome(self, delivery: Option<&Delivery>, answer: &Answer) -> Self {
        self.optional(delivery, Self::delivery)
            .number(answer.status.into())
            .list(answer.headers.iter().flat_map(|(name, value)| [*name, value]))
            .text(&*answer.body)
            .optional(answer.cause.as_ref(), Self::error)
    }

    fn optional<T>(self, value: Option<T>, write: impl Fn(Self, T) -> Self) -> Self {
        let flagged = self.flag(value.is_some());
        value.into_iter().fold(flagged, write)
    }

    fn error(self, error: &Error) -> Self {
        let code = error.code();
        self.number(code as i64)
            .text(&*error.to_string())
            .flag(code.kind() == ErrorKind::Config)
            .flag(code.kind() == ErrorKind::Verification)
    }
}
