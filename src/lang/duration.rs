//! Go's durations, such as `1h30m`, counted in nanoseconds.
//!
//! Templates, CEL and the fields of Cluster API all use this syntax.

/// One second, in nanoseconds.
pub const SECOND: u64 = 1_000_000_000;
/// One minute, in nanoseconds.
pub const MINUTE: u64 = 60 * SECOND;
/// One hour, in nanoseconds.
pub const HOUR: u64 = 60 * MINUTE;

const MICROSECOND: u64 = 1_000;
const MILLISECOND: u64 = 1_000_000;

/// The digits of a fraction that are read. More would overflow, and cannot change the result.
const MAX_FRACTION_DIGITS: usize = 18;

/// Parses a duration as `time.ParseDuration` does: a sign, then numbers that each have a unit.
pub fn parse(text: &str) -> Option<i64> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);

    // Zero is the only number that needs no unit.
    if rest == "0" {
        return Some(0);
    }

    let mut total = 0_i64;
    loop {
        let number_end = rest.find(|character| !is_part_of_number(character))?;
        let (number, after_number) = rest.split_at(number_end);
        let unit_end = after_number.find(is_part_of_number);
        let (unit, after_unit) = after_number.split_at(unit_end.unwrap_or(after_number.len()));

        let amount = to_nanoseconds(number, unit_length(unit)?)?;
        total = i64::try_from(i128::from(total) + sign * amount).ok()?;

        if after_unit.is_empty() {
            return Some(total);
        }
        rest = after_unit;
    }
}

fn is_part_of_number(character: char) -> bool {
    character == '.' || character.is_ascii_digit()
}

fn unit_length(unit: &str) -> Option<u64> {
    match unit {
        "ns" => Some(1),
        // Go accepts both the micro sign and the Greek letter mu.
        "us" | "µs" | "μs" => Some(MICROSECOND),
        "ms" => Some(MILLISECOND),
        "s" => Some(SECOND),
        "m" => Some(MINUTE),
        "h" => Some(HOUR),
        _ => None,
    }
}

/// Multiplies a number such as `1.5`, `1.` or `.5` by a unit.
fn to_nanoseconds(number: &str, unit: u64) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if matches!(number, "" | ".") || fraction.contains('.') {
        return None;
    }

    // Go scales the fraction in floating point, and then rounds towards zero.
    let fraction = fraction.get(..MAX_FRACTION_DIGITS).unwrap_or(fraction);
    let scale = unit as f64 / 10_f64.powi(fraction.len() as i32);
    let from_fraction = parse_digits(fraction)? as f64 * scale;

    Some(i128::from(parse_digits(whole)?) * i128::from(unit) + from_fraction as i128)
}

fn parse_digits(digits: &str) -> Option<u64> {
    if digits.is_empty() {
        return Some(0);
    }
    digits.parse().ok()
}

/// Formats a duration as `Duration.String` does, such as `1h0m30.5s` or `1.5ms`.
pub fn format(nanoseconds: i64) -> String {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let length = nanoseconds.unsigned_abs();

    let hours = length / HOUR;
    let minutes = length % HOUR / MINUTE;
    let seconds = in_unit(length % MINUTE, SECOND);

    match length {
        HOUR.. => format!("{sign}{hours}h{minutes}m{seconds}s"),
        MINUTE.. => format!("{sign}{minutes}m{seconds}s"),
        0 | SECOND.. => format!("{sign}{seconds}s"),
        MILLISECOND.. => format!("{sign}{}ms", in_unit(length, MILLISECOND)),
        MICROSECOND.. => format!("{sign}{}µs", in_unit(length, MICROSECOND)),
        _ => format!("{nanoseconds}ns"),
    }
}

/// Writes a length as a decimal number of `unit`, which is a power of ten, without trailing zeros.
fn in_unit(length: u64, unit: u64) -> String {
    let places = unit.ilog10() as usize;
    let fraction = format!(".{:0places$}", length % unit);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');

    format!("{}{fraction}", length / unit)
}

#[cfg(test)]
mod tests {
    use super::{format, parse};

    #[test]
    fn formatted_durations_parse_to_the_same_length() {
        assert_eq!(format(5_400_500_000_000), "1h30m0.5s");

        for length in [0, 1, -1_500, 2_000_001, 61_000_000_000, i64::MAX, i64::MIN] {
            assert_eq!(parse(&format(length)), Some(length));
        }
    }

    #[test]
    fn malformed_and_overflowing_durations_are_rejected() {
        for text in ["", "1", "s", ".s", "1d", "1.2.3s", "1h-1m", "2562048h"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
