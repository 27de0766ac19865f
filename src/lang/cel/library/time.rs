//! CEL's functions for durations and timestamps, and the text forms of both.
//!
//! A duration is a number of nanoseconds. A timestamp is the nanoseconds since 1970 in UTC, with
//! the offset from UTC that it was written in, in seconds.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::lang::cel::outcome::{Outcome, unparsable};
use crate::lang::cel::{Budget, CelValue, EvalError};
use crate::lang::clock::{Clock, nanoseconds_since_epoch};
use crate::lang::duration;

const SECOND: i128 = duration::SECOND as i128;
const MINUTE: i128 = duration::MINUTE as i128;
const HOUR: i128 = duration::HOUR as i128;

/// The years 1 to 9999, in seconds since 1970. CEL allows no timestamp outside them.
const VALID_SECONDS: RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;

/// Calls a time function. Returns `None` if there is none for this name and these operands.
pub(super) fn call(name: &str, operands: &[CelValue], _: &mut Budget) -> Outcome<Option<CelValue>> {
    let result = match (name, operands) {
        ("duration", [same @ CelValue::Duration(_)]) => same.clone(),
        ("duration", [CelValue::Str(text)]) => {
            CelValue::Duration(parse_duration(text).ok_or_else(|| unparsable("a duration", text))?)
        }
        ("timestamp", [same @ CelValue::Timestamp { .. }]) => same.clone(),
        ("timestamp", [CelValue::Str(text)]) => {
            parse_timestamp(text).ok_or_else(|| unparsable("a timestamp", text))?
        }
        ("timestamp", [CelValue::Int(seconds)]) => {
            checked_timestamp(i128::from(*seconds) * SECOND, 0)?
        }
        ("getHours" | "getMinutes" | "getSeconds" | "getMilliseconds", [CelValue::Int(0)]) => {
            CelValue::Int(0)
        }
        ("int", [CelValue::Duration(length)]) => CelValue::Int(*length as i64),
        (
            "int",
            [
                CelValue::Timestamp {
                    nanoseconds: time, ..
                },
            ],
        ) => CelValue::Int(time.div_euclid(SECOND) as i64),
        // On a duration, a getter gives the whole length in its unit.
        ("getHours", [CelValue::Duration(length)]) => CelValue::Int((length / HOUR) as i64),
        ("getMinutes", [CelValue::Duration(length)]) => CelValue::Int((length / MINUTE) as i64),
        ("getSeconds", [CelValue::Duration(length)]) => CelValue::Int((length / SECOND) as i64),
        ("getMilliseconds", [CelValue::Duration(length)]) => {
            CelValue::Int((length * 1000 / SECOND) as i64)
        }
        // On a timestamp, a getter reads a clock in UTC unless it is given a time zone.
        (
            _,
            [
                CelValue::Timestamp {
                    nanoseconds: time, ..
                },
            ],
        ) => return Ok(read_clock(Clock::at(*time), name)),
        (
            _,
            [
                CelValue::Timestamp {
                    nanoseconds: time, ..
                },
                CelValue::Str(zone),
            ],
        ) => {
            let offset = zone_offset(zone, *time).ok_or_else(|| unparsable("a time zone", zone))?;
            return Ok(read_clock(Clock::at(time + offset), name));
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// Applies a getter such as `getMonth`. Months and days count from zero, except in `getDate`.
fn read_clock(clock: Clock, getter: &str) -> Option<CelValue> {
    let number = match getter {
        "getFullYear" => clock.year,
        "getMonth" => clock.month - 1,
        "getDayOfYear" => clock.day_of_year - 1,
        "getDayOfMonth" => clock.day - 1,
        "getDate" => clock.day,
        "getDayOfWeek" => clock.weekday,
        "getHours" => clock.hour,
        "getMinutes" => clock.minute,
        "getSeconds" => clock.second,
        "getMilliseconds" => clock.nanosecond / 1_000_000,
        _ => return None,
    };
    Some(CelValue::Int(number))
}

/// Returns how far a zone such as `Europe/Oslo` or `-3:30` is ahead of UTC at a given time.
fn zone_offset(zone: &str, time: i128) -> Option<i128> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        let hours = i128::from(hours.parse::<i32>().ok()?);
        let minutes = i128::from(minutes.parse::<i32>().ok()?);
        return Some(hours * HOUR + sign_of(zone) * minutes * MINUTE);
    }

    // The controller's own zone is UTC.
    let name = match zone {
        "" | "Local" => "UTC",
        _ => zone,
    };

    // jiff ignores the case of a name, and Go does not.
    let time_zone = TimeZone::get(name).ok()?;
    if time_zone.iana_name() != Some(name) {
        return None;
    }

    // jiff's timestamps end about a day before CEL's.
    let time = Timestamp::from_nanosecond(time).unwrap_or(Timestamp::MAX);
    Some(i128::from(time_zone.to_offset(time).seconds()) * SECOND)
}

fn sign_of(offset: &str) -> i128 {
    if offset.starts_with('-') { -1 } else { 1 }
}

/// Makes a timestamp, or fails if it is outside the years 1 to 9999.
pub fn checked_timestamp(time: i128, offset_seconds: i32) -> Outcome {
    if !VALID_SECONDS.contains(&time.div_euclid(SECOND)) {
        return Err(EvalError::failed("a timestamp is out of range"));
    }
    Ok(CelValue::Timestamp {
        nanoseconds: time,
        offset_seconds,
    })
}

/// Converts a duration to seconds.
pub fn to_seconds(length: i128) -> f64 {
    (length / SECOND) as f64 + (length % SECOND) as f64 / 1e9
}

/// Formats a timestamp as RFC 3339, with the offset that it was written in.
pub fn format_timestamp(time: i128, offset_seconds: i32) -> String {
    let clock = Clock::at(time + i128::from(offset_seconds) * SECOND);
    let date = format!("{:04}-{:02}-{:02}", clock.year, clock.month, clock.day);
    let time_of_day = format!("{:02}:{:02}:{:02}", clock.hour, clock.minute, clock.second);

    let fraction = format!(".{:09}", clock.nanosecond);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');

    let sign = if offset_seconds < 0 { '-' } else { '+' };
    let offset = match offset_seconds.unsigned_abs() / 60 {
        0 => "Z".to_owned(),
        minutes => format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60),
    };

    format!("{date}T{time_of_day}{fraction}{offset}")
}

