//! The way back from a text with its placeholders filled in to the file.

use super::Span;

/// The text before substitution, with each replaced span of it and the span that took its place.
#[derive(Debug)]
pub struct Rewrite {
    pub original: String,
    pub edits: Vec<(Span, Span)>,
}

impl Rewrite {
    pub fn original_span(&self, span: Span) -> Span {
        let map = |offset: u32, is_end: bool| {
            let passed = self
                .edits
                .partition_point(|(_, new)| new.start + u32::from(is_end) <= offset);
            match self.edits[..passed].last() {
                None => offset,
                Some((old, new)) if offset >= new.end => old.end + (offset - new.end),
                Some((old, _)) if is_end => old.end,
                Some((old, _)) => old.start,
            }
        };
        Span {
            start: map(span.start, false),
            end: map(span.end, true),
        }
    }
}
