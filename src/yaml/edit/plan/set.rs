//! Plans setting a value.

use super::planner::{Planner, key_start, keys_of};
use crate::text::edit::TextEdit;
use crate::value::{Step, Text, Value};
use crate::yaml::edit::layout::has_own_text;
use crate::yaml::edit::write::{
    Content, FlowStyle, block_entry, block_value, indent_following_lines, spaces,
};
use crate::yaml::{Entry, Node, Style};

impl Planner<'_> {
    pub(super) fn set(&mut self, path: &[Step], value: &Value) -> Option<()> {
        let (existing, missing) = path.split_at(self.existing_length(path));
        let node = self.layout.node(existing)?;
        let keys = keys_of(missing)?;
        if !keys.is_empty() && node.is_map() {
            return self.add_entry(existing, &keys, &Content::New(value), None);
        }
        if !keys.is_empty() {
            return self.fill_null(existing, &keys, &Content::New(value));
        }

        let is_inline = node.style != Style::Block && !node.span.range().is_empty();
        let is_one_line_scalar = !block_value(value).contains('\n');
        if is_inline && node.scalar().is_some() && !node.is_null() && is_one_line_scalar {
            let text = self.scalar_like(node, value);
            self.replace(node.span.range(), &text);
            return Some(());
        }

        match self.entry_at(path) {
            Some((mapping, entry)) => self.replace_value(mapping, entry, value),
            None if is_inline => {
                self.replace(node.span.range(), &self.one_line_style().value(value));
                Some(())
            }
            None => None,
        }
    }

    /// A scalar in the quotes of the one that it replaces.
    fn scalar_like(&self, old: &Node, value: &Value) -> String {
        let style = self.one_line_style();
        let is_plain_path = |text: &str| {
            let is_safe =
                |character: char| character.is_ascii_alphanumeric() || "/-_.~".contains(character);
            text.starts_with('/') && text.chars().all(is_safe)
        };
        match (old.style, value.as_str()) {
            (Style::Plain, Some(text)) if !style.is_json && is_plain_path(text) => text.to_owned(),
            (Style::DoubleQuoted, Some(_)) => {
                let quoted = FlowStyle {
                    is_json: true,
                    ..style
                };
                quoted.value(value)
            }
            _ => style.value(value),
        }
    }

    fn replace_value(&mut self, mapping: &Node, entry: &Entry, value: &Value) -> Option<()> {
        if mapping.style != Style::Flow && entry.value.style != Style::Flow {
            let text = self.with_indent_of_old_literal(entry, block_value(value));
            self.replace_block_value(entry, &text);
            return Some(());
        }

        let style = if mapping.style == Style::Flow {
            self.flow_style(mapping, key_start(entry))
        } else {
            self.one_line_style()
        };
        self.replace_flow_value(entry, &style.value(value))
    }

    pub(super) fn replace_flow_value(&mut self, entry: &Entry, text: &str) -> Option<()> {
        let end = self.layout.value_end(entry)?;
        let text = self.indented_at(key_start(entry), text);
        let (start, gap) = if has_own_text(entry) {
            (entry.value.span.start as usize, "")
        } else {
            (self.layout.after_colon(entry)?, " ")
        };

        let comments = self.indented_at(start, &self.comment_lines(start..end));
        let edit = TextEdit::replace(start..end, format!("{gap}{comments}{text}"));
        self.plan.edits.push(edit);
        Some(())
    }

    /// Replaces all that follows the key of a block entry. A comment on the key's line stays there,
    /// and the others go above the key.
    fn replace_block_value(&mut self, entry: &Entry, text: &str) {
        let start = key_start(entry);
        let key_end = entry.key_span.end as usize;
        let line_end = self.layout.line_end(start);

        let trailing = match self.layout.comments_in(key_end..line_end).first() {
            Some(comment) => format!(" {}", self.layout.slice(comment.clone())),
            None => String::new(),
        };
        let (first_line, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
        let key = self.layout.slice(start..key_end);

        let end = self.layout.block_end(start);
        let above = self.comment_lines(line_end..end);
        let text = self.indented_at(start, &format!("{above}{key}{first_line}{trailing}{rest}"));
        self.plan.edits.push(TextEdit::replace(start..end, text));
    }

    /// A literal scalar that replaces another keeps the old indentation, so that a diff shows only
    /// the lines that differ.
    fn with_indent_of_old_literal(&self, entry: &Entry, text: String) -> String {
        let old = &entry.value;
        let was_literal =
            old.style == Style::Block && old.as_str().is_some_and(|old| !old.is_empty());
        let is_literal = text.starts_with(": |\n") || text.starts_with(": |-\n");
        if !was_literal || !is_literal || !has_own_text(entry) {
            return text;
        }

        let first_line = self.layout.skip_space(old.span.start as usize);
        let usual = self.layout.column(key_start(entry)) + 2;
        let extra = self.layout.column(first_line).saturating_sub(usual);
        indent_following_lines(&text, &spaces(extra))
    }

    /// Puts nested keys in the place of a null.
    pub(super) fn fill_null(
        &mut self,
        path: &[Step],
        keys: &[Text],
        content: &Content,
    ) -> Option<()> {
        let (mapping, entry) = self.entry_at(path)?;
        if !entry.value.is_null() {
            return None;
        }

        if mapping.style == Style::Flow {
            let style = self.flow_style(mapping, key_start(entry));
            let text = style.enclose('{', vec![style.entry(keys, content)], '}');
            return self.replace_flow_value(entry, &text);
        }
        let inner = indent_following_lines(&block_entry(keys, content, "  "), "  ");
        self.replace_block_value(entry, &format!(":\n  {inner}"));
        Some(())
    }
}
