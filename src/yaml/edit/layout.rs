//! Finds where things are written in the text of a document: lines, entries and comments.
//!
//! The tree gives spans for keys and scalars only. An alias has the span of its anchor, and an
//! absent value has none, so the end of an entry has to be read from the text.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::Span;
use crate::value::{Step, Text};
use crate::yaml::{self, Entry, Node, Style};

/// A mapping with more entries than this gets an index, so that many edits of it stay linear.
const MAX_SCANNED_ENTRIES: usize = 32;

/// The text of one document, with its tree and its comments.
#[derive(Clone)]
pub struct Layout {
    pub text: String,
    pub root: Node,
    /// How many keys are written twice in their mapping.
    pub duplicate_keys: usize,
    /// From each `#` to the end of its line, in the order of the text.
    comments: Vec<Range<usize>>,
    /// The keys that appear in several places of the data, through an alias or a merge key.
    repeated_keys: FxHashSet<Span>,
    /// The same for anchored nodes.
    repeated_nodes: FxHashSet<Span>,
    /// The position of each key of a large mapping, by the span of the mapping.
    key_positions: FxHashMap<Span, FxHashMap<Text, usize>>,
}

impl Layout {
    pub fn parse(text: String) -> Option<Layout> {
        let parsed = yaml::parse_document(&text).ok()?;
        let mut scan = TreeScan::default();
        scan.visit(&parsed.root);
        scan.scalars.sort_unstable();

        Some(Layout {
            comments: find_comments(&text, &scan.scalars),
            text,
            root: parsed.root,
            duplicate_keys: parsed.duplicate_keys.len(),
            repeated_keys: repeated(scan.keys),
            repeated_nodes: repeated(scan.anchored),
            key_positions: scan.key_positions,
        })
    }

