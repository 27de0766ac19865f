//! Conversions, integer arithmetic, rounding and counting. Integers wrap around, as in Go.

use std::iter::successors;

use crate::lang::gotemplate::runtime::{Call, Datum, Element, Outcome};

functions! { FUNCTIONS:
    ["int"](Any) -> Int = |call| Ok(Datum::Int(call.int(0)));
    ["int64"](Any) -> Int64 = |call| Ok(Datum::Int64(call.int(0)));
    ["float64"](Any) -> Float = |call| Ok(Datum::Float(call.any(0).to_float()));
    ["atoi"](String) -> Int = |call| Ok(Datum::Int(parse_saturating(call.text(0))));
    ["toDecimal"](Any) -> Int64 =
        |call| Ok(Datum::Int64(i64::from_str_radix(call.stringify(call.any(0))?, 8).unwrap_or(0)));
    ["add1"](Any) -> Int64 = |call| Ok(Datum::Int64(call.int(0).wrapping_add(1)));
    ["add"](..Any) -> Int64 = |call| fold(call, i64::wrapping_add);
    ["sub"](Any, Any) -> Int64 = |call| fold(call, i64::wrapping_sub);
    ["mul"](Any, ..Any) -> Int64 = |call| fold(call, i64::wrapping_mul);
    ["div"](Any, Any) -> Int64 = |call| divide(call, i64::wrapping_div);
    ["mod"](Any, Any) -> Int64 = |call| divide(call, i64::wrapping_rem);
    ["max", "biggest"](Any, ..Any) -> Int64 = |call| fold(call, i64::max);
    ["min"](Any, ..Any) -> Int64 = |call| fold(call, i64::min);
    ["maxf"](Any, ..Any) -> Float = |call| Ok(Datum::Float(greatest(call, 1.0)));
    ["minf"](Any, ..Any) -> Float = |call| Ok(Datum::Float(-greatest(call, -1.0)));
    ["floor"](Any) -> Float = |call| Ok(Datum::Float(call.any(0).to_float().floor()));
    ["ceil"](Any) -> Float = |call| Ok(Datum::Float(call.any(0).to_float().ceil()));
    ["round"](Any, Int, ..Float) -> Float = round;
    ["until"](Int) -> List = |call| counted(call, 0, call.int(0), call.int(0).signum());
    ["untilStep"](Int, Int, Int) -> List = |call| counted(call, call.int(0), call.int(1), call.int(2));
    ["seq"](..Int) -> String = sequence;
}

/// Decimal only. What is no number gives 0.
pub fn parse_saturating(text: &str) -> i64 {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut magnitude = 0i128;
    for digit in digits.chars() {
        let Some(digit) = digit.to_digit(10) else {
            return 0;
        };
        magnitude = magnitude * 10 + i128::from(digit);
        if magnitude > u64::MAX.into() {
            break;
        }
    }
    (if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
    .clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn fold<'a>(call: &Call<'_, 'a>, combine: fn(i64, i64) -> i64) -> Outcome<Datum<'a>> {
    Ok(Datum::Int64(
        call.arguments
            .iter()
            .map(|value| value.to_int())
            .reduce(combine)
            .unwrap_or(0),
    ))
}

fn divide<'a>(call: &Call<'_, 'a>, combine: fn(i64, i64) -> i64) -> Outcome<Datum<'a>> {
    if call.int(1) == 0 {
        Err(call.fault("divides by zero"))
    } else {
        fold(call, combine)
    }
}

/// The greatest argument after each is multiplied by `sign`. Infinity beats NaN, which beats all else.
fn greatest(call: &Call, sign: f64) -> f64 {
    let rank = |number: &f64| (*number == f64::INFINITY, number.is_nan());
    let numbers = call.arguments.iter().map(|value| value.to_float() * sign);
    numbers
        .max_by(|a, b| rank(a).cmp(&rank(b)).then(a.total_cmp(b)))
        .unwrap_or(0.0)
}

fn round<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let threshold = call
        .arguments
        .get(2)
        .map_or(0.5, |threshold| threshold.to_float());
    let scale = 10f64.powi(call.int(1).clamp(-400, 400) as i32);
    let scaled = call.any(0).to_float() * scale;
    Ok(Datum::Float(
        if scaled.fract() >= threshold {
            scaled.ceil()
        } else {
            scaled.floor()
        } / scale,
    ))
}

/// From `start` to just before `stop`, or nothing if `step` leads away.
fn count(start: i64, stop: i64, step: i64) -> impl Iterator<Item = i64> {
    let numbers = successors(Some(start), move |number| Some(number.wrapping_add(step)));
    numbers.take_while(move |number| (step > 0 && *number < stop) || (step < 0 && *number > stop))
}

fn counted<'a>(call: &Call<'_, 'a>, start: i64, stop: i64, step: i64) -> Outcome<Datum<'a>> {
    // A list that is sure to pass the limit is refused before it takes any memory.
    let length = (i128::from(stop) - i128::from(start))
        .checked_div(step.into())
        .unwrap_or(0);
    if length > crate::limits::TEMPLATE_STEPS.into() {
        call.charge(usize::MAX)?;
    }
    call.try_list(
        Element::Int,
        count(start, stop, step).map(|number| Ok(Datum::Int(number))),
    )
}

fn sequence<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let (start, step, last) = match call.arguments.len() {
        1 => (1, None, call.int(0)),
        2 => (call.int(0), None, call.int(1)),
        3 => (call.int(0), Some(call.int(1)), call.int(2)),
        _ => return Ok(Datum::Str("")),
    };
    let direction = if last < start { -1 } else { 1 };
    let mut text = String::new();
    for number in count(
        start,
        last.wrapping_add(direction),
        step.unwrap_or(direction),
    ) {
        call.charge(4)?;
        text.extend([&number.to_string(), " "]);
    }
    call.string(text.trim_end())
}
