//! Conversions between types, and the other functions that several types share.
//!
//! `string()` is in `printing.rs`, and the conversions of times are in `time.rs`.

use super::operators::compare;
use crate::lang::cel::budget::Budget;
use crate::lang::cel::eval::{Failure, Outcome, Unsupported, not_a};
use crate::lang::cel::value::Val;

pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    let result = match (name, operands) {
        ("int", [value]) => return Ok(to_int(value)?.map(Val::Int)),
        ("uint", [value]) => return Ok(to_uint(value)?.map(Val::Uint)),
        ("double", [value]) => return Ok(to_double(value)?.map(Val::Double)),
        ("dyn", [value]) | ("bool", [value @ Val::Bool(_)]) => value.clone(),
        ("bool", [Val::Str(text)]) => Val::Bool(parse_bool(text)?),
        ("bytes", [value @ Val::Bytes(_)]) => value.clone(),
        ("bytes", [Val::Str(text)]) => Val::Bytes(text.as_bytes().into()),
        ("type", [value]) => Val::Type(type_name(value)),
        ("size", [Val::Map(map)]) => Val::Int(map.len() as i64),
        ("size", [Val::Bytes(bytes)]) => Val::Int(bytes.len() as i64),
        // Both quantities and semantic versions have these three methods.
        ("isLessThan", [left, right]) => Val::Bool(compare(left, right, budget)?.is_lt()),
        ("isGreaterThan", [left, right]) => Val::Bool(compare(left, right, budget)?.is_gt()),
        ("compareTo", [left, right]) => Val::Int(compare(left, right, budget)? as i64),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

fn to_int(value: &Val) -> Outcome<Option<i64>> {
    let converted = match value {
        Val::Int(number) => *number,
        Val::Uint(number) => i64::try_from(*number).map_err(|_| Failure::NumberOutOfRange)?,
        Val::Double(number) if number.abs() < 2f64.powi(63) => *number as i64,
        Val::Double(_) => return Err(Failure::NumberOutOfRange.into()),
        Val::Str(text) => text.parse().map_err(|_| not_a("an integer", text))?,
        _ => return Ok(None),
    };
    Ok(Some(converted))
}

fn to_uint(value: &Val) -> Outcome<Option<u64>> {
    let converted = match value {
        Val::Uint(number) => *number,
        Val::Int(number) => u64::try_from(*number).map_err(|_| Failure::NumberOutOfRange)?,
        Val::Double(number) if (0.0..2f64.powi(64)).contains(number) => *number as u64,
        Val::Double(_) => return Err(Failure::NumberOutOfRange.into()),
        Val::Str(text) => text.parse().map_err(|_| not_a("an integer", text))?,
        _ => return Ok(None),
    };
    Ok(Some(converted))
}

fn to_double(value: &Val) -> Outcome<Option<f64>> {
    let converted = match value {
        Val::Double(number) => *number,
        Val::Int(number) => *number as f64,
        Val::Uint(number) => *number as f64,
        Val::Str(text) => {
            // Go can parse `0x1p-2` and Rust cannot, so failing here would be a false error.
            let unsigned = text.trim_start_matches(['+', '-']);
            if unsigned.starts_with("0x") || unsigned.starts_with("0X") {
                return Err(Unsupported::HexadecimalFloat.into());
            }
            text.parse().map_err(|_| not_a("a number", text))?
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
        _ => Err(not_a("a boolean", text)),
    }
}

fn type_name(value: &Val) -> &'static str {
    match value {
        Val::Null | Val::Unknown => "null_type",
        Val::Bool(_) => "bool",
        Val::Int(_) => "int",
        Val::Uint(_) => "uint",
        Val::Double(_) => "double",
        Val::Str(_) => "string",
        Val::Bytes(_) => "bytes",
        Val::List(_) | Val::Set(_) => "list",
        Val::Map(_) => "map",
        Val::Optional(_) => "optional_type",
        Val::Type(_) => "type",
        Val::Duration(_) => "google.protobuf.Duration",
        Val::Timestamp(..) => "google.protobuf.Timestamp",
        Val::Quantity(_) => "kubernetes.Quantity",
        Val::Ip(_) => "net.IP",
        Val::Cidr(..) => "net.CIDR",
        Val::Url(_) => "kubernetes.URL",
        Val::Semver(_) => "kubernetes.Semver",
        Val::Format(_) => "kubernetes.NamedFormat",
    }
}
