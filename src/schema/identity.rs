//! What tells the items of a list apart.

use std::hash::{Hash, Hasher};

use crate::value::{Text, Value, has_repeats};

/// Equal for two items that a list may not both have.
#[derive(Clone, Copy)]
pub(super) struct Identity<'a> {
    pub item: &'a Value,
    /// None in a set, where the whole item counts.
    pub keys: &'a [Text],
}

/// A quick answer for the usual list, which has a different name in each item.
pub(super) fn are_plainly_distinct(items: &[Value], keys: &[Text]) -> bool {
    let Some(key) = keys.first() else {
        return items.len() < 2;
    };
    !has_repeats(items, |item| {
        item.get(key).and_then(Value::as_str).unwrap_or_default()
    })
}

impl Identity<'_> {
    fn is_whole(&self) -> bool {
        self.keys.is_empty() || self.item.as_map().is_none()
    }

    pub fn to_value(self) -> Value {
        if self.is_whole() {
            return self.item.clone();
        }
        Value::map(
            self.keys
                .iter()
                .filter_map(|key| Some((key.clone(), self.item.get(key)?.clone()))),
        )
    }
}

impl PartialEq for Identity<'_> {
    fn eq(&self, other: &Self) -> bool {
        if self.is_whole() || other.is_whole() {
            return self.item == other.item;
        }
        self.keys
            .iter()
            .all(|key| self.item.get(key) == other.item.get(key))
    }
}

impl Eq for Identity<'_> {}

impl Hash for Identity<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_whole() {
            return self.item.hash(state);
        }
        self.keys
            .iter()
            .for_each(|key| self.item.get(key).hash(state));
    }
}
