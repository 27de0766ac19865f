//! A Go value, with as much of its type as a template can observe.

use super::error::{RuntimeResult, TypeDescription};
use super::list::{ElementType, List};
use super::map::Map;
use super::state::Runtime;
use crate::lang::gotemplate::time::Time;
use crate::lang::gotemplate::version::Version;
use crate::lang::gotemplate::{strconv, text};
use crate::value::Value;

/// A value in a running template. It borrows from the template, the data or the arena.
#[derive(Clone, Copy)]
pub enum GoValue<'a> {
    /// The value of a key that does not exist. Its fields are missing too.
    Missing,
    /// A null in a map or a list. It has no fields, and a pipeline turns it into `Missing`.
    Nil,
    Bool(bool),
    Int(i64),
    Int64(i64),
    Uint8(u8),
    Uint64(u64),
    Float(f64),
    /// The real part and the imaginary part.
    Complex(f64, f64),
    Str(&'a str),
    List(List<'a>),
    Map(Map<'a>),
    Time(&'a Time<'a>),
    Version(&'a Version<'a>),
    Certificate(&'a Certificate<'a>),
}

/// The struct that sprig's certificate functions return. Both fields are in PEM form.
#[derive(Clone, Copy, PartialEq)]
pub struct Certificate<'a> {
    pub cert: &'a str,
    pub key: &'a str,
}

impl<'a> Certificate<'a> {
    /// Returns the fields under their names in Go.
    pub fn fields(&self) -> [(&'static str, GoValue<'a>); 2] {
        [
            ("Cert", GoValue::Str(self.cert)),
            ("Key", GoValue::Str(self.key)),
        ]
    }
}

impl<'a> From<&'a Value> for GoValue<'a> {
    fn from(value: &'a Value) -> GoValue<'a> {
        match value {
            Value::Null => GoValue::Nil,
            Value::Bool(flag) => GoValue::Bool(*flag),
            // The data reaches Go as JSON, which makes every number a float64.
            Value::Int(number) => GoValue::Float(*number as f64),
            Value::Float(number) => GoValue::Float(*number),
            Value::Str(text) => GoValue::Str(text),
            Value::List(items) => GoValue::List(List::Data(items)),
            Value::Map(map) => GoValue::Map(Map::Data(map)),
        }
    }
}

impl<'a> GoValue<'a> {
    /// Returns whether the value is missing or null.
    pub fn is_nil(self) -> bool {
        matches!(self, GoValue::Missing | GoValue::Nil)
    }

    /// Returns whether the value is missing, null, a nil slice or a nil map.
    pub fn is_any_nil(self) -> bool {
        self.is_nil() || matches!(self, GoValue::List(List::Nil(_)) | GoValue::Map(Map::Nil))
    }

    /// Returns whether `if` takes the value as true, which it does unless it is zero or empty.
    pub fn is_true(self) -> bool {
        match self {
            GoValue::Missing | GoValue::Nil => false,
            GoValue::Bool(flag) => flag,
            GoValue::Int(number) | GoValue::Int64(number) => number != 0,
            GoValue::Uint8(number) => number != 0,
            GoValue::Uint64(number) => number != 0,
            GoValue::Float(number) => number != 0.0,
            GoValue::Complex(real, imaginary) => real != 0.0 || imaginary != 0.0,
            GoValue::Str(text) => !text.is_empty(),
            GoValue::List(list) => !list.is_empty(),
            GoValue::Map(map) => !map.is_empty(),
            GoValue::Time(_) | GoValue::Version(_) | GoValue::Certificate(_) => true,
        }
    }

    /// Returns the bytes of text directly in the value, which is what reading or comparing costs.
    pub fn text_bytes(self) -> usize {
        match self {
            GoValue::Str(text) => text.len(),
            GoValue::Version(version) => version.original.len(),
            GoValue::Certificate(certificate) => certificate.cert.len() + certificate.key.len(),
            _ => 0,
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        match self {
            GoValue::Str(text) => Some(text),
            _ => None,
        }
    }

    /// Returns the map if it is a `map[string]interface{}`, the only type that sprig accepts.
    pub fn as_map(self) -> Option<Map<'a>> {
        match self {
            GoValue::Map(map) if !map.is_string_map() => Some(map),
            _ => None,
        }
    }

    /// Returns the number if the value has one of the integer types.
    pub fn as_integer(self) -> Option<i128> {
        match self {
            GoValue::Int(number) | GoValue::Int64(number) => Some(number.into()),
            GoValue::Uint8(number) => Some(number.into()),
            GoValue::Uint64(number) => Some(number.into()),
            _ => None,
        }
    }

    /// Converts to an integer as sprig does, which gives 0 for anything it does not understand.
    pub fn to_int(self) -> i64 {
        match self {
            GoValue::Bool(flag) => flag.into(),
            GoValue::Float(number) if number.abs() < -(i64::MIN as f64) => number as i64,
            // This is what amd64 makes of a number that does not fit.
            GoValue::Float(_) => i64::MIN,
            GoValue::Str(text) => strconv::parse_int(without_fraction(text)).unwrap_or(0),
            _ => self.as_integer().unwrap_or(0) as i64,
        }
    }

    /// Converts to a float as sprig does, which gives 0 for anything it does not understand.
    pub fn to_float(self) -> f64 {
        match self {
            GoValue::Bool(flag) => flag.into(),
            GoValue::Float(number) => number,
            GoValue::Str(text) => strconv::parse_float(text).unwrap_or(0.0),
            _ => self.as_integer().unwrap_or(0) as f64,
        }
    }

    /// Returns the name of the type as `%T` prints it.
    pub fn go_type(self) -> &'static str {
        match self {
            GoValue::Missing | GoValue::Nil => "<nil>",
            GoValue::List(list) => match list.element_type() {
                ElementType::Any => "[]interface {}",
                ElementType::String => "[]string",
                ElementType::Int => "[]int",
                ElementType::List => "[][]interface {}",
            },
            GoValue::Map(map) if map.is_string_map() => "map[string]string",
            GoValue::Map(_) => "map[string]interface {}",
            GoValue::Time(_) => "time.Time",
            GoValue::Version(version) if version.is_pointer => "*semver.Version",
            GoValue::Version(_) => "semver.Version",
            GoValue::Certificate(_) => "sprig.certificate",
            _ => self.go_kind(),
        }
    }

    /// Returns the name of the value's `reflect.Kind`.
    pub fn go_kind(self) -> &'static str {
        match self {
            GoValue::Missing | GoValue::Nil => "invalid",
            GoValue::Bool(_) => "bool",
            GoValue::Int(_) => "int",
            GoValue::Int64(_) => "int64",
            GoValue::Uint8(_) => "uint8",
            GoValue::Uint64(_) => "uint64",
            GoValue::Float(_) => "float64",
            GoValue::Complex(..) => "complex128",
            GoValue::Str(_) => "string",
            GoValue::List(_) => "slice",
            GoValue::Map(_) => "map",
            GoValue::Version(version) if version.is_pointer => "ptr",
            GoValue::Time(_) | GoValue::Version(_) | GoValue::Certificate(_) => "struct",
        }
    }

    /// Describes the type for an error message.
    pub fn describe(self) -> TypeDescription {
        let name = match self {
            GoValue::Missing => "a missing value",
            // A missing value becomes nil when it is passed to a function.
            GoValue::Nil => "a missing or null value",
            GoValue::Bool(_) => "a boolean",
            GoValue::Int(_) => "an int",
            GoValue::Int64(_) => "an int64",
            GoValue::Uint8(_) => "a byte",
            GoValue::Uint64(_) => "a uint64",
            GoValue::Float(_) => "a float64",
            GoValue::Complex(..) => "a complex number",
            GoValue::Str(_) => "a string",
            GoValue::List(_) => "a list",
            GoValue::Map(map) if map.is_string_map() => "a map of strings",
            GoValue::Map(_) => "a map",
            GoValue::Time(_) => "a time",
            GoValue::Version(_) => "a version",
            GoValue::Certificate(_) => "a certificate",
        };
        TypeDescription {
            name,
            is_nil: self.is_nil(),
        }
    }

    /// Returns a copy whose maps can be changed without touching the original.
    pub fn deep_copy(self, runtime: &Runtime<'a>, depth: usize) -> RuntimeResult<GoValue<'a>> {
        let depth = runtime.descend(depth)?;

        match self {
            _ if self.is_any_nil() => Ok(self),
            GoValue::List(list) => {
                let copies = list.iter().map(|item| item.deep_copy(runtime, depth));
                runtime.new_typed_list(list.element_type(), copies)
            }
            GoValue::Map(map) => {
                let mut entries = map.entries(runtime)?;
                for (_, value) in &mut entries {
                    *value = value.deep_copy(runtime, depth)?;
                }
                runtime
                    .new_typed_map(map.element_type(), entries)
                    .map(GoValue::Map)
            }
            // Sprig copies no private field, and a version has no others.
            GoValue::Version(version) => {
                let blank = Version {
                    is_pointer: version.is_pointer,
                    ..Version::default()
                };
                runtime.alloc(blank).map(GoValue::Version)
            }
            _ => Ok(self),
        }
    }
}

/// Cuts a decimal number such as `-1.5` at its point. Any other text is returned as it is.
fn without_fraction(text: &str) -> &str {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());

    if let Some((whole, fraction)) = text.split_once('.')
        && is_digits(whole.trim_start_matches(['+', '-']))
        && is_digits(fraction)
    {
        return whole;
    }
    text
}

impl<'a> Runtime<'a> {
    /// Makes a string value in the arena.
    pub fn new_string(&self, text: impl AsRef<str>) -> RuntimeResult<GoValue<'a>> {
        self.alloc_text(text.as_ref()).map(GoValue::Str)
    }

    /// Makes a string value from bytes that need not be UTF-8.
    pub fn new_string_from_bytes(&self, bytes: &[u8]) -> RuntimeResult<GoValue<'a>> {
        self.check_text_size(bytes.len())?;
        self.new_string(text::from_bytes(bytes))
    }
}
