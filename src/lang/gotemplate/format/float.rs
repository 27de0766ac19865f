//! Prints floating-point numbers.

use super::printer::Printer;
use crate::lang::gotemplate::output::NoteKind;
use crate::lang::gotemplate::runtime::RuntimeResult;
use crate::lang::gotemplate::strconv;

/// Past this many digits a float64 has only zeros, and Rust rejects a much larger precision.
const MAX_EXACT_DIGITS: usize = 1100;
const DEFAULT_PRECISION: usize = 6;

/// The bits of a float64 that come after the binary point.
const FRACTION_BITS: u32 = 52;

impl Printer<'_, '_> {
    pub fn print_float(&mut self, number: f64, verb: char) -> RuntimeResult<()> {
        let spec = self.spec;
        if !number.is_finite() {
            self.print_non_finite(number);
            return Ok(());
        }

        // Exact digits take long arithmetic.
        self.runtime
            .charge(4 + spec.precision.unwrap_or(0).min(MAX_EXACT_DIGITS))?;
        let mut formatted = format_magnitude(number.abs(), verb, spec.precision);

        if verb == 'v' && !formatted.exponent.is_empty() && number.fract() == 0.0 {
            self.note(NoteKind::Exponent);
        }

        if spec.sharp && verb != 'b' {
            let min_digits = match verb {
                'v' | 'g' | 'G' | 'x' => spec.precision.unwrap_or(DEFAULT_PRECISION),
                _ => 0,
            };
            keep_point_and_zeros(&mut formatted.mantissa, min_digits);
        }

        let mut digits = formatted.mantissa + &formatted.exponent;
        if verb.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }

        let sign = if number.is_sign_negative() {
            "-"
        } else {
            spec.positive_sign()
        };
        let zeros = "0".repeat(spec.zero_padded_width(sign).saturating_sub(digits.len()));
        self.pad_with(' ', &[sign, &zeros, &digits].concat());
        Ok(())
    }

    fn print_non_finite(&mut self, number: f64) {
        let text = if number.is_nan() {
            format!("{}NaN", self.spec.positive_sign())
        } else if number < 0.0 {
            "-Inf".to_owned()
        } else if self.spec.space && !self.spec.plus {
            " Inf".to_owned()
        } else {
            "+Inf".to_owned()
        };

        // These are not numbers, so they are never padded with zeros.
        self.pad_with(' ', &text);
    }

    pub fn print_complex(&mut self, real: f64, imaginary: f64, verb: char) -> RuntimeResult<()> {
        self.out.push('(');
        self.print_float(real, verb)?;

        // The imaginary part always has a sign.
        let original_spec = self.spec;
        self.spec.plus = true;
        self.print_float(imaginary, verb)?;
        self.spec = original_spec;

        self.out.push_str("i)");
        Ok(())
    }
}

/// The text of a number without its sign, such as `1.5` and `e+06`.
struct Formatted {
    mantissa: String,
    /// The exponent is empty in plain notation.
    exponent: String,
}

impl Formatted {
    fn plain(mantissa: String) -> Formatted {
        Formatted {
            mantissa,
            exponent: String::new(),
        }
    }
}

/// The significant decimal digits of a number.
struct Digits {
    text: String,
    /// The power of ten of the first digit.
    exponent: i32,
}

impl Digits {
    /// Returns the fewest digits that identify the number.
    fn shortest(number: f64) -> Digits {
        Digits::parse(&strconv::format_shortest(number))
    }

    /// Returns exactly `count` digits, which must be at least one.
    fn rounded(number: f64, count: usize) -> Digits {
        let places = count.min(MAX_EXACT_DIGITS) - 1;
        let mut digits = Digits::parse(&format!("{number:.places$e}"));
        digits.text += &"0".repeat(count.saturating_sub(MAX_EXACT_DIGITS));
        digits
    }

