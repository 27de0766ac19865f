//! The part of Go's `strconv` that templates need: numbers and quoted literals.

use super::text;

/// Splits off a leading `+` or `-`, and returns the sign as 1 or -1.
fn split_sign(text: &str) -> (i8, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Splits off a prefix such as `0x`, and returns its radix.
fn split_radix(text: &str) -> Option<(u32, &str)> {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => 16,
        [b'0', b'o' | b'O', _, ..] => 8,
        [b'0', b'b' | b'B', _, ..] => 2,
        _ => return None,
    };
    Some((radix, &text[2..]))
}

/// Returns whether each underscore is between digits, or between a radix prefix and a digit.
fn has_valid_underscores(unsigned: &str) -> bool {
    let prefix = split_radix(unsigned);
    let (radix, digits) = prefix.unwrap_or((10, unsigned));

    // Whether a digit suits a radix below 10 is checked when the number is read.
    let is_digit = |character: &char| character.is_digit(radix.max(10));

    let mut after_digit = prefix.is_some();
    let mut characters = digits.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '_' && !(after_digit && characters.peek().is_some_and(is_digit)) {
            return false;
        }
        after_digit = is_digit(&character);
    }
    true
}

/// Parses an integer with no sign, in the radix that its prefix implies.
pub fn parse_unsigned(text: &str) -> Option<u64> {
    if text.is_empty() || !has_valid_underscores(text) {
        return None;
    }

    // A bare leading zero means octal.
    let default_radix = if text.starts_with('0') { 8 } else { 10 };
    let (radix, digits) = split_radix(text).unwrap_or((default_radix, text));

    let mut number = 0_u64;
    for digit in digits.chars().filter(|digit| *digit != '_') {
        number = number.checked_mul(radix.into())?;
        number = number.checked_add(digit.to_digit(radix)?.into())?;
    }
    Some(number)
}

/// Parses an integer with an optional sign, in the radix that its prefix implies.
pub fn parse_int(text: &str) -> Option<i64> {
    let (sign, digits) = split_sign(text);
    let magnitude = parse_unsigned(digits)?;
    i64::try_from(i128::from(sign) * i128::from(magnitude)).ok()
}

/// Parses a decimal or hexadecimal float. A number too large for a float64 is rejected.
pub fn parse_float(text: &str) -> Option<f64> {
    if text.eq_ignore_ascii_case("nan") {
        return Some(f64::NAN);
    }

    let (sign, unsigned) = split_sign(text);
    if !has_valid_underscores(unsigned) || unsigned.starts_with(['+', '-']) {
        return None;
    }

    let plain = unsigned.replace('_', "").to_ascii_lowercase();
    if matches!(plain.as_str(), "inf" | "infinity") {
        return Some(f64::from(sign) * f64::INFINITY);
    }

    let magnitude = match plain.strip_prefix("0x") {
        Some(hexadecimal) => parse_hex_float(hexadecimal)?,
        None => plain.parse().ok()?,
    };
    magnitude.is_finite().then_some(f64::from(sign) * magnitude)
}

/// Parses a float such as `1.8p3`, whose digits are hexadecimal and whose exponent is binary.
fn parse_hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }

    let mut exponent: i128 = exponent.parse().ok()?;
    exponent = exponent.saturating_sub(4 * fraction.len() as i128);

    let mut bits = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if bits >> 120 == 0 {
            bits = bits << 4 | digit;
        } else {
            // Digits past the precision matter only for rounding.
            bits |= u128::from(digit != 0);
            exponent = exponent.saturating_add(4);
        }
    }

    // The power is applied in two halves, so that neither factor overflows when the product fits.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    let half = exponent / 2;
    Some(bits as f64 * 2_f64.powi(half) * 2_f64.powi(exponent - half))
}

/// Formats a number with the fewest digits that identify it, such as `1.5e3`.
pub fn format_shortest(number: f64) -> String {
    let text = format!("{number:e}");
    let places = text.split_once('.').and_then(|(_, rest)| rest.find('e'));

    // Of two equally near results, Go picks the even one and Rust the larger. That happens only
    // with many digits, and Rust does round to even when it is given a precision.
    if let Some(places @ 15..) = places {
        let even = format!("{number:.places$e}");
        if even.parse() == Ok(number) {
            return even;
        }
    }
    text
}

/// What one character or escape in a literal stands for.
enum Decoded {
    Char(char),
    /// `\xff` and `\377` stand for one byte, and not for the character with that code.
    Byte(u8),
}

/// Decodes the first character or escape inside a literal, and also returns what follows it.
fn decode_first(inside: &str, quote: char) -> Option<(Decoded, &str)> {
    let mut characters = inside.chars();
    let first = characters.next()?;
    if first == quote {
        return None;
    }
    if first != '\\' {
        return Some((Decoded::Char(first), characters.as_str()));
    }

    let after_backslash = characters.as_str();
    let letter = characters.next()?;
    let rest = characters.as_str();

    let escaped = match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        'x' => return decode_byte(rest, 2, 16),
        '0'..='7' => return decode_byte(after_backslash, 3, 8),
        'u' => return decode_code_point(rest, 4),
        'U' => return decode_code_point(rest, 8),
        _ if letter == '\\' || letter == quote => letter,
        _ => return None,
    };
    Some((Decoded::Char(escaped), rest))
}

fn decode_byte(text: &str, digit_count: usize, radix: u32) -> Option<(Decoded, &str)> {
    let (digits, rest) = text.split_at_checked(digit_count)?;
    let byte = u8::try_from(parse_digits(digits, radix)?).ok()?;
    Some((Decoded::Byte(byte), rest))
}

fn decode_code_point(text: &str, digit_count: usize) -> Option<(Decoded, &str)> {
    let (digits, rest) = text.split_at_checked(digit_count)?;
    let character = char::from_u32(parse_digits(digits, 16)?)?;
    Some((Decoded::Char(character), rest))
}

fn parse_digits(digits: &str, radix: u32) -> Option<u32> {
    // `from_str_radix` would accept a sign.
    if digits.starts_with('+') {
        return None;
    }
    u32::from_str_radix(digits, radix).ok()
}

/// Returns the value of a literal in double quotes or backticks.
pub fn unquote(literal: &str) -> Option<String> {
    let mut inside = literal.get(1..literal.len().checked_sub(1)?)?;

    // A raw string has no escapes, but Go drops its carriage returns.
    if literal.starts_with('`') {
        return Some(inside.replace('\r', ""));
    }

    let mut bytes = Vec::with_capacity(inside.len());
    while !inside.is_empty() {
        let (decoded, rest) = decode_first(inside, '"')?;
        match decoded {
            Decoded::Char(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            Decoded::Byte(byte) => bytes.push(byte),
        }
        inside = rest;
    }
    Some(text::from_bytes(&bytes).into_owned())
}

/// Returns the code of a character literal such as `'a'`.
pub fn unquote_char(literal: &str) -> Option<u32> {
    match decode_first(literal.get(1..)?, '\'')? {
        (Decoded::Char(character), "'") => Some(character.into()),
        (Decoded::Byte(byte), "'") => Some(byte.into()),
        _ => None,
    }
}
