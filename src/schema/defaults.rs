//! Defaulting and pruning, as the API server does them. What does not change stays shared.

use super::Schema;
use crate::limits;
use crate::value::{Map, Path, Step, Text, Value, placeholder};

/// What a resource has whatever its schema says.
pub(super) fn is_resource_field(key: &str) -> bool {
    matches!(key, "apiVersion" | "kind" | "metadata")
}

impl Schema {
    /// Fills in defaults. A null takes the default too, unless the schema is nullable.
    pub fn apply_defaults(&self, value: &mut Value) {
        // Defaults that hold lists, whose items have defaults in turn, multiply as aliases do.
        let mut additions_left = limits::ALIAS_NODES;
        if let Some(defaulted) = self.defaulted(value, &mut additions_left) {
            *value = defaulted;
        }
    }

    /// None if nothing changes.
    fn defaulted(&self, value: &Value, additions_left: &mut usize) -> Option<Value> {
        match value {
            Value::Null if !self.is_nullable() => self.full_default(additions_left),
            _ if !self.has_nested_default => None,
            Value::List(items) => {
                let schema = self.items.as_ref()?;
                with_items(items, |_, item| schema.defaulted(item, additions_left))
            }
            Value::Map(map) => {
                let mut changed: Option<Map> = None;
                let mut set = |key: &Text, value: Option<Value>| {
                    if let Some(value) = value {
                        changed
                            .get_or_insert_with(|| (**map).clone())
                            .insert(key.clone(), value);
                    }
                };
                for (name, schema) in self
                    .properties
                    .iter()
                    .filter(|(_, schema)| schema.has_default())
                {
                    match map.get(name) {
                        Some(field) => set(name, schema.defaulted(field, additions_left)),
                        None => set(name, schema.full_default(additions_left)),
                    }
                }
                if let Some(schema) = self
                    .additional
                    .as_ref()
                    .filter(|schema| schema.has_default())
                {
                    for (key, field) in map.iter().filter(|(key, _)| self.property(key).is_none()) {
                        set(key, schema.defaulted(field, additions_left));
                    }
                }
                changed.map(Value::from)
            }
            _ => None,
        }
    }

    fn full_default(&self, additions_left: &mut usize) -> Option<Value> {
        let default = self.default.as_ref()?;
        let size = default
            .as_list()
            .map(<[Value]>::len)
            .or(default.as_map().map(Map::len))
            .unwrap_or(0);
        *additions_left = additions_left.checked_sub(1 + size)?;
        Some(
            self.defaulted(default, additions_left)
                .unwrap_or_else(|| default.clone()),
        )
    }

    pub(super) fn has_default(&self) -> bool {
        self.default.is_some() || self.has_nested_default
    }

    /// Drops from a custom resource the unknown fields, which it returns, and the nulls that are not allowed and
    /// that no default will replace.
    pub fn prune(&self, value: &mut Value) -> Vec<Path> {
        self.prune_at(Path::default(), value)
    }

    /// The same for the part of a resource that is at `path`. The paths that it returns start with that.
    pub fn prune_at(&self, mut path: Path, value: &mut Value) -> Vec<Path> {
        let mut unknown = Vec::new();
        if let Some(pruned) = self.pruned(value, self.open, &mut path, &mut unknown) {
            *value = pruned;
        }
        unknown
    }

    fn pruned(
        &self,
        value: &Value,
        open: bool,
        path: &mut Path,
        unknown: &mut Vec<Path>,
    ) -> Option<Value> {
        match value {
            Value::List(items) => {
                let schema = self.items.as_ref()?;
                with_items(items, |index, item| {
                    path.0.push(Step::Index(index));
                    let pruned = schema.pruned(item, open || schema.open, path, unknown);
                    path.0.pop();
                    pruned
                })
            }
            // A value of the wrong type is for validation to report.
            Value::Map(map) if self.kind.admits(value) => {
                let is_resource = path.is_empty() || self.is_embedded_resource();
                let mut changed: Option<Map> = None;
                for (key, field) in map
                    .iter()
                    .filter(|(key, _)| !(is_resource && is_resource_field(key)))
                {
                    path.0.push(Step::Key(key.clone()));
                    match self.field(key) {
                        Some(schema)
                            if field.is_null()
                                && !schema.is_nullable()
                                && schema.default.is_none() =>
                        {
                            changed.get_or_insert_with(|| (**map).clone()).remove(key);
                        }
                        Some(schema) => {
                            if let Some(pruned) = schema.pruned(field, schema.open, path, unknown) {
                                changed
                                    .get_or_insert_with(|| (**map).clone())
                                    .insert(key.clone(), pruned);
                            }
                        }
                        None if open || placeholder::occurs_in(key) => {}
                        None => {
                            unknown.push(path.clone());
                            changed.get_or_insert_with(|| (**map).clone()).remove(key);
                        }
                    }
                    path.0.pop();
                }
                changed.map(Value::from)
            }
            _ => None,
        }
    }
}

/// The list with the items that `change` replaces, or None if it replaces none.
fn with_items(
    items: &[Value],
    mut change: impl FnMut(usize, &Value) -> Option<Value>,
) -> Option<Value> {
    let mut changed: Option<Vec<Value>> = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(item) = change(index, item) {
            changed.get_or_insert_with(|| items.to_vec())[index] = item;
        }
    }
    changed.map(Value::list)
}
