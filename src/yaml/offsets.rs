//! Maps bytes of a scalar's value back to the text that spells them.
//!
//! Indentation and folding only add or remove white space. So the n-th visible character of the value is the
//! n-th visible character of the text, once quotes and escapes are accounted for.

use super::{Node, Style};
use crate::text::{Location, Source, Span};

impl Source {
    /// Where the bytes `inner` of a scalar's value were written, whatever the scalar's style.
    pub fn span_within(&self, scalar: &Node, inner: Span) -> Span {
        let written = self.slice(scalar.span);
        match written_span(
            written,
            scalar.style,
            scalar.as_str().unwrap_or(written),
            inner,
        ) {
            Some(span) => Span {
                start: scalar.span.start + span.start,
                end: scalar.span.start + span.end,
            },
            None => scalar.span,
        }
    }

    pub fn locate_within(&self, scalar: &Node, inner: Span) -> Location {
        self.locate(self.span_within(scalar, inner))
    }
}

/// The part of `written` that spells the visible characters in `inner`, a span of `value`.
fn written_span(written: &str, style: Style, value: &str, inner: Span) -> Option<Span> {
    let quote = usize::from(matches!(style, Style::SingleQuoted | Style::DoubleQuoted));
    if written.get(quote..written.len().saturating_sub(quote)) == Some(value)
        && inner.start < inner.end
    {
        return Some(Span::new(
            inner.start as usize + quote,
            inner.end as usize + quote,
        ));
    }
    if quote == 0 {
        return unquoted_span(written, value, inner);
    }
    let visible = |text: &str| text.chars().filter(|&c| !is_blank(c)).count();
    let before = visible(value.get(..inner.start as usize)?);
    let length = visible(value.get(inner.range())?).max(1);
    let before = before.min(visible(value).saturating_sub(1));
    let mut characters = Characters {
        written,
        style,
        offset: quote,
    }
    .skip(before)
    .take(length);
    let first = characters.next()?;
    Some(characters.last().map_or(first, |last| first.to(last)))
}

/// Without escapes, bytes can be counted in place of characters, which is many times faster.
fn unquoted_span(written: &str, value: &str, inner: Span) -> Option<Span> {
    let is_visible =
        |byte: u8| (byte != b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r');
    let in_chunk = |chunk: &[u8]| {
        usize::from(
            chunk
                .iter()
                .map(|byte| u8::from(is_visible(*byte)))
                .sum::<u8>(),
        )
    };
    let visible = |bytes: &[u8]| bytes.chunks(64).map(in_chunk).sum::<usize>();
    let nth = |mut left: usize| {
        for (number, chunk) in written.as_bytes().chunks(64).enumerate() {
            match left.checked_sub(in_chunk(chunk)) {
                Some(rest) => left = rest,
                None => {
                    return (0..chunk.len())
                        .filter(|at| is_visible(chunk[*at]))
                        .nth(left)
                        .map(|at| number * 64 + at);
                }
            }
        }
        None
    };
    let last = visible(value.as_bytes()).saturating_sub(1);
    let before = visible(value.get(..inner.start as usize)?.as_bytes()).min(last);
    let length = visible(value.get(inner.range())?.as_bytes()).max(1);
    let start = nth(before)?;
    let end = nth(before + length - 1)
        .map_or(written.trim_ascii_end().len().max(start + 1), |last| {
            last + 1
        });
    Some(Span::new(
        written.floor_char_boundary(start),
        written.ceil_char_boundary(end),
    ))
}

/// The same mapping, worked out once for a scalar in which many spans are looked up.
pub struct Offsets {
    scalar: Span,
    /// From each offset of the value on, it runs alike with the document's text from that offset on.
    runs: Vec<(u32, u32)>,
}

impl Offsets {
    pub fn new(source: &Source, scalar: &Node) -> Offsets {
        let (written, style) = (source.slice(scalar.span), scalar.style);
        let quote = usize::from(matches!(style, Style::SingleQuoted | Style::DoubleQuoted));
        let visible = scalar
            .as_str()
            .unwrap_or(written)
            .char_indices()
            .filter(|&(_, c)| !is_blank(c));
        let mut runs: Vec<(u32, u32)> = Vec::new();
        for ((offset, c), spelt) in visible.zip(Characters {
            written,
            style,
            offset: quote,
        }) {
            for (inner, outer) in [
                (offset as u32, spelt.start),
                ((offset + c.len_utf8()) as u32, spelt.end),
            ] {
                let outer = scalar.span.start + outer;
                if runs
                    .last()
                    .is_none_or(|run| run.1 + (inner - run.0) != outer)
                {
                    runs.push((inner, outer));
                }
            }
        }
        Offsets {
            scalar: scalar.span,
            runs,
        }
    }

    /// Where the bytes `inner` of the value are in the document. An empty span takes in one more byte.
    pub fn span(&self, inner: Span) -> Span {
        let outer = |offset: u32| match self.runs
            [..self.runs.partition_point(|run| run.0 <= offset)]
            .last()
        {
            Some(run) => (run.1 + (offset - run.0)).min(self.scalar.end),
            None => self.runs.first().map_or(self.scalar.start, |run| run.1),
        };
        let start = outer(inner.start);
        Span {
            start,
            end: outer(inner.end).max(start + 1).min(self.scalar.end),
        }
    }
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
        Some(c) => {
            return (
                1 + c.len_utf8(),
                matches!(c, 'n' | 'r' | 't') || is_blank(c),
            );
        }
        None => return (1, false),
    };
    match text
        .get(2..2 + digits)
        .and_then(|hex| u32::from_str_radix(hex, 16).ok())
    {
        // JSON spells one character as a pair of surrogates.
        Some(0xd800..0xdc00) => (12, false),
        code => (
            2 + digits,
            code.and_then(char::from_u32).is_some_and(is_blank),
        ),
    }
}
