//! The functions that turn values into text: `string()`, `format` and `strings.quote`.

use std::collections::BTreeMap;

use data_encoding::HEXLOWER;

use super::format_string::{self, Piece};
use super::time;
use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{EvalError, Outcome};
use crate::lang::cel::value::{CelValue, MapKey};
use crate::lang::gotemplate::quote;

const DEFAULT_PRECISION: usize = 6;
/// The most digits after the point that `%f` prints.
const MAX_PRECISION: usize = 255;
const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

pub(super) fn call(
    name: &str,
    operands: &[CelValue],
    budget: &mut Budget,
) -> Outcome<Option<CelValue>> {
    let text = match (name, operands) {
        ("string", [CelValue::Ip(address)]) => address.to_string(),
        ("string", [CelValue::Cidr(address, bits)]) => format!("{address}/{bits}"),
        // `%s` prints these, but `string()` has no overload for them.
        (
            "string",
            [
                CelValue::List(_)
                | CelValue::Set(_)
                | CelValue::Map(_)
                | CelValue::Null
                | CelValue::Type(_),
            ],
        ) => {
            return Ok(None);
        }
        ("string", [value]) => print(value, budget)?,
        ("strings.quote", [CelValue::Str(text)]) => quote_for_cel(text),
        (
            "format",
            [
                CelValue::Str(template),
                CelValue::List(values) | CelValue::Set(values),
            ],
        ) => format(template, values, budget)?,
        _ => return Ok(None),
    };
    Ok(Some(CelValue::text(text)))
}

fn format(template: &str, values: &[CelValue], budget: &mut Budget) -> Outcome<String> {
    let Some(pieces) = format_string::parse(template) else {
        return Err(EvalError::failed("its format string is not valid"));
    };

    let mut result = String::new();
    let mut values = values.iter();
    for piece in pieces {
        match piece {
            Piece::Text(text) => result.push_str(text),
            Piece::Clause { verb, precision } => {
                let Some(value) = values.next() else {
                    return Err(EvalError::failed(
                        "its format string has more placeholders than values",
                    ));
                };
                let precision = precision.unwrap_or(DEFAULT_PRECISION);
                budget.spend(precision.saturating_add(value.scan_cost()))?;
                result.push_str(&format_clause(verb, precision, value, budget)?);
            }
        }
    }
    Ok(result)
}

fn format_clause(
    verb: char,
    precision: usize,
    value: &CelValue,
    budget: &mut Budget,
) -> Outcome<String> {
    let text = match (verb, value) {
        (_, CelValue::Unknown) => return Err(EvalError::Unknown),
        ('s', _) => print(value, budget)?,
        ('f', _) => format_fixed(float_operand(value)?, precision),
        // Kubernetes uses the precision of `%e` as a width.
        ('e', _) => format_scientific(float_operand(value)?, precision),
        (_, CelValue::Int(number)) => {
            let sign = if *number < 0 { "-" } else { "" };
            format!("{sign}{}", format_integer(verb, number.unsigned_abs()))
        }
        (_, CelValue::Uint(number)) => format_integer(verb, *number),
        ('b', CelValue::Bool(flag)) => u8::from(*flag).to_string(),
        ('x' | 'X', CelValue::Str(text)) => HEXLOWER.encode(text.as_bytes()),
        ('x' | 'X', CelValue::Bytes(bytes)) => HEXLOWER.encode(bytes),
        _ => return Err(EvalError::mismatch("`format`")),
    };
    if verb == 'X' {
        return Ok(text.to_uppercase());
    }
    Ok(text)
}

fn format_integer(verb: char, number: u64) -> String {
    match verb {
        'b' => format!("{number:b}"),
        'o' => format!("{number:o}"),
        'd' => number.to_string(),
        _ => format!("{number:x}"),
    }
}

/// Returns the number that `%f` or `%e` prints for a value.
fn float_operand(value: &CelValue) -> Outcome<f64> {
    match value {
        CelValue::Double(number) => Ok(*number),
        // This may be the sum of an empty list of doubles.
        CelValue::Int(0) => Ok(0.0),
        CelValue::Str(word) if word == "NaN" => Ok(f64::NAN),
        CelValue::Str(word) if word == "Infinity" => Ok(f64::INFINITY),
        CelValue::Str(word) if word == "-Infinity" => Ok(f64::NEG_INFINITY),
        _ => Err(EvalError::mismatch("`format`")),
    }
}

/// Prints a number with its sign. `print_magnitude` prints the rest, if the number is finite.
fn format_float(number: f64, print_magnitude: impl FnOnce(f64) -> String) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    if number.is_nan() {
        "NaN".to_owned()
    } else if number.is_infinite() {
        format!("{sign}∞")
    } else {
        format!("{sign}{}", print_magnitude(number.abs()))
    }
}

/// Prints `%f`. Kubernetes uses American English, with commas between the thousands.
fn format_fixed(number: f64, precision: usize) -> String {
    format_float(number, |magnitude| {
        let mut text = format!("{magnitude:.*}", precision.min(MAX_PRECISION));
        let mut ungrouped_digits = text.bytes().take_while(u8::is_ascii_digit).count();
        while ungrouped_digits > 3 {
            ungrouped_digits -= 3;
            text.insert(ungrouped_digits, ',');
        }
        text
    })
}