/// Parses a Go duration such as `1h30m`.
pub fn parse_duration(text: &str) -> Option<i128> {
    duration::parse(text).map(i128::from)
}

/// Parses a date such as `2024-02-29`, and returns the start of that day in UTC.
pub fn parse_start_of_day(text: &str) -> Option<i128> {
    let midnight = DateTime::from_parts(parse_date(text)?, Time::midnight());
    Some(nanoseconds_since_epoch(midnight))
}

/// Parses an RFC 3339 timestamp such as `2024-02-29T12:00:00.5+01:00`.
///
/// jiff's own parser accepts forms that Go rejects, such as leap seconds and times without colons.
pub fn parse_timestamp(text: &str) -> Option<CelValue> {
    let (date, rest) = text.split_once(['T', 't'])?;
    let (time, offset) = rest.split_at(rest.find(['Z', 'z', '+', '-'])?);

    let local = DateTime::from_parts(parse_date(date)?, parse_time(time)?);
    let offset = parse_offset(offset)?;

    let utc = nanoseconds_since_epoch(local) - offset;
    Some(CelValue::Timestamp {
        nanoseconds: utc,
        offset_seconds: (offset / SECOND) as i32,
    })
}

fn parse_date(text: &str) -> Option<Date> {
    let [year, month, day] = fixed_width_numbers(text, '-', [4, 2, 2])?;
    Date::new(year as i16, month as i8, day as i8).ok()
}

fn parse_time(text: &str) -> Option<Time> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let [hour, minute, second] = fixed_width_numbers(whole, ':', [2; 3])?;

    // The fraction is padded or cut to nine digits.
    let [nanosecond] = fixed_width_numbers(&format!("{fraction:0<9.9}"), '.', [9])?;

    Time::new(hour as i8, minute as i8, second as i8, nanosecond).ok()
}

/// Parses `Z` or an offset such as `-03:30` into nanoseconds.
fn parse_offset(text: &str) -> Option<i128> {
    if matches!(text, "Z" | "z") {
        return Some(0);
    }

    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let [hours, minutes] = fixed_width_numbers(unsigned, ':', [2; 2])?;
    Some(sign_of(text) * (i128::from(hours) * HOUR + i128::from(minutes) * MINUTE))
}

/// Parses numbers that each have a fixed count of digits, with a separator between them.
fn fixed_width_numbers<const N: usize>(
    text: &str,
    separator: char,
    widths: [usize; N],
) -> Option<[i32; N]> {
    let mut parts = text.splitn(N, separator);
    let mut numbers = [0; N];

    for (number, width) in numbers.iter_mut().zip(widths) {
        let digits = parts.next()?;
        if digits.len() != width || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        *number = digits.parse().ok()?;
    }
    Some(numbers)
}
