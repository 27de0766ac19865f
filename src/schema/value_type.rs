//! The types that a schema can give to a value.

use crate::value::Value;

/// The value of a schema's `type` keyword.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Type {
    /// The type is absent or not valid, or the schema is an int-or-string.
    #[default]
    Unknown,
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

impl Type {
    /// The name as it is written in a schema.
    pub fn name(self) -> &'static str {
        match self {
            Type::Unknown => "any",
            Type::String => "string",
            Type::Integer => "integer",
            Type::Number => "number",
            Type::Boolean => "boolean",
            Type::Array => "array",
            Type::Object => "object",
        }
    }

    /// The type with its article, for messages.
    pub fn noun(self) -> &'static str {
        match self {
            Type::Unknown => "any value",
            Type::String => "a string",
            Type::Integer => "an integer",
            Type::Number => "a number",
            Type::Boolean => "a boolean",
            Type::Array => "a list",
            Type::Object => "an object",
        }
    }

    /// Whether a value has this type. A whole number such as `2.0` counts as an integer.
    pub fn admits(self, value: &Value) -> bool {
        match (self, value) {
            (Type::Integer, Value::Float(number)) => number.fract() == 0.0,
            (Type::Unknown, _)
            | (Type::String, Value::Str(_))
            | (Type::Integer | Type::Number, Value::Int(_) | Value::Float(_))
            | (Type::Boolean, Value::Bool(_))
            | (Type::Array, Value::List(_))
            | (Type::Object, Value::Map(_)) => true,
            _ => false,
        }
    }

    pub fn may_be_object(self) -> bool {
        matches!(self, Type::Object | Type::Unknown)
    }

    pub(super) fn from_name(name: &str) -> Type {
        match name {
            "string" => Type::String,
            "integer" => Type::Integer,
            "number" => Type::Number,
            "boolean" => Type::Boolean,
            "array" => Type::Array,
            "object" => Type::Object,
            _ => Type::Unknown,
        }
    }
}
