//! Fills in defaults, as the API server does.
//!
//! Values are shared, so a list or a map is copied only when something in it changes. The private
//! methods here return `None` for a value that stays as it is.

use super::model::Schema;
use crate::limits;
use crate::value::{Map, Text, Value};

impl Schema {
    /// Fills in defaults. A null takes the default too, unless the schema is nullable.
    pub fn apply_defaults(&self, value: &mut Value) {
        // A default may hold a list whose items have defaults in turn. Such defaults multiply as
        // YAML aliases do, so they have the same limit.
        let mut additions_left = limits::ALIAS_NODES;
        if let Some(defaulted) = self.with_defaults(value, &mut additions_left) {
            *value = defaulted;
        }
    }

    fn with_defaults(&self, value: &Value, additions_left: &mut usize) -> Option<Value> {
        match value {
            Value::Null if !self.is_nullable() => self.expanded_default(additions_left),
            _ if !self.contains.nested_default => None,
            Value::List(items) => {
                let item_schema = self.items.as_ref()?;
                replace_items(items, |_, item| {
                    item_schema.with_defaults(item, additions_left)
                })
            }
            Value::Map(map) => self.fields_with_defaults(map, additions_left),
            _ => None,
        }
    }

    fn fields_with_defaults(&self, map: &Map, additions_left: &mut usize) -> Option<Value> {
        let mut copy: Option<Map> = None;
        let mut set = |key: &Text, value: Value| {
            let copy = copy.get_or_insert_with(|| map.clone());
            copy.insert(key.clone(), value);
        };

        for (name, schema) in &self.properties {
            if !schema.has_default() {
                continue;
            }
            let defaulted = match map.get(name) {
                Some(field) => schema.with_defaults(field, additions_left),
                None => schema.expanded_default(additions_left),
            };
            if let Some(defaulted) = defaulted {
                set(name, defaulted);
            }
        }

        if let Some(schema) = &self.additional_properties
            && schema.has_default()
        {
            for (key, field) in map.iter() {
                if self.property(key).is_none()
                    && let Some(defaulted) = schema.with_defaults(field, additions_left)
                {
                    set(key, defaulted);
                }
            }
        }
        copy.map(Value::from)
    }

    /// Returns the schema's own default, with the defaults of its parts filled in.
    fn expanded_default(&self, additions_left: &mut usize) -> Option<Value> {
        let default = self.default.as_ref()?;
        let size = match default {
            Value::List(items) => items.len(),
            Value::Map(map) => map.len(),
            _ => 0,
        };
        *additions_left = additions_left.checked_sub(1 + size)?;

        let expanded = self.with_defaults(default, additions_left);
        Some(expanded.unwrap_or_else(|| default.clone()))
    }
}

/// Returns the list with the items that `replacement` gives, or `None` if it gives none.
pub(super) fn replace_items(
    items: &[Value],
    mut replacement: impl FnMut(usize, &Value) -> Option<Value>,
) -> Option<Value> {
    let mut copy: Option<Vec<Value>> = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(new_item) = replacement(index, item) {
            copy.get_or_insert_with(|| items.to_vec())[index] = new_item;
        }
    }
    copy.map(Value::list)
}
