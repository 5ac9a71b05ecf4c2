//! One line of the report.

use std::fmt;

use crate::error::printable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    Ok,
    /// The inbox would run.
    Warn,
    Fail,
}

pub struct Finding {
    pub grade: Grade,
    pub subject: &'static str,
    pub text: String,
}

impl Grade {
    pub fn of(self, subject: &'static str, text: impl fmt::Display) -> Finding {
        Finding { grade: self, subject, text: text.to_string() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grade = ["ok", "warn", "FAIL"][self.grade as usize];
        write!(f, "{grade:<5} {:<12} {}", self.subject, printable(self.text.as_bytes()))
    }
}

/// The first few, for a line that may be about thousands.
pub fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const FEW: usize = 5;
    let more = names.len().saturating_sub(FEW);
    let few = names.take(FEW).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{few} and {more} more") } else { few }
}
