//! Durations and timestamps, in nanoseconds.

use chrono::{DateTime, Datelike, Timelike, Utc};

use super::not_a;
use crate::lang::cel::eval::Outcome;
use crate::lang::cel::{Budget, Stop, Val};

const SECOND: i128 = 1_000_000_000;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;

pub(super) fn call(name: &str, operands: &[Val], _: &mut Budget) -> Outcome<Option<Val>> {
    Ok(Some(match (name, operands) {
        ("duration", [same @ Val::Duration(_)]) | ("timestamp", [same @ Val::Timestamp(..)]) => {
            same.clone()
        }
        ("duration", [Val::Str(text)]) => {
            Val::Duration(duration(text).ok_or_else(|| not_a("a duration", text))?)
        }
        ("timestamp", [Val::Str(text)]) => {
            timestamp(text).ok_or_else(|| not_a("a timestamp", text))?
        }
        ("timestamp", [Val::Int(seconds)]) => moment(i128::from(*seconds) * SECOND, 0)?,
        ("getHours" | "getMinutes" | "getSeconds" | "getMilliseconds", [Val::Int(0)]) => {
            Val::Int(0)
        }
        ("int", [Val::Duration(length)]) => Val::Int(*length as i64),
        ("int", [Val::Timestamp(time, _)]) => Val::Int(time.div_euclid(SECOND) as i64),
        ("getHours", [Val::Duration(length)]) => Val::Int((length / HOUR) as i64),
        ("getMinutes", [Val::Duration(length)]) => Val::Int((length / MINUTE) as i64),
        ("getSeconds", [Val::Duration(length)]) => Val::Int((length / SECOND) as i64),
        ("getMilliseconds", [Val::Duration(length)]) => Val::Int((length * 1000 / SECOND) as i64),
        (_, [Val::Timestamp(time, _)]) => return Ok(part_of(*time, name)),
        (_, [Val::Timestamp(time, _), Val::Str(zone)]) => {
            let ahead = offset_in(zone, *time).ok_or_else(|| not_a("a time zone", zone))?;
            return Ok(part_of(time + ahead, name));
        }
        _ => return Ok(None),
    }))
}

/// It must lie in the years 1 to 9999.
pub fn moment(time: i128, zone: i32) -> Outcome {
    let is_in_range = (-62_135_596_800..=253_402_300_799).contains(&time.div_euclid(SECOND));
    if is_in_range {
        Ok(Val::Timestamp(time, zone))
    } else {
        Err(Stop::failed("a timestamp is out of range"))
    }
}

pub fn seconds(length: i128) -> f64 {
    (length / SECOND) as f64 + (length % SECOND) as f64 / 1e9
}

/// As RFC 3339 has it, in its own zone.
pub fn written(time: i128, zone: i32) -> String {
    let clock = civil(time + i128::from(zone) * SECOND).unwrap_or_default();
    let fraction = format!(".{:09}", time.rem_euclid(SECOND));
    let zone = match zone.abs() / 60 {
        0 => "Z".to_owned(),
        minutes => format!(
            "{}{:02}:{:02}",
            if zone < 0 { '-' } else { '+' },
            minutes / 60,
            minutes % 60
        ),
    };
    let (day, [hours, minutes, seconds]) = (
        clock.date_naive(),
        [clock.hour(), clock.minute(), clock.second()],
    );
    format!(
        "{day}T{hours:02}:{minutes:02}:{seconds:02}{}{zone}",
        fraction.trim_end_matches('0').trim_end_matches('.')
    )
}

fn civil(time: i128) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(
        time.div_euclid(SECOND).try_into().ok()?,
        time.rem_euclid(SECOND) as u32,
    )
}

/// A Go duration such as `1h30m`.
pub fn duration(text: &str) -> Option<i128> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut total = 0;
    if rest == "0" {
        return Some(0);
    }
    loop {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            _ => return None,
        };
        let number = number.parse::<f64>().ok().filter(|number| *number < 1e19)?;
        total += number as i128 * unit + (number.fract() * unit as f64).round() as i128;
        i64::try_from(total).ok()?;
        if after.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total });
        }
        rest = after;
    }
}

