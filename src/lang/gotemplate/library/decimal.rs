//! Sprig's arithmetic on floats. It works on decimal digits, so that 0.1 and 0.2 make 0.3.

use num_bigint::{BigInt, Sign};

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{FunctionError, GoValue, RuntimeResult};
use crate::lang::gotemplate::strconv;

functions! { FUNCTIONS:
    ["add1f"](Any) -> Float =
        |call| calculate(call, Operator::Add, call.argument(0), &[GoValue::Int(1)]);
    ["addf"](..Any) -> Float =
        |call| calculate(call, Operator::Add, GoValue::Int(0), call.arguments);
    ["subf"](Any, ..Any) -> Float = |call| combine_arguments(call, Operator::Subtract);
    ["mulf"](Any, ..Any) -> Float = |call| combine_arguments(call, Operator::Multiply);
    ["divf"](Any, ..Any) -> Float = |call| combine_arguments(call, Operator::Divide);
}

/// The number of decimal places that a quotient keeps.
const QUOTIENT_PLACES: i64 = 16;

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

fn combine_arguments<'a>(call: &Call<'_, 'a>, operator: Operator) -> CallResult<'a> {
    calculate(call, operator, call.argument(0), call.arguments_from(1))
}

/// Applies the operator from left to right, starting with `first`.
fn calculate<'a>(
    call: &Call<'_, 'a>,
    operator: Operator,
    first: GoValue,
    others: &[GoValue],
) -> CallResult<'a> {
    let mut total = to_decimal(call, first)?;

    for other in others {
        let other = to_decimal(call, *other)?;
        call.charge(total.steps_to_combine(&other))?;

        total = match operator {
            Operator::Add => total.add(other),
            Operator::Subtract => total.add(other.negate()),
            Operator::Multiply => total.multiply(other),
            Operator::Divide => total
                .divide(other)
                .ok_or_else(|| call.error(FunctionError::DivisionByZero))?,
        };
    }
    Ok(GoValue::Float(total.to_float()))
}

fn to_decimal(call: &Call, value: GoValue) -> RuntimeResult<Decimal> {
    Decimal::from_float(value.to_float()).ok_or_else(|| call.error(FunctionError::NotFinite))
}

/// The exact number `digits * 10^exponent`.
struct Decimal {
    digits: BigInt,
    exponent: i64,
}

impl Decimal {
    /// Takes the fewest digits that identify the number. Returns `None` if it is not finite.
    fn from_float(number: f64) -> Option<Decimal> {
        let text = strconv::format_shortest(number);
        let (mantissa, exponent) = text.split_once('e')?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

        Some(Decimal {
            digits: [whole, fraction].concat().parse().ok()?,
            exponent: exponent.parse::<i64>().ok()? - fraction.len() as i64,
        })
    }

    fn to_float(&self) -> f64 {
        format!("{}e{}", self.digits, self.exponent)
            .parse()
            .unwrap_or(0.0)
    }

    /// Estimates the cost of one operation, which is quadratic in the machine words involved.
    fn steps_to_combine(&self, other: &Decimal) -> usize {
        let digits =
            self.digits.bits() / 4 + self.exponent.unsigned_abs() + other.exponent.unsigned_abs();
        let words = digits / 16;
        (20 + words * words) as usize
    }

    /// Returns the digits that give this number with an exponent no greater than its own.
    fn digits_at(self, exponent: i64) -> BigInt {
        self.digits * BigInt::from(10).pow((self.exponent - exponent) as u32)
    }

    fn negate(self) -> Decimal {
        Decimal {
            digits: -self.digits,
            exponent: self.exponent,
        }
    }

    fn add(self, other: Decimal) -> Decimal {
        let exponent = self.exponent.min(other.exponent);
        Decimal {
            digits: self.digits_at(exponent) + other.digits_at(exponent),
            exponent,
        }
    }

    fn multiply(self, other: Decimal) -> Decimal {
        Decimal {
            digits: self.digits * other.digits,
            exponent: self.exponent + other.exponent,
        }
    }

    /// Divides to [`QUOTIENT_PLACES`], or returns `None` if the divisor is zero.
    fn divide(mut self, other: Decimal) -> Option<Decimal> {
        if other.digits.sign() == Sign::NoSign {
            return None;
        }

        // With the dividend scaled up, the integer quotient has all the places that are kept.
        self.exponent += QUOTIENT_PLACES;
        let common_exponent = self.exponent.min(other.exponent);
        let dividend = self.digits_at(common_exponent);
        let divisor = other.digits_at(common_exponent);

        // This adds one half before rounding down, so halves round away from zero.
        let magnitude =
            (dividend.magnitude() * 2_u8 + divisor.magnitude()) / (divisor.magnitude() * 2_u8);

        Some(Decimal {
            digits: BigInt::from_biguint(dividend.sign() * divisor.sign(), magnitude),
            exponent: -QUOTIENT_PLACES,
        })
    }
}
