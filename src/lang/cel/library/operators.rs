//! Equality, order and arithmetic. `&&` and `||` short-circuit, so the evaluator has them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{semver, time};
use crate::lang::cel::ast::Operator;
use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{EvalError, Failure, Outcome};
use crate::lang::cel::value::{CelValue, MapKey};

/// Applies a binary operator to two values.
pub fn apply(
    operator: Operator,
    left: &CelValue,
    right: &CelValue,
    budget: &mut Budget,
) -> Outcome {
    // The sum of an empty list is the integer 0 here, whatever type its items would have. So that
    // integer stands for the zero of the other operand's type.
    if let CelValue::Int(0) = left
        && let Some(zero) = zero_for(right)
    {
        return apply(operator, &zero, right, budget);
    }
    if let CelValue::Int(0) = right
        && let Some(zero) = zero_for(left)
    {
        return apply(operator, left, &zero, budget);
    }

    // Kubernetes does not recognize the result of `add` or `sub` as a quantity on the right side.
    let is_computed_quantity =
        matches!(right, CelValue::Quantity(quantity) if quantity.is_computed);
    let result = match operator {
        Operator::Equal if is_computed_quantity => {
            return Err(EvalError::failed(
                "the right side of `==` cannot be the result of `add` or `sub`; use `compareTo`",
            ));
        }
        Operator::NotEqual if is_computed_quantity => true,
        Operator::Equal => equal(left, right, budget)?,
        Operator::NotEqual => !equal(left, right, budget)?,
        Operator::Less => compare(left, right, budget)?.is_lt(),
        Operator::LessOrEqual => compare(left, right, budget)?.is_le(),
        Operator::Greater => compare(left, right, budget)?.is_gt(),
        Operator::GreaterOrEqual => compare(left, right, budget)?.is_ge(),
        Operator::In => is_in(left, right, budget)?,
        _ => return arithmetic(operator, left, right, budget),
    };
    Ok(CelValue::Bool(result))
}

/// The zero that can be added to `other`, unless that is the integer 0 or there is none.
fn zero_for(other: &CelValue) -> Option<CelValue> {
    match other {
        CelValue::Uint(_) => Some(CelValue::Uint(0)),
        CelValue::Double(_) => Some(CelValue::Double(0.0)),
        CelValue::Duration(_) | CelValue::Timestamp { .. } => Some(CelValue::Duration(0)),
        _ => None,
    }
}

fn is_in(wanted: &CelValue, container: &CelValue, budget: &mut Budget) -> Outcome<bool> {
    match container {
        CelValue::Map(map) => {
            budget.spend(wanted.scan_cost())?;
            Ok(map.contains_key(&wanted.to_key()?))
        }
        CelValue::List(items) | CelValue::Set(items) => contains(items, wanted, budget),
        _ => Err(EvalError::mismatch("`in`")),
    }
}