/// Numbers of fixed widths, with a separator between them.
fn fields<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[i128; N]> {
    let mut parts = text.split(separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        let part = parts
            .next()
            .filter(|part| part.len() == width && part.bytes().all(|it| it.is_ascii_digit()))?;
        *number = part.parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

/// The start of a day written as `2024-02-29`.
pub fn date(text: &str) -> Option<i128> {
    let [year, month, day] = fields(text, '-', [4, 2, 2])?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [
        31,
        28 + i128::from(is_leap),
        31,
        30,
        31,
        30,
        31,
        31,
        30,
        31,
        30,
        31,
    ];
    let (length, earlier) = lengths.get(..month as usize)?.split_last()?;
    let days_before =
        |year: i128| 365 * year + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    let days = days_before(year) - days_before(1970) + earlier.iter().sum::<i128>() + day - 1;
    (1..=*length).contains(&day).then_some(days * 24 * HOUR)
}

/// A moment as RFC 3339 writes it.
pub fn timestamp(text: &str) -> Option<Val> {
    let (day, time) = text.split_once(['T', 't'])?;
    let (clock, zone) = time.split_at(time.find(['Z', 'z', '+', '-'])?);
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let [hours, minutes, seconds] =
        fields(clock, ':', [2; 3]).filter(|[h, m, s]| *h < 24 && *m < 60 && *s < 60)?;
    let [nanoseconds] = fields(&format!("{fraction:0<9.9}"), '.', [9])?;
    let (local, ahead) = (
        date(day)? + hours * HOUR + minutes * MINUTE + seconds * SECOND + nanoseconds,
        offset(zone)?,
    );
    Some(Val::Timestamp(local - ahead, (ahead / SECOND) as i32))
}

/// For a name such as `Europe/Oslo`, or hours and minutes.
fn offset_in(zone: &str, time: i128) -> Option<i128> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        let [hours, minutes] = [hours.parse::<i32>().ok()?, minutes.parse().ok()?].map(i128::from);
        return Some(
            hours * HOUR
                + if zone.starts_with('-') {
                    -minutes
                } else {
                    minutes
                } * MINUTE,
        );
    }
    // The controller's own zone is UTC.
    let name = if ["", "Local"].contains(&zone) {
        "UTC"
    } else {
        zone
    };
    let found = jiff::tz::TimeZone::get(name)
        .ok()
        .filter(|found| found.iana_name() == Some(name))?;
    let time = jiff::Timestamp::from_nanosecond(time).unwrap_or(jiff::Timestamp::MAX);
    Some(i128::from(found.to_offset(time).seconds()) * SECOND)
}

fn offset(zone: &str) -> Option<i128> {
    if ["Z", "z"].contains(&zone) {
        return Some(0);
    }
    let [hours, minutes] = fields(zone.strip_prefix(['+', '-']).unwrap_or(zone), ':', [2; 2])?;
    Some((hours * HOUR + minutes * MINUTE) * if zone.starts_with('-') { -1 } else { 1 })
}

/// Months and most days count from zero.
fn part_of(time: i128, getter: &str) -> Option<Val> {
    let time = civil(time)?;
    Some(Val::Int(match getter {
        "getFullYear" => time.year().into(),
        "getMonth" => time.month0().into(),
        "getDayOfYear" => time.ordinal0().into(),
        "getDayOfMonth" => time.day0().into(),
        "getDate" => time.day().into(),
        "getDayOfWeek" => time.weekday().num_days_from_sunday().into(),
        "getHours" => time.hour().into(),
        "getMinutes" => time.minute().into(),
        "getSeconds" => time.second().into(),
        "getMilliseconds" => time.timestamp_subsec_millis().into(),
        _ => return None,
    }))
}
