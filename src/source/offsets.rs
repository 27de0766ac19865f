//! Maps bytes of a scalar's value back to the text that spells them.
//!
//! Indentation and folding only add or remove white space. So the n-th visible character of the value is the
//! n-th visible character of the text, once quotes and escapes are accounted for.

use super::Style;
use crate::span::Span;

/// The part of `written` that spells the visible characters in `inner`, a span of `value`.
pub fn written_span(written: &str, style: Style, value: &str, inner: Span) -> Option<Span> {
    let quote = usize::from(matches!(style, Style::SingleQuoted | Style::DoubleQuoted));
    if written.get(quote..written.len().saturating_sub(quote)) == Some(value) && inner.start < inner.end {
        return Some(Span::new(inner.start as usize + quote, inner.end as usize + quote));
    }
    let visible = |text: &str| text.chars().filter(|&c| !is_blank(c)).count();
    let before = visible(value.get(..inner.start as usize)?);
    let length = visible(value.get(inner.range())?).max(1);
    let before = before.min(visible(value).saturating_sub(1));
    let mut characters = Characters { written, style, offset: quote }.skip(before).take(length);
    let first = characters.next()?;
    Some(characters.last().map_or(first, |last| first.to(last)))
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// The spans of the visible characters that a scalar's text spells.
struct Characters<'a> {
    written: &'a str,
    style: Style,
    offset: usize,
}

impl Iterator for Characters<'_> {
    type Item = Span;

    fn next(&mut self) -> Option<Span> {
        loop {
            let rest = self.written.get(self.offset..)?;
            let (length, blank) = match (rest.chars().next()?, self.style) {
                ('\'', Style::SingleQuoted) if rest.starts_with("''") => (2, false),
                ('\\', Style::DoubleQuoted) => escape(rest),
                (c, _) => (c.len_utf8(), is_blank(c)),
            };
            let start = self.offset;
            self.offset += length;
            if !blank {
                return Some(Span::new(start, self.offset));
            }
        }
    }
}

/// The length of the escape that starts `text`, and whether it stands for white space or for nothing.
fn escape(text: &str) -> (usize, bool) {
    let digits = match text[1..].chars().next() {
        Some('x') => 2,
        Some('u') => 4,
        Some('U') => 8,
        Some(c) => return (1 + c.len_utf8(), matches!(c, 'n' | 'r' | 't') || is_blank(c)),
        None => return (1, false),
    };
    match text.get(2..2 + digits).and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
        // JSON spells one character as a pair of surrogates.
        Some(0xd800..0xdc00) => (12, false),
        code => (2 + digits, code.and_then(char::from_u32).is_some_and(is_blank)),
    }
}
