//! Times are Unix milliseconds. Whatever depends on one takes it as an argument.

use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::{SignedDuration, Timestamp};

pub type Millis = i64;

pub fn now() -> Millis {
    millis(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub fn millis(duration: Duration) -> Millis {
    duration.as_millis() as Millis
}

pub fn rfc3339(time: Millis) -> String {
    format!("{:.3}", Timestamp::from_millisecond(time.max(0)).unwrap_or(Timestamp::MAX))
}

/// As a person would type it, to the millisecond.
pub fn spell(duration: Duration) -> String {
    format!("{:#}", SignedDuration::from_millis(millis(duration)))
}

const MAX_SPAN: Duration = Duration::from_secs(3650 * 24 * 3600);

/// A length of time, such as `30s`.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Span(pub Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Not jiff, which refuses settings such as "1.5d" and "1y". In lower case, since "5M" would be five months.
        let span = humantime::parse_duration(&text.trim().to_lowercase()).ok();
        span.filter(|span| (Duration::from_millis(1)..=MAX_SPAN).contains(span))
            .map(Self)
            .ok_or("expected a time with its unit, from 1ms to 3650d, such as \"30s\", \"5m\" or \"7d\"".into())
    }
}

impl TryFrom<toml::Value> for Span {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        value.as_str().unwrap_or_default().parse()
    }
}

/// A time, in UTC unless it has an offset, or an age such as `1h`. A time without a date is today's.
pub fn parse_moment(text: &str, now: Millis) -> Result<Millis, String> {
    let text = text.trim();
    let dated = match text.find(':') {
        Some(digits @ 1..=2) => format!("{}T{}{text}", &rfc3339(now)[..10], "0".repeat(2 - digits)),
        _ => text.to_owned(),
    };
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(dated.parse()?);
    let time = dated.parse().or_else(|_| in_utc()).map(Timestamp::as_millisecond);
    time.or_else(|_| text.parse().map(|Span(age)| now - millis(age))).map_err(|_| {
        "expected an age such as 90m or 2d, or a time such as 09:00 or 2026-03-01T09:00 (UTC, or add +02:00)".into()
    })
}

#[test]
fn a_moment_is_read_as_people_type_it() {
    let nine = 1_772_355_600_000;
    let times = ["2026-03-01T09:00", " 2026-03-01 09:00:00 ", "2026-03-01T09:00:00.000Z", "2026-03-01T11:00+02:00"];
    for text in times.into_iter().chain(["90m", "1h 30m", "1.5H", "09:00", "9:00", "09:00:00", "11:00+02:00"]) {
        assert_eq!(parse_moment(text, nine + 5_400_000), Ok(nine), "{text}");
    }
    assert_eq!(parse_moment("2026-03-01", 0), Ok(nine - 9 * 3_600_000));
    for text in ["", "25:00", "5", "1772355600", "yesterday", "01/03/2026"] {
        assert!(parse_moment(text, nine).is_err(), "{text}");
    }
}
