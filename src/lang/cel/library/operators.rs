//! Equality, order and arithmetic. `&&` and `||` short-circuit, so the evaluator has them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{semver, time};
use crate::lang::cel::ast::Operator;
use crate::lang::cel::budget::Budget;
use crate::lang::cel::eval::{Failure, Outcome, Stop};
use crate::lang::cel::value::{Key, Val};

/// Applies a binary operator to two values.
pub fn apply(operator: Operator, left: &Val, right: &Val, budget: &mut Budget) -> Outcome {
    // The sum of an empty list is the integer 0 here, whatever type its items would have. So that
    // integer stands for the zero of the other operand's type.
    if let Val::Int(0) = left
        && let Some(zero) = zero_for(right)
    {
        return apply(operator, &zero, right, budget);
    }
    if let Val::Int(0) = right
        && let Some(zero) = zero_for(left)
    {
        return apply(operator, left, &zero, budget);
    }

    // Kubernetes does not recognize the result of `add` or `sub` as a quantity on the right side.
    let is_computed_quantity = matches!(right, Val::Quantity(quantity) if quantity.is_computed);
    let result = match operator {
        Operator::Equal if is_computed_quantity => {
            return Err(Stop::failed(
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
    Ok(Val::Bool(result))
}

/// The zero that can be added to `other`, unless that is the integer 0 or there is none.
fn zero_for(other: &Val) -> Option<Val> {
    match other {
        Val::Uint(_) => Some(Val::Uint(0)),
        Val::Double(_) => Some(Val::Double(0.0)),
        Val::Duration(_) | Val::Timestamp(..) => Some(Val::Duration(0)),
        _ => None,
    }
}

fn is_in(wanted: &Val, container: &Val, budget: &mut Budget) -> Outcome<bool> {
    match container {
        Val::Map(map) => {
            budget.spend(wanted.scan_cost())?;
            Ok(map.contains_key(&wanted.to_key()?))
        }
        Val::List(items) | Val::Set(items) => contains(items, wanted, budget),
        _ => Err(Stop::mismatch("`in`")),
    }
}

pub(super) fn contains(items: &[Val], wanted: &Val, budget: &mut Budget) -> Outcome<bool> {
    for item in items {
        if equal(item, wanted, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn contains_all(items: &[Val], wanted: &[Val], budget: &mut Budget) -> Outcome<bool> {
    for value in wanted {
        if !contains(items, value, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Appends each of `additions` that the list does not contain yet.
pub(super) fn append_distinct(
    mut items: Vec<Val>,
    additions: &[Val],
    budget: &mut Budget,
) -> Outcome<Vec<Val>> {
    for addition in additions {
        if !contains(&items, addition, budget)? {
            items.push(addition.clone());
        }
    }
    Ok(items)
}

/// Compares two values for equality. Values of different types are unequal, except for numbers.
pub(super) fn equal(left: &Val, right: &Val, budget: &mut Budget) -> Outcome<bool> {
    budget.spend(1)?;
    match (left, right) {
        (Val::Unknown, _) | (_, Val::Unknown) => Err(Stop::Unknown),
        // The left operand alone decides whether the order of the items matters.
        (Val::Set(left), Val::List(right) | Val::Set(right)) => {
            Ok(left.len() == right.len() && contains_all(left, right, budget)?)
        }
        (Val::List(left), Val::List(right) | Val::Set(right)) => lists_equal(left, right, budget),
        (Val::Map(left), Val::Map(right)) => maps_equal(left, right, budget),
        (Val::Optional(Some(left)), Val::Optional(Some(right))) => equal(left, right, budget),
        (Val::Optional(None), Val::Optional(None)) | (Val::Null, Val::Null) => Ok(true),
        (Val::Type(left), Val::Type(right)) => Ok(left == right),
        (Val::Ip(left), Val::Ip(right)) => Ok(left == right),
        (Val::Cidr(left, left_bits), Val::Cidr(right, right_bits)) => {
            Ok(left == right && left_bits == right_bits)
        }
        (Val::Url(left), Val::Url(right)) | (Val::Format(left), Val::Format(right)) => {
            Ok(left == right)
        }
        _ => Ok(partial_compare(left, right, budget)? == Some(Ordering::Equal)),
    }
}

fn lists_equal(left: &[Val], right: &[Val], budget: &mut Budget) -> Outcome<bool> {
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
    left: &BTreeMap<Key, Val>,
    right: &BTreeMap<Key, Val>,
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
pub(super) fn compare(left: &Val, right: &Val, budget: &mut Budget) -> Outcome<Ordering> {
    partial_compare(left, right, budget)?.ok_or_else(|| Stop::mismatch("a comparison"))
}

/// Orders two values. Returns `None` if they have no order.
fn partial_compare(left: &Val, right: &Val, budget: &mut Budget) -> Outcome<Option<Ordering>> {
    budget.spend(left.scan_cost().min(right.scan_cost()))?;
    let ordering = match (left, right) {
        (Val::Unknown, _) | (_, Val::Unknown) => return Err(Stop::Unknown),
        (Val::Bool(left), Val::Bool(right)) => Some(left.cmp(right)),
        (Val::Str(left), Val::Str(right)) => Some(left.cmp(right)),
        (Val::Bytes(left), Val::Bytes(right)) => Some(left.cmp(right)),
        (Val::Duration(left), Val::Duration(right))
        | (Val::Timestamp(left, _), Val::Timestamp(right, _)) => Some(left.cmp(right)),
        (Val::Quantity(left), Val::Quantity(right)) => Some(left.billionths.cmp(&right.billionths)),
        (Val::Semver(left), Val::Semver(right)) => {
            budget.spend(left.len() + right.len())?;
            semver::order(left, right)
        }
        _ => compare_numbers(left, right),
    };
    Ok(ordering)
}

/// Orders two numbers of any types. Two integers are compared exactly.
fn compare_numbers(left: &Val, right: &Val) -> Option<Ordering> {
    if let Some(left) = as_integer(left)
        && let Some(right) = as_integer(right)
    {
        return Some(left.cmp(&right));
    }
    as_double(left)?.partial_cmp(&as_double(right)?)
}

fn as_integer(value: &Val) -> Option<i128> {
    match value {
        Val::Int(number) => Some(i128::from(*number)),
        Val::Uint(number) => Some(i128::from(*number)),
        _ => None,
    }
}

fn as_double(value: &Val) -> Option<f64> {
    match value {
        Val::Double(number) => Some(*number),
        _ => Some(as_integer(value)? as f64),
    }
}

/// Applies the unary `-`.
pub fn negate(operand: &Val) -> Outcome {
    match operand {
        Val::Int(number) => Ok(Val::Int(number.checked_neg().ok_or(Failure::Overflow)?)),
        Val::Double(number) => Ok(Val::Double(-number)),
        _ => Err(Stop::mismatch("`-`")),
    }
}

/// Applies `+`, `-`, `*`, `/` or `%`.
pub(super) fn arithmetic(
    operator: Operator,
    left: &Val,
    right: &Val,
    budget: &mut Budget,
) -> Outcome {
    use Operator::{Add, Divide, Multiply, Subtract};

    budget.spend(left.scan_cost() + right.scan_cost())?;
    let result = match (left, operator, right) {
        (Val::Unknown, ..) | (.., Val::Unknown) => return Err(Stop::Unknown),
        (Val::Int(left), _, Val::Int(right)) => Val::Int(checked(operator, *left, *right)?),
        (Val::Uint(left), _, Val::Uint(right)) => Val::Uint(checked(operator, *left, *right)?),
        (Val::Double(left), Add, Val::Double(right)) => Val::Double(left + right),
        (Val::Double(left), Subtract, Val::Double(right)) => Val::Double(left - right),
        (Val::Double(left), Multiply, Val::Double(right)) => Val::Double(left * right),
        (Val::Double(left), Divide, Val::Double(right)) => Val::Double(left / right),
        (Val::Str(left), Add, Val::Str(right)) => Val::text([left.as_str(), right].concat()),
        (Val::Bytes(left), Add, Val::Bytes(right)) => Val::Bytes([&**left, right].concat().into()),
        (Val::List(left), Add, Val::List(right) | Val::Set(right)) => {
            Val::List([&**left, right].concat().into())
        }
        (Val::Set(left), Add, Val::List(right) | Val::Set(right)) => {
            Val::Set(append_distinct(left.to_vec(), right, budget)?.into())
        }
        (Val::Duration(left), Add | Subtract, Val::Duration(right))
        | (Val::Timestamp(left, _), Subtract, Val::Timestamp(right, _)) => {
            // Go holds a duration in 64 bits.
            let nanoseconds: i64 = checked(operator, *left, *right)?;
            Val::Duration(nanoseconds.into())
        }
        (Val::Timestamp(start, zone), Add | Subtract, Val::Duration(duration))
        | (Val::Duration(duration), Add, Val::Timestamp(start, zone)) => {
            time::moment(checked(operator, *start, *duration)?, *zone)?
        }
        _ => return Err(Stop::mismatch("arithmetic")),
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
