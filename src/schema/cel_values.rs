//! Converts a JSON value to the value that a CEL rule sees. `cel_types.rs` does the same for types.

use std::collections::BTreeMap;
use std::sync::Arc;

use data_encoding::BASE64;

use super::model::Schema;
use super::value_type::Type;
use crate::lang::cel::library::time;
use crate::lang::cel::{Key, Val};
use crate::value::{Map, Text, Value, placeholder};

/// Converts a value. The schema decides between `int` and `double`, and its formats make some
/// strings into other types. A placeholder becomes an unknown value.
pub(super) fn to_cel(value: &Value, schema: Option<&Schema>) -> Val {
    match value {
        Value::Null => Val::Null,
        Value::Bool(flag) => Val::Bool(*flag),
        Value::Int(number) if schema.is_some_and(|schema| schema.kind == Type::Number) => {
            Val::Double(*number as f64)
        }
        Value::Int(number) => Val::Int(*number),
        Value::Float(number) => match Value::number(*number) {
            whole @ Value::Int(_) => to_cel(&whole, schema),
            _ => Val::Double(*number),
        },
        Value::Str(text) if placeholder::occurs_in(text) => Val::Unknown,
        Value::Str(text) => {
            let format = schema.and_then(Schema::format);
            string_to_cel(text, format).unwrap_or(Val::Unknown)
        }
        Value::List(items) => list_to_cel(items, schema),
        Value::Map(map) if map.keys().any(|key| placeholder::occurs_in(key)) => Val::Unknown,
        Value::Map(map) => map_to_cel(map, schema),
    }
}

/// Returns `None` if the text cannot be parsed in its format.
fn string_to_cel(text: &Text, format: Option<&str>) -> Option<Val> {
    match format {
        Some("duration") => time::duration(text).map(Val::Duration),
        Some("date") => time::date(text).map(|midnight| Val::Timestamp(midnight, 0)),
        Some("date-time") => time::timestamp(text),
        Some("byte") => Some(Val::Bytes(BASE64.decode(text.as_bytes()).ok()?.into())),
        _ => Some(Val::Str(text.clone())),
    }
}

fn list_to_cel(items: &[Value], schema: Option<&Schema>) -> Val {
    let item_schema = schema.and_then(|schema| schema.items.as_deref());
    let items = items.iter().map(|item| to_cel(item, item_schema)).collect();
    match schema.and_then(Schema::list_type) {
        // Kubernetes ignores the order when it compares such lists.
        Some("set" | "map") => Val::Set(items),
        _ => Val::List(items),
    }
}

fn map_to_cel(map: &Map, schema: Option<&Schema>) -> Val {
    let mut entries = BTreeMap::new();
    for (key, field) in map.iter() {
        // A declared field that is null counts as absent.
        if field.is_null() && schema.is_some_and(|schema| schema.property(key).is_some()) {
            continue;
        }
        let field_schema = schema.and_then(|schema| schema.field(key));
        entries.insert(Key::Str(key.clone()), to_cel(field, field_schema));
    }
    Val::Map(Arc::new(entries))
}