pub(super) fn contains(
    items: &[CelValue],
    wanted: &CelValue,
    budget: &mut Budget,
) -> Outcome<bool> {
    for item in items {
        if equal(item, wanted, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn contains_all(
    items: &[CelValue],
    wanted: &[CelValue],
    budget: &mut Budget,
) -> Outcome<bool> {
    for value in wanted {
        if !contains(items, value, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Appends each of `additions` that the list does not contain yet.
pub(super) fn append_distinct(
    mut items: Vec<CelValue>,
    additions: &[CelValue],
    budget: &mut Budget,
) -> Outcome<Vec<CelValue>> {
    for addition in additions {
        if !contains(&items, addition, budget)? {
            items.push(addition.clone());
        }
    }
    Ok(items)
}

/// Compares two values for equality. Values of different types are unequal, except for numbers.
pub(super) fn equal(left: &CelValue, right: &CelValue, budget: &mut Budget) -> Outcome<bool> {
    budget.spend(1)?;
    match (left, right) {
        (CelValue::Unknown, _) | (_, CelValue::Unknown) => Err(EvalError::Unknown),
        // The left operand alone decides whether the order of the items matters.
        (CelValue::Set(left), CelValue::List(right) | CelValue::Set(right)) => {
            Ok(left.len() == right.len() && contains_all(left, right, budget)?)
        }
        (CelValue::List(left), CelValue::List(right) | CelValue::Set(right)) => {
            lists_equal(left, right, budget)
        }
        (CelValue::Map(left), CelValue::Map(right)) => maps_equal(left, right, budget),
        (CelValue::Optional(Some(left)), CelValue::Optional(Some(right))) => {
            equal(left, right, budget)
        }
        (CelValue::Optional(None), CelValue::Optional(None)) | (CelValue::Null, CelValue::Null) => {
            Ok(true)
        }
        (CelValue::Type(left), CelValue::Type(right)) => Ok(left == right),
        (CelValue::Ip(left), CelValue::Ip(right)) => Ok(left == right),
        (CelValue::Cidr(left, left_bits), CelValue::Cidr(right, right_bits)) => {
            Ok(left == right && left_bits == right_bits)
        }
        (CelValue::Url(left), CelValue::Url(right))
        | (CelValue::Format(left), CelValue::Format(right)) => Ok(left == right),
        _ => Ok(partial_compare(left, right, budget)? == Some(Ordering::Equal)),
    }
}

fn lists_equal(left: &[CelValue], right: &[CelValue], budget: &mut Budget) -> Outcome<bool> {
    if left.len() != right.len() {
        return Ok(false);
    }
    for (left_item, right_item) in left.iter().zip(right) {
        if !equal(left_item, right_item, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn maps_equal(
    left: &BTreeMap<MapKey, CelValue>,
    right: &BTreeMap<MapKey, CelValue>,
    budget: &mut Budget,
) -> Outcome<bool> {
    if left.len() != right.len() {
        return Ok(false);
    }
    // Both maps are sorted by key, so equal entries are at the same position.
    for ((left_key, left_value), (right_key, right_value)) in left.iter().zip(right) {
        if !equal(&left_key.to_val(), &right_key.to_val(), budget)?
            || !equal(left_value, right_value, budget)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Orders two values, and fails if they have no order.
pub(super) fn compare(left: &CelValue, right: &CelValue, budget: &mut Budget) -> Outcome<Ordering> {
    partial_compare(left, right, budget)?.ok_or_else(|| EvalError::mismatch("a comparison"))
}

/// Orders two values. Returns `None` if they have no order.
fn partial_compare(
    left: &CelValue,
    right: &CelValue,
    budget: &mut Budget,
) -> Outcome<Option<Ordering>> {
    budget.spend(left.scan_cost().min(right.scan_cost()))?;
    let ordering = match (left, right) {
        (CelValue::Unknown, _) | (_, CelValue::Unknown) => return Err(EvalError::Unknown),
        (CelValue::Bool(left), CelValue::Bool(right)) => Some(left.cmp(right)),
        (CelValue::Str(left), CelValue::Str(right)) => Some(left.cmp(right)),
        (CelValue::Bytes(left), CelValue::Bytes(right)) => Some(left.cmp(right)),
        (CelValue::Duration(left), CelValue::Duration(right))
        | (
            CelValue::Timestamp {
                nanoseconds: left, ..
            },
            CelValue::Timestamp {
                nanoseconds: right, ..
            },
        ) => Some(left.cmp(right)),
        (CelValue::Quantity(left), CelValue::Quantity(right)) => {
            Some(left.billionths.cmp(&right.billionths))
        }
        (CelValue::Semver(left), CelValue::Semver(right)) => {
            budget.spend(left.len() + right.len())?;
            semver::compare(left, right)
        }
        _ => compare_numbers(left, right),
    };
    Ok(ordering)
}

/// Orders two numbers of any types. Two integers are compared exactly.
fn compare_numbers(left: &CelValue, right: &CelValue) -> Option<Ordering> {
    if let Some(left) = as_integer(left)
        && let Some(right) = as_integer(right)
    {
        return Some(left.cmp(&right));
    }
    as_double(left)?.partial_cmp(&as_double(right)?)
}

fn as_integer(value: &CelValue) -> Option<i128> {
    match value {
        CelValue::Int(number) => Some(i128::from(*number)),
        CelValue::Uint(number) => Some(i128::from(*number)),
        _ => None,
    }
}

fn as_double(value: &CelValue) -> Option<f64> {
    match value {
        CelValue::Double(number) => Some(*number),
        _ => Some(as_integer(value)? as f64),
    }
}

/// Applies the unary `-`.
pub fn negate(operand: &CelValue) -> Outcome {
    match operand {
        CelValue::Int(number) => Ok(CelValue::Int(
            number.checked_neg().ok_or(Failure::Overflow)?,
        )),
        CelValue::Double(number) => Ok(CelValue::Double(-number)),
        _ => Err(EvalError::mismatch("`-`")),
    }
}

/// Applies `+`, `-`, `*`, `/` or `%`.
pub(super) fn arithmetic(
    operator: Operator,
    left: &CelValue,
    right: &CelValue,
    budget: &mut Budget,
) -> Outcome {
    use Operator::{Add, Divide, Multiply, Subtract};

    budget.spend(left.scan_cost() + right.scan_cost())?;
    let result = match (left, operator, right) {
        (CelValue::Unknown, ..) | (.., CelValue::Unknown) => return Err(EvalError::Unknown),
        (CelValue::Int(left), _, CelValue::Int(right)) => {
            CelValue::Int(checked(operator, *left, *right)?)
        }
        (CelValue::Uint(left), _, CelValue::Uint(right)) => {
            CelValue::Uint(checked(operator, *left, *right)?)
        }
        (CelValue::Double(left), Add, CelValue::Double(right)) => CelValue::Double(left + right),
        (CelValue::Double(left), Subtract, CelValue::Double(right)) => {
            CelValue::Double(left - right)
        }
        (CelValue::Double(left), Multiply, CelValue::Double(right)) => {
            CelValue::Double(left * right)
        }
        (CelValue::Double(left), Divide, CelValue::Double(right)) => CelValue::Double(left / right),
        (CelValue::Str(left), Add, CelValue::Str(right)) => {
            CelValue::text([left.as_str(), right].concat())
        }
        (CelValue::Bytes(left), Add, CelValue::Bytes(right)) => {
            CelValue::Bytes([&**left, right].concat().into())
        }
        (CelValue::List(left), Add, CelValue::List(right) | CelValue::Set(right)) => {
            CelValue::List([&**left, right].concat().into())
        }
        (CelValue::Set(left), Add, CelValue::List(right) | CelValue::Set(right)) => {
            CelValue::Set(append_distinct(left.to_vec(), right, budget)?.into())
        }
        _ => return time_arithmetic(operator, left, right),
    };
    Ok(result)
}

/// Adds or subtracts durations and timestamps.
fn time_arithmetic(operator: Operator, left: &CelValue, right: &CelValue) -> Outcome {
    use Operator::{Add, Subtract};

    let result = match (left, operator, right) {
        (CelValue::Duration(left), Add | Subtract, CelValue::Duration(right))
        | (
            CelValue::Timestamp {
                nanoseconds: left, ..
            },
            Subtract,
            CelValue::Timestamp {
                nanoseconds: right, ..
            },
        ) => {
            // Go holds a duration in 64 bits.
            let nanoseconds: i64 = checked(operator, *left, *right)?;
            CelValue::Duration(nanoseconds.into())
        }
        (
            CelValue::Timestamp {
                nanoseconds: start,
                offset_seconds: zone,
            },
            Add | Subtract,
            CelValue::Duration(duration),
        )
        | (
            CelValue::Duration(duration),
            Add,
            CelValue::Timestamp {
                nanoseconds: start,
                offset_seconds: zone,
            },
        ) => time::checked_timestamp(checked(operator, *start, *duration)?, *zone)?,
        _ => return Err(EvalError::mismatch("arithmetic")),
    };
    Ok(result)
}

/// Does integer arithmetic, and fails if the result does not fit the type `Output`.
fn checked<Input, Output>(operator: Operator, left: Input, right: Input) -> Outcome<Output>
where
    Input: Into<i128>,
    Output: TryFrom<i128>,
{
    let left: i128 = left.into();
    let right: i128 = right.into();
    let result = match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        _ if right == 0 => return Err(Failure::DivisionByZero.into()),
        Operator::Divide => left.checked_div(right),
        _ => left.checked_rem(right),
    };
    let result = result.ok_or(Failure::Overflow)?;
    Output::try_from(result).map_err(|_| Failure::Overflow.into())
}
