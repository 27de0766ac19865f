//! Equality, order and arithmetic.

use std::cmp::Ordering;

use super::eval::Outcome;
use super::{Budget, Operator, Stop, Val, library};

pub(super) fn apply(operator: Operator, left: &Val, right: &Val, budget: &mut Budget) -> Outcome {
    // The sum of an empty list is an integer here, whatever its items would be.
    match (left, right) {
        (Val::Int(0), other) if let Some(zero) = zero_like(other) => {
            return apply(operator, &zero, right, budget);
        }
        (other, Val::Int(0)) if let Some(zero) = zero_like(other) => {
            return apply(operator, left, &zero, budget);
        }
        _ => {}
    }
    let truth = match operator {
        Operator::Equal | Operator::NotEqual if matches!(right, Val::Quantity(it) if it.is_computed) => {
            match operator {
                Operator::Equal => {
                    return Err(Stop::failed(
                        "`==` cannot have `add` or `sub` on its right; use `compareTo`",
                    ));
                }
                _ => true,
            }
        }
        Operator::Equal => equal(left, right, budget)?,
        Operator::NotEqual => !equal(left, right, budget)?,
        Operator::Less => compare(left, right, budget)?.is_lt(),
        Operator::LessOrEqual => compare(left, right, budget)?.is_le(),
        Operator::Greater => compare(left, right, budget)?.is_gt(),
        Operator::GreaterOrEqual => compare(left, right, budget)?.is_ge(),
        Operator::In => match right {
            Val::Map(map) => budget
                .spend(left.weight())
                .and(left.to_key())
                .map(|key| map.contains_key(&key))?,
            _ => contains(
                right.items().ok_or_else(|| Stop::mismatch("`in`"))?,
                left,
                budget,
            )?,
        },
        _ => return arithmetic(operator, left, right, budget),
    };
    Ok(Val::Bool(truth))
}

fn zero_like(other: &Val) -> Option<Val> {
    match other {
        Val::Uint(_) => Some(Val::Uint(0)),
        Val::Double(_) => Some(Val::Double(0.0)),
        Val::Duration(_) | Val::Timestamp(..) => Some(Val::Duration(0)),
        _ => None,
    }
}

pub(super) fn contains(items: &[Val], wanted: &Val, budget: &mut Budget) -> Outcome<bool> {
    every(
        items
            .iter()
            .map(|item| equal(item, wanted, budget).map(|same| !same)),
    )
    .map(|absent| !absent)
}

/// Stops at the first test that is not known to hold.
pub(super) fn every(mut tests: impl Iterator<Item = Outcome<bool>>) -> Outcome<bool> {
    tests.find(|test| *test != Ok(true)).unwrap_or(Ok(true))
}

pub(super) fn equal(left: &Val, right: &Val, budget: &mut Budget) -> Outcome<bool> {
    budget.spend(1)?;
    match (left, right) {
        (Val::Unknown, _) | (_, Val::Unknown) => Err(Stop::Unknown),
        (Val::List(a) | Val::Set(a), Val::List(b) | Val::Set(b)) if a.len() != b.len() => Ok(false),
        (Val::Set(a), Val::List(b) | Val::Set(b)) => {
            every(b.iter().map(|item| contains(a, item, budget)))
        }
        (Val::List(a), Val::List(b) | Val::Set(b)) => {
            every(a.iter().zip(b.iter()).map(|(a, b)| equal(a, b, budget)))
        }
        (Val::Map(a), Val::Map(b)) if a.len() != b.len() => Ok(false),
        (Val::Map(a), Val::Map(b)) => {
            every(a.iter().zip(b.iter()).map(|((a_key, a), (b_key, b))| {
                Ok(equal(&a_key.to_val(), &b_key.to_val(), budget)? && equal(a, b, budget)?)
            }))
        }
        (Val::Optional(Some(a)), Val::Optional(Some(b))) => equal(a, b, budget),
        (Val::Optional(None), Val::Optional(None)) | (Val::Null, Val::Null) => Ok(true),
        (Val::Type(a), Val::Type(b)) => Ok(a == b),
        (Val::Ip(a), Val::Ip(b)) => Ok(a == b),
        (Val::Cidr(a, a_bits), Val::Cidr(b, b_bits)) => Ok(a == b && a_bits == b_bits),
        (Val::Url(a), Val::Url(b)) | (Val::Format(a), Val::Format(b)) => Ok(a == b),
        _ => Ok(order(left, right, budget)? == Some(Ordering::Equal)),
    }
}

pub(super) fn compare(left: &Val, right: &Val, budget: &mut Budget) -> Outcome<Ordering> {
    order(left, right, budget)?.ok_or_else(|| Stop::mismatch("comparing"))
}

