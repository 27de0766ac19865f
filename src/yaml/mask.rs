//! Hides placeholders from the YAML parser where their punctuation would break it, as in `[${CIDR}]`.

use super::{Parsed, SyntaxError, build, simple};
use crate::text::Span;
use crate::value::placeholder::{self, Placeholder};

/// Starts a mask. It comes from the private use area and is shorter than any placeholder.
const MARK: char = '\u{e000}';

pub fn parse_with_placeholders(text: &str) -> Result<Parsed, SyntaxError> {
    let placeholders: Vec<Placeholder> = placeholder::find(text).collect();
    let misleads = placeholders
        .iter()
        .any(|found| found.operation.contains(": ") || found.operation.contains(" #"));
    let as_written = match simple::parse(text) {
        Some(root) => Ok(Parsed {
            root,
            duplicates: Vec::new(),
        }),
        None => build::parse(text, &|_, _| None),
    };
    if placeholders.is_empty() || (as_written.is_ok() && !misleads) || text.contains(MARK) {
        return as_written;
    }
    let restore = |value: &str, span: Span| restore(text, &placeholders, value, span);
    build::parse(&masked(text, &placeholders, false), &restore)
        .or_else(|error| {
            build::parse(&masked(text, &placeholders, true), &restore).map_err(|_| error)
        })
        .or_else(|error| as_written.map_err(|_| error))
}

/// The text with a mask of the same length over each placeholder. One that is alone on its line may stand for
/// whole entries, and is turned into a comment if `drop_lines` is set.
fn masked(text: &str, placeholders: &[Placeholder], drop_lines: bool) -> String {
    let mut result = String::with_capacity(text.len());
    for placeholder in placeholders {
        let range = placeholder.span.range();
        result.push_str(&text[result.len()..range.start]);
        let starts_line = || result.trim_end_matches(' ').ends_with('\n');
        let ends_line = || {
            text[range.end..]
                .trim_start_matches(' ')
                .starts_with(['\r', '\n'])
        };
        let comment = drop_lines && starts_line() && ends_line();
        result.extend(comment.then_some('#'));
        result.push(MARK);
        result.extend(std::iter::repeat_n('_', range.end - result.len()));
    }
    let rest = &text[result.len()..];
    result + rest
}

fn restore(text: &str, placeholders: &[Placeholder], value: &str, span: Span) -> Option<String> {
    let (start, rest) = value.split_once(MARK)?;
    let inside =
        &placeholders[placeholders.partition_point(|found| found.span.start < span.start)..];
    let mut result = start.to_owned();
    for (piece, placeholder) in rest.split(MARK).zip(inside) {
        let padding = placeholder.span.range().len() - MARK.len_utf8();
        let commented = piece
            .bytes()
            .take(padding)
            .take_while(|&byte| byte == b'_')
            .count()
            < padding;
        if commented {
            result.pop();
        }
        result.push_str(&text[placeholder.span.range()]);
        result.push_str(piece.get(padding - usize::from(commented)..)?);
    }
    Some(result)
}
