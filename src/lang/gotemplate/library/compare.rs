//! Go's comparisons, which convert nothing but integers, and sprig's deep equality.

use std::cmp::Ordering;

use crate::lang::gotemplate::runtime::{Call, Datum, Fault, List, Map, Outcome, Runtime};
use crate::lang::gotemplate::text;

functions! { FUNCTIONS:
    ["eq"](Any, ..Any) -> Bool = |call| equals_any(call).map(Datum::Bool);
    ["ne"](Any, Any) -> Bool = |call| equals_any(call).map(|equal| Datum::Bool(!equal));
    ["lt"](Any, Any) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_lt()));
    ["le"](Any, Any) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_le()));
    ["gt"](Any, Any) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_gt()));
    ["ge"](Any, Any) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_ge()));
    ["deepEqual"](Any, Any) -> Bool = |call| deep_equal(call, call.any(0), call.any(1), 0).map(Datum::Bool);
}

fn incomparable<'a>(call: &Call, left: Datum<'a>, right: Datum<'a>) -> Box<Fault> {
    let message = format!(
        "`{}` cannot compare {} with {}",
        call.name,
        left.describe(),
        right.describe()
    );
    Fault::unfit(if left.is_nil() { left } else { right }, message)
}

fn is_nil_reference(value: Datum) -> bool {
    matches!(
        value,
        Datum::Missing | Datum::Nil | Datum::List(List::Nil(_)) | Datum::Map(Map::Nil)
    )
}

fn equals_any(call: &Call) -> Outcome<bool> {
    if call.arguments.len() < 2 {
        return Err(call.fault("takes at least 2 arguments but gets 1"));
    }
    for right in call.rest(1) {
        if equal(call.any(0), *right).ok_or_else(|| incomparable(call, call.any(0), *right))? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn equal<'a>(left: Datum<'a>, right: Datum<'a>) -> Option<bool> {
    Some(match (left, right) {
        (Datum::Str(a), Datum::Str(b)) => a == b,
        (Datum::Bool(a), Datum::Bool(b)) => a == b,
        (Datum::Float(a), Datum::Float(b)) => a == b,
        (Datum::Complex(a, i), Datum::Complex(b, j)) => a == b && i == j,
        (Datum::Time(a), Datum::Time(b)) => a == b,
        (Datum::Certificate(a), Datum::Certificate(b)) => a == b,
        (Datum::Version(a), Datum::Version(b)) if a.is_pointer && b.is_pointer => {
            std::ptr::eq(a, b)
        }
        (Datum::Version(a), Datum::Version(b)) if a.is_pointer == b.is_pointer => a == b,
        _ if left.is_nil() || right.is_nil() => is_nil_reference(left) && is_nil_reference(right),
        _ if left.go_kind() == right.go_kind()
            && (is_nil_reference(left) || is_nil_reference(right)) =>
        {
            is_nil_reference(left) && is_nil_reference(right)
        }
        _ if left.go_kind() == "struct" && right.go_kind() == "struct" => false,
        _ => left.as_integer()? == right.as_integer()?,
    })
}

fn order(call: &Call) -> Outcome<Ordering> {
    match (call.any(0), call.any(1)) {
        (Datum::Str(left), Datum::Str(right)) => {
            Ok(text::to_bytes(left).cmp(&text::to_bytes(right)))
        }
        // Go derives "greater" from "neither less nor equal", which NaN satisfies.
        (Datum::Float(left), Datum::Float(right)) => {
            Ok(left.partial_cmp(&right).unwrap_or(Ordering::Greater))
        }
        (left, right) => {
            let integers = left.as_integer().zip(right.as_integer());
            integers
                .map(|(left, right)| left.cmp(&right))
                .ok_or_else(|| incomparable(call, left, right))
        }
    }
}

/// `reflect.DeepEqual`: the types must match at every level.
pub fn deep_equal<'a>(
    runtime: &Runtime,
    left: Datum<'a>,
    right: Datum<'a>,
    depth: usize,
) -> Outcome<bool> {
    let depth = runtime.descend(depth)?;
    if left.go_type() != right.go_type() || is_nil_reference(left) != is_nil_reference(right) {
        return Ok(false);
    }
    runtime.charge_bytes(left.text_bytes().min(right.text_bytes()))?;
    let all_equal = |pairs: &mut dyn Iterator<Item = (Datum<'a>, Datum<'a>)>| {
        for (left, right) in pairs {
            if !deep_equal(runtime, left, right, depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    match (left, right) {
        (Datum::List(a), Datum::List(b)) => {
            Ok(a.len() == b.len() && all_equal(&mut a.iter().zip(b.iter()))?)
        }
        (Datum::Map(a), Datum::Map(b)) if a.is_same(b) || a.len() != b.len() => Ok(a.is_same(b)),
        (Datum::Map(a), Datum::Map(b)) => {
            let flatten = |map: Map<'a>| -> Outcome<_> {
                Ok(map
                    .entries(runtime)?
                    .into_iter()
                    .flat_map(|(key, value)| [Datum::Str(key), value]))
            };
            all_equal(&mut flatten(a)?.zip(flatten(b)?))
        }
        (Datum::Version(a), Datum::Version(b)) => Ok(a == b),
        _ => Ok(equal(left, right) == Some(true)),
    }
}
