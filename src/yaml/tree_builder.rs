//! Assembles the events of the full parser into a tree of [`Node`]s.
//!
//! Aliases and merge keys are expanded here, within the limits on depth and size.

use std::{mem, slice};

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{SyntaxError, SyntaxErrorKind};
use super::{Content, Entry, Node, ParsedDocument, Style, scalar};
use crate::limits;
use crate::text::Span;
use crate::value::{Text, Value};

/// The parser's number for an anchor.
type AnchorId = usize;

/// The id that the parser reports for a node without an anchor.
const NO_ANCHOR: AnchorId = 0;

/// From this size on, the keys of a mapping are looked up in an index instead of being scanned.
const MIN_INDEXED_ENTRIES: usize = 32;

/// The state of building one document.
#[derive(Default)]
pub struct TreeBuilder {
    /// The collections that have started and not yet ended, from the outermost to the innermost.
    stack: Vec<OpenCollection>,
    anchors: FxHashMap<AnchorId, Subtree>,
    /// How many nodes have been copied for aliases and anchors so far.
    copied_nodes: usize,
    duplicates: Vec<(Span, Span)>,
    root: Option<Node>,
}

/// The children of a collection that is being read.
pub enum Children {
    Items(Vec<Node>),
    Entries(Vec<Entry>),
}

/// A finished node, with the measurements that say what an alias to it would cost.
#[derive(Clone)]
struct Subtree {
    node: Node,
    /// The number of nodes. A long string counts as several.
    size: usize,
    depth: usize,
}

/// A list or mapping whose end has not been reached.
struct OpenCollection {
    span: Span,
    style: Style,
    anchor: AnchorId,
    children: Children,
    size: usize,
    depth: usize,
    /// A key whose value has not been read yet.
    pending_key: Option<Node>,
    /// The position of each key. It is filled only once a mapping is too large to scan.
    key_index: FxHashMap<Text, usize>,
    /// The spans of the keys that `<<` brought in. Overriding one of them is not a duplicate.
    merged_keys: FxHashSet<Span>,
}

impl TreeBuilder {
    /// Returns the finished document. An empty document is a null.
    pub fn finish(self) -> ParsedDocument {
        let null = Node::new(Span::default(), Style::Plain, Content::Scalar(Value::Null));
        ParsedDocument {
            root: self.root.unwrap_or(null),
            duplicate_keys: self.duplicates,
        }
    }

    pub fn add_scalar(&mut self, node: Node, anchor: AnchorId) -> Result<(), SyntaxError> {
        let text_bytes = node.as_str().map_or(0, str::len);
        let subtree = Subtree {
            node,
            size: 1 + text_bytes / limits::BYTES_IN_A_NODE,
            depth: 0,
        };
        self.add_subtree(subtree, anchor)
    }

    /// Starts a list or a mapping.
    pub fn open(
        &mut self,
        children: Children,
        style: Style,
        anchor: AnchorId,
        span: Span,
    ) -> Result<(), SyntaxError> {
        if self.stack.len() >= limits::DEPTH {
            return Err(SyntaxErrorKind::TooDeep.at(span));
        }
        self.stack.push(OpenCollection {
            span,
            style,
            anchor,
            children,
            size: 1,
            depth: 1,
            pending_key: None,
            key_index: FxHashMap::default(),
            merged_keys: FxHashSet::default(),
        });
        Ok(())
    }

    /// Ends the innermost open collection.
    pub fn close(&mut self, end: Span) -> Result<(), SyntaxError> {
        let Some(collection) = self.stack.pop() else {
            return Ok(());
        };

        // A block collection ends with its last child, but a flow collection includes its bracket.
        let mut span = collection.span;
        if collection.style == Style::Flow {
            span.end = span.end.max(end.end);
        }
        let content = match collection.children {
            Children::Items(items) => Content::List(items.into()),
            Children::Entries(entries) => Content::Map(entries.into()),
        };

        let subtree = Subtree {
            node: Node::new(span, collection.style, content),
            size: collection.size,
            depth: collection.depth,
        };
        self.add_subtree(subtree, collection.anchor)
    }

