//! The simulated clock.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

pub const MAX_SPEED: f64 = 1e6;
/// The start of the year 9999, past which dates cannot be written.
const END_OF_TIME: i64 = 253_370_764_800_000_000;

/// A simulated instant, in microseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

pub struct Clock {
    origin: Time,
    started: Instant,
    speed: f64,
}

impl Time {
    pub fn from_epoch_seconds(seconds: f64) -> Self {
        Self(0).after(seconds)
    }

    /// Reads `2026-01-02T03:04:05Z`.
    pub fn parse(text: &str) -> Option<Self> {
        let time: jiff::Timestamp = text.parse().ok()?;
        Some(Self(time.as_microsecond().clamp(0, END_OF_TIME)))
    }

    pub fn after(self, seconds: f64) -> Self {
        Self(
            self.0
                .saturating_add((seconds * 1e6).round() as i64)
                .clamp(0, END_OF_TIME),
        )
    }

    /// Seconds since `earlier`.
    pub fn since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) as f64 / 1e6
    }

    pub fn epoch_seconds(self) -> f64 {
        (self.0 / 1000) as f64 / 1e3
    }

    pub fn epoch_millis(self) -> i64 {
        self.0 / 1000
    }

    /// `2026-01-02T03:04:05.678Z`
    pub fn iso(self) -> String {
        self.format("%Y-%m-%dT%H:%M:%S.%3fZ")
    }

    /// `Fri, 02 Jan 2026 03:04:05 GMT`
    pub fn http_date(self) -> String {
        self.format("%a, %d %b %Y %H:%M:%S GMT")
    }

    pub fn format(self, pattern: &str) -> String {
        jiff::Timestamp::from_microsecond(self.0)
            .unwrap_or_default()
            .strftime(pattern)
            .to_string()
    }
}

impl serde::Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.epoch_seconds())
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(0.0)
    }
}

impl Clock {
    pub fn new(speed: f64) -> Self {
        Self {
            origin: Time::from_epoch_seconds(real_time()),
            started: Instant::now(),
            speed,
        }
    }

    pub fn now(&self) -> Time {
        self.origin
            .after(self.started.elapsed().as_secs_f64() * self.speed)
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn advance(&mut self, seconds: f64) {
        self.origin = self.origin.after(seconds.max(0.0));
    }

    /// What the real clock read, in seconds since 1970, when this one read `time`. A time that a
    /// jump skipped counts as reached when it would have been had the jump come first.
    pub fn real_time_at(&self, time: Time) -> f64 {
        if self.speed == 0.0 {
            return real_time();
        }
        real_time() - self.now().since(time).max(0.0) / self.speed
    }
}

/// The real time, in seconds since 1970.
pub fn real_time() -> f64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs_f64()
}
