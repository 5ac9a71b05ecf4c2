//! Spacing attempts out in time.

use std::time::{Duration, Instant};

/// A bucket of permissions that fills at a steady rate.
pub struct Pace {
    /// Attempts a second.
    pub rate: f64,
    /// How much unused time is made up for.
    memory: Duration,
    tokens: f64,
    counted_at: Instant,
}

impl Pace {
    pub fn new(rate: f64, memory: Duration, now: Instant) -> Self {
        Self { rate, memory, tokens: 1.0, counted_at: now }
    }

    fn tokens(&self, now: Instant) -> f64 {
        let earned = self.rate * now.saturating_duration_since(self.counted_at).as_secs_f64();
        (self.tokens + earned).min(1.0 + self.rate * self.memory.as_secs_f64())
    }

    /// How many attempts may begin between now and `horizon` from now.
    pub fn allowed(&self, now: Instant, horizon: Duration) -> usize {
        (self.tokens(now) + self.rate * horizon.as_secs_f64()) as usize
    }

    pub fn spend(&mut self, now: Instant) {
        (self.tokens, self.counted_at) = (self.tokens(now) - 1.0, now);
    }

    pub fn next_at(&self, now: Instant) -> Instant {
        now + Duration::from_secs_f64((1.0 - self.tokens(now)).max(0.0) / self.rate)
    }
}

/// How fast the backlog of an outage goes out: faster with each success, and half as fast after a sign of strain.
pub struct Release {
    pub pace: Pace,
    slowed_at: Option<Instant>,
}

impl Release {
    const FIRST_RATE: f64 = 10.0;
    const RATES: (f64, f64) = (1.0, 100_000.0);
    /// What each success adds. The rate about doubles in a second, and once it has met the limit, in seven.
    const GAINS: (f64, f64) = (0.7, 0.1);
    /// Failures this close together have one cause.
    const ONE_STRAIN: Duration = Duration::from_millis(250);

    pub fn new(memory: Duration, now: Instant) -> Self {
        Self { pace: Pace::new(Self::FIRST_RATE, memory, now), slowed_at: None }
    }

    pub fn speed_up(&mut self) {
        let gain = if self.slowed_at.is_none() { Self::GAINS.0 } else { Self::GAINS.1 };
        self.pace.rate = (self.pace.rate + gain).min(Self::RATES.1);
    }

    pub fn slow_down(&mut self, now: Instant) {
        if self.slowed_at.is_none_or(|at| now - at >= Self::ONE_STRAIN) {
            (self.pace.rate, self.slowed_at) = ((self.pace.rate / 2.0).max(Self::RATES.0), Some(now));
        }
    }
}

/// About how many attempts ended in the latest `SPAN`.
pub struct Throughput {
    count: f64,
    counted_at: Instant,
}

impl Throughput {
    const SPAN: Duration = Duration::from_millis(200);

    pub fn new(now: Instant) -> Self {
        Self { count: 0.0, counted_at: now }
    }

    pub fn recent(&self, now: Instant) -> f64 {
        self.count * (-(now - self.counted_at).div_duration_f64(Self::SPAN)).exp()
    }

    pub fn add(&mut self, now: Instant) {
        (self.count, self.counted_at) = (self.recent(now) + 1.0, now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_timers_do_not_lower_the_rate_and_a_quiet_hour_buys_no_burst() {
        let start = Instant::now() + Duration::from_secs(3600);
        let (mut pace, mut begun) = (Pace::new(200.0, Duration::from_millis(10), Instant::now()), 0);
        for now in (0..=1000).map(|tick| start + tick * Duration::from_millis(7)) {
            while pace.next_at(now) <= now {
                pace.spend(now);
                begun += 1;
            }
        }
        assert!((1400..=1403).contains(&begun), "{begun}");
    }

    #[test]
    fn a_release_speeds_up_and_halves_once_for_one_strain() {
        let now = Instant::now();
        let mut release = Release::new(Duration::ZERO, now);
        (0..100).for_each(|_| release.speed_up());
        (0..16).for_each(|_| release.slow_down(now));
        assert_eq!(release.pace.rate.round(), 40.0);
    }
}
