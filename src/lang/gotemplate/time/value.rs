//! Go's `time.Time`.

use jiff::civil::DateTime;

use crate::lang::clock::{Clock, nanoseconds_since_epoch};
use crate::lang::duration::SECOND;

/// An instant, and the time zone that it is shown in.
///
/// As in Go, `==` compares the zone too.
#[derive(Clone, Copy, PartialEq)]
pub struct Time<'a> {
    /// Nanoseconds since the start of 1970 in UTC.
    pub instant: i128,
    /// Seconds east of UTC.
    pub offset: i32,
    /// The name of the zone, such as `CET`. It is empty when only the offset is known.
    pub zone: &'a str,
}

impl Time<'_> {
    pub fn utc(instant: i128) -> Self {
        Time {
            instant,
            offset: 0,
            zone: "UTC",
        }
    }

    /// Returns Go's zero time, which is the start of the year 1.
    pub fn zero() -> Self {
        const YEAR_ONE: DateTime = DateTime::constant(1, 1, 1, 0, 0, 0, 0);
        Time::utc(nanoseconds_since_epoch(YEAR_ONE))
    }

    /// Returns what a clock in this time's zone shows.
    pub fn clock(&self) -> Clock {
        Clock::at(self.instant + i128::from(self.offset) * i128::from(SECOND))
    }

    pub fn unix_seconds(&self) -> i64 {
        self.instant.div_euclid(SECOND.into()) as i64
    }

    pub fn unix_milliseconds(&self) -> i64 {
        self.instant.div_euclid(1_000_000) as i64
    }
}
