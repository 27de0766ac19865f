//! Tells the text of scalars from the comments and the layout around them.

use std::collections::BTreeMap;

use super::{Content, Node, Style};

/// Ends by their starts.
#[derive(Default)]
pub struct Outline {
    scalars: BTreeMap<u32, (u32, Style)>,
    /// Entries and list items.
    parts: BTreeMap<u32, u32>,
}

impl Outline {
    pub fn of(root: &Node) -> Outline {
        let mut outline = Outline::default();
        outline.add(root);
        outline
    }

    fn add(&mut self, node: &Node) {
        match &node.content {
            Content::Scalar(_) if node.span.start == node.span.end => {}
            Content::Scalar(_) => {
                _ = self
                    .scalars
                    .insert(node.span.start, (node.span.end, node.style))
            }
            Content::List(items) => items
                .iter()
                .for_each(|item| self.add_part(item.span.start, item)),
            Content::Map(entries) => {
                for entry in entries.iter() {
                    self.scalars
                        .insert(entry.key_span.start, (entry.key_span.end, Style::Plain));
                    self.add_part(entry.key_span.start, &entry.value);
                }
            }
        }
    }

    fn add_part(&mut self, start: u32, value: &Node) {
        let end = self.parts.entry(start).or_insert(start);
        *end = value.span.end.max(*end);
        self.add(value);
    }

    /// The style of the scalar that holds a byte. A key counts as plain.
    pub fn scalar_at(&self, offset: usize) -> Option<Style> {
        let (_, &(end, style)) = self.scalars.range(..=offset as u32).next_back()?;
        (offset < end as usize).then_some(style)
    }

    /// Whether a byte is in a quoted or a block scalar, which may hold any text.
    pub fn is_free_text(&self, offset: usize) -> bool {
        self.scalar_at(offset)
            .is_some_and(|style| style != Style::Plain)
    }

    /// Where the last of the entries and items ends that start within a range.
    pub fn end_of_parts(&self, starts: std::ops::Range<u32>) -> Option<u32> {
        self.parts.range(starts).map(|(_, end)| *end).max()
    }
}
