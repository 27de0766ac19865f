//! Converts between nanoseconds since 1970 and the calendar, for templates and CEL.
//!
//! jiff knows the years up to 9999, and Go has no such limit. The calendar repeats every 400 years,
//! weekdays included, so jiff is asked about the same day in a year that it knows.

use jiff::SignedDuration;
use jiff::civil::DateTime;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const YEARS_PER_CYCLE: i64 = 400;
const NANOSECONDS_PER_CYCLE: i128 = SignedDuration::from_hours(146_097 * 24).as_nanos();

/// A date and a time of day, in no particular time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub year: i64,
    /// January is 1.
    pub month: i64,
    /// The first of the month is 1.
    pub day: i64,
    /// The first of January is 1.
    pub day_of_year: i64,
    /// Sunday is 0.
    pub weekday: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    pub nanosecond: i64,
}

impl Clock {
    /// Returns what a clock shows this many nanoseconds after it showed the start of 1970.
    pub fn at(nanoseconds: i128) -> Clock {
        let cycles = nanoseconds.div_euclid(NANOSECONDS_PER_CYCLE) as i64;
        let within_cycle = nanoseconds.rem_euclid(NANOSECONDS_PER_CYCLE);
        let time = EPOCH.saturating_add(SignedDuration::from_nanos_i128(within_cycle));

        Clock {
            year: cycles
                .saturating_mul(YEARS_PER_CYCLE)
                .saturating_add(time.year().into()),
            month: time.month().into(),
            day: time.day().into(),
            day_of_year: time.day_of_year().into(),
            weekday: time.weekday().to_sunday_zero_offset().into(),
            hour: time.hour().into(),
            minute: time.minute().into(),
            second: time.second().into(),
            nanosecond: time.subsec_nanosecond().into(),
        }
    }
}

/// Returns the nanoseconds from the start of 1970 to `time`.
pub fn nanoseconds_since_epoch(time: DateTime) -> i128 {
    time.duration_since(EPOCH).as_nanos()
}

#[cfg(test)]
mod tests {
    use jiff::civil::DateTime;

    use super::{Clock, nanoseconds_since_epoch};

    #[test]
    fn years_beyond_the_range_of_jiff_continue_the_calendar() {
        let after_the_last = Clock::at(nanoseconds_since_epoch(DateTime::MAX) + 1);
        assert_eq!(after_the_last.year, 10_000);
        assert_eq!(after_the_last.day_of_year, 1);
        assert_eq!(after_the_last.weekday, 6);

        let before_the_first = Clock::at(nanoseconds_since_epoch(DateTime::MIN) - 1);
        assert_eq!(before_the_first.year, -10_000);
        assert_eq!(before_the_first.day_of_year, 366);
        assert_eq!(before_the_first.nanosecond, 999_999_999);
    }
}
