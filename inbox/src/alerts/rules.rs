//! When trouble is worth an alert. There is no I/O here, and the time is passed in.

use std::time::{Duration, Instant};

use crate::metrics::FEWEST_REFUSALS;

/// Trouble that comes back within this is the same trouble.
pub const HOUR: Duration = Duration::from_secs(3600);
/// Each relapse makes the calm that ends an incident this many times longer, up to `LONGEST_CALM`.
const RELAPSE_FACTOR: u32 = 4;
const LONGEST_CALM: Duration = Duration::from_secs(15 * 60);

/// With the outage that began the incident, which every inbox knows by the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Failing(i64),
    Recovered(i64),
}

/// One destination's outages, joined into incidents.
#[derive(Default)]
pub struct Incidents {
    /// The outage, or the lack of one, and since when it has been seen.
    seen: Option<(Option<i64>, Instant)>,
    pub open: Option<i64>,
    relapses: u32,
    recovered_at: Option<Instant>,
    told_of_failure_at: Option<Instant>,
}

impl Incidents {
    pub fn observe(&mut self, outage: Option<i64>, now: Instant, after: Duration) -> Option<Change> {
        self.seen.take_if(|(seen, _)| *seen != outage);
        let lasted = now - self.seen.get_or_insert((outage, now)).1;
        match (self.open, outage) {
            (None, Some(outage)) if lasted >= after => {
                let is_relapse = self.recovered_at.is_some_and(|at| now - at < HOUR);
                (self.open, self.relapses) = (Some(outage), if is_relapse { self.relapses + 1 } else { 0 });
                Some(Change::Failing(outage))
            }
            (Some(first), None) if lasted >= self.calm(after) => {
                (self.open, self.recovered_at, self.told_of_failure_at) = (None, Some(now), None);
                Some(Change::Recovered(first))
            }
            _ => None,
        }
    }

    fn calm(&self, after: Duration) -> Duration {
        after.saturating_mul(RELAPSE_FACTOR.saturating_pow(self.relapses)).min(LONGEST_CALM)
    }

    /// Whether a delivery that has failed for good is news.
    pub fn tells_of_failure(&mut self, now: Instant) -> bool {
        let is_news = self.told_of_failure_at.is_none_or(|at| now - at >= HOUR);
        if is_news {
            self.told_of_failure_at = Some(now);
        }
        is_news
    }
}

/// One source's refusals since its last genuine request.
#[derive(Default)]
pub struct Refusals {
    genuine: u64,
    since: Option<Instant>,
    is_told: bool,
    told_in: Option<i64>,
}

impl Refusals {
    /// Says yes once for each run. `genuine` counts all genuine requests, so that none between two looks is missed.
    /// The alert is named by its `hour`, so a second run within one waits for the next.
    pub fn observe(&mut self, genuine: u64, in_a_row: u64, now: Instant, hour: i64, after: Duration) -> bool {
        if genuine != self.genuine {
            *self = Self { genuine, told_in: self.told_in, ..Self::default() };
        }
        let has_lasted = in_a_row >= FEWEST_REFUSALS && now - *self.since.get_or_insert(now) >= after;
        let is_news = has_lasted && !self.is_told && self.told_in != Some(hour);
        if is_news {
            (self.is_told, self.told_in) = (true, Some(hour));
        }
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AFTER: Duration = Duration::from_secs(10);

    /// Looks once a second, and gives each change with its second.
    fn changes(seconds: i64, outage_at: impl Fn(i64) -> Option<i64>) -> Vec<(i64, Change)> {
        let (start, mut incidents) = (Instant::now(), Incidents::default());
        let at = |second| start + Duration::from_secs(second as u64);
        (0..seconds)
            .filter_map(|second| Some((second, incidents.observe(outage_at(second), at(second), AFTER)?)))
            .collect()
    }

    #[test]
    fn an_outage_of_days_gives_two_alerts_and_a_blip_none() {
        let long = changes(300_000, |second| (5..200_000).contains(&second).then_some(7));
        assert_eq!(long, [(15, Change::Failing(7)), (200_010, Change::Recovered(7))]);
        assert_eq!(changes(100, |second| Some(second / 9)), []);
    }

    #[test]
    fn an_application_that_flaps_all_day_gives_a_few_alerts_and_the_last_is_its_recovery() {
        let day = 86_400;
        let all = changes(day + 1000, |second| (second < day && second % 120 < 60).then_some(second / 120));
        let alerts: Vec<_> = all.iter().map(|(_, change)| *change).collect();
        assert_eq!(alerts, (0..3).flat_map(|it| [Change::Failing(it), Change::Recovered(it)]).collect::<Vec<_>>());
        assert!(all[5].0 > day);
    }

    #[test]
    fn failed_deliveries_are_news_once_an_hour() {
        let (start, mut incidents) = (Instant::now(), Incidents::default());
        let told = (0..180).filter(|minute| incidents.tells_of_failure(start + HOUR / 60 * *minute));
        assert_eq!(told.collect::<Vec<_>>(), [0, 60, 120]);
    }

    #[test]
    fn junk_among_genuine_requests_is_no_news_and_a_run_of_refusals_is_news_once() {
        let (start, mut refusals) = (Instant::now(), Refusals::default());
        let mut look =
            |second: u64| refusals.observe(second.min(100), 50, start + Duration::from_secs(second), 0, AFTER);
        assert_eq!((0..1000).filter(|&second| look(second)).collect::<Vec<_>>(), [110]);
    }

    #[test]
    fn a_second_run_of_refusals_within_an_hour_is_news_in_the_next() {
        let (start, mut refusals) = (Instant::now(), Refusals::default());
        let mut look = |minute: u32| {
            refusals.observe((minute >= 30).into(), 50, start + HOUR / 60 * minute, (minute / 60).into(), AFTER)
        };
        assert_eq!((0..200).filter(|&minute| look(minute)).collect::<Vec<_>>(), [1, 60]);
    }
}
