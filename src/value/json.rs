//! Conversions between [`Value`] and JSON.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Value;
use crate::limits;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Str(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Map(map) => serializer.collect_map(map.iter()),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        serde_json::Value::deserialize(deserializer).map(|json| Value::from(&json))
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Value {
        use serde_json::Value as Json;
        match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => number.as_i64().map_or_else(
                || Value::number(number.as_f64().unwrap_or_default()),
                Value::Int,
            ),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Value::list(items.iter().map(Value::from)),
            Json::Object(map) => {
                Value::map(map.iter().map(|(key, value)| (key.as_str(), value.into())))
            }
        }
    }
}

impl Value {
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The JSON text, cut to a length that suits a message.
    pub fn brief(&self) -> String {
        let text = self.to_string();
        match text.char_indices().nth(60) {
            Some((cut, _)) => format!("{}...", &text[..cut]),
            None => text,
        }
    }
}

/// Compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// Refuses JSON text that nests too deeply. serde's own limit does not cover the parts that it keeps raw.
pub fn json_depth(text: &str) -> Result<(), String> {
    let (bytes, mut offset, mut depth) = (text.as_bytes(), 0, 0usize);
    while let Some(&byte) = bytes.get(offset) {
        offset += 1;
        match byte {
            b'[' | b'{' if depth == limits::DEPTH => {
                let line = 1 + memchr::memchr_iter(b'\n', &bytes[..offset]).count();
                return Err(format!(
                    "nesting is deeper than the limit of {} levels at line {line}",
                    limits::DEPTH
                ));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => {
                while let Some(&byte) = bytes.get(offset) {
                    offset += if byte == b'\\' { 2 } else { 1 };
                    if byte == b'"' {
                        break;
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}
