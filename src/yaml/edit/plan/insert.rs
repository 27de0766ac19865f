//! Plans adding an entry to a mapping.

use super::planner::{Planner, key_start};
use crate::text::edit::TextEdit;
use crate::value::{Step, Text};
use crate::yaml::edit::layout::own_entries;
use crate::yaml::edit::write::{Content, block_entry};
use crate::yaml::{Entry, Node, Style};

impl Planner<'_> {
    /// Adds an entry to the mapping at `path`: before `next` if that is given, and otherwise last.
    pub(super) fn add_entry(
        &mut self,
        path: &[Step],
        keys: &[Text],
        content: &Content,
        next: Option<&Entry>,
    ) -> Option<()> {
        let mapping = self.layout.node(path)?;
        self.plan.added = Some((mapping.span, keys.first()?.clone()));

        let edit = if mapping.style == Style::Flow {
            self.flow_insertion(mapping, keys, content, next)?
        } else {
            let text = block_entry(keys, content, &self.block_indent(path));
            self.block_insertion(mapping, &text, next)
        };
        self.plan.edits.push(edit);
        Some(())
    }

    fn block_insertion(&self, mapping: &Node, text: &str, next: Option<&Entry>) -> TextEdit {
        let first = mapping.span.start as usize;
        let insert_before = |key_start: usize| {
            let start = self.layout.start_with_comments(key_start);
            TextEdit::insert(start, self.indented_at(first, &format!("{text}\n")))
        };
        if let Some(next) = next {
            return insert_before(key_start(next));
        }
        let Some(last) = own_entries(mapping).next_back() else {
            return insert_before(first);
        };

        // The line breaks that end a literal scalar are part of its value, so they must not change.
        let end = self.layout.block_end(key_start(last));
        let scalar = last_scalar(&last.value);
        let keeps_blank_lines = scalar.as_str().is_some_and(|text| text.ends_with("\n\n"));
        let ends_in_literal = scalar.style == Style::Block;
        let is_at_very_end = end == self.layout.text.len();
        if (ends_in_literal && keeps_blank_lines)
            || (is_at_very_end && (ends_in_literal || text.contains(": |")))
        {
            return insert_before(first);
        }
        TextEdit::insert(end, self.indented_at(first, &format!("\n{text}")))
    }

    fn flow_insertion(
        &self,
        mapping: &Node,
        keys: &[Text],
        content: &Content,
        next: Option<&Entry>,
    ) -> Option<TextEdit> {
        let Some(neighbor) = next.or(own_entries(mapping).next_back()) else {
            // The edit takes in the brace, so that a second one has to wait and gets its comma.
            let brace = mapping.span.start as usize;
            let comma = if mapping.entries().is_empty() {
                ""
            } else {
                ", "
            };
            let entry = self.one_line_style().entry(keys, content);
            let text = self.indented_at(brace, &format!("{{{entry}{comma}"));
            return Some(TextEdit::replace(brace..brace + 1, text));
        };

        let start = key_start(neighbor);
        let style = self.flow_style(mapping, start);
        let entry = self.indented_at(start, &style.entry(keys, content));
        let separator = match self.layout.margin(start) {
            Some(margin) => format!(",\n{margin}"),
            None => ", ".to_owned(),
        };
        if next.is_some() {
            Some(TextEdit::insert(start, entry + &separator))
        } else {
            let end = self.layout.value_end(neighbor)?;
            Some(TextEdit::insert(end, separator + &entry))
        }
    }
}

/// The value on the last line of a block collection.
fn last_scalar(node: &Node) -> &Node {
    let last_value = own_entries(node).next_back().map(|entry| &entry.value);
    match last_value.or(node.items().last()) {
        Some(last) if node.style == Style::Block => last_scalar(last),
        _ => node,
    }
}
