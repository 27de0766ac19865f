//! The functions on optionals. `or` and `orValue` short-circuit, so the evaluator has them.

use crate::lang::cel::budget::Budget;
use crate::lang::cel::eval::{Failure, Outcome};
use crate::lang::cel::value::Val;

pub(super) fn call(name: &str, operands: &[Val], _: &mut Budget) -> Outcome<Option<Val>> {
    let result = match (name, operands) {
        ("optional.none", []) => Val::Optional(None),
        ("optional.ofNonZeroValue", [value]) if is_zero_value(value) => Val::Optional(None),
        ("optional.of" | "optional.ofNonZeroValue", [value]) => Val::optional(Some(value.clone())),
        ("hasValue", [Val::Optional(inner)]) => Val::Bool(inner.is_some()),
        ("value", [Val::Optional(Some(inner))]) => Val::clone(inner),
        ("value", [Val::Optional(None)]) => return Err(Failure::EmptyOptional.into()),
        ("optional.unwrap" | "unwrapOpt", [Val::List(items) | Val::Set(items)]) => {
            Val::List(items.iter().filter_map(unwrap_item).collect())
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// Returns the value inside an optional. An item that is not an optional gives an unknown value.
fn unwrap_item(item: &Val) -> Option<Val> {
    match item {
        Val::Optional(inner) => inner.as_deref().cloned(),
        _ => Some(Val::Unknown),
    }
}

fn is_zero_value(value: &Val) -> bool {
    match value {
        Val::Null | Val::Bool(false) | Val::Int(0) | Val::Uint(0) | Val::Duration(0) => true,
        Val::Double(number) => *number == 0.0,
        Val::Str(text) => text.is_empty(),
        Val::Bytes(bytes) => bytes.is_empty(),
        Val::List(items) | Val::Set(items) => items.is_empty(),
        Val::Map(map) => map.is_empty(),
        _ => false,
    }
}
