//! Plans removing an entry or an item. Its comments stay where they are.

use std::ops::Range;

use super::planner::{Planner, key_start};
use crate::text::edit::TextEdit;
use crate::value::Step;
use crate::yaml::{Node, Style};

impl Planner<'_> {
    pub(super) fn remove(&mut self, path: &[Step]) -> Option<()> {
        let removed = self.outermost_emptied(path, 0)?;
        self.remove_member(removed)
    }

    /// The outermost field that holds nothing but `path`. The first `kept` steps always stay.
    pub(super) fn outermost_emptied<'p>(
        &mut self,
        path: &'p [Step],
        kept: usize,
    ) -> Option<&'p [Step]> {
        self.layout.node(path)?;
        let mut removed = path;
        loop {
            let (_, parent_path) = removed.split_last()?;
            let parent = self.layout.node(parent_path)?;
            self.plan.shrunk.push((parent.span, member_count(parent)));

            let is_field = matches!(parent_path.last(), Some(Step::Key(_)));
            if member_count(parent) > 1 || !is_field || parent_path.len() <= kept {
                return Some(removed);
            }
            removed = parent_path;
        }
    }

    pub(super) fn remove_member(&mut self, path: &[Step]) -> Option<()> {
        let parent = self.layout.node(path.split_last()?.1)?;
        let range = self.member_range(parent, path)?;

        if parent.style == Style::Flow {
            self.remove_flow_member(range);
        } else if member_count(parent) == 1 {
            // Without this, the emptied collection would read as null.
            self.replace(range, if parent.is_map() { "{}" } else { "[]" });
        } else {
            self.remove_block_member(range);
        }
        Some(())
    }

    /// The text of an entry or an item, from its key or dash to the end of its value.
    fn member_range(&self, parent: &Node, path: &[Step]) -> Option<Range<usize>> {
        if parent.is_map() {
            let (_, entry) = self.entry_at(path)?;
            return Some(key_start(entry)..self.entry_end(parent, entry)?);
        }

        let item = self.layout.node(path)?.span;
        if parent.style == Style::Flow {
            return Some(item.range());
        }
        let dash = self.layout.dash_before(item.start as usize)?;
        Some(dash..self.layout.block_end(dash))
    }

    fn remove_flow_member(&mut self, member: Range<usize>) {
        let start = self.start_with_carried_comments(member.start);
        let next = self.layout.next_token(member.end);
        if self.layout.after(next).starts_with(',') {
            // A comment needs the white space before it.
            let following = self.layout.skip_space(next + 1);
            let is_comment = self.layout.after(following).starts_with('#');
            return self.replace(start..if is_comment { next + 1 } else { following }, "");
        }

        // The last member takes the comma before it, since JSON allows none before the bracket.
        let before = self.layout.before(self.layout.previous_token_end(start));
        let start = before.strip_suffix(',').map_or(start, str::len);
        self.replace(start..member.end, "");
    }

    fn remove_block_member(&mut self, member: Range<usize>) {
        let start = self.start_with_carried_comments(member.start);
        let line_start = self.layout.line_start(start);

        match (
            self.layout.margin(start),
            self.layout.previous_line_end(line_start),
        ) {
            (Some(margin), Some(previous_end)) => {
                let comments = self.comment_lines(start..member.end);
                let lines = comments.lines().map(|line| format!("\n{margin}{line}"));
                let edit = TextEdit::replace(previous_end..member.end, lines.collect::<String>());
                self.plan.edits.push(edit);
            }
            // It follows a dash or starts the text, so the next member takes its place.
            _ => self.replace(start..self.layout.skip_space(member.end), ""),
        }
    }

    pub(super) fn start_with_carried_comments(&self, start: usize) -> usize {
        if self.carried.contains(&start) {
            self.carried.start
        } else {
            start
        }
    }
}

fn member_count(collection: &Node) -> usize {
    collection.entries().len() + collection.items().len()
}
