//! Gives plain (unquoted) scalars their types.
//!
//! Kubernetes follows YAML 1.1 here, so `no` and `on` are booleans and `0644` is an octal number.

use crate::value::{Text, Value};

/// The longest key that is safe without a `?` before it. YAML limits the length of such keys.
pub const MAX_IMPLICIT_KEY_BYTES: usize = 1000;

/// The length of `false`, the longest word that is not a string.
const MAX_KEYWORD_BYTES: usize = 5;

/// Returns the value of a plain scalar.
#[inline]
pub fn resolve_plain(text: &str) -> Value {
    typed(text).unwrap_or_else(|| text.into())
}

/// Returns the null, boolean or number that a plain scalar spells, or `None` if it is a string.
#[inline]
pub fn typed(text: &str) -> Option<Value> {
    match text.as_bytes().first() {
        None => Some(Value::Null),
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => parse_number(text),
        Some(_) if text.len() > MAX_KEYWORD_BYTES => None,
        Some(_) => parse_keyword(text),
    }
}

/// Returns the string that a scalar becomes when it is the key of a JSON object.
pub fn to_key(value: &Value) -> Option<Text> {
    match value {
        Value::Str(text) => Some(text.clone()),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => Some(value.to_string().into()),
        _ => None,
    }
}

#[inline]
fn parse_keyword(text: &str) -> Option<Value> {
    match text {
        "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(Value::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(Value::Bool(false))
        }
        _ => None,
    }
}

fn parse_number(text: &str) -> Option<Value> {
    // Underscores separate digits, as in `1_000`, unless the number starts with a dot.
    if text.contains('_') && !text.starts_with('.') {
        return parse_number(&text.replace('_', ""));
    }

    // `09` is not valid octal, so it is read as a float, which is whole and becomes 9.
    parse_integer(text).or_else(|| parse_float(text))
}

fn parse_integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };

    // `from_str_radix` would accept a second sign.
    if digits.starts_with('+') {
        return None;
    }
    let mut number = i128::from(u64::from_str_radix(digits, radix).ok()?);
    if text.starts_with('-') {
        number = -number;
    }

    match i64::try_from(number) {
        Ok(number) => Some(Value::Int(number)),
        Err(_) => Some(Value::Float(number as f64)),
    }
}

fn parse_float(text: &str) -> Option<Value> {
    // Rust also parses `inf` and `nan`, which YAML spells differently and JSON cannot represent.
    let number: f64 = text.parse().ok()?;
    if number.is_finite() {
        Some(Value::number(number))
    } else {
        None
    }
}
