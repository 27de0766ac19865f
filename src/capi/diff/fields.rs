//! Finds the fields in which two values differ.

use std::hash::BuildHasher;

use lean_string::ToLeanString;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use similar::{Algorithm, DiffTag};

use crate::finding::Secrets;
use crate::value::{Map, Pointer, Text, Value, placeholder};

/// The fields that identify an item of a list, in the kinds of Cluster API.
const ITEM_KEYS: [&str; 4] = ["name", "path", "class", "device"];

/// A field that is added, removed or changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    /// A JSON pointer.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
    /// The patch that writes the field on the new side, or else wrote it on the old one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// The file of that patch's operation, or else of the field in its template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Field {
    pub(super) fn new(path: impl Into<String>, old: Option<&Value>, new: Option<&Value>) -> Field {
        Field {
            path: path.into(),
            old: old.cloned(),
            new: new.cloned(),
            ..Field::default()
        }
    }

    /// Whether a string in the old or the new value contains `name`.
    pub(super) fn mentions(&self, name: &str) -> bool {
        let has_name = |value: &Value| value.as_str().is_some_and(|text| text.contains(name));
        let mut values = self.old.iter().chain(&self.new);
        values.any(|value| value.any(&has_name))
    }

    /// Replaces a Cluster's name with `<cluster>`, so that the field can stand for many Clusters.
    pub(super) fn without_name(&self, name: &str) -> Field {
        if name.is_empty() {
            return self.clone();
        }
        Field {
            old: self.old.as_ref().map(|value| replace_name(value, name)),
            new: self.new.as_ref().map(|value| replace_name(value, name)),
            ..self.clone()
        }
    }

    pub(super) fn mask(&mut self, secrets: &Secrets) {
        self.path = secrets.mask_text(&self.path);
        self.old = self.old.as_ref().map(|value| secrets.mask_value(value));
        self.new = self.new.as_ref().map(|value| secrets.mask_value(value));
    }
}

fn replace_name(value: &Value, name: &str) -> Value {
    match value {
        Value::Str(text) => replace_name_in_text(text, name).into(),
        Value::List(items) => Value::list(items.iter().map(|item| replace_name(item, name))),
        Value::Map(map) => {
            let entries = map.iter();
            Value::map(entries.map(|(key, value)| (key.clone(), replace_name(value, name))))
        }
        _ => value.clone(),
    }
}

/// Replaces `name` wherever it is a whole word.
fn replace_name_in_text(text: &str, name: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(name) {
        let end = start + name.len();
        let is_inside_word = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if !is_inside_word {
            result += &text[copied..start];
            result += "<cluster>";
            copied = end;
        }
    }
    result + &text[copied..]
}

/// The innermost fields that differ, with the keys of each object in alphabetical order.
pub fn differences(old: &Value, new: &Value) -> Vec<Field> {
    let mut search = Search::default();
    search.compare(Some(old), Some(new));
    search.found
}

/// A walk over two values at once.
#[derive(Default)]
struct Search {
    path: Pointer,
    found: Vec<Field>,
}

impl Search {
    fn compare(&mut self, old: Option<&Value>, new: Option<&Value>) {
        if old == new {
            return;
        }
        match (old, new) {
            (Some(Value::Map(old)), Some(Value::Map(new))) => self.compare_maps(old, new),
            (Some(Value::List(old)), Some(Value::List(new))) => self.compare_lists(old, new),
            (Some(old), Some(new)) if is_same_placeholder(old, new) => {}
            _ => self.found.push(Field::new(self.path.to_string(), old, new)),
        }
    }

    fn compare_child(&mut self, segment: Text, old: Option<&Value>, new: Option<&Value>) {
        self.path.0.push(segment);
        self.compare(old, new);
        self.path.0.pop();
    }

    fn compare_item(&mut self, index: usize, old: Option<&Value>, new: Option<&Value>) {
        self.compare_child(index.to_lean_string(), old, new);
    }

    fn compare_maps(&mut self, old: &Map, new: &Map) {
        // Most often both have the same keys, and then no key has to be looked up.
        if old.keys().eq(new.keys()) {
            for ((key, old), new) in old.iter().zip(new.values()) {
                self.compare_child(key.clone(), Some(old), Some(new));
            }
            return;
        }

        let added_keys = new.keys().filter(|key| !old.contains(key));
        let mut keys: Vec<&Text> = old.keys().chain(added_keys).collect();
        keys.sort_unstable();

        for key in keys {
            self.compare_child(key.clone(), old.get(key), new.get(key));
        }
    }

    /// Aligns the items as a text diff aligns lines, so that an insertion is one difference.
    fn compare_lists(&mut self, old: &[Value], new: &[Value]) {
        let old_identities = identities(old);
        let new_identities = identities(new);
        if old_identities == new_identities {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                self.compare_item(index, Some(old), Some(new));
            }
            return;
        }

        let hunks =
            similar::capture_diff_slices(Algorithm::Myers, &old_identities, &new_identities);
        for hunk in hunks {
            let (tag, mut removed, mut added) = hunk.as_tag_tuple();

            // An item without a key that takes the place of another counts as changed. One with a
            // different key is a different item.
            while !removed.is_empty() && !added.is_empty() {
                let old_item = &old[removed.start];
                let new_item = &new[added.start];
                let has_key = item_key(old_item).is_some() || item_key(new_item).is_some();
                if tag != DiffTag::Equal && has_key {
                    break;
                }
                self.compare_item(added.start, Some(old_item), Some(new_item));
                removed.start += 1;
                added.start += 1;
            }

            for index in removed {
                self.compare_item(index, Some(&old[index]), None);
            }
            for index in added {
                self.compare_item(index, None, Some(&new[index]));
            }
        }
    }
}

fn item_key(item: &Value) -> Option<&Value> {
    ITEM_KEYS.iter().find_map(|key| item.get(key))
}

/// The hash of each item's key, or of the whole item if it has none.
fn identities(items: &[Value]) -> Vec<u64> {
    let identity = |item| FxBuildHasher.hash_one(item_key(item).unwrap_or(item));
    items.iter().map(identity).collect()
}

/// `${X}` and `${X:=a}` are the same value, while `${X:=a}` and `${X:=b}` may not be.
fn is_same_placeholder(old: &Value, new: &Value) -> bool {
    old.as_str().is_some()
        && placeholder::values_always_equal(old, new)
        && has_default(old) != has_default(new)
}

fn has_default(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    placeholder::find(text).any(|found| !found.operation.is_empty())
}