/// Prints `%e`, as in `1.500000×10⁰³`, padded on the left to `width` characters.
fn format_scientific(number: f64, width: usize) -> String {
    let text = format_float(number, |magnitude| {
        let printed = format!("{magnitude:.6e}");
        let (mantissa, exponent) = split_exponent(&printed);
        let sign = if exponent < 0 { "⁻" } else { "" };
        let digits = format!("{:02}", exponent.abs());
        let power: String = digits.chars().filter_map(superscript).collect();
        format!("{mantissa}×10{sign}{power}")
    });
    // Rust's own padding would panic on a width above 65,535.
    let padding = " ".repeat(width.saturating_sub(text.chars().count()));
    padding + &text
}

fn superscript(digit: char) -> Option<char> {
    let index = digit.to_digit(10)? as usize;
    SUPERSCRIPT_DIGITS.get(index).copied()
}

/// Splits what Rust's `{:e}` prints into the mantissa and the exponent.
fn split_exponent(text: &str) -> (&str, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, ""));
    (mantissa, exponent.parse().unwrap_or(0))
}

/// Prints a double as Go's `%g` does.
fn print_double(number: f64) -> String {
    if number.is_infinite() {
        let sign = if number < 0.0 { '-' } else { '+' };
        return format!("{sign}Inf");
    }
    let printed = format!("{number:e}");
    let (mantissa, exponent) = split_exponent(&printed);
    if (-4..6).contains(&exponent) {
        number.to_string()
    } else {
        format!("{mantissa}e{exponent:+03}")
    }
}

/// Prints a value as `%s` and `string()` do.
fn print(value: &CelValue, budget: &mut Budget) -> Outcome<String> {
    budget.spend(1 + value.scan_cost())?;
    let text = match value {
        CelValue::Null => "null".to_owned(),
        CelValue::Bool(flag) => flag.to_string(),
        CelValue::Int(number) => number.to_string(),
        CelValue::Uint(number) => number.to_string(),
        CelValue::Double(number) => print_double(*number),
        CelValue::Str(text) => text.to_string(),
        CelValue::Bytes(bytes) => match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => {
                return Err(EvalError::failed(
                    "it converts bytes that are not valid UTF-8 to a string",
                ));
            }
        },
        CelValue::Type(name) => (*name).to_owned(),
        CelValue::Duration(length) => format!("{}s", time::to_seconds(*length)),
        CelValue::Timestamp {
            nanoseconds: moment,
            offset_seconds: offset,
        } => time::format_timestamp(*moment, *offset),
        CelValue::List(items) | CelValue::Set(items) => print_list(items, budget)?,
        CelValue::Map(map) => print_map(map, budget)?,
        CelValue::Unknown => return Err(EvalError::Unknown),
        _ => return Err(EvalError::mismatch("conversion to a string")),
    };
    Ok(text)
}

fn print_list(items: &[CelValue], budget: &mut Budget) -> Outcome<String> {
    let mut printed = Vec::new();
    for item in items {
        printed.push(print_nested(item, budget)?);
    }
    Ok(format!("[{}]", printed.join(", ")))
}

fn print_map(map: &BTreeMap<MapKey, CelValue>, budget: &mut Budget) -> Outcome<String> {
    let mut entries = Vec::new();
    for (key, value) in map {
        let key = print_nested(&key.to_val(), budget)?;
        entries.push((key, print_nested(value, budget)?));
    }

    // The order is that of the printed keys, so 10 comes before 9.
    entries.sort();
    let printed: Vec<String> = entries
        .iter()
        .map(|(key, value)| format!("{key}:{value}"))
        .collect();
    Ok(format!("{{{}}}", printed.join(", ")))
}

/// Prints a value inside a list or a map, where it is written as in an expression.
fn print_nested(value: &CelValue, budget: &mut Budget) -> Outcome<String> {
    let text = print(value, budget)?;
    let nested = match value {
        CelValue::Double(number) if number.is_finite() => format!("{number:.6}"),
        CelValue::Str(_) | CelValue::Double(_) => quote(&text),
        CelValue::Bytes(_) => format!("b{}", quote(&text)),
        CelValue::Duration(_) => format!("duration({})", quote(&text)),
        CelValue::Timestamp { .. } => format!("timestamp({})", quote(&text)),
        _ => text,
    };
    Ok(nested)
}

/// Implements `strings.quote`, which escapes fewer characters than Go's quoting does.
fn quote_for_cel(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '\x07' => quoted.push_str(r"\a"),
            '\x08' => quoted.push_str(r"\b"),
            '\x0c' => quoted.push_str(r"\f"),
            '\n' => quoted.push_str(r"\n"),
            '\r' => quoted.push_str(r"\r"),
            '\t' => quoted.push_str(r"\t"),
            '\x0b' => quoted.push_str(r"\v"),
            '\\' => quoted.push_str(r"\\"),
            '"' => quoted.push_str(r#"\""#),
            _ => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}
