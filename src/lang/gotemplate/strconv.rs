//! Numbers and quoted text as Go's `strconv` has them.

use super::text;

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn split_radix(text: &str) -> Option<(u32, &str)> {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => 16,
        [b'0', b'o' | b'O', _, ..] => 8,
        [b'0', b'b' | b'B', _, ..] => 2,
        _ => return None,
    };
    Some((radix, &text[2..]))
}

/// An underscore may stand only between digits, or between a base prefix and a digit.
fn underscores_fit(unsigned: &str) -> bool {
    let prefix = split_radix(unsigned);
    let digits = prefix.map_or(unsigned, |(_, digits)| digits).as_bytes();
    let radix = if matches!(prefix, Some((16, _))) {
        16
    } else {
        10
    };
    let is_digit = |index: usize| {
        digits
            .get(index)
            .is_some_and(|byte| char::from(*byte).is_digit(radix))
    };
    (0..digits.len())
        .filter(|index| digits[*index] == b'_')
        .all(|index| is_digit(index + 1) && index.checked_sub(1).map_or(prefix.is_some(), is_digit))
}

/// An integer with no sign, in the base that its prefix implies.
pub fn parse_unsigned(text: &str) -> Option<u64> {
    if text.is_empty() || !underscores_fit(text) {
        return None;
    }
    let (radix, digits) =
        split_radix(text).unwrap_or((if text.starts_with('0') { 8 } else { 10 }, text));
    digits
        .chars()
        .filter(|digit| *digit != '_')
        .try_fold(0u64, |number, digit| {
            number
                .checked_mul(radix.into())?
                .checked_add(digit.to_digit(radix)?.into())
        })
}

pub fn parse_int(text: &str) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    let magnitude = i128::from(parse_unsigned(digits)?);
    i64::try_from(if negative { -magnitude } else { magnitude }).ok()
}

/// Decimal or hexadecimal. A number too large for a float64 is refused.
pub fn parse_float(text: &str) -> Option<f64> {
    let (negative, unsigned) = split_sign(text);
    if !underscores_fit(unsigned) || unsigned.starts_with(['+', '-']) {
        return None;
    }
    let plain = unsigned.replace('_', "").to_ascii_lowercase();
    let magnitude = match plain.as_str() {
        "nan" => return (unsigned.len() == text.len()).then_some(f64::NAN),
        "inf" | "infinity" => f64::INFINITY,
        _ => plain
            .strip_prefix("0x")
            .map_or_else(|| plain.parse().ok(), parse_hex_float)
            .filter(|n| n.is_finite())?,
    };
    Some(if negative { -magnitude } else { magnitude })
}

fn parse_hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = exponent
        .parse::<i128>()
        .ok()?
        .saturating_sub(4 * fraction.len() as i128);
    let mut bits = 0u128;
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
    // In two halves, so that neither factor overflows when the product fits.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(bits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// The fewest digits that identify a number, as `1.5e3`.
/// Of two equally near, Go takes the even one and Rust the larger.
pub fn shortest(number: f64) -> String {
    let text = format!("{number:e}");
    let places = text
        .split_once('.')
        .and_then(|(_, rest)| rest.find('e'))
        .unwrap_or(0);
    let even = (places >= 15).then(|| format!("{number:.places$e}"));
    even.filter(|even| even.parse() == Ok(number))
        .unwrap_or(text)
}

enum Unit {
    Char(char),
    Byte(u8),
}

/// The first character or escape of a literal's inside, and what follows it.
fn first_unit(inside: &str, quote: char) -> Option<(Unit, &str)> {
    let mut characters = inside.chars();
    let first = characters.next().filter(|first| *first != quote)?;
    if first != '\\' {
        return Some((Unit::Char(first), characters.as_str()));
    }
    let digits = |start: usize, count: usize, radix: u32| {
        let digits = inside.get(start..start + count)?;
        let code = digits
            .chars()
            .try_fold(0, |code, digit| Some(code * radix + digit.to_digit(radix)?))?;
        Some((code, &inside[start + count..]))
    };
    let byte = |(code, rest)| Some((Unit::Byte(u8::try_from(code).ok()?), rest));
    let character = |(code, rest)| Some((Unit::Char(char::from_u32(code)?), rest));
    let escaped = match characters.next()? {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        'x' => return byte(digits(2, 2, 16)?),
        '0'..='7' => return byte(digits(1, 3, 8)?),
        'u' => return character(digits(2, 4, 16)?),
        'U' => return character(digits(2, 8, 16)?),
        other if other == '\\' || other == quote => other,
        _ => return None,
    };
    Some((Unit::Char(escaped), characters.as_str()))
}

/// The value of a literal in double quotes or backticks.
pub fn unquote(literal: &str) -> Option<String> {
    let mut inside = literal.get(1..literal.len().checked_sub(1)?)?;
    if literal.starts_with('`') {
        return Some(inside.replace('\r', ""));
    }
    let mut bytes = Vec::with_capacity(inside.len());
    while !inside.is_empty() {
        let (unit, rest) = first_unit(inside, '"')?;
        match unit {
            Unit::Char(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            Unit::Byte(byte) => bytes.push(byte),
        }
        inside = rest;
    }
    Some(text::from_bytes(&bytes).into_owned())
}

/// The code of a literal in single quotes.
pub fn unquote_char(literal: &str) -> Option<u32> {
    match first_unit(literal.get(1..)?, '\'')? {
        (Unit::Char(character), "'") => Some(character.into()),
        (Unit::Byte(byte), "'") => Some(byte.into()),
        _ => None,
    }
}