    pub fn entry<'a>(&self, mapping: &'a Node, key: &str) -> Option<&'a Entry> {
        if mapping.entries().len() <= MAX_SCANNED_ENTRIES {
            return mapping.entry(key);
        }
        let position = self.key_positions.get(&mapping.span)?.get(key)?;
        mapping.entries().get(*position)
    }

    pub fn child<'a>(&self, parent: &'a Node, step: &Step) -> Option<&'a Node> {
        match step {
            Step::Key(key) => Some(&self.entry(parent, key)?.value),
            Step::Index(index) => parent.items().get(*index),
            Step::Any => None,
        }
    }

    pub fn node(&self, path: &[Step]) -> Option<&Node> {
        path.iter()
            .try_fold(&self.root, |node, step| self.child(node, step))
    }

    /// Whether the text at a path serves another part of the data too. An anchor without an alias
    /// does not.
    pub fn is_shared(&self, path: &[Step]) -> bool {
        if self.repeated_keys.is_empty() && self.repeated_nodes.is_empty() {
            return false;
        }

        let mut node = &self.root;
        for step in path {
            let entry = step.key().and_then(|key| self.entry(node, key));
            if entry.is_some_and(|entry| self.repeated_keys.contains(&entry.key_span)) {
                return true;
            }
            let Some(child) = self.child(node, step) else {
                // A new key would also appear wherever this mapping is merged in.
                return own_entries(node).any(|own| self.repeated_keys.contains(&own.key_span));
            };
            if child.is_shared && self.repeated_nodes.contains(&child.span) {
                return true;
            }
            node = child;
        }
        false
    }

    /// Whether the document is written as JSON, so that new keys and strings need quotes.
    pub fn is_json(&self) -> bool {
        let mut first = &self.root;
        while let Some(item) = first.items().first() {
            first = item;
        }
        let has_quoted_keys = first
            .entries()
            .first()
            .is_none_or(|entry| self.slice(entry.key_span.range()).starts_with('"'));
        self.root.style == Style::Flow && has_quoted_keys
    }

    pub fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    pub fn before(&self, offset: usize) -> &str {
        self.slice(0..offset)
    }

    pub fn after(&self, offset: usize) -> &str {
        self.slice(offset..self.text.len())
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.before(offset).rfind('\n').map_or(0, |end| end + 1)
    }

    /// The end of the line, before its line break.
    pub fn line_end(&self, offset: usize) -> usize {
        let length = self.after(offset).find(['\r', '\n']);
        length.map_or(self.text.len(), |length| offset + length)
    }

    /// The end of the line above the one that starts at `line_start`.
    pub fn previous_line_end(&self, line_start: usize) -> Option<usize> {
        let above = self.before(line_start).strip_suffix('\n')?;
        Some(above.strip_suffix('\r').unwrap_or(above).len())
    }

    pub fn column(&self, offset: usize) -> usize {
        offset - self.line_start(offset)
    }

    /// The white space before `offset`, if nothing else comes before it on its line.
    pub fn margin(&self, offset: usize) -> Option<&str> {
        let before = self.before(offset);
        let rest = before.trim_end_matches([' ', '\t']);
        let starts_line = rest.is_empty() || rest.ends_with('\n');
        starts_line.then(|| &before[rest.len()..])
    }

    /// The first character from `offset` on that is not white space.
    pub fn skip_space(&self, offset: usize) -> usize {
        self.text.len() - self.after(offset).trim_start().len()
    }

    /// The first character from `offset` on that is neither white space nor in a comment.
    pub fn next_token(&self, offset: usize) -> usize {
        let mut offset = self.skip_space(offset);
        while self.after(offset).starts_with('#') {
            offset = self.skip_space(self.line_end(offset));
        }
        offset
    }

    /// The end of the last text before `offset` that is neither white space nor a comment.
    pub fn previous_token_end(&self, offset: usize) -> usize {
        let mut end = self.before(offset).trim_end().len();
        while let Some(comment) = self.comment_ending_at(end) {
            end = self.before(comment.start).trim_end().len();
        }
        end
    }

    /// The dash of the block item whose value starts at `offset`.
    pub fn dash_before(&self, offset: usize) -> Option<usize> {
        let mut end = self.previous_token_end(offset);
        loop {
            let word = self.before(end).rsplit(char::is_whitespace).next()?;
            if word == "-" {
                return Some(end - 1);
            }
            // An anchor, a tag and the header of a literal scalar are not part of the value's span.
            if !word.starts_with(['&', '!', '|', '>']) {
                return None;
            }
            end = self.previous_token_end(end - word.len());
        }
    }

    fn comment_ending_at(&self, end: usize) -> Option<&Range<usize>> {
        let found = self.comments.binary_search_by_key(&end, |range| range.end);
        self.comments.get(found.ok()?)
    }

    /// The comments that start within a range.
    pub fn comments_in(&self, range: Range<usize>) -> &[Range<usize>] {
        let count_before = |offset| self.comments.partition_point(|own| own.start < offset);
        let found = count_before(range.start)..count_before(range.end);
        self.comments.get(found).unwrap_or_default()
    }

    /// The text of every comment, sorted.
    pub fn sorted_comments(&self) -> Vec<&str> {
        let texts = self.comments.iter().map(|range| self.slice(range.clone()));
        let mut texts: Vec<&str> = texts.collect();
        texts.sort_unstable();
        texts
    }

    /// Where the comment lines right above a key start, or the key itself if there are none.
    pub fn start_with_comments(&self, key_start: usize) -> usize {
        let Some(margin) = self.margin(key_start) else {
            return key_start;
        };

        let mut start = key_start;
        while let Some(above) = self.previous_line_end(start - margin.len())
            && let Some(comment) = self.comment_ending_at(self.before(above).trim_end().len())
            && self.margin(comment.start) == Some(margin)
            && self.line_end(comment.start) == above
        {
            start = comment.start;
        }
        start
    }

    /// The offset after the colon of an entry. `None` for one that is written with `?`, or as a
    /// key alone.
    pub fn after_colon(&self, entry: &Entry) -> Option<usize> {
        if self.slice(entry.key_span.range()).contains('\n') {
            return None;
        }
        let after_key = self.after(entry.key_span.end as usize);
        let rest = after_key.trim_start_matches(' ').strip_prefix(':')?;
        Some(self.text.len() - rest.len())
    }

    /// Where the value of an entry ends, for a value that is not a block.
    pub fn value_end(&self, entry: &Entry) -> Option<usize> {
        let after_colon = self.after_colon(entry)?;
        if has_own_text(entry) {
            return Some(self.before(entry.value.span.end as usize).trim_end().len());
        }

        let value = self.after(self.next_token(after_colon));
        let Some(alias) = value.strip_prefix('*') else {
            return Some(after_colon);
        };
        let is_in_name = |character: char| !character.is_whitespace() && !",]}".contains(character);
        Some(self.text.len() - alias.trim_start_matches(is_in_name).len())
    }

    /// The end of the last line of the block entry or item that starts at `start`. It includes the
    /// comments that are indented under it.
    pub fn block_end(&self, start: usize) -> usize {
        let indent = self.column(start);
        let is_entry = !is_item(self.after(start));

        let mut end = self.line_end(start);
        let mut line_start = end;
        for line in self.after(end).split_inclusive('\n') {
            let content = line.trim();
            let line_indent = line.len() - line.trim_start_matches(' ').len();
            // A list may be indented no further than its key, and so may a closing bracket.
            let continues = line_indent > indent
                || (is_entry && line_indent == indent && is_item(content))
                || content.starts_with([']', '}']);

            if !content.is_empty() && continues {
                end = self.line_end(line_start);
            } else if !content.is_empty() && !content.starts_with('#') {
                break;
            }
            line_start += line.len();
        }
        end
    }
}