    /// Reads Rust's scientific notation, such as `1.5e3`.
    fn parse(scientific: &str) -> Digits {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        Digits {
            text: mantissa.replace('.', ""),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    fn to_scientific(&self) -> Formatted {
        Formatted {
            mantissa: insert_point(&self.text, 1),
            exponent: format!("e{:+03}", self.exponent),
        }
    }

    fn to_plain(&self) -> String {
        let leading_zeros = "0".repeat((-self.exponent).max(0) as usize);
        let whole_digits = self.exponent.max(0) as usize + 1;
        insert_point(&(leading_zeros + &self.text), whole_digits)
    }
}

/// Puts a point after the first `whole_digits`, or fills up with zeros if there are no more.
fn insert_point(digits: &str, whole_digits: usize) -> String {
    match digits.split_at_checked(whole_digits) {
        Some((whole, fraction)) if !fraction.is_empty() => [whole, ".", fraction].concat(),
        _ => format!("{digits:0<whole_digits$}"),
    }
}

fn format_magnitude(number: f64, verb: char, precision: Option<usize>) -> Formatted {
    let places = precision.unwrap_or(DEFAULT_PRECISION);

    match verb {
        'b' => format_binary(number),
        'x' | 'X' => format_hexadecimal(number, precision),
        'e' | 'E' => Digits::rounded(number, places + 1).to_scientific(),
        'f' | 'F' => format_fixed(number, places),
        _ => format_general(number, precision),
    }
}

/// Formats `%f`.
fn format_fixed(number: f64, places: usize) -> Formatted {
    let exact_places = places.min(MAX_EXACT_DIGITS);
    let zeros = "0".repeat(places - exact_places);
    Formatted::plain(format!("{number:.exact_places$}{zeros}"))
}

/// Formats `%g` and `%v`, which use an exponent only for large and small numbers.
fn format_general(number: f64, precision: Option<usize>) -> Formatted {
    // Most numbers in the data are small integers.
    if precision.is_none() && number < 1e6 && number.fract() == 0.0 {
        return Formatted::plain((number as u32).to_string());
    }

    let count = precision.map(|count| count.clamp(1, MAX_EXACT_DIGITS));
    let mut digits = match count {
        Some(count) => Digits::rounded(number, count),
        None => Digits::shortest(number),
    };
    digits
        .text
        .truncate(digits.text.trim_end_matches('0').len());

    let plain_exponents = -4..count.unwrap_or(DEFAULT_PRECISION) as i32;
    if plain_exponents.contains(&digits.exponent) {
        Formatted::plain(digits.to_plain())
    } else {
        digits.to_scientific()
    }
}

/// Formats a number as Go's `encoding/json` does, which uses plain digits more often than `%v`.
pub fn json_number(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let digits = Digits::shortest(number.abs());

    if (-6..21).contains(&digits.exponent) {
        format!("{sign}{}", digits.to_plain())
    } else {
        format!(
            "{sign}{}e{:+}",
            insert_point(&digits.text, 1),
            digits.exponent
        )
    }
}

/// Splits a number that is not negative into `mantissa * 2^exponent`.
fn decompose(number: f64) -> (u64, i32) {
    let implicit_bit = 1 << FRACTION_BITS;
    let fraction = number.to_bits() & (implicit_bit - 1);
    let biased_exponent = (number.to_bits() >> FRACTION_BITS) as i32;

    // Zero and the subnormal numbers have no implicit leading bit.
    if biased_exponent == 0 {
        return (fraction, -1074);
    }
    (fraction | implicit_bit, biased_exponent - 1075)
}

/// Formats `%b`, such as `4503599627370496p-52`.
fn format_binary(number: f64) -> Formatted {
    let (mantissa, exponent) = decompose(number);
    Formatted {
        mantissa: mantissa.to_string(),
        exponent: format!("p{exponent:+}"),
    }
}

/// Formats `%x`, such as `0x1.8p+01`.
fn format_hexadecimal(number: f64, precision: Option<usize>) -> Formatted {
    let (mut mantissa, mut exponent) = decompose(number);

    // Normalize, so that the one digit before the point is 1.
    if mantissa == 0 {
        exponent = 0;
    } else {
        let shift = FRACTION_BITS - mantissa.ilog2();
        mantissa <<= shift;
        exponent += (FRACTION_BITS - shift) as i32;
    }

    // The fraction has 13 hexadecimal digits, so only a lower precision rounds.
    if let Some(places @ ..13) = precision {
        mantissa = round_half_to_even(mantissa, FRACTION_BITS - 4 * places as u32);

        // Rounding up may carry into the leading digit, and make it 2.
        if mantissa >> FRACTION_BITS == 2 {
            mantissa >>= 1;
            exponent += 1;
        }
    }

    let digits = format!("{mantissa:x}");
    let digits = digits.trim_end_matches('0');
    let zeros = "0".repeat((precision.unwrap_or(0) + 1).saturating_sub(digits.len()));
    Formatted {
        mantissa: format!("0x{}", insert_point(&[digits, &zeros].concat(), 1)),
        exponent: format!("p{exponent:+03}"),
    }
}

/// Rounds so that the lowest `dropped_bits` are zero.
fn round_half_to_even(mantissa: u64, dropped_bits: u32) -> u64 {
    let half = 1 << (dropped_bits - 1);
    let last_kept_bit = (mantissa >> dropped_bits) & 1;

    // An exact half carries over only if the last bit that is kept is odd.
    let rounded = (mantissa + half - 1 + last_kept_bit) >> dropped_bits;
    rounded << dropped_bits
}

/// Applies the `#` flag: always a point, and trailing zeros up to `min_digits` significant digits.
fn keep_point_and_zeros(mantissa: &mut String, min_digits: usize) {
    let significant_digits = match mantissa.as_str() {
        "0" => 1,
        text => text.trim_start_matches(['0', '.']).replace('.', "").len(),
    };

    if !mantissa.contains('.') {
        mantissa.push('.');
    }
    mantissa.push_str(&"0".repeat(min_digits.saturating_sub(significant_digits)));
}
