//! What all kinds of edit share: looking up entries, matching the style, and keeping comments.

use std::ops::Range;

use crate::text::Span;
use crate::text::edit::TextEdit;
use crate::value::{Step, Text};
use crate::yaml::edit::layout::Layout;
use crate::yaml::edit::write::{FlowStyle, indent_following_lines, spaces};
use crate::yaml::{Entry, Node, Style};

/// The text edits for one field edit, and the collections whose members they change.
#[derive(Default)]
pub struct Plan {
    pub edits: Vec<TextEdit>,
    /// The mapping that gains an entry, with the new key.
    pub added: Option<(Span, Text)>,
    /// Each collection that loses a member, with the number of members that it has.
    pub shrunk: Vec<(Span, usize)>,
}

/// Builds one plan. The other files of this directory add a method for each kind of edit.
pub(super) struct Planner<'a> {
    pub layout: &'a Layout,
    pub plan: Plan,
    /// The text that moves to another place, and takes its comments along.
    pub carried: Range<usize>,
}

impl<'a> Planner<'a> {
    /// The entry at a path, with the mapping that it is written in.
    pub(super) fn entry_at(&self, path: &[Step]) -> Option<(&'a Node, &'a Entry)> {
        let (last, parents) = path.split_last()?;
        let mapping = self.layout.node(parents)?;
        let entry = self.layout.entry(mapping, last.key()?)?;
        self.layout.after_colon(entry)?;
        Some((mapping, entry))
    }

    /// How many steps of a path lead to something that exists.
    pub(super) fn existing_length(&self, path: &[Step]) -> usize {
        let exists = |length: &usize| self.layout.node(&path[..*length]).is_some();
        (1..=path.len()).take_while(exists).count()
    }

    pub(super) fn entry_end(&self, mapping: &Node, entry: &Entry) -> Option<usize> {
        if mapping.style == Style::Flow {
            self.layout.value_end(entry)
        } else {
            Some(self.layout.block_end(key_start(entry)))
        }
    }

    /// One level of indentation, as the block mapping at `path` has it.
    pub(super) fn block_indent(&self, path: &[Step]) -> String {
        let width = self.entry_at(path).and_then(|(_, entry)| {
            let inner = self.layout.column(entry.value.span.start as usize);
            inner.checked_sub(self.layout.column(key_start(entry)))
        });
        spaces(width.unwrap_or(2).clamp(1, 8))
    }

    /// The style of a flow collection, going by its member that starts at `member`.
    pub(super) fn flow_style(&self, collection: &Node, member: usize) -> FlowStyle<'a> {
        let closing = (collection.span.end as usize).saturating_sub(1);
        let indent = self.layout.margin(member).map(|inner| {
            let outer = self.layout.margin(closing);
            match outer.and_then(|outer| inner.strip_prefix(outer)) {
                Some(indent) if !indent.is_empty() => indent,
                _ => "  ",
            }
        });
        FlowStyle {
            indent,
            ..self.one_line_style()
        }
    }

    pub(super) fn one_line_style(&self) -> FlowStyle<'a> {
        FlowStyle {
            is_json: self.layout.is_json(),
            indent: None,
        }
    }

    /// Indents the lines of a text that is written at `offset`.
    pub(super) fn indented_at(&self, offset: usize, text: &str) -> String {
        // Looking for the column would take a long time in JSON that is all on one line.
        if !text.contains('\n') {
            return text.to_owned();
        }
        match self.layout.margin(offset) {
            Some(margin) => indent_following_lines(text, margin),
            None => indent_following_lines(text, &spaces(self.layout.column(offset))),
        }
    }

    /// The comments in a range that is about to be replaced, each with a line break after it.
    pub(super) fn comment_lines(&self, range: Range<usize>) -> String {
        let mut lines = String::new();
        for comment in self.layout.comments_in(range) {
            if !self.carried.contains(&comment.start) {
                lines += self.layout.slice(comment.clone());
                lines.push('\n');
            }
        }
        lines
    }

    /// Replaces a range. Its comments stay, on lines of their own before the new text.
    pub(super) fn replace(&mut self, range: Range<usize>, text: &str) {
        let mut comments = self.comment_lines(range.clone());
        let before = self.layout.before(range.start);
        if !comments.is_empty() && !before.is_empty() && !before.ends_with(char::is_whitespace) {
            comments.insert(0, ' ');
        }
        let text = self.indented_at(range.start, &(comments + text));
        self.plan.edits.push(TextEdit::replace(range, text));
    }
}

pub(super) fn key_start(entry: &Entry) -> usize {
    entry.key_span.start as usize
}

pub(super) fn keys_of(path: &[Step]) -> Option<Vec<Text>> {
    path.iter().map(|step| step.key().map(Text::from)).collect()
}
