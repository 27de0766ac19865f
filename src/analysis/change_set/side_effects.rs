//! Checks that the output of a build changes only in the way that its edited files do.
//!
//! An overlay can stop working without an error. A patch whose target names `v1beta1` matches
//! nothing once the base has moved on, and kustomize says nothing about it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::input::{object_id, split};
use crate::text::ObjectId;
use crate::value::{Path, Step, Value};
use crate::yaml::{self, Node};

/// A scalar or an empty collection, with its path. List positions are left out, since an overlay
/// may insert items.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Leaf {
    path: Path,
    value: Value,
}

/// A leaf that an object of some kind gains or loses.
#[derive(PartialEq, Eq, Hash)]
struct Difference {
    kind: String,
    leaf: Leaf,
    is_added: bool,
}

/// A field that changes in the output of a build, although no edit changes it in that way.
pub struct SideEffect {
    pub object: ObjectId,
    pub field: Path,
}

/// What the edits change in the files themselves.
#[derive(Default)]
pub struct IntendedChanges(FxHashSet<Difference>);

impl IntendedChanges {
    pub fn add_file(&mut self, old: &str, new: &str) {
        // An edit never adds or removes a document.
        for (old, new) in objects(old.as_bytes()).iter().zip(&objects(new.as_bytes())) {
            self.0.extend(differences(Some(old), Some(new)));
        }
    }

    /// The first unintended difference between two outputs of a build.
    pub fn side_effect(&self, old_output: &[u8], new_output: &[u8]) -> Option<SideEffect> {
        if old_output == new_output {
            return None;
        }

        // kustomize sorts its output by version too, so objects are paired by name.
        let mut pairs: BTreeMap<ObjectId, [Vec<Node>; 2]> = BTreeMap::new();
        for old in objects(old_output) {
            pairs.entry(object_id(&old)).or_default()[0].push(old);
        }
        for new in objects(new_output) {
            pairs.entry(object_id(&new)).or_default()[1].push(new);
        }

        for (object, [old, new]) in pairs {
            let found = (0..old.len().max(new.len()))
                .flat_map(|position| differences(old.get(position), new.get(position)));
            let unintended = found.filter(|difference| !self.0.contains(difference));
            if let Some(field) = unintended.map(|difference| difference.leaf.path).min() {
                return Some(SideEffect { object, field });
            }
        }
        None
    }
}

/// The documents of a text, with the items of a `List` in its place, as kustomize has them.
fn objects(bytes: &[u8]) -> Vec<Node> {
    let mut objects = Vec::new();
    for chunk in split::chunks(bytes, 1) {
        let Ok(parsed) = yaml::parse_document(&String::from_utf8_lossy(chunk.bytes)) else {
            continue;
        };
        match parsed.root.items_at(&["items"]) {
            [] => objects.push(parsed.root),
            items => objects.extend_from_slice(items),
        }
    }
    objects
}

fn differences(old: Option<&Node>, new: Option<&Node>) -> Vec<Difference> {
    let mut gains: FxHashMap<Leaf, isize> = FxHashMap::default();
    if let Some(old) = old {
        count_leaves(old, &mut Path::default(), -1, &mut gains);
    }
    if let Some(new) = new {
        count_leaves(new, &mut Path::default(), 1, &mut gains);
    }

    let kind = old.or(new).and_then(|object| object.str_at(&["kind"]));
    let changed = gains.into_iter().filter(|(_, gain)| *gain != 0);
    changed
        .map(|(leaf, gain)| Difference {
            kind: kind.unwrap_or_default().to_owned(),
            leaf,
            is_added: gain > 0,
        })
        .collect()
}

fn count_leaves(node: &Node, path: &mut Path, gain: isize, gains: &mut FxHashMap<Leaf, isize>) {
    if node.entries().is_empty() && node.items().is_empty() {
        let leaf = Leaf {
            path: path.clone(),
            value: node.to_value(),
        };
        *gains.entry(leaf).or_default() += gain;
    }

    let entries = node.entries().iter();
    let fields = entries.map(|entry| (Step::Key(entry.key.clone()), &entry.value));
    let items = node.items().iter().map(|item| (Step::Any, item));
    for (step, child) in fields.chain(items) {
        path.0.push(step);
        count_leaves(child, path, gain, gains);
        path.0.pop();
    }
}