fn is_item(text: &str) -> bool {
    let after_dash = text.strip_prefix('-');
    after_dash.is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
}

/// Whether the value is written after its key, and so is neither absent nor an alias.
pub fn has_own_text(entry: &Entry) -> bool {
    let span = entry.value.span;
    entry.key_span.end <= span.start && span.start < span.end
}

/// The entries that are written in a mapping, without those that a merge key brings in.
pub fn own_entries(mapping: &Node) -> impl DoubleEndedIterator<Item = &Entry> {
    let entries = mapping.entries().iter();
    entries.filter(|entry| mapping.span.start <= entry.key_span.start)
}

/// What one walk over the tree collects.
#[derive(Default)]
struct TreeScan {
    /// The spans of all keys and scalar values.
    scalars: Vec<Span>,
    keys: Vec<Span>,
    anchored: Vec<Span>,
    key_positions: FxHashMap<Span, FxHashMap<Text, usize>>,
}

impl TreeScan {
    fn visit(&mut self, node: &Node) {
        if node.is_shared {
            self.anchored.push(node.span);
        }
        if node.scalar().is_some() {
            self.scalars.push(node.span);
        }
        if node.entries().len() > MAX_SCANNED_ENTRIES {
            let keys = node.entries().iter().map(|entry| entry.key.clone());
            self.key_positions
                .insert(node.span, keys.zip(0..).collect());
        }

        for entry in node.entries() {
            self.keys.push(entry.key_span);
            self.scalars.push(entry.key_span);
            self.visit(&entry.value);
        }
        for item in node.items() {
            self.visit(item);
        }
    }
}

fn repeated(mut spans: Vec<Span>) -> FxHashSet<Span> {
    spans.sort_unstable();
    let groups = spans.chunk_by(|left, right| left == right);
    groups.filter_map(|group| group.get(1).copied()).collect()
}

/// A comment starts at a `#` that follows white space and is not inside a scalar.
fn find_comments(text: &str, scalars: &[Span]) -> Vec<Range<usize>> {
    let mut comments: Vec<Range<usize>> = Vec::new();
    for (start, _) in text.match_indices('#') {
        let earlier_scalars = scalars.partition_point(|span| span.start as usize <= start);
        let is_in_scalar = scalars[..earlier_scalars]
            .last()
            .is_some_and(|span| start < span.end as usize);
        let is_in_comment = comments.last().is_some_and(|last| start < last.end);
        let follows_space = start == 0 || text[..start].ends_with(char::is_whitespace);

        if follows_space && !is_in_scalar && !is_in_comment {
            let line = text[start..].lines().next().unwrap_or_default();
            comments.push(start..start + line.trim_end().len());
        }
    }
    comments
}
