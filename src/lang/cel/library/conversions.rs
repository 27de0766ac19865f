//! Conversions between types, and the other functions that several types share.
//!
//! `string()` is in `printing.rs`, and the conversions of times are in `time.rs`.

use super::operators::compare;
use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{Failure, Outcome, Unsupported, unparsable};
use crate::lang::cel::value::CelValue;

pub(super) fn call(
    name: &str,
    operands: &[CelValue],
    budget: &mut Budget,
) -> Outcome<Option<CelValue>> {
    let result = match (name, operands) {
        ("int", [value]) => return Ok(to_int(value)?.map(CelValue::Int)),
        ("uint", [value]) => return Ok(to_uint(value)?.map(CelValue::Uint)),
        ("double", [value]) => return Ok(to_double(value)?.map(CelValue::Double)),
        ("dyn", [value]) | ("bool", [value @ CelValue::Bool(_)]) => value.clone(),
        ("bool", [CelValue::Str(text)]) => CelValue::Bool(parse_bool(text)?),
        ("bytes", [value @ CelValue::Bytes(_)]) => value.clone(),
        ("bytes", [CelValue::Str(text)]) => CelValue::Bytes(text.as_bytes().into()),
        ("type", [value]) => CelValue::Type(type_name(value)),
        ("size", [CelValue::Map(map)]) => CelValue::Int(map.len() as i64),
        ("size", [CelValue::Bytes(bytes)]) => CelValue::Int(bytes.len() as i64),
        // Both quantities and semantic versions have these three methods.
        ("isLessThan", [left, right]) => CelValue::Bool(compare(left, right, budget)?.is_lt()),
        ("isGreaterThan", [left, right]) => CelValue::Bool(compare(left, right, budget)?.is_gt()),
        ("compareTo", [left, right]) => CelValue::Int(compare(left, right, budget)? as i64),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

fn to_int(value: &CelValue) -> Outcome<Option<i64>> {
    let converted = match value {
        CelValue::Int(number) => *number,
        CelValue::Uint(number) => i64::try_from(*number).map_err(|_| Failure::NumberOutOfRange)?,
        CelValue::Double(number) if number.abs() < 2f64.powi(63) => *number as i64,
        CelValue::Double(_) => return Err(Failure::NumberOutOfRange.into()),
        CelValue::Str(text) => text.parse().map_err(|_| unparsable("an integer", text))?,
        _ => return Ok(None),
    };
    Ok(Some(converted))
}

fn to_uint(value: &CelValue) -> Outcome<Option<u64>> {
    let converted = match value {
        CelValue::Uint(number) => *number,
        CelValue::Int(number) => u64::try_from(*number).map_err(|_| Failure::NumberOutOfRange)?,
        CelValue::Double(number) if (0.0..2f64.powi(64)).contains(number) => *number as u64,
        CelValue::Double(_) => return Err(Failure::NumberOutOfRange.into()),
        CelValue::Str(text) => text.parse().map_err(|_| unparsable("an integer", text))?,
        _ => return Ok(None),
    };
    Ok(Some(converted))
}

fn to_double(value: &CelValue) -> Outcome<Option<f64>> {
    let converted = match value {
        CelValue::Double(number) => *number,
        CelValue::Int(number) => *number as f64,
        CelValue::Uint(number) => *number as f64,
        CelValue::Str(text) => {
            // Go can parse `0x1p-2` and Rust cannot, so failing here would be a false error.
            let unsigned = text.trim_start_matches(['+', '-']);
            if unsigned.starts_with("0x") || unsigned.starts_with("0X") {
                return Err(Unsupported::HexadecimalFloat.into());
            }
            text.parse().map_err(|_| unparsable("a number", text))?
        }
        _ => return Ok(None),
    };
    Ok(Some(converted))
}

/// Accepts the spellings that Go's `strconv.ParseBool` does.
fn parse_bool(text: &str) -> Outcome<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false),
        _ => Err(unparsable("a boolean", text)),
    }
}

fn type_name(value: &CelValue) -> &'static str {
    match value {
        CelValue::Null | CelValue::Unknown => "null_type",
        CelValue::Bool(_) => "bool",
        CelValue::Int(_) => "int",
        CelValue::Uint(_) => "uint",
        CelValue::Double(_) => "double",
        CelValue::Str(_) => "string",
        CelValue::Bytes(_) => "bytes",
        CelValue::List(_) | CelValue::Set(_) => "list",
        CelValue::Map(_) => "map",
        CelValue::Optional(_) => "optional_type",
        CelValue::Type(_) => "type",
        CelValue::Duration(_) => "google.protobuf.Duration",
        CelValue::Timestamp { .. } => "google.protobuf.Timestamp",
        CelValue::Quantity(_) => "kubernetes.Quantity",
        CelValue::Ip(_) => "net.IP",
        CelValue::Cidr(..) => "net.CIDR",
        CelValue::Url(_) => "kubernetes.URL",
        CelValue::Semver(_) => "kubernetes.Semver",
        CelValue::Format(_) => "kubernetes.NamedFormat",
    }
}
