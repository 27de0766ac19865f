//! Drops unknown fields from a custom resource, as the API server does.
//!
//! As in defaulting, a list or a map is copied only when something in it changes.

use super::defaults::replace_items;
use super::model::{Schema, is_resource_field};
use crate::value::{Map, Path, Step, TextMode, Value};

impl Schema {
    /// Drops the unknown fields of a custom resource, and returns their paths. It also drops each
    /// null that is not allowed and that no default will replace.
    pub fn prune(&self, value: &mut Value, text_mode: TextMode) -> Vec<Path> {
        self.prune_at(Path::default(), value, text_mode)
    }

    /// Prunes the part of a resource that is at `path`. The returned paths start with `path`.
    pub fn prune_at(&self, path: Path, value: &mut Value, text_mode: TextMode) -> Vec<Path> {
        let mut pruner = Pruner {
            path,
            text_mode,
            unknown_fields: Vec::new(),
        };
        if let Some(pruned) = pruner.prune(self, value, self.keeps_unknown_fields) {
            *value = pruned;
        }
        pruner.unknown_fields
    }
}

/// A walk over a value. Its methods return `None` for a value that stays as it is.
struct Pruner {
    /// The path of the value at hand.
    path: Path,
    text_mode: TextMode,
    unknown_fields: Vec<Path>,
}

impl Pruner {
    /// `keeps_unknown` is true if the schema, or a list directly around it, keeps unknown fields.
    fn prune(&mut self, schema: &Schema, value: &Value, keeps_unknown: bool) -> Option<Value> {
        match value {
            Value::List(items) => {
                let item_schema = schema.items.as_ref()?;
                replace_items(items, |index, item| {
                    self.path.0.push(Step::Index(index));
                    let pruned = self.prune(
                        item_schema,
                        item,
                        keeps_unknown || item_schema.keeps_unknown_fields,
                    );
                    self.path.0.pop();
                    pruned
                })
            }
            // A value of the wrong type is left for validation to report.
            Value::Map(map) if schema.kind.may_be_object() => {
                self.prune_fields(schema, map, keeps_unknown)
            }
            _ => None,
        }
    }

    fn prune_fields(&mut self, schema: &Schema, map: &Map, keeps_unknown: bool) -> Option<Value> {
        let is_resource = self.path.is_empty() || schema.is_embedded_resource();
        let mut copy: Option<Map> = None;
        for (key, field) in map.iter() {
            if is_resource && is_resource_field(key) {
                continue;
            }

            self.path.0.push(Step::Key(key.clone()));
            match schema.field(key) {
                Some(field_schema) if field.is_null() && drops_null(field_schema) => {
                    copy.get_or_insert_with(|| map.clone()).remove(key);
                }
                Some(field_schema) => {
                    if let Some(pruned) =
                        self.prune(field_schema, field, field_schema.keeps_unknown_fields)
                    {
                        let copy = copy.get_or_insert_with(|| map.clone());
                        copy.insert(key.clone(), pruned);
                    }
                }
                // A key with a placeholder may turn out to be a declared field.
                None if keeps_unknown || self.text_mode.has_placeholder(key) => {}
                None => {
                    self.unknown_fields.push(self.path.clone());
                    copy.get_or_insert_with(|| map.clone()).remove(key);
                }
            }
            self.path.0.pop();
        }
        copy.map(Value::from)
    }
}

fn drops_null(schema: &Schema) -> bool {
    !schema.is_nullable() && schema.default.is_none()
}
