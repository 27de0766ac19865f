//! Sprig's conversions, integer arithmetic, rounding and counting. Integers wrap around, as in Go.

use std::cmp::Ordering;
use std::iter::successors;

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{ElementType, FunctionError, GoValue};
use crate::limits;

functions! { FUNCTIONS:
    ["int"](Any) -> Int = |call| Ok(GoValue::Int(call.int(0)));
    ["int64"](Any) -> Int64 = |call| Ok(GoValue::Int64(call.int(0)));
    ["float64"](Any) -> Float = |call| Ok(GoValue::Float(call.float(0)));
    ["atoi"](String) -> Int = |call| Ok(GoValue::Int(parse_saturating(call.text(0))));
    ["toDecimal"](Any) -> Int64 = parse_octal;
    ["add1"](Any) -> Int64 = |call| Ok(GoValue::Int64(call.int(0).wrapping_add(1)));
    ["add"](..Any) -> Int64 = |call| combine_arguments(call, i64::wrapping_add);
    ["sub"](Any, Any) -> Int64 = |call| combine_arguments(call, i64::wrapping_sub);
    ["mul"](Any, ..Any) -> Int64 = |call| combine_arguments(call, i64::wrapping_mul);
    ["div"](Any, Any) -> Int64 = |call| divide(call, i64::wrapping_div);
    ["mod"](Any, Any) -> Int64 = |call| divide(call, i64::wrapping_rem);
    ["max", "biggest"](Any, ..Any) -> Int64 = |call| combine_arguments(call, i64::max);
    ["min"](Any, ..Any) -> Int64 = |call| combine_arguments(call, i64::min);
    ["maxf"](Any, ..Any) -> Float = max_float;
    ["minf"](Any, ..Any) -> Float = min_float;
    ["floor"](Any) -> Float = |call| Ok(GoValue::Float(call.float(0).floor()));
    ["ceil"](Any) -> Float = |call| Ok(GoValue::Float(call.float(0).ceil()));
    ["round"](Any, Int, ..Float) -> Float = round;
    ["until"](Int) -> List = |call| list_of_numbers(call, 0, call.int(0), call.int(0).signum());
    ["untilStep"](Int, Int, Int) -> List =
        |call| list_of_numbers(call, call.int(0), call.int(1), call.int(2));
    ["seq"](..Int) -> String = sequence;
}

/// Parses a decimal integer as Go does when the caller ignores the error.
///
/// Text that is not a number gives 0, and a number that is too large gives the nearest int64.
pub fn parse_saturating(text: &str) -> i64 {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);

    let mut magnitude = 0_i128;
    for digit in digits.chars() {
        let Some(digit) = digit.to_digit(10) else {
            return 0;
        };
        magnitude = magnitude * 10 + i128::from(digit);

        // Go stops at the overflow, so it never sees any invalid characters after it.
        if magnitude > u64::MAX.into() {
            break;
        }
    }
    (sign * magnitude).clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn parse_octal<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let digits = call.stringify(call.argument(0))?;
    Ok(GoValue::Int64(i64::from_str_radix(digits, 8).unwrap_or(0)))
}

/// Converts the arguments to integers, and applies `operation` from left to right.
fn combine_arguments<'a>(call: &Call<'_, 'a>, operation: fn(i64, i64) -> i64) -> CallResult<'a> {
    let numbers = call.arguments.iter().map(|value| value.to_int());
    Ok(GoValue::Int64(numbers.reduce(operation).unwrap_or(0)))
}

fn divide<'a>(call: &Call<'_, 'a>, operation: fn(i64, i64) -> i64) -> CallResult<'a> {
    if call.int(1) == 0 {
        return Err(call.error(FunctionError::DivisionByZero));
    }
    combine_arguments(call, operation)
}

fn max_float<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let numbers = call.arguments.iter().map(|value| value.to_float());
    Ok(GoValue::Float(numbers.max_by(order_for_max).unwrap_or(0.0)))
}

fn min_float<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    // Go's `math.Min` is the mirror image of `math.Max`.
    let negated = call.arguments.iter().map(|value| -value.to_float());
    Ok(GoValue::Float(
        -negated.max_by(order_for_max).unwrap_or(0.0),
    ))
}

/// The order of Go's `math.Max`, in which infinity beats NaN, and NaN beats everything else.
fn order_for_max(left: &f64, right: &f64) -> Ordering {
    let rank = |number: f64| (number == f64::INFINITY, number.is_nan());
    rank(*left).cmp(&rank(*right)).then(left.total_cmp(right))
}

/// Rounds to a number of places. An optional third argument is the fraction that rounds up.
fn round<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let threshold = match call.arguments.get(2) {
        Some(threshold) => threshold.to_float(),
        None => 0.5,
    };

    // Beyond these bounds the scale is already zero or infinite.
    let places = call.int(1).clamp(-400, 400) as i32;
    let scale = 10_f64.powi(places);

    // The fraction of a negative number is negative, so sprig rounds such a number down.
    let scaled = call.float(0) * scale;
    let rounded = if scaled.fract() >= threshold {
        scaled.ceil()
    } else {
        scaled.floor()
    };
    Ok(GoValue::Float(rounded / scale))
}

/// Counts from `start` to just before `stop`. It yields nothing if `step` leads away from `stop`.
fn count(start: i64, stop: i64, step: i64) -> impl Iterator<Item = i64> {
    let numbers = successors(Some(start), move |number| Some(number.wrapping_add(step)));
    numbers.take_while(move |number| (step > 0 && *number < stop) || (step < 0 && *number > stop))
}

fn list_of_numbers<'a>(call: &Call<'_, 'a>, start: i64, stop: i64, step: i64) -> CallResult<'a> {
    // A list that is certain to exceed the budget is rejected before it takes any memory.
    let distance = i128::from(stop) - i128::from(start);
    let length = distance.checked_div(step.into()).unwrap_or(0);
    if length > limits::TEMPLATE_STEPS.into() {
        call.charge(usize::MAX)?;
    }

    let items = count(start, stop, step).map(|number| Ok(GoValue::Int(number)));
    call.new_typed_list(ElementType::Int, items)
}

/// Works like the shell's `seq`: it includes the last number, and returns text and not a list.
fn sequence<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let (first, step, last) = match call.arguments {
        [last] => (1, None, last.to_int()),
        [first, last] => (first.to_int(), None, last.to_int()),
        [first, step, last] => (first.to_int(), Some(step.to_int()), last.to_int()),
        _ => return Ok(GoValue::Str("")),
    };
    let direction = if last < first { -1 } else { 1 };
    let stop = last.wrapping_add(direction);

    let mut text = String::new();
    for number in count(first, stop, step.unwrap_or(direction)) {
        call.charge(4)?;
        text.push_str(&number.to_string());
        text.push(' ');
    }
    call.new_string(text.trim_end())
}
