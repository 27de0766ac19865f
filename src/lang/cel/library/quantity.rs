//! Resource quantities such as `500m` and `2Gi`.

use super::not_a;
use crate::lang::cel::eval::Outcome;
use crate::lang::cel::{Budget, Stop, Val};

const UNIT: i128 = 1_000_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    pub billionths: i128,
    /// Kubernetes takes `1000m` and `1.5Gi` for no integers, because of how it holds them.
    is_held_whole: bool,
    /// `==` fails with the result of `add` or `sub` on its right.
    pub is_computed: bool,
}

impl Quantity {
    fn whole(&self) -> Option<i64> {
        i64::try_from(self.billionths / UNIT)
            .ok()
            .filter(|_| self.is_held_whole)
    }
}

pub(super) fn call(name: &str, operands: &[Val], _: &mut Budget) -> Outcome<Option<Val>> {
    Ok(Some(match (name, operands) {
        ("isQuantity", [Val::Str(text)]) => Val::Bool(parse(text)?.is_some()),
        ("quantity", [Val::Str(text)]) => {
            Val::Quantity(parse(text)?.ok_or_else(|| not_a("a quantity", text))?)
        }
        ("sign", [Val::Quantity(own)]) => Val::Int(own.billionths.signum() as i64),
        ("isInteger", [Val::Quantity(own)]) => Val::Bool(own.whole().is_some()),
        ("asInteger", [Val::Quantity(own)]) => Val::Int(
            own.whole()
                .ok_or_else(|| Stop::failed("a quantity is not written as an integer"))?,
        ),
        ("asApproximateFloat", [Val::Quantity(own)]) => {
            Val::Double(own.billionths as f64 / UNIT as f64)
        }
        ("add" | "sub", [Val::Quantity(own), other]) => {
            let (other, is_whole) = match other {
                Val::Quantity(other) => (other.billionths, other.is_held_whole),
                Val::Int(other) => (i128::from(*other) * UNIT, true),
                _ => return Ok(None),
            };
            let billionths = own
                .billionths
                .checked_add(if name == "add" { other } else { -other })
                .ok_or_else(too_large)?;
            Val::Quantity(Quantity {
                billionths,
                is_held_whole: own.is_held_whole && is_whole,
                is_computed: true,
            })
        }
        _ => return Ok(None),
    }))
}

fn too_large() -> Stop {
    Stop::Unsupported("a quantity this large or precise is not supported".to_owned())
}

/// It is rounded away from zero as Kubernetes does. None if the text is no quantity.
fn parse(text: &str) -> Outcome<Option<Quantity>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &unsigned[..unsigned.len() - suffix.len()];
    let (integer, fraction) = number.split_once('.').unwrap_or((number, ""));
    let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
    let (tens, twos) =
        if let Some(index) = position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
            (3 * index as i64 - 9, 0)
        } else if let Some(index) = position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
            (0, 10 * (index + 1))
        } else if let Some(exponent) = suffix
            .strip_prefix(['e', 'E'])
            .and_then(|it| it.parse::<i32>().ok())
        {
            (exponent.into(), 0)
        } else {
            return Ok(None);
        };
    if text.is_empty() || fraction.contains('.') {
        return Ok(None);
    }
    let scale = || {
        let digits = format!("0{integer}{fraction}")
            .parse::<u128>()
            .ok()?
            .checked_mul(1 << twos)?;
        let shift = tens + 9 - fraction.len() as i64;
        let power = 10u128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
        i128::try_from(if shift < 0 {
            digits.div_ceil(power)
        } else {
            digits.checked_mul(power)?
        })
        .ok()
    };
    let amount = scale().ok_or_else(too_large)?;
    let digits = integer.trim_start_matches('0').len().max(1) + fraction.len();
    let is_held_whole = match twos {
        0 => digits <= 18 && tens >= fraction.len() as i64,
        _ => fraction.is_empty() && digits + twos * 3 / 10 <= 14,
    };
    Ok(Some(Quantity {
        billionths: if text.starts_with('-') {
            -amount
        } else {
            amount
        },
        is_held_whole,
        is_computed: false,
    }))
}
