//! Dates and durations. The local zone is UTC, as in a controller's container.

pub mod duration;
mod layout;
mod parse;

use std::fmt;

use chrono::{DateTime, Datelike, NaiveDateTime, TimeDelta, Timelike};

use super::numbers::parse_saturating;
use crate::lang::gotemplate::error::cite;
use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};

functions! { FUNCTIONS:
    ["toDate"](String, String) -> Time = |call| call.keep(read(call)?.unwrap_or(Time::zero())).map(Datum::Time);
    ["mustToDate"](String, String) -> Time = must_read;
    ["mustDateModify", "must_date_modify"](String, Time) -> Time = modify;
    ["unixEpoch"](Time) -> String = |call| call.string(instant(call, call.any(0))?.timestamp().to_string());
    ["duration"](Any) -> String = seconds_as_duration;
    ["durationRound"](Any) -> String = round_duration;
}

functions! { METHODS:
    ["Format"](String) -> String =
        |call| call.charge(call.text(0).len()).and_then(|()| call.string(receiver(call)?.format(call.text(0))));
    ["String"]() -> String = |call| call.string(receiver(call)?.to_string());
    ["Year"]() -> Int = |call| Ok(Datum::Int(receiver(call)?.clock.year().into()));
    ["YearDay"]() -> Int = |call| Ok(Datum::Int(receiver(call)?.clock.ordinal().into()));
    ["Day"]() -> Int = |call| Ok(Datum::Int(receiver(call)?.clock.day().into()));
    ["Hour"]() -> Int = |call| Ok(Datum::Int(receiver(call)?.clock.hour().into()));
    ["Minute"]() -> Int = |call| Ok(Datum::Int(receiver(call)?.clock.minute().into()));
    ["Second"]() -> Int = |call| Ok(Datum::Int(receiver(call)?.clock.second().into()));
    ["Nanosecond"]() -> Int = |call| Ok(Datum::Int(receiver(call)?.clock.nanosecond().into()));
    ["Unix"]() -> Int64 = |call| Ok(Datum::Int64(receiver(call)?.instant().timestamp()));
    ["UnixMilli"]() -> Int64 = |call| Ok(Datum::Int64(receiver(call)?.instant().timestamp_millis()));
    ["IsZero"]() -> Bool = |call| Ok(Datum::Bool(receiver(call)?.instant() == Time::zero().instant()));
    ["Before"](Time) -> Bool = |call| Ok(Datum::Bool(receiver(call)?.instant() < instant(call, call.any(0))?));
    ["After"](Time) -> Bool = |call| Ok(Datum::Bool(receiver(call)?.instant() > instant(call, call.any(0))?));
    ["Equal"](Time) -> Bool = |call| Ok(Datum::Bool(receiver(call)?.instant() == instant(call, call.any(0))?));
    ["UTC", "Local"]() -> Time = |call| call.keep(Time::utc(receiver(call)?.instant().naive_utc())).map(Datum::Time);
}

#[derive(Clone, Copy, PartialEq)]
pub struct Time<'a> {
    /// What a clock in the zone shows.
    clock: NaiveDateTime,
    /// Seconds east of UTC.
    offset: i32,
    /// Empty when only the offset is known.
    zone: &'a str,
}

impl Time<'_> {
    fn utc(clock: NaiveDateTime) -> Self {
        Time {
            clock,
            offset: 0,
            zone: "UTC",
        }
    }

    fn zero() -> Self {
        let epoch = DateTime::UNIX_EPOCH.naive_utc();
        Time::utc(epoch.with_year(1).unwrap_or(epoch))
    }

    fn instant(&self) -> DateTime<chrono::Utc> {
        self.clock
            .checked_sub_signed(TimeDelta::seconds(self.offset.into()))
            .unwrap_or(self.clock)
            .and_utc()
    }

    pub fn rfc3339(&self) -> Option<String> {
        let fits = (0..=9999).contains(&self.clock.year()) && self.offset.abs() < 24 * 3600;
        fits.then(|| self.format("2006-01-02T15:04:05.999999999Z07:00"))
    }
}

impl fmt::Display for Time<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.format("2006-01-02 15:04:05.999999999 -0700 MST"))
    }
}

fn expect_time<'a>(call: &Call, value: Datum<'a>) -> Outcome<Time<'a>> {
    if let Datum::Time(time) = value {
        Ok(*time)
    } else {
        Err(call.needs("a time", value))
    }
}

fn receiver<'a>(call: &Call<'_, 'a>) -> Outcome<Time<'a>> {
    expect_time(call, call.receiver)
}

fn instant(call: &Call, value: Datum) -> Outcome<DateTime<chrono::Utc>> {
    Ok(expect_time(call, value)?.instant())
}

fn read<'a>(call: &Call<'_, 'a>) -> Outcome<Option<Time<'a>>> {
    call.charge(2 * call.text(0).len())
        .map(|()| parse::parse(call.text(0), call.text(1)))
}

fn must_read<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let unreadable = || {
        call.fault(format!(
            "cannot read {} as {}",
            cite(call.text(1)),
            cite(call.text(0))
        ))
    };
    call.keep(read(call)?.ok_or_else(unreadable)?)
        .map(Datum::Time)
}

fn modify<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let time = expect_time(call, call.any(1))?;
    call.charge(call.text(0).len())?;
    let change = duration::parse(call.text(0)).map(TimeDelta::nanoseconds);
    let clock = change.and_then(|change| time.clock.checked_add_signed(change));
    let clock = clock
        .ok_or_else(|| call.fault(format!("cannot read {} as a duration", cite(call.text(0)))))?;
    call.keep(Time { clock, ..time }).map(Datum::Time)
}

/// Sprig reads a string or an int64 here. Any other number counts as 0.
fn seconds_as_duration<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let seconds = match call.any(0) {
        Datum::Str(text) => parse_saturating(text),
        Datum::Int64(seconds) => seconds,
        _ => 0,
    };
    call.string(duration::format(
        seconds.wrapping_mul(duration::SECOND as i64),
    ))
}

fn round_duration<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let nanoseconds = match call.any(0) {
        Datum::Str(text) => call
            .charge(text.len())
            .map(|()| duration::parse(text).unwrap_or(0))?,
        Datum::Int64(nanoseconds) => nanoseconds,
        Datum::Time(_) => {
            call.note_stand_in();
            0
        }
        _ => 0,
    };
    call.string(duration::largest_unit(nanoseconds))
}