    pub fn add_alias(&mut self, anchor: AnchorId, span: Span) -> Result<(), SyntaxError> {
        // The parser rejects unknown anchors, so an anchor that is missing here is still open.
        let Some(subtree) = self.anchors.get(&anchor).cloned() else {
            return Err(SyntaxErrorKind::RecursiveAlias.at(span));
        };

        self.count_copy(subtree.size, span)?;
        if self.stack.len() + subtree.depth > limits::DEPTH {
            return Err(SyntaxErrorKind::TooDeep.at(span));
        }
        self.attach(subtree, span)
    }

    /// Adds a finished node to the tree, and records it under its anchor if it has one.
    fn add_subtree(&mut self, mut subtree: Subtree, anchor: AnchorId) -> Result<(), SyntaxError> {
        let span = subtree.node.span;
        if anchor != NO_ANCHOR {
            // An anchor inside another anchor is stored once more, which counts as a copy.
            if self.stack.iter().any(|parent| parent.anchor != NO_ANCHOR) {
                self.count_copy(subtree.size, span)?;
            }
            subtree.node.is_shared = true;
            self.anchors.insert(anchor, subtree.clone());
        }
        self.attach(subtree, span)
    }

    fn count_copy(&mut self, nodes: usize, span: Span) -> Result<(), SyntaxError> {
        self.copied_nodes += nodes;
        if self.copied_nodes > limits::ALIAS_NODES {
            return Err(SyntaxErrorKind::TooManyAliasedNodes.at(span));
        }
        Ok(())
    }

    /// Adds a node to the innermost open collection, or makes it the root.
    ///
    /// For an alias, `written_at` is the span of the alias and the node has the span of its anchor.
    fn attach(&mut self, child: Subtree, written_at: Span) -> Result<(), SyntaxError> {
        let Some(parent) = self.stack.last_mut() else {
            self.root = Some(child.node);
            return Ok(());
        };
        parent.size += child.size;
        parent.depth = parent.depth.max(child.depth + 1);
        parent.span.end = parent.span.end.max(written_at.end);

        if let Children::Items(items) = &mut parent.children {
            items.push(child.node);
            return Ok(());
        }

        // The children of a mapping alternate between keys and values.
        let Some(key) = parent.pending_key.take() else {
            parent.pending_key = Some(Node {
                span: written_at,
                ..child.node
            });
            return Ok(());
        };
        if key.style == Style::Plain && key.as_str() == Some("<<") {
            return parent.merge(&child.node, written_at);
        }

        let entry = Entry {
            key: key_text(&key)?,
            key_span: key.span,
            value: child.node,
        };
        if let Some(replaced) = parent.insert(entry)
            && !parent.merged_keys.contains(&replaced.key_span)
        {
            self.duplicates.push((replaced.key_span, key.span));
        }
        Ok(())
    }
}

impl OpenCollection {
    /// Adds an entry to a mapping, and returns the entry with the same key that it replaces.
    fn insert(&mut self, entry: Entry) -> Option<Entry> {
        let Children::Entries(entries) = &mut self.children else {
            return None;
        };

        let position = if entries.len() < MIN_INDEXED_ENTRIES {
            entries.iter().position(|other| other.key == entry.key)
        } else {
            let already_indexed = self.key_index.len();
            for (position, other) in entries.iter().enumerate().skip(already_indexed) {
                self.key_index.insert(other.key.clone(), position);
            }
            self.key_index.get(&entry.key).copied()
        };

        match position {
            Some(position) => Some(mem::replace(&mut entries[position], entry)),
            None => {
                entries.push(entry);
                None
            }
        }
    }

    /// Applies a merge key, whose value is a mapping or a list of mappings.
    ///
    /// As in Kubernetes' YAML library, a merge replaces the keys that are written above it.
    fn merge(&mut self, value: &Node, span: Span) -> Result<(), SyntaxError> {
        let mappings = if value.is_list() {
            value.items()
        } else {
            slice::from_ref(value)
        };

        // The first mapping of a list wins, so it is applied last.
        for mapping in mappings.iter().rev() {
            if !mapping.is_map() {
                return Err(SyntaxErrorKind::InvalidMerge.at(span));
            }
            for entry in mapping.entries() {
                let mut entry = entry.clone();
                entry.value.is_shared = true;
                self.merged_keys.insert(entry.key_span);
                self.insert(entry);
            }
        }
        Ok(())
    }
}

fn key_text(key: &Node) -> Result<Text, SyntaxError> {
    key.scalar().and_then(scalar::to_key).ok_or_else(|| {
        let type_name = key.type_name();
        SyntaxErrorKind::InvalidKey { type_name }.at(key.span)
    })
}
