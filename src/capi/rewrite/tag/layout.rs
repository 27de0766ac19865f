//! Sets and removes entries in YAML or JSON text, in the style of what stands around them.

use std::ops::Range;

use crate::text::edit::Splice;
use crate::yaml::{Content, Entry, Node, Style, emit};

pub struct Layout<'a> {
    text: &'a str,
    line_break: &'static str,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str) -> Layout<'a> {
        let is_crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
        Layout {
            text,
            line_break: if is_crlf { "\r\n" } else { "\n" },
        }
    }

    /// Sets the string under `keys`, and adds the mappings that are missing on the way.
    pub fn set(&self, mut map: &Node, mut keys: &[&str], value: &str) -> Option<Splice> {
        let (mut step, mut is_json) = (2, false);
        loop {
            let (key, rest) = keys.split_first().filter(|_| map.is_map())?;
            if let Some(first) = map.entries().first() {
                is_json = self.text.get(first.key_span.range())?.starts_with('"');
            }
            match map.entry(key) {
                None if map.style == Style::Flow => {
                    return self.add_in_flow(map, keys, value, is_json);
                }
                None => return self.add_in_block(map, step, keys, value),
                Some(entry) if rest.is_empty() || entry.value.is_null() => {
                    return self.replace(map, entry, rest, value, is_json);
                }
                Some(entry) => {
                    if entry.value.style == Style::Block {
                        let inner = self.column(entry.value.span.start as usize);
                        step = inner
                            .saturating_sub(self.column(entry.key_span.start as usize))
                            .clamp(1, 8);
                    }
                    (map, keys) = (&entry.value, rest);
                }
            }
        }
    }

    /// Removes an entry and keeps its comments. Its value must hold no `#`.
    pub fn remove(&self, map: &Node, key: &str) -> Option<Splice> {
        let entry = map.entry(key)?;
        let (start, end) = (entry.key_span.start as usize, self.end_of(entry)?);
        let (before, after) = (&self.text[..start], &self.text[end..]);
        let end = if map.style == Style::Flow {
            end
        } else {
            self.line_end(end)
        };
        let comments = self.text[start..end]
            .lines()
            .filter_map(|line| Some(&line[line.find('#')?..]));
        let indented_break = self.new_line(self.column(start));
        let comments = comments.collect::<Vec<_>>().join(&indented_break);
        if map.style == Style::Flow {
            let kept = if comments.is_empty() {
                comments
            } else {
                format!(" {comments}{indented_break}")
            };
            return Some(
                match (
                    after.trim_start().strip_prefix(','),
                    before.trim_end().strip_suffix(','),
                ) {
                    (Some(rest), _) => {
                        splice(start..self.text.len() - rest.trim_start().len(), kept)
                    }
                    (None, Some(head)) => splice(head.len()..end, kept),
                    (None, None) => splice(start..end, kept),
                },
            );
        }
        Some(match before.trim_end_matches(' ').strip_suffix('\n') {
            _ if !comments.is_empty() => splice(start..end, comments),
            Some(_) if end < self.text.len() => {
                let next_line = self.text[end..].find('\n').map_or(end, |at| end + at + 1);
                splice(start - self.column(start)..next_line, "")
            }
            Some(head) => splice(head.trim_end_matches('\r').len()..end, ""),
            // The entry follows a dash, so the next one takes its place.
            None => splice(
                start..self.text.len() - self.text[end..].trim_start().len(),
                "",
            ),
        })
    }

    /// Nested keys and their value, for a block mapping whose keys stand at `indent`.
    pub fn block_entry(&self, indent: usize, step: usize, keys: &[&str], value: &str) -> String {
        let mut text = String::new();
        for (depth, key) in keys.iter().enumerate() {
            text += &if depth == 0 {
                String::new()
            } else {
                self.new_line(indent + depth * step)
            };
            text += &(word(key) + ":");
        }
        match value.ends_with('\n') {
            true => format!("{text} |{}", self.body(indent + keys.len() * step, value)),
            false => format!("{text} {}", word(value)),
        }
    }

    /// The lines of a literal scalar, each after a line break.
    fn body(&self, indent: usize, value: &str) -> String {
        value
            .lines()
            .map(|line| self.new_line(if line.is_empty() { 0 } else { indent }) + line)
            .collect()
    }

    fn add_in_block(&self, map: &Node, step: usize, keys: &[&str], value: &str) -> Option<Splice> {
        let start = map.span.start as usize;
        let indent = self.column(start);
        let entry = self.block_entry(indent, step, keys, value);
        let end = self.line_end(self.text.get(..map.span.end as usize)?.trim_end().len());
        let last = last_scalar(map);
        // A line after such a scalar would change the line breaks that end it.
        let is_fragile = last.style == Style::Block
            && (end == self.text.len() || last.as_str().is_some_and(|text| text.ends_with("\n\n")));
        // At the very end of a text, a literal scalar of our own would lose its line break.
        Some(
            match is_fragile
                || last.span.range().is_empty()
                || (value.ends_with('\n') && end == self.text.len())
            {
                true => splice(start..start, entry + &self.new_line(indent)),
                false => splice(end..end, self.new_line(indent) + &entry),
            },
        )
    }

    fn add_in_flow(&self, map: &Node, keys: &[&str], value: &str, is_json: bool) -> Option<Splice> {
        let inside = map.span.start as usize + 1;
        let own = map
            .entries()
            .iter()
            .filter(|entry| map.span.contains(entry.key_span));
        let Some(last) = own.max_by_key(|entry| entry.key_span) else {
            let separator = if map.entries().is_empty() { "" } else { ", " };
            return Some(splice(
                inside..inside,
                flow_entry(keys, value, is_json) + separator,
            ));
        };
        let end = self.end_of(last)?;
        let Some(margin) = self.margin(last.key_span.start as usize) else {
            return Some(splice(
                end..end,
                format!(", {}", flow_entry(keys, value, is_json)),
            ));
        };
        let outer = self
            .margin(map.span.end as usize - 1)
            .and_then(|outer| margin.strip_prefix(outer));
        let step = outer.filter(|step| !step.is_empty()).unwrap_or("  ");
        let line = |depth: usize| format!("{}{margin}{}", self.line_break, step.repeat(depth));
        let quote = if is_json { quoted } else { word };
        let opened = keys
            .iter()
            .enumerate()
            .map(|(depth, key)| format!("{}{}: ", line(depth), quote(key)));
        let closed: String = (0..keys.len() - 1)
            .rev()
            .map(|depth| line(depth) + "}")
            .collect();
        Some(splice(
            end..end,
            format!(
                ",{}{}{closed}",
                opened.collect::<Vec<_>>().join("{"),
                quote(value)
            ),
        ))
    }

    /// Gives an entry a new value: the string itself, or the string under more keys.
    fn replace(
        &self,
        map: &Node,
        entry: &Entry,
        keys: &[&str],
        value: &str,
        is_json: bool,
    ) -> Option<Splice> {
        let (after_key, start, end) = (
            entry.key_span.end as usize,
            entry.value.span.start as usize,
            self.end_of(entry)?,
        );
        let is_literal = || {
            self.text[after_key..]
                .trim_start_matches([':', ' '])
                .starts_with('|')
        };
        let indent = self.column(entry.key_span.start as usize);
        let text = match keys {
            [] if value.ends_with('\n') && entry.value.style == Style::Block && is_literal() => {
                let first_line =
                    start + self.text[start..].len() - self.text[start..].trim_start().len();
                let indent = if first_line < end {
                    self.column(first_line)
                } else {
                    indent + 2
                };
                let header = self.line_end(after_key);
                return Some(splice(header..end.max(header), self.body(indent, value)));
            }
            [] if value.ends_with('\n') && map.style == Style::Block => {
                let line_end = self.line_end(end);
                let (comment, body) = (&self.text[end..line_end], self.body(indent + 2, value));
                return Some(splice(after_key..line_end, format!(": |{comment}{body}")));
            }
            [] if is_json => quoted(value),
            [] => word(value),
            _ => format!("{{{}}}", flow_entry(keys, value, is_json)),
        };
        Some(
            match entry.value.style != Style::Block && after_key < start && start < end {
                true => splice(start..end, text),
                false => splice(after_key..end, format!(": {text}")),
            },
        )
    }

    /// Where the written value of an entry ends, also when it is absent or an alias.
    fn end_of(&self, entry: &Entry) -> Option<usize> {
        let (after_key, span) = (entry.key_span.end as usize, entry.value.span);
        if span.start as usize >= after_key && span.start < span.end {
            return Some(self.text.get(..span.end as usize)?.trim_end().len());
        }
        let rest = self
            .text
            .get(after_key..)?
            .trim_start_matches(' ')
            .strip_prefix(':')?;
        let after_alias = rest.trim_start().strip_prefix('*').map(|name| {
            name.trim_start_matches(|c: char| !c.is_whitespace() && !",]}".contains(c))
        });
        Some(self.text.len() - after_alias.unwrap_or(rest).len())
    }

    fn new_line(&self, indent: usize) -> String {
        format!("{}{}", self.line_break, " ".repeat(indent))
    }

    fn column(&self, offset: usize) -> usize {
        self.text
            .as_bytes()
            .iter()
            .take(offset)
            .rev()
            .take_while(|&&byte| byte != b'\n')
            .count()
    }

    /// The white space before `offset` on its line, if nothing else is there.
    fn margin(&self, offset: usize) -> Option<&'a str> {
        let before = self.text.get(..offset)?;
        let head = before.trim_end_matches([' ', '\t']);
        head.ends_with('\n').then(|| &before[head.len()..])
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..]
            .find(['\r', '\n'])
            .map_or(self.text.len(), |at| offset + at)
    }
}

fn splice(range: Range<usize>, text: impl Into<String>) -> Splice {
    Splice {
        range,
        text: text.into(),
    }
}

fn last_scalar(node: &Node) -> &Node {
    let last = match &node.content {
        Content::Map(entries) => entries
            .iter()
            .max_by_key(|entry| entry.key_span)
            .map(|entry| &entry.value),
        _ => node.items().last(),
    };
    last.filter(|_| node.style == Style::Block)
        .map_or(node, last_scalar)
}

fn flow_entry(keys: &[&str], value: &str, is_json: bool) -> String {
    let quote = if is_json { quoted } else { word };
    let opened: Vec<String> = keys.iter().map(|key| quote(key) + ": ").collect();
    opened.join("{") + &quote(value) + &"}".repeat(keys.len().saturating_sub(1))
}

fn word(text: &str) -> String {
    emit::inline(&text.into())
}

fn quoted(text: &str) -> String {
    let written = word(text);
    if written.starts_with('"') {
        written
    } else {
        format!("\"{written}\"")
    }
}
