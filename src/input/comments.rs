//! Finds the YAML comments that start with `varscope:`, and the lines that each one applies to.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::split::Chunk;
use crate::text::{Location, Source, Span};
use crate::yaml::{self, SpanIndex};

pub const MARKER: &str = "varscope:";

/// A comment that starts with `varscope:`.
#[derive(Clone, Debug)]
pub struct Comment {
    /// The rest of the line after `varscope:`.
    pub text: String,
    /// The location of `text`.
    pub location: Location,
    /// The lines that the comment applies to. They start at the comment's own line if that has
    /// YAML, and otherwise at the next such line. They cover each key or item that starts there.
    pub subject: RangeInclusive<u32>,
    /// The lines of the document that has the comment.
    pub document: RangeInclusive<u32>,
}

/// Returns the comments of a document. A document that does not parse has none.
pub fn find(file: &Arc<str>, chunk: &Chunk) -> Vec<Comment> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARKER));

    // Nearly every document has no such comment, and costs only this search.
    if FINDER.find(chunk.bytes).is_none() {
        return Vec::new();
    }
    let Ok(text) = str::from_utf8(chunk.bytes) else {
        return Vec::new();
    };
    let Ok(parsed) = yaml::parse_document(text) else {
        return Vec::new();
    };

    let document = CommentedDocument {
        source: chunk.source(file),
        outline: SpanIndex::new(&parsed.root),
        lines: line_spans(text),
    };
    document.comments()
}

/// A document that is being searched for comments.
struct CommentedDocument {
    source: Source,
    outline: SpanIndex,
    /// The span of each line, with its line break.
    lines: Vec<Span>,
}

impl CommentedDocument {
    fn comments(&self) -> Vec<Comment> {
        let past_the_end = self.line_number(self.lines.len());
        let mut subject = past_the_end..=past_the_end;
        let mut comments = Vec::new();

        // Going upwards, the YAML below a comment is known by the time the comment is reached.
        for (index, line) in self.lines.iter().enumerate().rev() {
            let line_text = self.source.slice(*line).trim_end();
            let has_yaml = !line_text.is_empty() && !line_text.trim_start().starts_with('#');
            if has_yaml {
                subject = self.line_number(index)..=self.line_number(self.last_line_of(index));
            }

            if let Some(text) = self.text_after_marker(*line, line_text) {
                let end = line.start as usize + line_text.len();
                comments.push(Comment {
                    text: text.to_owned(),
                    location: self.source.locate(Span::new(end - text.len(), end)),
                    subject: subject.clone(),
                    document: self.line_number(0)..=past_the_end - 1,
                });
            }
        }
        comments
    }

    fn line_number(&self, index: usize) -> u32 {
        self.source.first_line + index as u32
    }

    /// The index of the last line of the keys and list items that start on a line.
    fn last_line_of(&self, index: usize) -> usize {
        let line = self.lines[index];
        let end = self
            .outline
            .end_of_children_starting_in(line.start..line.end)
            .unwrap_or(line.start);
        let lines_before_end = self.lines.partition_point(|line| line.start < end);
        let mut last = lines_before_end.saturating_sub(1);

        // A block scalar's span can include the indentation of the line after it.
        let start = self.lines[last].start;
        if self.source.slice(Span { start, end }).trim().is_empty() {
            last = last.saturating_sub(1);
        }
        last.max(index)
    }

    /// The text after `# varscope:` on a line, unless that is part of a scalar.
    fn text_after_marker<'a>(&self, line: Span, line_text: &'a str) -> Option<&'a str> {
        for (offset, _) in line_text.match_indices(MARKER) {
            let before_marker = line_text[..offset].trim_end_matches([' ', '\t']);
            if !before_marker.ends_with('#') {
                continue;
            }

            // YAML starts a comment only at the start of a line or after white space.
            let before = before_marker.trim_end_matches('#');
            let is_comment = before.is_empty() || before == "---" || before.ends_with([' ', '\t']);
            let scalar = self.outline.scalar_style_at(line.start as usize + offset);
            if is_comment && scalar.is_none() {
                return Some(line_text[offset + MARKER.len()..].trim_start());
            }
        }
        None
    }
}

fn line_spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        spans.push(Span::new(start, start + line.len()));
        start += line.len();
    }
    spans
}
