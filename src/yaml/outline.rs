//! Tells the text of scalars apart from the comments and the layout around them.
//!
//! Code that scans raw text uses this to learn, for example, whether a `#` starts a comment.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Content, Node, Style};
use crate::text::Span;

/// An index of the byte ranges that a document's scalars, entries and list items occupy.
#[derive(Default)]
pub struct SpanIndex {
    /// Scalars and keys, by start offset.
    scalars: BTreeMap<u32, ScalarExtent>,
    /// The end offset of each entry and list item, by start offset.
    child_ends: BTreeMap<u32, u32>,
}

struct ScalarExtent {
    end: u32,
    style: Style,
}

impl SpanIndex {
    pub fn new(root: &Node) -> SpanIndex {
        let mut outline = SpanIndex::default();
        outline.add_node(root);
        outline
    }

    /// Returns the style of the scalar that contains an offset. A key counts as plain.
    pub fn scalar_style_at(&self, offset: usize) -> Option<Style> {
        let (_, scalar) = self.scalars.range(..=offset as u32).next_back()?;
        if offset < scalar.end as usize {
            Some(scalar.style)
        } else {
            None
        }
    }

    /// Whether an offset is in a quoted or block scalar, which may contain any text.
    pub fn is_in_quoted_or_block_scalar(&self, offset: usize) -> bool {
        self.scalar_style_at(offset)
            .is_some_and(|style| style != Style::Plain)
    }

    /// Returns the furthest end of the entries and list items that start within a range.
    pub fn end_of_children_starting_in(&self, starts: Range<u32>) -> Option<u32> {
        self.child_ends.range(starts).map(|(_, end)| *end).max()
    }

    fn add_node(&mut self, node: &Node) {
        match &node.content {
            // An absent value has no text.
            Content::Scalar(_) if node.span.start == node.span.end => {}
            Content::Scalar(_) => self.add_scalar(node.span, node.style),
            Content::List(items) => {
                for item in items.iter() {
                    self.add_child(item.span.start, item);
                }
            }
            Content::Map(entries) => {
                for entry in entries.iter() {
                    self.add_scalar(entry.key_span, Style::Plain);
                    self.add_child(entry.key_span.start, &entry.value);
                }
            }
        }
    }

    fn add_scalar(&mut self, span: Span, style: Style) {
        let end = span.end;
        self.scalars.insert(span.start, ScalarExtent { end, style });
    }

    fn add_child(&mut self, start: u32, value: &Node) {
        // A list item starts where its first entry does, and the longer of the two counts.
        let end = self.child_ends.entry(start).or_insert(start);
        *end = value.span.end.max(*end);
        self.add_node(value);
    }
}
