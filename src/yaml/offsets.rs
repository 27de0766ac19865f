//! Maps positions in the value of a scalar back to the document text that spells them.
//!
//! This is how a finding points into a template that is written inside a YAML string.
//!
//! Indentation and folding only add or remove white space. So once quotes and escapes are accounted
//! for, the n-th visible character of the value is the n-th visible character of the text.

use super::{Node, Style};
use crate::text::{Location, Source, Span};

/// Visible bytes are counted in chunks of this size. The count fits in a `u8`, so the compiler can
/// use vector instructions.
const CHUNK_BYTES: usize = 64;

impl Source {
    /// Returns where the bytes `inner` of a scalar's value were written, for any style of scalar.
    pub fn span_within(&self, scalar: &Node, inner: Span) -> Span {
        let written = self.slice(scalar.span);
        let value = scalar.as_str().unwrap_or(written);
        match written_span(written, scalar.style, value, inner) {
            Some(span) => Span {
                start: scalar.span.start + span.start,
                end: scalar.span.start + span.end,
            },
            None => scalar.span,
        }
    }

    /// Returns the location of the bytes `inner` of a scalar's value.
    pub fn locate_within(&self, scalar: &Node, inner: Span) -> Location {
        self.locate(self.span_within(scalar, inner))
    }
}

/// Returns the part of `written` that spells the visible characters in `inner`, a span of `value`.
fn written_span(written: &str, style: Style, value: &str, inner: Span) -> Option<Span> {
    let quote = quote_length(style);
    let is_verbatim = written.get(quote..written.len().saturating_sub(quote)) == Some(value);

    if is_verbatim && inner.start < inner.end {
        let range = inner.range();
        Some(Span::new(range.start + quote, range.end + quote))
    } else if quote == 0 {
        unquoted_span(written, value, inner)
    } else {
        quoted_span(written, style, value, inner)
    }
}

fn quote_length(style: Style) -> usize {
    match style {
        Style::SingleQuoted | Style::DoubleQuoted => 1,
        Style::Plain | Style::Block | Style::Flow => 0,
    }
}

fn quoted_span(written: &str, style: Style, value: &str, inner: Span) -> Option<Span> {
    // An empty span, or one past the end of the value, still points at one character.
    let last_index = count_visible_characters(value).saturating_sub(1);
    let before = count_visible_characters(value.get(..inner.start as usize)?).min(last_index);
    let length = count_visible_characters(value.get(inner.range())?).max(1);

    let mut characters = VisibleCharacters::new(written, style)
        .skip(before)
        .take(length);
    let first = characters.next()?;
    let last = characters.last().unwrap_or(first);
    Some(first.to(last))
}

/// Does the same as [`quoted_span`] many times faster: without escapes, bytes can be counted
/// instead of characters.
fn unquoted_span(written: &str, value: &str, inner: Span) -> Option<Span> {
    let last_index = count_visible_bytes(value).saturating_sub(1);
    let before = count_visible_bytes(value.get(..inner.start as usize)?).min(last_index);
    let length = count_visible_bytes(value.get(inner.range())?).max(1);

    let start = nth_visible_byte(written, before)?;
    let end = match nth_visible_byte(written, before + length - 1) {
        Some(last) => last + 1,
        None => written.trim_ascii_end().len().max(start + 1),
    };
    Some(Span::new(
        written.floor_char_boundary(start),
        written.ceil_char_boundary(end),
    ))
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | '\r')
}

fn count_visible_characters(text: &str) -> usize {
    text.chars()
        .filter(|&character| !is_blank(character))
        .count()
}

