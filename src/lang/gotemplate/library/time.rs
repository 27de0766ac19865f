//! Sprig's functions for dates and durations, and the methods of a time.

use super::numbers::parse_saturating;
use crate::lang::duration::{self, HOUR, MINUTE, SECOND};
use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::error::Excerpt;
use crate::lang::gotemplate::runtime::{FunctionError, GoValue, RuntimeResult};
use crate::lang::gotemplate::time::{self, Time};

functions! { FUNCTIONS:
    ["toDate"](String, String) -> Time = to_date;
    ["mustToDate"](String, String) -> Time = must_to_date;
    ["mustDateModify", "must_date_modify"](String, Time) -> Time = add_duration;
    ["unixEpoch"](Time) -> String =
        |call| call.new_string(time_argument(call, 0)?.unix_seconds().to_string());
    ["duration"](Any) -> String = seconds_to_duration;
    ["durationRound"](Any) -> String = round_duration;
}

functions! { METHODS:
    ["Format"](String) -> String = format;
    ["String"]() -> String = |call| call.new_string(receiver(call)?.to_string());
    ["Year"]() -> Int = |call| Ok(GoValue::Int(receiver(call)?.clock().year));
    ["YearDay"]() -> Int = |call| Ok(GoValue::Int(receiver(call)?.clock().day_of_year));
    ["Day"]() -> Int = |call| Ok(GoValue::Int(receiver(call)?.clock().day));
    ["Hour"]() -> Int = |call| Ok(GoValue::Int(receiver(call)?.clock().hour));
    ["Minute"]() -> Int = |call| Ok(GoValue::Int(receiver(call)?.clock().minute));
    ["Second"]() -> Int = |call| Ok(GoValue::Int(receiver(call)?.clock().second));
    ["Nanosecond"]() -> Int = |call| Ok(GoValue::Int(receiver(call)?.clock().nanosecond));
    ["Unix"]() -> Int64 = |call| Ok(GoValue::Int64(receiver(call)?.unix_seconds()));
    ["UnixMilli"]() -> Int64 = |call| Ok(GoValue::Int64(receiver(call)?.unix_milliseconds()));
    ["IsZero"]() -> Bool =
        |call| Ok(GoValue::Bool(receiver(call)?.instant == Time::zero().instant));
    ["Before"](Time) -> Bool = |call| compare_instants(call, i128::lt);
    ["After"](Time) -> Bool = |call| compare_instants(call, i128::gt);
    ["Equal"](Time) -> Bool = |call| compare_instants(call, i128::eq);
    ["UTC", "Local"]() -> Time = |call| new_time(call, Time::utc(receiver(call)?.instant));
}

const DAY: u64 = 24 * HOUR;

/// The units of `durationRound`, largest first.
const ROUNDING_UNITS: [(u64, &str); 6] = [
    (365 * DAY, "y"),
    (30 * DAY, "mo"),
    (DAY, "d"),
    (HOUR, "h"),
    (MINUTE, "m"),
    (SECOND, "s"),
];

fn new_time<'a>(call: &Call<'_, 'a>, time: Time<'a>) -> CallResult<'a> {
    call.alloc(time).map(GoValue::Time)
}

fn expect_time<'a>(call: &Call, value: GoValue<'a>) -> RuntimeResult<Time<'a>> {
    match value {
        GoValue::Time(time) => Ok(*time),
        _ => Err(call.wrong_type("a time", value)),
    }
}

fn receiver<'a>(call: &Call<'_, 'a>) -> RuntimeResult<Time<'a>> {
    expect_time(call, call.receiver)
}

fn time_argument<'a>(call: &Call<'_, 'a>, index: usize) -> RuntimeResult<Time<'a>> {
    expect_time(call, call.argument(index))
}

fn compare_instants<'a>(call: &Call<'_, 'a>, test: fn(&i128, &i128) -> bool) -> CallResult<'a> {
    let left = receiver(call)?;
    let right = time_argument(call, 0)?;
    Ok(GoValue::Bool(test(&left.instant, &right.instant)))
}

fn format<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let layout = call.text(0);
    call.charge(layout.len())?;
    call.new_string(receiver(call)?.format(layout))
}

/// Parses the second argument according to the layout in the first.
fn parse_date<'a>(call: &Call<'_, 'a>) -> RuntimeResult<Option<Time<'a>>> {
    let layout = call.text(0);
    call.charge(2 * layout.len())?;
    Ok(time::parse(layout, call.text(1)))
}

fn to_date<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    // Sprig ignores the error, which leaves the zero time.
    new_time(call, parse_date(call)?.unwrap_or_else(Time::zero))
}

fn must_to_date<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let Some(time) = parse_date(call)? else {
        return Err(call.error(FunctionError::UnparsableDate {
            text: Excerpt::new(call.text(1)),
            layout: Excerpt::new(call.text(0)),
        }));
    };
    new_time(call, time)
}

fn add_duration<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let text = call.text(0);
    let mut time = time_argument(call, 1)?;

    call.charge(text.len())?;
    let Some(nanoseconds) = duration::parse(text) else {
        return Err(call.error(FunctionError::unparsable(text, "a duration")));
    };

    // The limit on steps keeps the sum of all additions far below the range of an i128.
    time.instant += i128::from(nanoseconds);
    new_time(call, time)
}

fn seconds_to_duration<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    // Sprig reads only a string or an int64 here. Any other number counts as 0.
    let seconds = match call.argument(0) {
        GoValue::Str(text) => parse_saturating(text),
        GoValue::Int64(seconds) => seconds,
        _ => 0,
    };
    call.new_string(duration::format(seconds.wrapping_mul(SECOND as i64)))
}

/// Writes a duration in the largest unit that it exceeds, rounded down.
fn round_duration<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let nanoseconds = match call.argument(0) {
        GoValue::Str(text) => {
            call.charge(text.len())?;
            duration::parse(text).unwrap_or(0)
        }
        GoValue::Int64(nanoseconds) => nanoseconds,
        // Sprig measures from this time to the present, which differs on each run.
        GoValue::Time(_) => {
            call.note_stand_in();
            0
        }
        _ => 0,
    };

    let length = nanoseconds.unsigned_abs();
    for (unit, suffix) in ROUNDING_UNITS {
        if length > unit {
            return call.new_string(format!("{}{suffix}", length / unit));
        }
    }
    call.new_string("0s")
}
