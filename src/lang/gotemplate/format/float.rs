//! Floating-point numbers under their verbs.

use super::{Printer, Spec};
use crate::lang::gotemplate::runtime::Outcome;
use crate::lang::gotemplate::{NoteKind, strconv};

pub const VERBS: &str = "vbgGxXfFeE";
/// A float64 has no digit but 0 past this many, and Rust refuses a precision much larger.
const EXACT_DIGITS: usize = 1100;

impl Printer<'_, '_> {
    pub(super) fn float(&mut self, number: f64, verb: char) -> Outcome<()> {
        let Spec {
            sharp,
            zero,
            minus,
            width,
            precision,
            ..
        } = self.spec;
        let sign = self.sign(number.is_sign_negative() && !number.is_nan());
        if !number.is_finite() {
            let sign = if sign.is_empty() && number.is_infinite() {
                "+"
            } else {
                sign
            };
            self.pad_with(
                ' ',
                &[sign, if number.is_nan() { "NaN" } else { "Inf" }].concat(),
            );
            return Ok(());
        }
        // Exact digits take long arithmetic.
        self.runtime
            .charge(4 + precision.unwrap_or(0).min(EXACT_DIGITS))?;
        let magnitude = number.abs();
        let (mut digits, exponent) = match verb {
            'b' => binary(magnitude),
            'x' | 'X' => hexadecimal(magnitude, precision),
            'e' | 'E' => {
                let (digits, exponent) = significant(magnitude, Some(precision.unwrap_or(6) + 1));
                scientific(&digits, exponent)
            }
            'f' | 'F' => (fixed(magnitude, precision.unwrap_or(6)), String::new()),
            _ => general(magnitude, precision),
        };
        if verb == 'v' && !exponent.is_empty() && number.fract() == 0.0 {
            self.note(NoteKind::Exponent);
        }
        if sharp && verb != 'b' {
            keep_point(
                &mut digits,
                if "vgGx".contains(verb) {
                    precision.unwrap_or(6)
                } else {
                    0
                },
            );
        }
        digits.push_str(&exponent);
        if verb.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let zeros = if zero && !minus {
            width.saturating_sub(sign.len() + digits.len())
        } else {
            0
        };
        self.pad_with(' ', &[sign, &"0".repeat(zeros), &digits].concat());
        Ok(())
    }

    pub(super) fn complex(&mut self, real: f64, imaginary: f64, verb: char) -> Outcome<()> {
        self.out.push('(');
        self.float(real, verb)?;
        let plus = std::mem::replace(&mut self.spec.plus, true);
        self.float(imaginary, verb)?;
        self.spec.plus = plus;
        self.out.push_str("i)");
        Ok(())
    }
}

/// `count` digits, or the fewest that identify the number, and the power of ten of the first.
fn significant(number: f64, count: Option<usize>) -> (String, i32) {
    let text = match count {
        Some(count) => format!("{number:.*e}", count.min(EXACT_DIGITS) - 1),
        None => strconv::shortest(number),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    let zeros = "0".repeat(count.unwrap_or(0).saturating_sub(EXACT_DIGITS));
    (
        mantissa.replace('.', "") + &zeros,
        exponent.parse().unwrap_or(0),
    )
}

fn scientific(digits: &str, exponent: i32) -> (String, String) {
    (with_point(digits, 1), format!("e{exponent:+03}"))
}

fn with_point(digits: &str, whole: usize) -> String {
    match digits.split_at_checked(whole) {
        Some((whole, fraction)) if !fraction.is_empty() => [whole, ".", fraction].concat(),
        _ => format!("{digits:0<whole$}"),
    }
}

fn fixed(number: f64, places: usize) -> String {
    format!("{number:.*}", places.min(EXACT_DIGITS))
        + &"0".repeat(places.saturating_sub(EXACT_DIGITS))
}

fn general(number: f64, precision: Option<usize>) -> (String, String) {
    if precision.is_none() && number < 1e6 && number.fract() == 0.0 {
        return ((number as u32).to_string(), String::new());
    }
    let count = precision.map(|count| count.clamp(1, EXACT_DIGITS));
    let (digits, exponent) = significant(number, count);
    let digits = digits.trim_end_matches('0');
    if exponent < -4 || exponent >= count.unwrap_or(6) as i32 {
        return scientific(digits, exponent);
    }
    (positional(digits, exponent), String::new())
}

fn positional(digits: &str, exponent: i32) -> String {
    with_point(
        &("0".repeat((-exponent).max(0) as usize) + digits),
        exponent.max(0) as usize + 1,
    )
}

/// JSON keeps to plain digits over a wider range than `%v`.
pub fn json_number(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    match significant(number.abs(), None) {
        (digits, exponent @ -6..21) => format!("{sign}{}", positional(&digits, exponent)),
        (digits, exponent) => format!("{sign}{}e{exponent:+}", with_point(&digits, 1)),
    }
}

/// The number as `mantissa * 2^exponent`.
fn decompose(number: f64) -> (u64, i32) {
    let (biased, fraction) = (
        (number.to_bits() >> 52) as i32,
        number.to_bits() & ((1 << 52) - 1),
    );
    if biased == 0 {
        (fraction, -1074)
    } else {
        (fraction | 1 << 52, biased - 1075)
    }
}

fn binary(number: f64) -> (String, String) {
    let (mantissa, exponent) = decompose(number);
    (mantissa.to_string(), format!("p{exponent:+}"))
}

fn hexadecimal(number: f64, precision: Option<usize>) -> (String, String) {
    let (mantissa, exponent) = decompose(number);
    let shift = mantissa.leading_zeros() - 11;
    let (mut mantissa, mut exponent) = if mantissa == 0 {
        (0, 0)
    } else {
        (mantissa << shift, exponent + 52 - shift as i32)
    };
    if let Some(places @ ..13) = precision {
        let dropped = 52 - 4 * places;
        // Half a unit, less one when the digit kept is even: ties go to even.
        mantissa =
            (mantissa + (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped << dropped;
        if mantissa >> 53 == 1 {
            mantissa >>= 1;
            exponent += 1;
        }
    }
    let digits = format!("{mantissa:x}");
    let digits = digits.trim_end_matches('0');
    let zeros = "0".repeat((precision.unwrap_or(0) + 1).saturating_sub(digits.len()));
    (
        format!("0x{}", with_point(&[digits, &zeros].concat(), 1)),
        format!("p{exponent:+03}"),
    )
}

/// The `#` flag: always a point, and trailing zeros up to `wanted` significant digits.
fn keep_point(digits: &mut String, wanted: usize) {
    let present =
        digits.trim_start_matches(['0', '.']).replace('.', "").len() + usize::from(digits == "0");
    if !digits.contains('.') {
        digits.push('.');
    }
    digits.push_str(&"0".repeat(wanted.saturating_sub(present)));
}
