//! Kubernetes' quantity library. The comparisons are in `conversions.rs`.

use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{EvalError, Outcome, Unsupported, unparsable};
use crate::lang::cel::quantity::{Quantity, QuantityError};
use crate::lang::cel::value::CelValue;

pub(super) fn call(name: &str, operands: &[CelValue], _: &mut Budget) -> Outcome<Option<CelValue>> {
    let result = match (name, operands) {
        ("isQuantity", [CelValue::Str(text)]) => CelValue::Bool(parse(text)?.is_some()),
        ("quantity", [CelValue::Str(text)]) => match parse(text)? {
            Some(quantity) => CelValue::Quantity(quantity),
            None => return Err(unparsable("a quantity", text)),
        },
        ("sign", [CelValue::Quantity(quantity)]) => {
            CelValue::Int(quantity.billionths.signum() as i64)
        }
        ("isInteger", [CelValue::Quantity(quantity)]) => {
            CelValue::Bool(quantity.as_integer().is_some())
        }
        ("asInteger", [CelValue::Quantity(quantity)]) => match quantity.as_integer() {
            Some(number) => CelValue::Int(number),
            None => return Err(EvalError::failed("a quantity is not written as an integer")),
        },
        ("asApproximateFloat", [CelValue::Quantity(quantity)]) => {
            CelValue::Double(quantity.as_float())
        }
        ("add" | "sub", [CelValue::Quantity(left), right]) => {
            let right = match right {
                CelValue::Quantity(quantity) => *quantity,
                CelValue::Int(number) => Quantity::from_integer(*number),
                _ => return Ok(None),
            };
            let result = if name == "add" {
                left.checked_add(right)
            } else {
                left.checked_sub(right)
            };
            CelValue::Quantity(result.ok_or(Unsupported::LargeQuantity)?)
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// Returns `None` if the text is not a quantity, and stops if it is one that we cannot hold.
fn parse(text: &str) -> Outcome<Option<Quantity>> {
    match Quantity::parse(text) {
        Ok(quantity) => Ok(Some(quantity)),
        Err(QuantityError::Invalid) => Ok(None),
        Err(QuantityError::TooLarge) => Err(Unsupported::LargeQuantity.into()),
    }
}