fn is_visible_byte(byte: u8) -> bool {
    // Unlike `&&`, `&` does not branch.
    (byte != b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r')
}

fn count_visible_bytes(text: &str) -> usize {
    let chunks = text.as_bytes().chunks(CHUNK_BYTES);
    chunks.map(count_visible_in_chunk).sum()
}

fn count_visible_in_chunk(chunk: &[u8]) -> usize {
    let mut count: u8 = 0;
    for &byte in chunk {
        count += u8::from(is_visible_byte(byte));
    }
    usize::from(count)
}

/// Returns the offset of the visible byte that has `skip` visible bytes before it.
fn nth_visible_byte(text: &str, mut skip: usize) -> Option<usize> {
    for (chunk_index, chunk) in text.as_bytes().chunks(CHUNK_BYTES).enumerate() {
        let visible = count_visible_in_chunk(chunk);
        if skip < visible {
            let mut offsets = (0..chunk.len()).filter(|&offset| is_visible_byte(chunk[offset]));
            return Some(chunk_index * CHUNK_BYTES + offsets.nth(skip)?);
        }
        skip -= visible;
    }
    None
}

/// A table that maps a scalar's value to the document, for scalars in which many spans are needed.
pub struct ScalarOffsets {
    scalar: Span,
    /// The runs, ordered by their start.
    runs: Vec<Run>,
}

/// The start of a stretch in which the value and the document advance byte for byte.
struct Run {
    value_offset: u32,
    document_offset: u32,
}

impl Run {
    /// Maps an offset of the value, at or after the start of this run, to the document.
    fn map_to_document(&self, value_offset: u32) -> u32 {
        self.document_offset + (value_offset - self.value_offset)
    }
}

impl ScalarOffsets {
    pub fn new(source: &Source, scalar: &Node) -> ScalarOffsets {
        let written = source.slice(scalar.span);
        let value = scalar.as_str().unwrap_or(written);
        let in_value = value
            .char_indices()
            .filter(|&(_, character)| !is_blank(character));
        let in_text = VisibleCharacters::new(written, scalar.style);

        let mut offsets = ScalarOffsets {
            scalar: scalar.span,
            runs: Vec::new(),
        };
        for ((start, character), spelling) in in_value.zip(in_text) {
            let end = start + character.len_utf8();
            offsets.record(start as u32, scalar.span.start + spelling.start);
            offsets.record(end as u32, scalar.span.start + spelling.end);
        }
        offsets
    }

    /// Returns where the bytes `inner` of the value are in the document. An empty span is widened
    /// to one byte.
    pub fn span(&self, inner: Span) -> Span {
        let start = self.document_offset(inner.start);
        let end = self.document_offset(inner.end).max(start + 1);
        Span {
            start,
            end: end.min(self.scalar.end),
        }
    }

    /// Records that two offsets correspond, unless that already follows from the last run.
    fn record(&mut self, value_offset: u32, document_offset: u32) {
        if let Some(last_run) = self.runs.last()
            && last_run.map_to_document(value_offset) == document_offset
        {
            return;
        }
        self.runs.push(Run {
            value_offset,
            document_offset,
        });
    }

    fn document_offset(&self, value_offset: u32) -> u32 {
        let started_runs = self
            .runs
            .partition_point(|run| run.value_offset <= value_offset);
        if let Some(run) = self.runs[..started_runs].last() {
            return run.map_to_document(value_offset).min(self.scalar.end);
        }

        // The offset is in the white space before the first visible character.
        match self.runs.first() {
            Some(first_run) => first_run.document_offset,
            None => self.scalar.start,
        }
    }
}

/// An iterator over a scalar's text that yields the span of each visible character it spells.
struct VisibleCharacters<'a> {
    written: &'a str,
    style: Style,
    offset: usize,
}

/// The text that spells one character of a value: the character itself, or an escape.
struct Spelling {
    length: usize,
    /// Whether the text stands for white space or for nothing.
    is_blank: bool,
}

impl VisibleCharacters<'_> {
    fn new(written: &str, style: Style) -> VisibleCharacters<'_> {
        VisibleCharacters {
            written,
            style,
            offset: quote_length(style),
        }
    }
}

impl Iterator for VisibleCharacters<'_> {
    type Item = Span;

    fn next(&mut self) -> Option<Span> {
        loop {
            let rest = self.written.get(self.offset..)?;
            let character = rest.chars().next()?;
            let spelling = match self.style {
                Style::SingleQuoted if rest.starts_with("''") => Spelling::visible(2),
                Style::DoubleQuoted if character == '\\' => Spelling::of_escape(rest),
                _ => Spelling {
                    length: character.len_utf8(),
                    is_blank: is_blank(character),
                },
            };

            let start = self.offset;
            self.offset += spelling.length;
            if !spelling.is_blank {
                return Some(Span::new(start, self.offset));
            }
        }
    }
}

impl Spelling {
    fn visible(length: usize) -> Spelling {
        Spelling {
            length,
            is_blank: false,
        }
    }

    /// Measures the backslash escape at the start of `text`.
    fn of_escape(text: &str) -> Spelling {
        let hex_digits = match text.chars().nth(1) {
            Some('x') => 2,
            Some('u') => 4,
            Some('U') => 8,
            Some(escaped) => {
                return Spelling {
                    length: 1 + escaped.len_utf8(),
                    is_blank: matches!(escaped, 'n' | 'r' | 't') || is_blank(escaped),
                };
            }
            None => return Spelling::visible(1),
        };

        let length = 2 + hex_digits;
        let code = text
            .get(2..length)
            .and_then(|hex| u32::from_str_radix(hex, 16).ok());
        match code {
            // JSON spells a character above U+FFFF as a pair of surrogates.
            Some(0xd800..0xdc00) => Spelling::visible(r"\ud83d\ude00".len()),
            _ => Spelling {
                length,
                is_blank: code.and_then(char::from_u32).is_some_and(is_blank),
            },
        }
    }
}
