//! Kubernetes' resource quantities, such as `500m` and `2Gi`.
//!
//! The CEL functions on them are in `library/quantities.rs`.

use thiserror::Error;

const BILLION: i128 = 1_000_000_000;

/// The suffixes for 10^-9, 10^-6, and so on up to 10^18.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// The suffixes for 2^10, 2^20, and so on up to 2^60.
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A resource quantity, with what Kubernetes remembers of how it was made.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    pub billionths: i128,
    /// Whether Kubernetes stores it as an integer. It does not for `1000m` or `1.5Gi`, although
    /// their values are whole.
    is_stored_as_integer: bool,
    /// Whether it is the result of `add` or `sub`. `==` fails with such a result on its right.
    pub is_computed: bool,
}

/// The reason why a text does not give a [`Quantity`].
#[derive(Debug, Error)]
pub(super) enum QuantityError {
    #[error("the text is not a quantity")]
    Invalid,
    #[error("the quantity is too large or too precise")]
    TooLarge,
}

/// The factor that a suffix stands for. At least one of the two exponents is zero.
struct Multiplier {
    power_of_ten: i64,
    power_of_two: usize,
}

impl Multiplier {
    fn parse(suffix: &str) -> Option<Multiplier> {
        if let Some(index) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
            return Some(Multiplier {
                power_of_ten: 0,
                power_of_two: 10 * (index + 1),
            });
        }

        let power_of_ten = match DECIMAL_SUFFIXES.iter().position(|known| *known == suffix) {
            Some(index) => 3 * index as i64 - 9,
            None => suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into(),
        };
        Some(Multiplier {
            power_of_ten,
            power_of_two: 0,
        })
    }

    /// Multiplies `integer.fraction`, and returns the result in billionths unless it overflows.
    fn apply(&self, integer: &str, fraction: &str) -> Option<i128> {
        let digits: u128 = format!("0{integer}{fraction}").parse().ok()?;
        let digits = digits.checked_mul(1 << self.power_of_two)?;

        let shift = self.power_of_ten + 9 - fraction.len() as i64;
        let factor = 10u128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
        let billionths = if shift < 0 {
            // Kubernetes rounds away from zero.
            digits.div_ceil(factor)
        } else {
            digits.checked_mul(factor)?
        };
        billionths.try_into().ok()
    }
}

impl Quantity {
    pub(super) fn parse(text: &str) -> Result<Quantity, QuantityError> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = &unsigned[..unsigned.len() - suffix.len()];
        let (integer, fraction) = number.split_once('.').unwrap_or((number, ""));
        if text.is_empty() || fraction.contains('.') {
            return Err(QuantityError::Invalid);
        }

        let multiplier = Multiplier::parse(suffix).ok_or(QuantityError::Invalid)?;
        let mut billionths = multiplier
            .apply(integer, fraction)
            .ok_or(QuantityError::TooLarge)?;
        if text.starts_with('-') {
            billionths = -billionths;
        }

        // Kubernetes decides by the number of digits whether the value is sure to fit 64 bits.
        let digits = integer.trim_start_matches('0').len().max(1) + fraction.len();
        let is_stored_as_integer = if multiplier.power_of_two == 0 {
            digits <= 18 && multiplier.power_of_ten >= fraction.len() as i64
        } else {
            fraction.is_empty() && digits + multiplier.power_of_two * 3 / 10 <= 14
        };
        Ok(Quantity {
            billionths,
            is_stored_as_integer,
            is_computed: false,
        })
    }

    pub(super) fn from_integer(number: i64) -> Quantity {
        Quantity {
            billionths: i128::from(number) * BILLION,
            is_stored_as_integer: true,
            is_computed: false,
        }
    }

    /// The value as an integer, if Kubernetes can convert it to one.
    pub(super) fn as_integer(self) -> Option<i64> {
        if !self.is_stored_as_integer {
            return None;
        }
        i64::try_from(self.billionths / BILLION).ok()
    }

    pub(super) fn as_float(self) -> f64 {
        self.billionths as f64 / BILLION as f64
    }

    pub(super) fn checked_add(self, other: Quantity) -> Option<Quantity> {
        Some(Quantity {
            billionths: self.billionths.checked_add(other.billionths)?,
            is_stored_as_integer: self.is_stored_as_integer && other.is_stored_as_integer,
            is_computed: true,
        })
    }

    pub(super) fn checked_sub(self, other: Quantity) -> Option<Quantity> {
        self.checked_add(Quantity {
            billionths: other.billionths.checked_neg()?,
            ..other
        })
    }
}
