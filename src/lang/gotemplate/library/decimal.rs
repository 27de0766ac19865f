//! Sprig's `addf` and its kin, which work on decimal digits so that 0.1 and 0.2 make 0.3.

use num_bigint::{BigInt, Sign};

use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};
use crate::lang::gotemplate::strconv;

functions! { FUNCTIONS:
    ["add1f"](Any) -> Float = |call| fold(call, call.any(0), &[Datum::Int(1)], Decimal::add);
    ["addf"](..Any) -> Float = |call| fold(call, Datum::Int(0), call.arguments, Decimal::add);
    ["subf"](Any, ..Any) -> Float = |call| fold(call, call.any(0), call.rest(1), Decimal::subtract);
    ["mulf"](Any, ..Any) -> Float = |call| fold(call, call.any(0), call.rest(1), Decimal::multiply);
    ["divf"](Any, ..Any) -> Float = |call| fold(call, call.any(0), call.rest(1), Decimal::divide);
}

/// Decimal places that a quotient keeps.
const QUOTIENT_PLACES: i64 = 16;

/// `digits * 10^exponent`.
struct Decimal {
    digits: BigInt,
    exponent: i64,
}

fn fold<'a>(
    call: &Call<'_, 'a>,
    first: Datum,
    others: &[Datum],
    combine: fn(Decimal, Decimal) -> Option<Decimal>,
) -> Outcome<Datum<'a>> {
    let read = |value: Datum| {
        Decimal::new(value.to_float()).ok_or_else(|| call.fault("needs finite numbers"))
    };
    let mut total = read(first)?;
    for other in others {
        let other = read(*other)?;
        // Long arithmetic is quadratic in the machine words that it works on.
        let words = (total.digits.bits() / 4
            + total.exponent.unsigned_abs()
            + other.exponent.unsigned_abs())
            / 16;
        call.charge((20 + words * words) as usize)?;
        total = combine(total, other).ok_or_else(|| call.fault("divides by zero"))?;
    }
    Ok(Datum::Float(
        format!("{}e{}", total.digits, total.exponent)
            .parse()
            .unwrap_or(0.0),
    ))
}

impl Decimal {
    /// The fewest digits that identify the number.
    fn new(number: f64) -> Option<Decimal> {
        let text = strconv::shortest(number);
        let (mantissa, exponent) = text.split_once('e')?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = exponent.parse::<i64>().ok()? - fraction.len() as i64;
        Some(Decimal {
            digits: [whole, fraction].concat().parse().ok()?,
            exponent,
        })
    }

    /// The digits for an exponent that is no greater than this one's.
    fn digits_at(self, exponent: i64) -> BigInt {
        self.digits * BigInt::from(10).pow((self.exponent - exponent) as u32)
    }

    fn add(self, other: Decimal) -> Option<Decimal> {
        let exponent = self.exponent.min(other.exponent);
        Some(Decimal {
            digits: self.digits_at(exponent) + other.digits_at(exponent),
            exponent,
        })
    }

    fn subtract(self, other: Decimal) -> Option<Decimal> {
        self.add(Decimal {
            digits: -other.digits,
            ..other
        })
    }

    fn multiply(self, other: Decimal) -> Option<Decimal> {
        Some(Decimal {
            digits: self.digits * other.digits,
            exponent: self.exponent + other.exponent,
        })
    }

    /// Halves round away from zero.
    fn divide(mut self, other: Decimal) -> Option<Decimal> {
        if other.digits.sign() == Sign::NoSign {
            return None;
        }
        self.exponent += QUOTIENT_PLACES;
        let common = self.exponent.min(other.exponent);
        let (dividend, divisor) = (self.digits_at(common), other.digits_at(common));
        let magnitude =
            (dividend.magnitude() * 2u8 + divisor.magnitude()) / (divisor.magnitude() * 2u8);
        Some(Decimal {
            digits: BigInt::from_biguint(dividend.sign() * divisor.sign(), magnitude),
            exponent: -QUOTIENT_PLACES,
        })
    }
}
