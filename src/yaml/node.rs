//! A YAML tree in which every node knows where it was written.

use std::sync::Arc;

use crate::text::Span;
use crate::value::{Path, Step, Text, Value, same_text};

/// Aliases and merge keys are already expanded. What an alias brings keeps the spans of its anchor.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// With the quotes of a quoted scalar, and without the header of a block scalar.
    pub span: Span,
    pub style: Style,
    /// Whether the node has an anchor or came through an alias, so that its text serves in other places too.
    pub shared: bool,
    pub content: Content,
}

/// Shared, so that a model can keep the nodes that it came from at no cost.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Scalar(Value),
    List(Arc<[Node]>),
    /// In the order of the file, with one entry for each key.
    Map(Arc<[Entry]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: Text,
    pub key_span: Span,
    pub value: Node,
}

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
            shared: false,
            content,
        }
    }

    /// A value that no file holds, all of which is said to stand at `span`.
    pub fn of_value(value: &Value, span: Span) -> Node {
        let content = match value {
            Value::List(items) => Content::List(
                items
                    .iter()
                    .map(|item| Node::of_value(item, span))
                    .collect(),
            ),
            Value::Map(map) => {
                let entry = |(key, value): (&Text, _)| Entry {
                    key: key.clone(),
                    key_span: span,
                    value: Node::of_value(value, span),
                };
                Content::Map(map.iter().map(entry).collect())
            }
            scalar => Content::Scalar(scalar.clone()),
        };
        Node::new(span, Style::Plain, content)
    }

    /// Adds a key to a mapping, or replaces its value.
    pub fn set(&mut self, key: &str, value: Node) {
        if let Content::Map(entries) = &mut self.content {
            let new = Entry {
                key: key.into(),
                key_span: value.span,
                value,
            };
            *entries = entries
                .iter()
                .filter(|entry| entry.key != key)
                .cloned()
                .chain([new])
                .collect();
        }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Content::Map(entries) = &self.content {
            entries
        } else {
            &[]
        }
    }

    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content {
            items
        } else {
            &[]
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries()
            .iter()
            .find(|entry| same_text(&entry.key, key))
    }

    /// The value of a key. A null counts as absent, as it does for the API server.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key)
            .map(|entry| &entry.value)
            .filter(|value| !value.is_null())
    }

    pub fn at(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The deepest part of a path that is written here: where its key or item starts, and its value.
    pub fn deepest(&self, path: &[Step]) -> (Span, &Node) {
        let mut found = (
            self.entries()
                .first()
                .map_or(self.span, |entry| entry.key_span),
            self,
        );
        for step in path {
            let item = if let Step::Index(index) = step {
                found.1.items().get(*index)
            } else {
                None
            };
            let item = item.map(|item| {
                (
                    item.entries()
                        .first()
                        .map_or(item.span, |entry| entry.key_span),
                    item,
                )
            });
            let entry = step
                .key()
                .and_then(|key| found.1.entry(key))
                .map(|entry| (entry.key_span, &entry.value));
            let Some(next) = item.or(entry) else { break };
            found = next;
        }
        found
    }

    /// What to underline for a path: a scalar itself, and the key of anything else.
    pub fn span_of(&self, path: &[Step]) -> Span {
        let (key, node) = self.deepest(path);
        let is_one_line = node.style != Style::Block && node.span.start < node.span.end;
        if node.scalar().is_some() && is_one_line {
            node.span
        } else {
            key
        }
    }

    /// The way to a node within this one.
    pub fn path_to(&self, inner: &Node) -> Option<Path> {
        let (mut node, mut path) = (self, Path::default());
        while node.span != inner.span || node.type_name() != inner.type_name() {
            let entry = node
                .entries()
                .iter()
                .find(|entry| entry.value.span.contains(inner.span));
            let item = || {
                node.items()
                    .iter()
                    .enumerate()
                    .find(|(_, item)| item.span.contains(inner.span))
            };
            let (step, next) = entry
                .map(|it| (Step::Key(it.key.clone()), &it.value))
                .or_else(|| item().map(|(at, it)| (Step::Index(at), it)))?;
            path.0.push(step);
            node = next;
        }
        Some(path)
    }

    pub fn items_at(&self, keys: &[&str]) -> &[Node] {
        self.at(keys).map_or(&[], Node::items)
    }

    pub fn str_at(&self, keys: &[&str]) -> Option<&str> {
        self.at(keys)?.as_str()
    }

    pub fn scalar(&self) -> Option<&Value> {
        if let Content::Scalar(value) = &self.content {
            Some(value)
        } else {
            None
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Some(Value::Bool(flag)) = self.scalar() {
            Some(*flag)
        } else {
            None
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
            .is_some_and(crate::value::placeholder::occurs_in)
    }

    /// The type with its article, for messages.
    pub fn type_name(&self) -> &'static str {
        match &self.content {
            Content::Scalar(value) => value.type_name(),
            Content::List(_) => "a list",
            Content::Map(_) => "an object",
        }
    }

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
