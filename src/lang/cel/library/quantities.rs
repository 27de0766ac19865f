//! Kubernetes' quantity library. The comparisons are in `conversions.rs`.

use crate::lang::cel::budget::Budget;
use crate::lang::cel::eval::{Outcome, Stop, Unsupported, not_a};
use crate::lang::cel::quantity::{Quantity, QuantityError};
use crate::lang::cel::value::Val;

pub(super) fn call(name: &str, operands: &[Val], _: &mut Budget) -> Outcome<Option<Val>> {
    let result = match (name, operands) {
        ("isQuantity", [Val::Str(text)]) => Val::Bool(parse(text)?.is_some()),
        ("quantity", [Val::Str(text)]) => match parse(text)? {
            Some(quantity) => Val::Quantity(quantity),
            None => return Err(not_a("a quantity", text)),
        },
        ("sign", [Val::Quantity(quantity)]) => Val::Int(quantity.billionths.signum() as i64),
        ("isInteger", [Val::Quantity(quantity)]) => Val::Bool(quantity.as_integer().is_some()),
        ("asInteger", [Val::Quantity(quantity)]) => match quantity.as_integer() {
            Some(number) => Val::Int(number),
            None => return Err(Stop::failed("a quantity is not written as an integer")),
        },
        ("asApproximateFloat", [Val::Quantity(quantity)]) => Val::Double(quantity.as_float()),
        ("add" | "sub", [Val::Quantity(left), right]) => {
            let right = match right {
                Val::Quantity(quantity) => *quantity,
                Val::Int(number) => Quantity::from_integer(*number),
                _ => return Ok(None),
            };
            let result = if name == "add" {
                left.checked_add(right)
            } else {
                left.checked_sub(right)
            };
            Val::Quantity(result.ok_or(Unsupported::LargeQuantity)?)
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
