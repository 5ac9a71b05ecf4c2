//! Times and durations as people type them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use chrono::{DateTime, FixedOffset};

/// The end of the year 9999, past which a time has no date. Today in milliseconds is later still.
const LAST_SECOND: i64 = 253_402_300_799;
const MAX_TIMEOUT: Duration = Duration::from_secs(3600);

pub fn now() -> i64 {
    unix_seconds(SystemTime::now())
}

pub fn parse_time(text: &str) -> Result<i64, &'static str> {
    match text.trim().parse() {
        Ok(seconds @ 0..=LAST_SECOND) => Ok(seconds),
        Ok(1..) => Err("that looks like milliseconds; give Unix seconds"),
        _ => humantime::parse_rfc3339_weak(text.trim())
            .map(unix_seconds)
            .map_err(|_| "give whole Unix seconds, or a UTC time such as 2026-10-31T12:00:00Z"),
    }
}

/// A time with its offset from UTC, as tools record one.
pub fn from_rfc3339(text: &str) -> Option<i64> {
    text.trim().parse::<DateTime<FixedOffset>>().ok().map(|time| time.timestamp())
}

pub fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let duration = humantime::parse_duration(text).or_else(|_| humantime::parse_duration(&format!("{text}s")));
    duration
        .ok()
        .filter(|duration| !duration.is_zero() && *duration <= MAX_TIMEOUT)
        .ok_or("give a duration such as 5s or 500ms, up to 1h")
}

/// As JavaScript writes a date.
pub fn iso_8601(seconds: i64) -> String {
    let since_epoch = Duration::from_secs(seconds.clamp(0, LAST_SECOND).cast_unsigned());
    humantime::format_rfc3339_millis(UNIX_EPOCH + since_epoch).to_string()
}

fn unix_seconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().cast_signed()
}
