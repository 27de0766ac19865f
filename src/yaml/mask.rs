//! Parses YAML in which the punctuation of a placeholder breaks the syntax, as in `[${CIDR}]`.
//!
//! Each placeholder is covered by a mask of the same length, so all spans stay valid. A mask is
//! [`MARKER`] followed by underscores. The placeholders are put back as each scalar is read.

use std::iter;

use super::{ParsedDocument, SyntaxError, full_parser};
use crate::text::Span;
use crate::value::placeholder::Placeholder;

/// The first character of a mask. It is a private-use character, and shorter than any placeholder.
const MARKER: char = '\u{e000}';

/// How to treat a placeholder that is alone on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WholeLine {
    /// The placeholder stands for a scalar.
    AsScalar,
    /// The placeholder stands for any number of entries, so the line is turned into a comment.
    AsComment,
}

/// Whether masks could be told apart from the text itself.
pub fn can_mask(text: &str) -> bool {
    !text.contains(MARKER)
}

/// Parses a text with its placeholders masked. `placeholders` must be all of them, in order.
pub fn parse(text: &str, placeholders: &[Placeholder]) -> Result<ParsedDocument, SyntaxError> {
    let restore = |value: &str, span: Span| unmask(text, placeholders, value, span);

    let masked = mask(text, placeholders, WholeLine::AsScalar);
    let first_error = match full_parser::parse_masked(&masked, &restore) {
        Ok(parsed) => return Ok(parsed),
        Err(error) => error,
    };

    let masked = mask(text, placeholders, WholeLine::AsComment);
    full_parser::parse_masked(&masked, &restore).map_err(|_| first_error)
}

fn mask(text: &str, placeholders: &[Placeholder], whole_line: WholeLine) -> String {
    // Masks keep all offsets, so the length of the result is also the position in `text`.
    let mut masked = String::with_capacity(text.len());
    for placeholder in placeholders {
        let range = placeholder.span.range();
        masked.push_str(&text[masked.len()..range.start]);

        if whole_line == WholeLine::AsComment && is_alone_on_line(text, placeholder.span) {
            masked.push('#');
        }
        masked.push(MARKER);
        masked.extend(iter::repeat_n('_', range.end - masked.len()));
    }
    masked.push_str(&text[masked.len()..]);
    masked
}

fn is_alone_on_line(text: &str, span: Span) -> bool {
    let before = &text[..span.start as usize];
    let after = &text[span.end as usize..];
    before.trim_end_matches(' ').ends_with('\n')
        && after.trim_start_matches(' ').starts_with(['\r', '\n'])
}

/// Puts the placeholders back into the value of the scalar at `span`. Returns `None` if the value
/// has no mask.
fn unmask(text: &str, placeholders: &[Placeholder], value: &str, span: Span) -> Option<String> {
    let (before_first_mask, rest) = value.split_once(MARKER)?;
    let first_inside = placeholders.partition_point(|other| other.span.start < span.start);

    let mut restored = before_first_mask.to_owned();
    for (after_marker, placeholder) in rest.split(MARKER).zip(&placeholders[first_inside..]) {
        let mut padding = placeholder.span.range().len() - MARKER.len_utf8();

        // In a block scalar, the `#` that was meant to start a comment is part of the value. Such
        // a mask has one underscore fewer.
        let underscores = after_marker.bytes().take_while(|&byte| byte == b'_');
        if underscores.take(padding).count() < padding {
            restored.pop();
            padding -= 1;
        }

        restored.push_str(&text[placeholder.span.range()]);
        restored.push_str(after_marker.get(padding..)?);
    }
    Some(restored)
}
