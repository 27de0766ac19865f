//! The fields in which two values differ.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::finding::Secrets;
use crate::value::{Pointer, Text, Value, placeholder};

/// A side that lacks the field has no value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Field {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
    /// The patch that writes the field on the new side, or else wrote it on the old one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// Of that patch's operation, or of the field in its template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Field {
    pub(super) fn mentions(&self, name: &str) -> bool {
        let has_name = |value: &Value| value.as_str().is_some_and(|text| text.contains(name));
        self.old
            .iter()
            .chain(&self.new)
            .any(|value| value.any(&has_name))
    }

    /// The same with `<cluster>` for a Cluster's name, so that it can stand for many Clusters.
    pub(super) fn without_name(&self, name: &str) -> Field {
        self.with_texts(&|text| {
            if name.is_empty() {
                text.to_owned()
            } else {
                replace_word(text, name)
            }
        })
    }

    pub(super) fn mask(&mut self, secrets: &Secrets) {
        self.path = secrets.mask_text(&self.path);
        self.old = self.old.as_ref().map(|value| secrets.mask_value(value));
        self.new = self.new.as_ref().map(|value| secrets.mask_value(value));
    }

    fn with_texts(&self, change: &dyn Fn(&str) -> String) -> Field {
        fn replaced(value: &Value, change: &dyn Fn(&str) -> String) -> Value {
            match value {
                Value::Str(text) => change(text).into(),
                Value::List(items) => Value::list(items.iter().map(|item| replaced(item, change))),
                Value::Map(map) => Value::map(
                    map.iter()
                        .map(|(key, value)| (key.clone(), replaced(value, change))),
                ),
                _ => value.clone(),
            }
        }
        let [old, new] =
            [&self.old, &self.new].map(|side| side.as_ref().map(|value| replaced(value, change)));
        Field {
            old,
            new,
            ..self.clone()
        }
    }
}

fn replace_word(text: &str, name: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(name) {
        let end = start + name.len();
        if !text[..start].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric)
        {
            result.extend([&text[copied..start], "<cluster>"]);
            copied = end;
        }
    }
    result + &text[copied..]
}

pub fn differences(old: &Value, new: &Value) -> Vec<Field> {
    let mut found = Vec::new();
    walk(Some(old), Some(new), &mut Pointer::default(), &mut found);
    found
}

fn walk(old: Option<&Value>, new: Option<&Value>, path: &mut Pointer, found: &mut Vec<Field>) {
    let mut descend = |segment: Text, old: Option<&Value>, new: Option<&Value>| {
        path.0.push(segment);
        walk(old, new, path, found);
        path.0.pop();
    };
    match (old, new) {
        _ if old == new
            || old.zip(new).is_some_and(|(old, new)| {
                old.as_str().is_some()
                    && placeholder::values_always_equal(old, new)
                    && is_plain(old) != is_plain(new)
            }) => {}
        (Some(Value::Map(old)), Some(Value::Map(new))) => {
            let mut keys: Vec<&Text> = old
                .keys()
                .chain(new.keys().filter(|key| !old.contains(key)))
                .collect();
            keys.sort_unstable();
            keys.into_iter()
                .for_each(|key| descend(key.clone(), old.get(key), new.get(key)));
        }
        (Some(Value::List(old)), Some(Value::List(new))) => {
            let (before, after): (Vec<&Value>, Vec<&Value>) = (
                old.iter().map(identity).collect(),
                new.iter().map(identity).collect(),
            );
            let [before, after] = [before, after]
                .map(|side| Vec::from_iter(side.iter().map(|it| FxBuildHasher.hash_one(it))));
            for step in similar::capture_diff_slices(similar::Algorithm::Myers, &before, &after) {
                let (tag, mut gone, mut come) = step.as_tag_tuple();
                // Items without a key that take each other's place count as changed, and items with one as replaced.
                let is_pair = |a: usize, b: usize| {
                    tag == similar::DiffTag::Equal
                        || (key(&old[a]).is_none() && key(&new[b]).is_none())
                };
                while !gone.is_empty() && !come.is_empty() && is_pair(gone.start, come.start) {
                    descend(
                        come.start.to_string().into(),
                        gone.next().map(|at| &old[at]),
                        come.next().map(|at| &new[at]),
                    );
                }
                gone.for_each(|at| descend(at.to_string().into(), Some(&old[at]), None));
                come.for_each(|at| descend(at.to_string().into(), None, Some(&new[at])));
            }
        }
        _ => found.push(Field {
            path: path.to_string(),
            old: old.cloned(),
            new: new.cloned(),
            ..Field::default()
        }),
    }
}

fn key(item: &Value) -> Option<&Value> {
    ["name", "path", "class", "device"]
        .iter()
        .find_map(|key| item.get(key))
}

fn identity(item: &Value) -> &Value {
    key(item).unwrap_or(item)
}

/// `${X}` and `${X:=default}` are the same value, while two defaults may not be.
fn is_plain(text: &Value) -> bool {
    placeholder::find(text.as_str().unwrap_or_default()).all(|found| found.operation.is_empty())
}
