//! The types that a schema can give to a value.

use crate::value::Value;

/// The value of a schema's `type` keyword.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SchemaType {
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

impl SchemaType {
    /// The name as it is written in a schema.
    pub fn name(self) -> &'static str {
        match self {
            SchemaType::Unknown => "any",
            SchemaType::String => "string",
            SchemaType::Integer => "integer",
            SchemaType::Number => "number",
            SchemaType::Boolean => "boolean",
            SchemaType::Array => "array",
            SchemaType::Object => "object",
        }
    }

    /// The type with its article, for messages.
    pub fn noun(self) -> &'static str {
        match self {
            SchemaType::Unknown => "any value",
            SchemaType::String => "a string",
            SchemaType::Integer => "an integer",
            SchemaType::Number => "a number",
            SchemaType::Boolean => "a boolean",
            SchemaType::Array => "a list",
            SchemaType::Object => "an object",
        }
    }

    /// Whether a value has this type. A whole number such as `2.0` counts as an integer.
    pub fn accepts(self, value: &Value) -> bool {
        match (self, value) {
            (SchemaType::Integer, Value::Float(number)) => number.fract() == 0.0,
            (SchemaType::Unknown, _)
            | (SchemaType::String, Value::Str(_))
            | (SchemaType::Integer | SchemaType::Number, Value::Int(_) | Value::Float(_))
            | (SchemaType::Boolean, Value::Bool(_))
            | (SchemaType::Array, Value::List(_))
            | (SchemaType::Object, Value::Map(_)) => true,
            _ => false,
        }
    }

    pub fn may_be_object(self) -> bool {
        matches!(self, SchemaType::Object | SchemaType::Unknown)
    }

    pub(super) fn from_name(name: &str) -> SchemaType {
        match name {
            "string" => SchemaType::String,
            "integer" => SchemaType::Integer,
            "number" => SchemaType::Number,
            "boolean" => SchemaType::Boolean,
            "array" => SchemaType::Array,
            "object" => SchemaType::Object,
            _ => SchemaType::Unknown,
        }
    }
}
