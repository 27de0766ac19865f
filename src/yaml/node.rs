//! A YAML tree in which every node knows where it was written.

use std::sync::Arc;

use crate::text::Span;
use crate::value::{Path, Step, Text, TextMode, Value, same_text};

/// A parsed YAML document.
#[derive(Clone, Debug, PartialEq)]
pub struct ParsedDocument {
    pub root: Node,
    /// The keys that are written twice in one mapping: the overridden key, then the one that wins.
    pub duplicate_keys: Vec<(Span, Span)>,
}

/// A scalar, list or mapping, with its position in the document.
///
/// Aliases and merge keys are already expanded. An expanded node has the spans of its anchor.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The span includes the quotes of a quoted scalar, but not the header of a block scalar.
    pub span: Span,
    pub style: Style,
    /// Whether the node has an anchor or came from an alias, so its text is used elsewhere too.
    pub is_shared: bool,
    /// Whether `${NAME}` in the node is a placeholder. It is the same in the whole document.
    pub text_mode: TextMode,
    pub content: Content,
}

/// What a node contains. Collections are reference-counted, so a model can keep its nodes cheaply.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Scalar(Value),
    List(Arc<[Node]>),
    /// The entries in the order of the file, with one entry for each key.
    Map(Arc<[Entry]>),
}

/// One key of a mapping, with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: Text,
    pub key_span: Span,
    pub value: Node,
}

/// How a node is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// A literal or folded scalar, or a collection written with indentation.
    Block,
    /// A collection in brackets or braces.
    Flow,
}

impl Node {
    pub fn new(span: Span, style: Style, content: Content) -> Node {
        Node {
            span,
            style,
            is_shared: false,
            text_mode: TextMode::Placeholders,
            content,
        }
    }

    /// Builds a tree for a value that is not written in any file. Every node gets the same `span`.
    pub fn from_value(value: &Value, span: Span) -> Node {
        let content = match value {
            Value::List(items) => {
                let nodes = items.iter().map(|item| Node::from_value(item, span));
                Content::List(nodes.collect())
            }
            Value::Map(map) => {
                let entries = map.iter().map(|(key, value)| Entry {
                    key: key.clone(),
                    key_span: span,
                    value: Node::from_value(value, span),
                });
                Content::Map(entries.collect())
            }
            scalar => Content::Scalar(scalar.clone()),
        };
        Node::new(span, Style::Plain, content)
    }

    /// Gives this node and all nodes below it a mode.
    pub fn set_text_mode(&mut self, text_mode: TextMode) {
        self.text_mode = text_mode;
        match &mut self.content {
            Content::Scalar(_) => {}
            Content::List(items) => {
                for item in Arc::make_mut(items) {
                    item.set_text_mode(text_mode);
                }
            }
            Content::Map(entries) => {
                for entry in Arc::make_mut(entries) {
                    entry.value.set_text_mode(text_mode);
                }
            }
        }
    }

    /// Sets a key of a mapping, and makes it the last entry. Other nodes are left unchanged.
    pub fn set(&mut self, key: &str, mut value: Node) {
        let Content::Map(entries) = &mut self.content else {
            return;
        };
        if value.text_mode != self.text_mode {
            value.set_text_mode(self.text_mode);
        }

        let mut new_entries = entries.to_vec();
        new_entries.retain(|entry| entry.key != key);
        new_entries.push(Entry {
            key: key.into(),
            key_span: value.span,
            value,
        });
        *entries = new_entries.into();
    }

    /// Returns the entries of a mapping. Any other node has none.
    pub fn entries(&self) -> &[Entry] {
        match &self.content {
            Content::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Returns the items of a list. Any other node has none.
    pub fn items(&self) -> &[Node] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    /// Returns the entry for a key, even if its value is null.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries()
            .iter()
            .find(|entry| same_text(&entry.key, key))
    }

    /// Returns the value of a key. A null counts as absent, as it does for the API server.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let value = &self.entry(key)?.value;
        if value.is_null() { None } else { Some(value) }
    }

    /// Follows `keys` through nested mappings.
    pub fn at(&self, keys: &[&str]) -> Option<&Node> {
        let mut node = self;
        for key in keys {
            node = node.get(key)?;
        }
        Some(node)
    }

    pub fn items_at(&self, keys: &[&str]) -> &[Node] {
        self.at(keys).map_or(&[], Node::items)
    }

    pub fn str_at(&self, keys: &[&str]) -> Option<&str> {
        self.at(keys)?.as_str()
    }

    /// Follows a path as far as it exists, and returns the last node with a span that names it.
    ///
    /// That span is the node's key. For a list item or the root it is the [`Node::head_span`].
    pub fn deepest_node(&self, path: &[Step]) -> (Span, &Node) {
        let mut span = self.head_span();
        let mut node = self;
        for step in path {
            if let Step::Key(key) = step
                && let Some(entry) = node.entry(key)
            {
                span = entry.key_span;
                node = &entry.value;
            } else if let Step::Index(index) = step
                && let Some(item) = node.items().get(*index)
            {
                span = item.head_span();
                node = item;
            } else {
                break;
            }
        }
        (span, node)
    }

    /// Returns the span of the first key of a mapping, or the whole span of any other node.
    pub fn head_span(&self) -> Span {
        match self.entries().first() {
            Some(first_entry) => first_entry.key_span,
            None => self.span,
        }
    }

    /// Returns what a finding about a path underlines: a short scalar itself, or else its key.
    pub fn span_of(&self, path: &[Step]) -> Span {
        let (key_span, node) = self.deepest_node(path);
        let is_written_inline = node.style != Style::Block && node.span.start < node.span.end;
        if node.scalar().is_some() && is_written_inline {
            node.span
        } else {
            key_span
        }
    }

    /// Returns the path from this node to one of its descendants, which is found by its span.
    pub fn path_to(&self, descendant: &Node) -> Option<Path> {
        let mut steps = Vec::new();
        let mut node = self;

        // A list can have the same span as its only item, so the types are compared too.
        while node.span != descendant.span || node.type_name() != descendant.type_name() {
            let (step, child) = node.child_containing(descendant.span)?;
            steps.push(step);
            node = child;
        }
        Some(Path(steps))
    }

    fn child_containing(&self, span: Span) -> Option<(Step, &Node)> {
        for entry in self.entries() {
            if entry.value.span.contains(span) {
                return Some((Step::Key(entry.key.clone()), &entry.value));
            }
        }
        for (index, item) in self.items().iter().enumerate() {
            if item.span.contains(span) {
                return Some((Step::Index(index), item));
            }
        }
        None
    }

    pub fn scalar(&self) -> Option<&Value> {
        match &self.content {
            Content::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.scalar()? {
            Value::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(Value::is_null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, Content::List(_))
    }

    /// Whether this is a string with a placeholder in it, and so an unknown value of any type.
    pub fn is_unknown(&self) -> bool {
        self.as_str()
            .is_some_and(|text| self.text_mode.has_placeholder(text))
    }

    /// Returns the name of the type with its article, for use in messages.
    pub fn type_name(&self) -> &'static str {
        match &self.content {
            Content::Scalar(value) => value.type_name(),
            Content::List(_) => "a list",
            Content::Map(_) => "an object",
        }
    }

    /// Converts the tree to a value without positions.
    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => Value::list(items.iter().map(Node::to_value)),
            Content::Map(entries) => Value::map(
                entries
                    .iter()
                    .map(|entry| (entry.key.clone(), entry.value.to_value())),
            ),
        }
    }
}
