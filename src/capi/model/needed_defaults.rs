//! Adds to a provider's template the defaults that its patches depend on.
//!
//! The API server stores a template with the defaults of its CRD and of its webhook, and a patch
//! may write below one of those. The user's release of the provider may differ from the one that
//! varscope knows, so only what a patch needs is added, and the rest stays as it is written.

use super::patch::{Action, Operation};
use crate::value::{Map, Pointer, Text, Value};

/// A default that was added to a template for the sake of a patch.
pub struct NeededDefault {
    pub pointer: Pointer,
    pub value: Value,
}

/// Copies from `defaulted` to `object` what an operation's path needs, and records it in `added`.
pub(super) fn add(
    operation: &Operation,
    defaulted: &Value,
    object: &mut Value,
    added: &mut Vec<NeededDefault>,
) {
    // `add` needs only the parent of its path.
    let needed = match operation.pointer.split_last() {
        Some((_, parent)) if operation.action == Some(Action::Add) => parent,
        _ => &operation.pointer[..],
    };

    let mut current = object;
    let mut source = defaulted;
    for (depth, segment) in needed.iter().enumerate() {
        let Some(default) = child(source, segment) else {
            return;
        };

        if let Some(map) = current.as_map_mut()
            && map.get(segment).is_none_or(Value::is_null)
        {
            // An object starts empty, and gets only the fields that are needed in turn.
            let value = match default {
                Value::Map(_) => Map::new().into(),
                _ => default.clone(),
            };
            map.insert(segment.clone(), value.clone());
            let pointer = operation.pointer.prefix(depth + 1);
            added.push(NeededDefault { pointer, value });
        }

        let Some(next) = child_mut(current, segment) else {
            return;
        };
        current = next;
        source = default;
    }
}

impl NeededDefault {
    /// Removes the default from a patched template again, unless something has changed it.
    pub fn remove_if_unchanged(&self, object: &mut Value) {
        let Some((key, parents)) = self.pointer.split_last() else {
            return;
        };
        let parent = parents
            .iter()
            .try_fold(object, |value, segment| child_mut(value, segment));
        if let Some(map) = parent.and_then(Value::as_map_mut)
            && map.get(key) == Some(&self.value)
        {
            map.remove(key);
        }
    }
}

fn child<'a>(value: &'a Value, segment: &Text) -> Option<&'a Value> {
    match value {
        Value::List(items) => items.get(segment.parse::<usize>().ok()?),
        _ => value.get(segment),
    }
}

fn child_mut<'a>(value: &'a mut Value, segment: &Text) -> Option<&'a mut Value> {
    match value {
        Value::List(_) => value.as_list_mut()?.get_mut(segment.parse::<usize>().ok()?),
        _ => value.as_map_mut()?.get_mut(segment),
    }
}
