//! Maps positions in a text whose placeholders were substituted back to the original text.

use super::Span;

/// A record of the substitutions that were made in one document.
#[derive(Debug)]
pub struct SubstitutionMap {
    /// The text before substitution.
    pub original: String,
    /// Each replaced span of the original, with the span of its replacement, in order.
    pub replacements: Vec<(Span, Span)>,
}

impl SubstitutionMap {
    /// Maps a span of the substituted text to the original text.
    ///
    /// A span that starts or ends inside a replacement grows to cover the whole placeholder.
    pub fn original_span(&self, span: Span) -> Span {
        Span {
            start: self.original_start(span.start),
            end: self.original_end(span.end),
        }
    }

    fn original_start(&self, offset: u32) -> u32 {
        let earlier_edits = self
            .replacements
            .partition_point(|(_, new)| new.start <= offset);
        match self.replacements[..earlier_edits].last() {
            None => offset,
            Some((old, new)) if offset < new.end => old.start,
            Some((old, new)) => old.end + (offset - new.end),
        }
    }

    fn original_end(&self, offset: u32) -> u32 {
        // An end is exclusive, so a replacement that starts exactly there is outside the span.
        let earlier_edits = self
            .replacements
            .partition_point(|(_, new)| new.start < offset);
        match self.replacements[..earlier_edits].last() {
            None => offset,
            Some((old, new)) if offset < new.end => old.end,
            Some((old, new)) => old.end + (offset - new.end),
        }
    }
}
