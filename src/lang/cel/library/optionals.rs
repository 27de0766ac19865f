//! The functions on optionals. `or` and `orValue` short-circuit, so the evaluator has them.

use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{Failure, Outcome};
use crate::lang::cel::value::CelValue;

pub(super) fn call(name: &str, operands: &[CelValue], _: &mut Budget) -> Outcome<Option<CelValue>> {
    let result = match (name, operands) {
        ("optional.none", []) => CelValue::Optional(None),
        ("optional.ofNonZeroValue", [value]) if is_zero_value(value) => CelValue::Optional(None),
        ("optional.of" | "optional.ofNonZeroValue", [value]) => {
            CelValue::optional(Some(value.clone()))
        }
        ("hasValue", [CelValue::Optional(inner)]) => CelValue::Bool(inner.is_some()),
        ("value", [CelValue::Optional(Some(inner))]) => CelValue::clone(inner),
        ("value", [CelValue::Optional(None)]) => return Err(Failure::EmptyOptional.into()),
        ("optional.unwrap" | "unwrapOpt", [CelValue::List(items) | CelValue::Set(items)]) => {
            CelValue::List(items.iter().filter_map(unwrap_item).collect())
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// Returns the value inside an optional. An item that is not an optional gives an unknown value.
fn unwrap_item(item: &CelValue) -> Option<CelValue> {
    match item {
        CelValue::Optional(inner) => inner.as_deref().cloned(),
        _ => Some(CelValue::Unknown),
    }
}

fn is_zero_value(value: &CelValue) -> bool {
    match value {
        CelValue::Null
        | CelValue::Bool(false)
        | CelValue::Int(0)
        | CelValue::Uint(0)
        | CelValue::Duration(0) => true,
        CelValue::Double(number) => *number == 0.0,
        CelValue::Str(text) => text.is_empty(),
        CelValue::Bytes(bytes) => bytes.is_empty(),
        CelValue::List(items) | CelValue::Set(items) => items.is_empty(),
        CelValue::Map(map) => map.is_empty(),
        _ => false,
    }
}
