//! Plans turning a mapping into a list of `name` and `value`.

use super::planner::{Planner, key_start};
use crate::value::{Step, Text, Value};
use crate::yaml::edit::layout::{has_own_text, own_entries};
use crate::yaml::edit::write::{FlowStyle, MovedText, indent_following_lines};
use crate::yaml::{Entry, Style, emit};

impl Planner<'_> {
    pub(super) fn list_entries(&mut self, path: &[Step]) -> Option<()> {
        let mapping = self.layout.node(path)?;
        let first = own_entries(mapping).next()?;
        let last = own_entries(mapping).next_back()?;
        let is_flow = mapping.style == Style::Flow;
        let range = if is_flow {
            mapping.span.range()
        } else {
            self.layout.start_with_comments(key_start(first))..self.entry_end(mapping, last)?
        };

        let mut entries: Vec<&Entry> = mapping.entries().iter().collect();
        let mut items = Vec::new();
        let mut loose_comments = String::new();
        let mut done = range.start;
        entries.sort_by_key(|entry| entry.key_span);
        for entry in entries {
            self.carried = 0..0;
            let moved = self.carry(mapping, entry, is_flow)?;
            // An entry that a merge key brings in is written elsewhere, with its comments.
            if range.contains(&self.carried.start) {
                loose_comments += &self.comment_lines(done..self.carried.start);
                done = self.carried.end;
            }
            items.push((&entry.key, moved));
        }
        loose_comments += &self.comment_lines(done..range.end);
        items.sort_by_key(|(name, _)| *name);

        let list = if is_flow {
            flow_list(&items, self.flow_style(mapping, key_start(first)))
        } else {
            block_list(&items)
        };
        self.carried = range.clone();
        match self.entry_at(path) {
            Some((_, entry)) if is_flow && loose_comments.is_empty() && has_own_text(entry) => {
                self.replace_flow_value(entry, &list)?;
            }
            _ => self.replace(range, &(loose_comments + &list)),
        }
        Some(())
    }
}

fn block_list(items: &[(&Text, MovedText)]) -> String {
    let lines = items.iter().map(|(name, moved)| {
        let name = emit::inline(&Value::Str((*name).clone()));
        let value = indent_following_lines(&moved.block, "  ");
        format!("{}- name: {name}\n  value{value}", moved.comments_above)
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn flow_list(items: &[(&Text, MovedText)], style: FlowStyle) -> String {
    let name_key = style.key(&"name".into());
    let value_key = style.key(&"value".into());
    let members = items.iter().map(|(name, moved)| {
        let name = format!("{name_key}: {}", style.key(name));
        let value = format!("{value_key}: {}", moved.flow);
        style.enclose('{', vec![name, value], '}')
    });
    style.enclose('[', members.collect(), ']')
}
