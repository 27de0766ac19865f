//! Conversions, optionals, and what applies to any value.

use super::not_a;
use crate::lang::cel::eval::Outcome;
use crate::lang::cel::{Budget, Stop, Val, operators};

pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    let out_of_range = |_| Stop::failed("a number is out of range");
    Ok(Some(match (name, operands) {
        ("dyn", [same])
        | ("int", [same @ Val::Int(_)])
        | ("uint", [same @ Val::Uint(_)])
        | ("double", [same @ Val::Double(_)])
        | ("bool", [same @ Val::Bool(_)])
        | ("bytes", [same @ Val::Bytes(_)]) => same.clone(),
        ("int", [Val::Uint(number)]) => Val::Int(i64::try_from(*number).map_err(out_of_range)?),
        ("int", [Val::Double(number)]) if number.abs() < 2f64.powi(63) => Val::Int(*number as i64),
        ("uint", [Val::Double(number)]) if (0.0..2f64.powi(64)).contains(number) => {
            Val::Uint(*number as u64)
        }
        ("int" | "uint", [Val::Double(_)]) => return Err(Stop::failed("a number is out of range")),
        ("int", [Val::Str(text)]) => Val::Int(text.parse().map_err(|_| not_a("an integer", text))?),
        ("uint", [Val::Int(number)]) => Val::Uint(u64::try_from(*number).map_err(out_of_range)?),
        ("uint", [Val::Str(text)]) => {
            Val::Uint(text.parse().map_err(|_| not_a("an integer", text))?)
        }
        ("double", [Val::Int(number)]) => Val::Double(*number as f64),
        ("double", [Val::Uint(number)]) => Val::Double(*number as f64),
        ("double", [Val::Str(text)])
            if text
                .to_lowercase()
                .trim_start_matches(['+', '-'])
                .starts_with("0x") =>
        {
            return Err(Stop::Unsupported(
                "a hexadecimal fraction is not supported".to_owned(),
            ));
        }
        ("double", [Val::Str(text)]) => {
            Val::Double(text.parse().map_err(|_| not_a("a number", text))?)
        }
        ("bool", [Val::Str(text)]) => match text.as_str() {
            "1" | "t" | "T" | "true" | "TRUE" | "True" => Val::Bool(true),
            "0" | "f" | "F" | "false" | "FALSE" | "False" => Val::Bool(false),
            _ => return Err(not_a("a boolean", text)),
        },
        ("bytes", [Val::Str(text)]) => Val::Bytes(text.as_bytes().into()),
        ("type", [value]) => Val::Type(type_name(value)),
        ("size", [Val::Map(map)]) => Val::Int(map.len() as i64),
        ("size", [Val::Bytes(bytes)]) => Val::Int(bytes.len() as i64),
        ("optional.of", [value]) => Val::optional(Some(value.clone())),
        ("optional.ofNonZeroValue", [value]) => {
            Val::optional((!is_zero(value)).then(|| value.clone()))
        }
        ("optional.none", []) => Val::Optional(None),
        ("hasValue", [Val::Optional(value)]) => Val::Bool(value.is_some()),
        ("value", [Val::Optional(value)]) => value
            .as_deref()
            .cloned()
            .ok_or_else(|| Stop::failed("it takes the value of an empty optional"))?,
        ("isLessThan", [a, b]) => Val::Bool(operators::compare(a, b, budget)?.is_lt()),
        ("isGreaterThan", [a, b]) => Val::Bool(operators::compare(a, b, budget)?.is_gt()),
        ("compareTo", [a, b]) => Val::Int(operators::compare(a, b, budget)? as i64),
        _ => return Ok(None),
    }))
}

fn is_zero(value: &Val) -> bool {
    match value {
        Val::Null | Val::Bool(false) | Val::Int(0) | Val::Uint(0) | Val::Duration(0) => true,
        Val::Double(number) => *number == 0.0,
        Val::Str(text) => text.is_empty(),
        Val::Bytes(bytes) => bytes.is_empty(),
        Val::Map(map) => map.is_empty(),
        _ => value.items().is_some_and(<[Val]>::is_empty),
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
