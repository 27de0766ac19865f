//! Reads typed fields from YAML, and records the fields that cannot be read.

use std::fmt;
use std::ops::Deref;

use crate::text::Span;
use crate::value::{Text, Value};
use crate::yaml::Node;

/// A string, and where it was written.
#[derive(Clone, Debug, Default)]
pub struct SpannedText {
    pub text: Text,
    pub span: Span,
}

impl SpannedText {
    /// Creates an empty string with a position, for a name that is not written.
    pub(super) fn empty_at(span: Span) -> SpannedText {
        SpannedText {
            text: Text::default(),
            span,
        }
    }

    fn from_node(node: &Node) -> SpannedText {
        match node.scalar() {
            Some(Value::Str(text)) => SpannedText {
                text: text.clone(),
                span: node.span,
            },
            _ => SpannedText::empty_at(node.span),
        }
    }
}

impl Deref for SpannedText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for SpannedText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Reads the fields of one document. A field of the wrong type is recorded and treated as absent.
///
/// Nothing is reported from here: validation against the CRD produces the findings.
#[derive(Default)]
pub struct FieldReader {
    /// The parts that are missing or have the wrong type.
    pub malformed: Vec<Span>,
    /// The placeholders that stand for a whole list or object, and so hide what is in it.
    pub opaque_placeholders: Vec<Span>,
}

impl FieldReader {
    /// Returns `node` if it has the right type, and otherwise records it.
    pub fn check_type<'a>(&mut self, node: &'a Node, has_right_type: bool) -> Option<&'a Node> {
        if has_right_type {
            return Some(node);
        }
        if node.is_unknown() {
            self.opaque_placeholders.push(node.span);
        } else {
            self.malformed.push(node.span);
        }
        None
    }

    /// Records `parent` as malformed if a field is absent or an empty string.
    pub fn require(&mut self, parent: &Node, key: &str) {
        if parent.get(key).is_none_or(|node| node.as_str() == Some("")) {
            let (span, _) = parent.deepest_node(&[]);
            self.malformed.push(span);
        }
    }

    pub fn object<'a>(&mut self, parent: &'a Node, key: &str) -> Option<&'a Node> {
        let node = parent.get(key)?;
        self.check_type(node, node.is_map())
    }

    pub fn required_object<'a>(&mut self, parent: &'a Node, key: &str) -> Option<&'a Node> {
        self.require(parent, key);
        self.object(parent, key)
    }

    fn list<'a>(&mut self, parent: &'a Node, key: &str) -> &'a [Node] {
        if let Some(node) = parent.get(key)
            && let Some(list) = self.check_type(node, node.is_list())
        {
            return list.items();
        }
        &[]
    }

    /// Reads a list of objects.
    pub fn objects<'a>(&mut self, parent: &'a Node, key: &str) -> Vec<&'a Node> {
        let items = self.list(parent, key);
        let mut objects = Vec::with_capacity(items.len());
        for item in items {
            objects.extend(self.check_type(item, item.is_map()));
        }
        objects
    }

    /// Reads a list of strings.
    pub fn texts(&mut self, parent: &Node, key: &str) -> Vec<SpannedText> {
        self.list(parent, key)
            .iter()
            .filter_map(|item| self.check_type(item, item.as_str().is_some()))
            .map(SpannedText::from_node)
            .collect()
    }

    /// Reads a string. An empty string counts as absent, as it does in Go's types.
    pub fn string<'a>(&mut self, parent: &'a Node, key: &str) -> Option<&'a Node> {
        let node = parent.get(key)?;
        match node.as_str() {
            Some("") => None,
            text => self.check_type(node, text.is_some()),
        }
    }

    pub fn required_string<'a>(&mut self, parent: &'a Node, key: &str) -> Option<&'a Node> {
        let string = self.string(parent, key);
        if string.is_none() {
            self.require(parent, key);
        }
        string
    }

    pub fn text(&mut self, parent: &Node, key: &str) -> Option<SpannedText> {
        self.string(parent, key).map(SpannedText::from_node)
    }

    pub fn required_text(&mut self, parent: &Node, key: &str) -> Option<SpannedText> {
        self.required_string(parent, key)
            .map(SpannedText::from_node)
    }

    /// Reads a boolean. A placeholder counts as absent, because it hides nothing else.
    pub fn boolean(&mut self, parent: &Node, key: &str) -> Option<bool> {
        let node = parent.get(key).filter(|node| !node.is_unknown())?;
        self.check_type(node, node.as_bool().is_some())?.as_bool()
    }

    /// Whether any part of the document could not be read.
    pub fn is_incomplete(&self) -> bool {
        !self.opaque_placeholders.is_empty() || !self.malformed.is_empty()
    }
}
