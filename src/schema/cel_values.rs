//! Converts a JSON value to the value that a CEL rule sees. `cel_types.rs` does the same for types.

use std::collections::BTreeMap;
use std::sync::Arc;

use data_encoding::BASE64;

use super::model::Schema;
use super::value_type::SchemaType;
use crate::lang::cel::library::time;
use crate::lang::cel::{CelValue, MapKey};
use crate::value::{Map, Text, TextMode, Value};

/// Converts a value. The schema decides between `int` and `double`, and its formats make some
/// strings into other types. A placeholder becomes an unknown value.
pub(super) fn to_cel(value: &Value, schema: Option<&Schema>, text_mode: TextMode) -> CelValue {
    match value {
        Value::Null => CelValue::Null,
        Value::Bool(flag) => CelValue::Bool(*flag),
        Value::Int(number) if schema.is_some_and(|schema| schema.kind == SchemaType::Number) => {
            CelValue::Double(*number as f64)
        }
        Value::Int(number) => CelValue::Int(*number),
        Value::Float(number) => match Value::number(*number) {
            whole @ Value::Int(_) => to_cel(&whole, schema, text_mode),
            _ => CelValue::Double(*number),
        },
        Value::Str(text) if text_mode.has_placeholder(text) => CelValue::Unknown,
        Value::Str(text) => {
            let format = schema.and_then(Schema::format);
            string_to_cel(text, format).unwrap_or(CelValue::Unknown)
        }
        Value::List(items) => list_to_cel(items, schema, text_mode),
        Value::Map(map) if map.keys().any(|key| text_mode.has_placeholder(key)) => {
            CelValue::Unknown
        }
        Value::Map(map) => map_to_cel(map, schema, text_mode),
    }
}

/// Returns `None` if the text cannot be parsed in its format.
fn string_to_cel(text: &Text, format: Option<&str>) -> Option<CelValue> {
    match format {
        Some("duration") => time::parse_duration(text).map(CelValue::Duration),
        Some("date") => time::parse_start_of_day(text).map(|nanoseconds| CelValue::Timestamp {
            nanoseconds,
            offset_seconds: 0,
        }),
        Some("date-time") => time::parse_timestamp(text),
        Some("byte") => Some(CelValue::Bytes(BASE64.decode(text.as_bytes()).ok()?.into())),
        _ => Some(CelValue::Str(text.clone())),
    }
}

fn list_to_cel(items: &[Value], schema: Option<&Schema>, text_mode: TextMode) -> CelValue {
    let item_schema = schema.and_then(|schema| schema.items.as_deref());
    let items = items
        .iter()
        .map(|item| to_cel(item, item_schema, text_mode))
        .collect();
    match schema.and_then(Schema::list_type) {
        // Kubernetes ignores the order when it compares such lists.
        Some("set" | "map") => CelValue::Set(items),
        _ => CelValue::List(items),
    }
}

fn map_to_cel(map: &Map, schema: Option<&Schema>, text_mode: TextMode) -> CelValue {
    let mut entries = BTreeMap::new();
    for (key, field) in map.iter() {
        // A declared field that is null counts as absent.
        if field.is_null() && schema.is_some_and(|schema| schema.property(key).is_some()) {
            continue;
        }
        let field_schema = schema.and_then(|schema| schema.field(key));
        entries.insert(
            MapKey::Str(key.clone()),
            to_cel(field, field_schema, text_mode),
        );
    }
    CelValue::Map(Arc::new(entries))
}
