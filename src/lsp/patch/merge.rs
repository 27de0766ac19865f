//! Applies a kustomize patch to an object, and keeps the position of every node.
//!
//! The text of the result is the patch followed by the target. A span in either half is traced to
//! the file that it comes from, so the usual analysis can point into both.
//!
//! This is only as exact as hover and completion need. Findings come from kustomize itself.

use std::sync::Arc;

use crate::input::Document;
use crate::lsp::dot::PROBE;
use crate::text::{Location, Source, Span};
use crate::value::{Text, Value};
use crate::yaml::{Content, Entry, Node};

/// A longer JSON pointer is cut, because each segment adds a level to the object.
const MAX_POINTER_SEGMENTS: usize = 64;

/// A strategic merge patch, or a list of JSON patch operations.
pub struct Patch {
    pub root: Node,
    /// The text that the spans of `root` point into.
    text: String,
    source: Arc<Source>,
    /// For a patch within a kustomization, the string in `source` that holds it.
    string: Option<Node>,
}

/// One step of a JSON pointer.
struct Segment {
    key: Text,
    span: Span,
}

/// What a JSON patch operation does at the end of its path.
#[derive(Clone, Copy)]
enum Operation<'a> {
    Add(&'a Node),
    Replace(&'a Node),
    Remove,
    /// `test`, `copy` and `move` are not applied. Their paths still get hover.
    Other,
}

impl Patch {
    /// A patch that is a whole document of its file.
    pub fn new(source: Arc<Source>, root: Node) -> Patch {
        Patch {
            root,
            text: source.text.clone(),
            source,
            string: None,
        }
    }

    /// A patch that was parsed from `text`, the value of a `string` in a kustomization.
    pub fn inline(source: Arc<Source>, string: Node, text: String, root: Node) -> Patch {
        Patch {
            root,
            text,
            source,
            string: Some(string),
        }
    }

    /// Reads a strategic merge patch as a partial object, for when its target is not known.
    pub fn by_itself(self) -> Option<Document> {
        if !self.root.is_map() {
            return None;
        }
        let root = self.root.clone();
        let source = Source::new(self.source.file.clone(), 1, self.text.clone());
        let source = source.with_origin_resolver(Box::new(move |_, span| self.locate(span)));
        Some(document(source, root))
    }

    pub fn apply_to(self, target: &Document) -> Document {
        let offset = self.text.len() as u32 + 1;
        let base = shifted(&target.root, offset);
        let mut root = if self.root.is_list() {
            self.apply_operations(base.clone())
        } else {
            merge(&base, &self.root)
        };
        // kustomize keeps the kind and the name of the target, whatever a patch calls itself.
        for key in ["apiVersion", "kind"] {
            keep_value(&mut root, &base, &[key]);
        }
        for key in ["name", "namespace"] {
            keep_value(&mut root, &base, &["metadata", key]);
        }

        let text = format!("{}\n{}", self.text, target.source.text);
        let source = Source::new(self.source.file.clone(), 1, text);
        let target_source = target.source.clone();
        let resolve = move |_: &str, span: Span| match span.start.checked_sub(offset) {
            Some(start) => {
                let end = span.end.saturating_sub(offset);
                target_source.locate(Span { start, end })
            }
            None => self.locate(span),
        };
        document(source.with_origin_resolver(Box::new(resolve)), root)
    }

    fn locate(&self, span: Span) -> Location {
        match &self.string {
            Some(string) => self.source.locate_within(string, span),
            None => self.source.locate(span),
        }
    }

    fn apply_operations(&self, mut object: Node) -> Node {
        for item in self.root.items() {
            let Some(path) = item.get("path") else {
                continue;
            };
            // The value may not have been typed yet.
            let no_value = Node::from_value(&Value::Null, Span::default());
            let value = item.get("value").unwrap_or(&no_value);
            let operation = match item.str_at(&["op"]) {
                Some("add") => Operation::Add(value),
                Some("replace") => Operation::Replace(value),
                Some("remove") => Operation::Remove,
                _ => Operation::Other,
            };
            object = apply_operation(&object, &self.segments(path), operation);
        }
        object
    }

    fn segments(&self, path: &Node) -> Vec<Segment> {
        let pointer = path.as_str().unwrap_or_default();
        let written = self.text.get(path.span.range()).unwrap_or_default();
        // The pointer may be in quotes.
        let mut start = path.span.start as usize + written.find(pointer).unwrap_or(0);

        let mut segments = Vec::new();
        for escaped in pointer.split('/').skip(1).take(MAX_POINTER_SEGMENTS) {
            start += '/'.len_utf8();
            let end = start + escaped.len();
            segments.push(Segment {
                key: escaped.replace("~1", "/").replace("~0", "~").into(),
                span: Span::new(start, end),
            });
            start = end;
        }
        segments
    }
}

fn document(source: Source, root: Node) -> Document {
    Document {
        source: Arc::new(source),
        root,
        is_item: true,
    }
}

/// Applies a strategic merge patch. kustomize knows no merge keys for custom resources, so a list
/// replaces the target's list.
fn merge(base: &Node, patch: &Node) -> Node {
    if !base.is_map() || !patch.is_map() {
        return patch.clone();
    }

    let mut entries = Vec::new();
    for entry in patch.entries() {
        let mut merged = entry.clone();
        // An empty value would delete the field, but here it is more likely to be unfinished.
        if let Some(base_value) = base.get(&entry.key) {
            merged.value = if entry.value.is_null() {
                base_value.clone()
            } else {
                merge(base_value, &entry.value)
            };
        }
        entries.push(merged);
    }

    // Completion leaves out the keys that a mapping has, but a patch may well set those of its
    // target. So they are not added to the mapping whose key is being typed.
    if !entries.iter().any(|entry| entry.key.contains(PROBE)) {
        let base_entries = base.entries().iter();
        let unpatched = base_entries.filter(|entry| patch.entry(&entry.key).is_none());
        entries.extend(unpatched.cloned());
    }
    with_content(base, Content::Map(entries.into()))
}

/// Applies one JSON patch operation below `node`. Mappings that the path lacks are created.
fn apply_operation(node: &Node, path: &[Segment], operation: Operation) -> Node {
    let Some((segment, rest)) = path.split_first() else {
        return match operation {
            Operation::Add(value) | Operation::Replace(value) if !value.is_null() => value.clone(),
            // A field that is removed stays, so that its segment of the path gets hover.
            _ => node.clone(),
        };
    };
    // Another patch may have created the list that this one appends to.
    if node.is_list() || (node.is_null() && &*segment.key == "-") {
        return apply_to_list(node, &segment.key, rest, operation);
    }

    let absent = Node::from_value(&Value::Null, Span::default());
    let child = node.get(&segment.key).unwrap_or(&absent);
    let mut entries = vec![Entry {
        key: segment.key.clone(),
        key_span: segment.span,
        value: apply_operation(child, rest, operation),
    }];
    // As in a merge, completion of a segment offers the keys that the target has.
    if !segment.key.contains(PROBE) {
        let siblings = node.entries().iter();
        entries.extend(siblings.filter(|entry| entry.key != segment.key).cloned());
    }
    with_content(node, Content::Map(entries.into()))
}

fn apply_to_list(list: &Node, position: &str, rest: &[Segment], operation: Operation) -> Node {
    let mut items = list.items().to_vec();
    // `-` stands for the end of the list.
    let index = position.parse().unwrap_or(items.len()).min(items.len());

    match operation {
        Operation::Add(value) if rest.is_empty() => items.insert(index, value.clone()),
        Operation::Remove if rest.is_empty() && index < items.len() => {
            items.remove(index);
        }
        _ => {
            if let Some(item) = items.get_mut(index) {
                *item = apply_operation(item, rest, operation);
            }
        }
    }
    with_content(list, Content::List(items.into()))
}

/// Gives the field at `keys` the value that it has in `base`, if it has one.
fn keep_value(node: &mut Node, base: &Node, keys: &[&str]) {
    let Some(value) = base.at(keys) else {
        return;
    };
    match keys {
        [key] => node.set(key, value.clone()),
        [key, rest @ ..] => {
            if let Some(base_child) = base.get(key) {
                let mut child = node.get(key).unwrap_or(base_child).clone();
                keep_value(&mut child, base_child, rest);
                node.set(key, child);
            }
        }
        [] => {}
    }
}

/// Copies a tree, with every span moved by `offset` bytes.
fn shifted(node: &Node, offset: u32) -> Node {
    let shift = |span: Span| Span {
        start: span.start.saturating_add(offset),
        end: span.end.saturating_add(offset),
    };
    let content = match &node.content {
        Content::Scalar(_) => node.content.clone(),
        Content::List(items) => {
            Content::List(items.iter().map(|item| shifted(item, offset)).collect())
        }
        Content::Map(entries) => {
            let shift_entry = |entry: &Entry| Entry {
                key: entry.key.clone(),
                key_span: shift(entry.key_span),
                value: shifted(&entry.value, offset),
            };
            Content::Map(entries.iter().map(shift_entry).collect())
        }
    };
    Node {
        span: shift(node.span),
        ..with_content(node, content)
    }
}

fn with_content(node: &Node, content: Content) -> Node {
    Node {
        content,
        ..node.clone()
    }
}
