//! The types that Kubernetes gives to plain scalars.

use crate::value::{Text, Value};

/// The value of an unquoted scalar, or `None` when it is a string.
#[inline]
pub fn typed(text: &str) -> Option<Value> {
    match text.as_bytes().first() {
        None => Some(Value::Null),
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => number(text),
        Some(_) if text.len() > 5 => None,
        Some(_) => match text {
            "~" | "null" | "Null" | "NULL" => Some(Value::Null),
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Some(Value::Bool(true))
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False"
            | "FALSE" => Some(Value::Bool(false)),
            _ => None,
        },
    }
}

#[inline]
pub fn plain(text: &str) -> Value {
    typed(text).unwrap_or_else(|| text.into())
}

/// The string that a scalar becomes as the key of a JSON object.
pub fn key(value: &Value) -> Option<Text> {
    match value {
        Value::Str(text) => Some(text.clone()),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => Some(value.to_string().into()),
        _ => None,
    }
}

fn number(text: &str) -> Option<Value> {
    if text.contains('_') && !text.starts_with('.') {
        return number(&text.replace('_', ""));
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if !digits.starts_with('+')
        && let Ok(magnitude) = u64::from_str_radix(digits, radix)
    {
        let number = if text.starts_with('-') {
            -i128::from(magnitude)
        } else {
            i128::from(magnitude)
        };
        return Some(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int));
    }
    // Rust also reads `inf` and `nan`, which YAML spells otherwise and JSON cannot hold.
    let decimal = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    text.parse::<f64>()
        .ok()
        .filter(|number| decimal && number.is_finite())
        .map(Value::number)
}
