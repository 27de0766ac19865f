//! Parses the path in a `valueFrom.variable`, such as `a.b[0].c` or `a.b.0.c`.

use crate::lang::Read;
use crate::text::Span;
use crate::value::{Path, Step};

/// Returns the read that the path makes, or the span of the first malformed segment.
pub fn parse(text: &str) -> Result<Read, Span> {
    let mut read = Read::plain(Path::default(), Span::new(0, text.len()));
    let mut start = 0;
    for segment in text.split('.') {
        let end = start + segment.len();
        let (name, subscript) = match segment.split_once('[') {
            Some((name, subscript)) => (name, Some(subscript)),
            None => (segment, None),
        };
        if name.is_empty() || name.contains(']') {
            return Err(Span::new(start, end));
        }

        // After a dot, a number selects an item of a list.
        let step = match name.parse() {
            Ok(index) if start > 0 && !name.starts_with('+') => Step::Index(index),
            _ => Step::Key(name.into()),
        };
        let name_end = start + name.len();
        read.path.0.push(step);
        read.step_spans.push(Span::new(start, name_end));

        if let Some(subscript) = subscript {
            let index = parse_index(subscript).ok_or(Span::new(start, end))?;
            read.path.0.push(Step::Index(index));
            read.step_spans.push(Span::new(name_end, end));
        }
        start = end + 1;
    }
    Ok(read)
}

/// Parses what follows a `[`.
fn parse_index(subscript: &str) -> Option<usize> {
    let (digits, _rest) = subscript.split_once(']')?;
    digits.parse().ok()
}
