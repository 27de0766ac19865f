//! What tells the items of a list apart, by `x-kubernetes-list-type` and its map keys.

use std::hash::{Hash, Hasher};

use super::keywords::{self, LIST_MAP_KEYS};
use super::model::Schema;
use crate::value::{Text, Value, has_duplicates};

/// A list item, compared only by its key fields. A list may not have two items with equal ones.
#[derive(Clone, Copy)]
pub(super) struct ItemIdentity<'a> {
    pub item: &'a Value,
    /// The names of the key fields. A set has none, and there the whole item counts.
    pub keys: &'a [Text],
}

/// Returns the key fields for [`ItemIdentity`], or `None` if the items of the list may repeat.
pub(super) fn list_keys(schema: &Schema) -> Option<Vec<Text>> {
    match schema.list_type()? {
        "set" => Some(Vec::new()),
        "map" => {
            let names = keywords::names(&schema.keywords, LIST_MAP_KEYS);
            Some(names.map(Text::from).collect())
        }
        _ => None,
    }
}

/// A quick test for the usual list, in which the first key is a different string in each item.
/// If it returns false, the items may still be distinct.
pub(super) fn are_plainly_distinct(items: &[Value], keys: &[Text]) -> bool {
    let Some(key) = keys.first() else {
        return items.len() < 2;
    };
    !has_duplicates(items, |item| {
        item.get(key).and_then(Value::as_str).unwrap_or_default()
    })
}

impl ItemIdentity<'_> {
    fn is_whole_item(&self) -> bool {
        self.keys.is_empty() || self.item.as_map().is_none()
    }

    /// The part of the item that identifies it.
    pub fn to_value(self) -> Value {
        if self.is_whole_item() {
            return self.item.clone();
        }
        let key_field = |key: &Text| Some((key.clone(), self.item.get(key)?.clone()));
        Value::map(self.keys.iter().filter_map(key_field))
    }
}

impl PartialEq for ItemIdentity<'_> {
    fn eq(&self, other: &Self) -> bool {
        if self.is_whole_item() || other.is_whole_item() {
            return self.item == other.item;
        }
        self.keys
            .iter()
            .all(|key| self.item.get(key) == other.item.get(key))
    }
}

impl Eq for ItemIdentity<'_> {}

impl Hash for ItemIdentity<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_whole_item() {
            self.item.hash(state);
            return;
        }
        for key in self.keys {
            self.item.get(key).hash(state);
        }
    }
}
