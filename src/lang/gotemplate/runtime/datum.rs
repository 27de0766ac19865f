//! A Go value, with as much of its type as a template can observe.

use super::{Element, List, Map, Outcome, Runtime};
use crate::lang::gotemplate::strconv;
use crate::lang::gotemplate::time::Time;
use crate::lang::gotemplate::version::Version;
use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Datum<'a> {
    /// What a missing key gives. Its fields are missing too.
    Missing,
    /// A null in a map or a list. It has no fields, and a pipeline turns it into `Missing`.
    Nil,
    Bool(bool),
    Int(i64),
    Int64(i64),
    Uint8(u8),
    Uint64(u64),
    Float(f64),
    Complex(f64, f64),
    Str(&'a str),
    List(List<'a>),
    Map(Map<'a>),
    Time(&'a Time<'a>),
    Version(&'a Version<'a>),
    Certificate(&'a Certificate<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Certificate<'a> {
    pub cert: &'a str,
    pub key: &'a str,
}

/// Borrows the data. Every number is a float64, as after a trip through JSON.
impl<'a> From<&'a Value> for Datum<'a> {
    fn from(value: &'a Value) -> Datum<'a> {
        match value {
            Value::Null => Datum::Nil,
            Value::Bool(flag) => Datum::Bool(*flag),
            Value::Int(number) => Datum::Float(*number as f64),
            Value::Float(number) => Datum::Float(*number),
            Value::Str(text) => Datum::Str(text),
            Value::List(items) => Datum::List(List::Data(items)),
            Value::Map(map) => Datum::Map(Map::Data(map)),
        }
    }
}

impl<'a> Datum<'a> {
    pub fn is_nil(self) -> bool {
        matches!(self, Datum::Missing | Datum::Nil)
    }

    pub fn is_true(self) -> bool {
        match self {
            Datum::Missing | Datum::Nil => false,
            Datum::Bool(flag) => flag,
            Datum::Int(_) | Datum::Int64(_) | Datum::Uint8(_) | Datum::Uint64(_) => {
                self.to_int() != 0
            }
            Datum::Float(number) => number != 0.0,
            Datum::Complex(real, imaginary) => real != 0.0 || imaginary != 0.0,
            Datum::Str(text) => !text.is_empty(),
            Datum::List(list) => !list.is_empty(),
            Datum::Map(map) => !map.is_empty(),
            Datum::Time(_) | Datum::Version(_) | Datum::Certificate(_) => true,
        }
    }

    /// The bytes of text that it holds directly: what reading or comparing it costs.
    pub fn text_bytes(self) -> usize {
        match self {
            Datum::Str(text) => text.len(),
            Datum::Version(version) => version.original.len(),
            Datum::Certificate(certificate) => certificate.cert.len() + certificate.key.len(),
            _ => 0,
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Datum::Str(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// Only a `map[string]interface{}`.
    pub fn as_map(self) -> Option<Map<'a>> {
        if let Datum::Map(map) = self {
            Some(map).filter(|map| !map.holds_strings())
        } else {
            None
        }
    }

    pub fn as_integer(self) -> Option<i128> {
        match self {
            Datum::Int(number) | Datum::Int64(number) => Some(number.into()),
            Datum::Uint8(number) => Some(number.into()),
            Datum::Uint64(number) => Some(number.into()),
            _ => None,
        }
    }

    /// Sprig's conversion, which gives 0 for all that it does not understand.
    pub fn to_int(self) -> i64 {
        match self {
            Datum::Bool(flag) => flag.into(),
            Datum::Float(number) if number.abs() < -(i64::MIN as f64) => number as i64,
            // What amd64 makes of a number that does not fit.
            Datum::Float(_) => i64::MIN,
            Datum::Str(text) => {
                let whole = text.split_once('.').filter(|(whole, fraction)| {
                    whole
                        .trim_start_matches(['+', '-'])
                        .bytes()
                        .chain(fraction.bytes())
                        .all(|byte| byte.is_ascii_digit())
                });
                strconv::parse_int(whole.map_or(text, |(whole, _)| whole)).unwrap_or(0)
            }
            _ => self.as_integer().unwrap_or(0) as i64,
        }
    }

    pub fn to_float(self) -> f64 {
        match self {
            Datum::Bool(flag) => flag.into(),
            Datum::Float(number) => number,
            Datum::Str(text) => strconv::parse_float(text).unwrap_or(0.0),
            _ => self.as_integer().unwrap_or(0) as f64,
        }
    }

    /// As `%T` prints it.
    pub fn go_type(self) -> &'static str {
        match self {
            Datum::Missing | Datum::Nil => "<nil>",
            Datum::List(list) => match list.element() {
                Element::Any => "[]interface {}",
                Element::String => "[]string",
                Element::Int => "[]int",
                Element::List => "[][]interface {}",
            },
            Datum::Map(map) if map.holds_strings() => "map[string]string",
            Datum::Map(_) => "map[string]interface {}",
            Datum::Time(_) => "time.Time",
            Datum::Version(version) if version.is_pointer => "*semver.Version",
            Datum::Version(_) => "semver.Version",
            Datum::Certificate(_) => "sprig.certificate",
            _ => self.go_kind(),
        }
    }

    pub fn go_kind(self) -> &'static str {
        match self {
            Datum::Missing | Datum::Nil => "invalid",
            Datum::Bool(_) => "bool",
            Datum::Int(_) => "int",
            Datum::Int64(_) => "int64",
            Datum::Uint8(_) => "uint8",
            Datum::Uint64(_) => "uint64",
            Datum::Float(_) => "float64",
            Datum::Complex(..) => "complex128",
            Datum::Str(_) => "string",
            Datum::List(_) => "slice",
            Datum::Map(_) => "map",
            Datum::Version(version) if version.is_pointer => "ptr",
            Datum::Time(_) | Datum::Version(_) | Datum::Certificate(_) => "struct",
        }
    }

    /// With its article, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Datum::Missing => "a missing value",
            Datum::Nil => "a missing or null value",
            Datum::Bool(_) => "a boolean",
            Datum::Int(_) => "an int",
            Datum::Int64(_) => "an int64",
            Datum::Uint8(_) => "a byte",
            Datum::Uint64(_) => "a uint64",
            Datum::Float(_) => "a float64",
            Datum::Complex(..) => "a complex number",
            Datum::Str(_) => "a string",
            Datum::List(_) => "a list",
            Datum::Map(map) if map.holds_strings() => "a map of strings",
            Datum::Map(_) => "a map",
            Datum::Time(_) => "a time",
            Datum::Version(_) => "a version",
            Datum::Certificate(_) => "a certificate",
        }
    }

    /// A copy whose maps can be changed without touching the original.
    pub fn deep_copy(self, runtime: &Runtime<'a>, depth: usize) -> Outcome<Datum<'a>> {
        let depth = runtime.descend(depth)?;
        match self {
            Datum::List(List::Nil(_)) | Datum::Map(Map::Nil) => Ok(self),
            Datum::List(list) => runtime.try_list(
                list.element(),
                list.iter().map(|item| item.deep_copy(runtime, depth)),
            ),
            Datum::Map(map) => {
                let mut entries = map.entries(runtime)?;
                for (_, value) in &mut entries {
                    *value = value.deep_copy(runtime, depth)?;
                }
                runtime.table(map.holds_strings(), entries).map(Datum::Map)
            }
            // Sprig copies no private field, and a version has no other.
            Datum::Version(version) => runtime
                .keep(Version {
                    is_pointer: version.is_pointer,
                    ..Version::default()
                })
                .map(Datum::Version),
            _ => Ok(self),
        }
    }
}
