//! Go's comparisons, and sprig's `deepEqual`.
//!
//! Go converts between integer types and nothing else. So `eq .replicas 3` fails, because a number
//! in the data is a float64 and the constant is an int.

use std::cmp::Ordering;
use std::ptr;

use crate::lang::gotemplate::call::Call;
use crate::lang::gotemplate::runtime::{
    FunctionError, GoValue, List, Map, Runtime, RuntimeError, RuntimeResult,
};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["eq"](Any, ..Any) -> Bool = |call| Ok(GoValue::Bool(equals_any(call)?));
    ["ne"](Any, Any) -> Bool = |call| Ok(GoValue::Bool(!equals_any(call)?));
    ["lt"](Any, Any) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_lt()));
    ["le"](Any, Any) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_le()));
    ["gt"](Any, Any) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_gt()));
    ["ge"](Any, Any) -> Bool = |call| Ok(GoValue::Bool(compare(call)?.is_ge()));
    ["deepEqual"](Any, Any) -> Bool =
        |call| deep_equal(call, call.argument(0), call.argument(1), 0).map(GoValue::Bool);
}

fn incomparable(call: &Call, left: GoValue, right: GoValue) -> Box<RuntimeError> {
    Box::new(RuntimeError::Incomparable {
        function: call.name,
        left: left.describe(),
        right: right.describe(),
    })
}

/// Returns whether the first argument equals any of the others.
fn equals_any(call: &Call) -> RuntimeResult<bool> {
    let given = call.arguments.len();
    if given < 2 {
        return Err(call.error(FunctionError::TooFewArguments { expected: 2, given }));
    }

    let left = call.argument(0);
    for &right in call.arguments_from(1) {
        let Some(is_equal) = equal(left, right) else {
            return Err(incomparable(call, left, right));
        };
        if is_equal {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns whether two values are equal, or `None` if Go cannot compare them.
fn equal<'a>(left: GoValue<'a>, right: GoValue<'a>) -> Option<bool> {
    // Anything can be compared with nil. A list or a map can also be compared with a nil one.
    let is_same_kind = || left.go_kind() == right.go_kind();
    if left.is_nil()
        || right.is_nil()
        || ((left.is_any_nil() || right.is_any_nil()) && is_same_kind())
    {
        return Some(left.is_any_nil() && right.is_any_nil());
    }

    let is_equal = match (left, right) {
        (GoValue::Str(left), GoValue::Str(right)) => left == right,
        (GoValue::Bool(left), GoValue::Bool(right)) => left == right,
        (GoValue::Float(left), GoValue::Float(right)) => left == right,
        (GoValue::Complex(real, imaginary), GoValue::Complex(other_real, other_imaginary)) => {
            real == other_real && imaginary == other_imaginary
        }
        (GoValue::Time(left), GoValue::Time(right)) => left == right,
        (GoValue::Certificate(left), GoValue::Certificate(right)) => left == right,
        (GoValue::Version(left), GoValue::Version(right))
            if left.is_pointer == right.is_pointer =>
        {
            // Pointers are equal only if they come from the same call of `semver`.
            if left.is_pointer {
                ptr::eq(left, right)
            } else {
                left == right
            }
        }
        _ if left.go_kind() == "struct" && is_same_kind() => false,
        _ => left.as_integer()? == right.as_integer()?,
    };
    Some(is_equal)
}

/// Orders the two arguments, which must both be strings, floats or integers.
fn compare(call: &Call) -> RuntimeResult<Ordering> {
    match (call.argument(0), call.argument(1)) {
        (GoValue::Str(left), GoValue::Str(right)) => {
            Ok(text::to_bytes(left).cmp(&text::to_bytes(right)))
        }
        // Go derives "greater" from "neither less nor equal", which NaN satisfies.
        (GoValue::Float(left), GoValue::Float(right)) => {
            Ok(left.partial_cmp(&right).unwrap_or(Ordering::Greater))
        }
        (left, right) => match (left.as_integer(), right.as_integer()) {
            (Some(left), Some(right)) => Ok(left.cmp(&right)),
            _ => Err(incomparable(call, left, right)),
        },
    }
}

/// Go's `reflect.DeepEqual`, for which the types must match at every level.
pub fn deep_equal<'a>(
    runtime: &Runtime,
    left: GoValue<'a>,
    right: GoValue<'a>,
    depth: usize,
) -> RuntimeResult<bool> {
    let depth = runtime.descend(depth)?;
    if left.go_type() != right.go_type() || left.is_any_nil() != right.is_any_nil() {
        return Ok(false);
    }
    runtime.charge_bytes(left.text_bytes().min(right.text_bytes()))?;

    match (left, right) {
        (GoValue::List(left), GoValue::List(right)) => lists_equal(runtime, left, right, depth),
        (GoValue::Map(left), GoValue::Map(right)) => maps_equal(runtime, left, right, depth),
        // Unlike `eq`, this follows pointers.
        (GoValue::Version(left), GoValue::Version(right)) => Ok(left == right),
        _ => Ok(equal(left, right) == Some(true)),
    }
}

fn lists_equal<'a>(
    runtime: &Runtime,
    left: List<'a>,
    right: List<'a>,
    depth: usize,
) -> RuntimeResult<bool> {
    if left.len() != right.len() {
        return Ok(false);
    }

    for (left_item, right_item) in left.iter().zip(right.iter()) {
        if !deep_equal(runtime, left_item, right_item, depth)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn maps_equal<'a>(
    runtime: &Runtime,
    left: Map<'a>,
    right: Map<'a>,
    depth: usize,
) -> RuntimeResult<bool> {
    // A map equals itself without a look inside, even if it contains itself.
    if left.is_same(right) {
        return Ok(true);
    }
    if left.len() != right.len() {
        return Ok(false);
    }

    // Both are in key order, so equal maps have equal entries at each position.
    let pairs = left
        .entries(runtime)?
        .into_iter()
        .zip(right.entries(runtime)?);
    for ((left_key, left_value), (right_key, right_value)) in pairs {
        if !deep_equal(
            runtime,
            GoValue::Str(left_key),
            GoValue::Str(right_key),
            depth,
        )? || !deep_equal(runtime, left_value, right_value, depth)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