fn order(left: &Val, right: &Val, budget: &mut Budget) -> Outcome<Option<Ordering>> {
    budget.spend(left.weight().min(right.weight()))?;
    let whole = |value: &Val| match value {
        Val::Int(number) => Some(i128::from(*number)),
        Val::Uint(number) => Some(i128::from(*number)),
        _ => None,
    };
    Ok(match (left, right) {
        (Val::Unknown, _) | (_, Val::Unknown) => return Err(Stop::Unknown),
        (Val::Bool(a), Val::Bool(b)) => Some(a.cmp(b)),
        (Val::Str(a), Val::Str(b)) => Some(a.cmp(b)),
        (Val::Bytes(a), Val::Bytes(b)) => Some(a.cmp(b)),
        (Val::Duration(a), Val::Duration(b)) | (Val::Timestamp(a, _), Val::Timestamp(b, _)) => {
            Some(a.cmp(b))
        }
        (Val::Quantity(a), Val::Quantity(b)) => Some(a.billionths.cmp(&b.billionths)),
        (Val::Semver(a), Val::Semver(b)) => {
            budget.spend(a.len() + b.len())?;
            library::semver::order(a, b)
        }
        (Val::Double(a), Val::Double(b)) => a.partial_cmp(b),
        (Val::Double(a), b) => whole(b).and_then(|b| a.partial_cmp(&(b as f64))),
        (a, Val::Double(b)) => whole(a).and_then(|a| (a as f64).partial_cmp(b)),
        (a, b) => whole(a).zip(whole(b)).map(|(a, b)| a.cmp(&b)),
    })
}

pub(super) fn negate(operand: &Val) -> Outcome {
    match operand {
        Val::Int(number) => number.checked_neg().map(Val::Int).ok_or_else(overflow),
        Val::Double(number) => Ok(Val::Double(-number)),
        _ => Err(Stop::mismatch("`-`")),
    }
}

fn overflow() -> Stop {
    Stop::failed("a number overflows")
}

fn integer<T: TryFrom<i128>>(operator: Operator, a: i128, b: i128) -> Outcome<T> {
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        _ if b == 0 => return Err(Stop::failed("it divides by zero")),
        Operator::Divide => a.checked_div(b),
        _ => a.checked_rem(b),
    };
    result
        .and_then(|result| T::try_from(result).ok())
        .ok_or_else(overflow)
}

pub(super) fn arithmetic(
    operator: Operator,
    left: &Val,
    right: &Val,
    budget: &mut Budget,
) -> Outcome {
    use Operator::{Add, Divide, Multiply, Subtract};
    budget.spend(left.weight() + right.weight())?;
    Ok(match (left, operator, right) {
        (Val::Unknown, ..) | (.., Val::Unknown) => return Err(Stop::Unknown),
        (Val::Int(a), _, Val::Int(b)) => Val::Int(integer(operator, (*a).into(), (*b).into())?),
        (Val::Uint(a), _, Val::Uint(b)) => Val::Uint(integer(operator, (*a).into(), (*b).into())?),
        (Val::Double(a), Add, Val::Double(b)) => Val::Double(a + b),
        (Val::Double(a), Subtract, Val::Double(b)) => Val::Double(a - b),
        (Val::Double(a), Multiply, Val::Double(b)) => Val::Double(a * b),
        (Val::Double(a), Divide, Val::Double(b)) => Val::Double(a / b),
        (Val::Str(a), Add, Val::Str(b)) => Val::text([a.as_str(), b].concat()),
        (Val::Bytes(a), Add, Val::Bytes(b)) => Val::Bytes([&**a, b].concat().into()),
        (Val::List(a), Add, Val::List(b) | Val::Set(b)) => Val::List([&**a, b].concat().into()),
        (Val::Set(a), Add, Val::List(b) | Val::Set(b)) => {
            let mut all = a.to_vec();
            for item in b.iter() {
                if !contains(&all, item, budget)? {
                    all.push(item.clone());
                }
            }
            Val::Set(all.into())
        }
        (Val::Duration(a), Add | Subtract, Val::Duration(b))
        | (Val::Timestamp(a, _), Subtract, Val::Timestamp(b, _)) => {
            Val::Duration(integer::<i64>(operator, *a, *b)?.into())
        }
        (Val::Timestamp(a, zone), Add | Subtract, Val::Duration(b))
        | (Val::Duration(b), Add, Val::Timestamp(a, zone)) => {
            library::time::moment(integer(operator, *a, *b)?, *zone)?
        }
        _ => return Err(Stop::mismatch("arithmetic")),
    })
}
