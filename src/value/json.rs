//! Conversions between [`Value`] and JSON, and the limit on how deeply JSON text may nest.

use std::fmt;

use memchr::memchr_iter;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use super::Value;
use crate::limits;

/// How many characters of a value a message shows.
const MAX_BRIEF_CHARACTERS: usize = 60;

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
        let json = Json::deserialize(deserializer)?;
        Ok(Value::from(&json))
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Value {
        match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => match number.as_i64() {
                Some(integer) => Value::Int(integer),
                None => Value::number(number.as_f64().unwrap_or_default()),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Value::list(items.iter().map(Value::from)),
            Json::Object(map) => {
                Value::map(map.iter().map(|(key, value)| (key.as_str(), value.into())))
            }
        }
    }
}

impl Value {
    pub fn to_json(&self) -> Json {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// Returns the value as JSON text, shortened to fit in a message.
    pub fn to_short_json(&self) -> String {
        let text = self.to_string();
        match text.char_indices().nth(MAX_BRIEF_CHARACTERS) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }
}

/// Writes the value as compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = serde_json::to_string(self).map_err(|_| fmt::Error)?;
        formatter.write_str(&text)
    }
}

/// Rejects JSON text that nests too deeply.
///
/// serde_json has a limit of its own, but does not apply it to the parts that are kept as raw text.
pub fn check_json_depth(text: &str) -> Result<(), String> {
    let bytes = text.as_bytes();
    let mut offset = 0;
    let mut depth: usize = 0;

    while let Some(&byte) = bytes.get(offset) {
        offset += 1;
        match byte {
            b'[' | b'{' if depth == limits::DEPTH => {
                let line = 1 + memchr_iter(b'\n', &bytes[..offset]).count();
                return Err(format!(
                    "nesting is deeper than the limit of {} levels at line {line}",
                    limits::DEPTH
                ));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => offset = skip_string(bytes, offset),
            _ => {}
        }
    }
    Ok(())
}

/// Returns the offset after the closing quote of the string whose content starts at `offset`.
fn skip_string(bytes: &[u8], mut offset: usize) -> usize {
    while let Some(&byte) = bytes.get(offset) {
        match byte {
            b'"' => return offset + 1,
            b'\\' => offset += 2,
            _ => offset += 1,
        }
    }
    offset
}
