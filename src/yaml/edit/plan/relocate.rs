//! Plans moving a field to another path. It keeps its text and its comments.

use std::ops::Range;

use super::planner::{Planner, key_start, keys_of};
use crate::value::{Step, Text, placeholder};
use crate::yaml::edit::write::{
    Content, MovedText, block_entry, indent_following_lines, unindent_following_lines,
};
use crate::yaml::{Entry, Node, Style, emit};

impl Planner<'_> {
    pub(super) fn move_field(&mut self, from: &[Step], to: &[Step]) -> Option<()> {
        let (mapping, entry) = self.entry_at(from)?;
        if self.layout.node(to).is_some() {
            return None;
        }

        // The new path may lead through the old field, which is gone by then.
        let common = from.iter().zip(to).take_while(|(old, new)| old == new);
        let common = common.count().min(from.len() - 1);
        let (target_path, missing) = if to.starts_with(from) {
            to.split_at(common)
        } else {
            to.split_at(self.existing_length(to))
        };
        let keys = keys_of(missing)?;

        if let [key] = &keys[..]
            && target_path == &from[..from.len() - 1]
        {
            let key = self.one_line_style().key(key);
            self.plan.added = Some((mapping.span, keys.first()?.clone()));
            self.replace(entry.key_span.range(), &key);
            return Some(());
        }

        let target = self.layout.node(target_path)?;
        let is_flow = target.style == Style::Flow || self.is_in_flow(target_path);
        let content = Content::Moved(self.carry(mapping, entry, is_flow)?);
        let removed = self.outermost_emptied(from, common)?;
        if removed.split_last()?.1 == target_path {
            return self.replace_entry(removed, &keys, &content);
        }

        self.remove_member(removed)?;
        if !target.is_map() {
            return self.fill_null(target_path, &keys, &content);
        }
        // A field that moves outwards stays near the lines that it was on.
        let mut next = None;
        if from.starts_with(target_path) {
            next = Some(self.entry_at(from.get(..=common)?)?.1);
        }
        self.add_entry(target_path, &keys, &content, next)
    }

    fn is_in_flow(&self, path: &[Step]) -> bool {
        self.entry_at(path)
            .is_some_and(|(mapping, _)| mapping.style == Style::Flow)
    }

    /// Writes a new entry where the one at `path` is.
    fn replace_entry(&mut self, path: &[Step], keys: &[Text], content: &Content) -> Option<()> {
        let (mapping, entry) = self.entry_at(path)?;
        let start = self.start_with_carried_comments(key_start(entry));
        let text = if mapping.style == Style::Flow {
            self.flow_style(mapping, start).entry(keys, content)
        } else {
            block_entry(keys, content, &self.block_indent(path.split_last()?.1))
        };

        self.plan.added = Some((mapping.span, keys.first()?.clone()));
        self.replace(start..self.entry_end(mapping, entry)?, &text);
        Some(())
    }

    /// Takes the text of an entry for use in another place, and notes which comments go with it.
    pub(super) fn carry(
        &mut self,
        mapping: &Node,
        entry: &Entry,
        to_flow: bool,
    ) -> Option<MovedText> {
        let start = key_start(entry);
        let after_colon = self.layout.after_colon(entry)?;
        let is_from_flow = mapping.style == Style::Flow;
        let mut moved = MovedText {
            block: String::new(),
            flow: String::new(),
            comments_above: String::new(),
        };

        if !to_flow && !is_from_flow {
            let top = self.layout.start_with_comments(start);
            let end = self.layout.block_end(start);
            moved.comments_above = self.comment_lines(top..start);
            moved.block = format!(":{}", self.unindented(start, after_colon..end));
            self.carried = top..end;
        } else if is_from_flow || fits_in_flow(&entry.value) {
            // Keeping the text keeps its anchor, and the quotes or lack of them on a placeholder.
            let end = self.layout.value_end(entry)?;
            let value = self.layout.next_token(after_colon).min(end)..end;
            moved.flow = self.unindented(start, value.clone());
            moved.block = format!(": {}", indent_following_lines(&moved.flow, "  "));
            self.carried = value;
        } else {
            moved.flow = emit::flow(&entry.value.to_value());
        }
        Some(moved)
    }

    /// A range of the text, with the indentation of the key at `key_start` taken off.
    fn unindented(&self, key_start: usize, range: Range<usize>) -> String {
        let text = self.layout.slice(range);
        if !text.contains('\n') {
            return text.to_owned();
        }
        unindent_following_lines(text, self.layout.column(key_start))
    }
}

/// Whether the text of a value in a block mapping would mean the same between brackets.
fn fits_in_flow(value: &Node) -> bool {
    match (value.style, value.as_str()) {
        (Style::Block, _) => false,
        (Style::Plain, Some(text)) => {
            let has_braces = text.contains(['{', '}']) && !placeholder::occurs_in(text);
            !has_braces && !text.contains([',', '[', ']'])
        }
        _ => !value.span.range().is_empty(),
    }
}
