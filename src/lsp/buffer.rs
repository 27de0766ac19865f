//! The text of a file as the editor has it, and the ways between the editor's positions and ours.
//!
//! The editor counts UTF-16 units from 0, counts a byte order mark, and also ends a line at a lone carriage return.
//! A [`Location`] counts characters from 1 and does neither.

use std::sync::{Arc, OnceLock};

use gen_lsp_types::{Position, Range, TextDocumentContentChangeEvent as Change, Uri};

use super::mend;
use crate::text::Location;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A line and a column as a [`Location`] has them.
pub type Point = (u32, u32);

pub struct Lines {
    pub text: Arc<str>,
    editor_starts: Vec<usize>,
    own_starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: Arc<str>) -> Lines {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let editor_starts = std::iter::once(0).chain(breaks.map(|at| at + 1)).collect();
        let first = if text.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            0
        };
        let own_starts = std::iter::once(first)
            .chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1))
            .collect();
        Lines {
            text,
            editor_starts,
            own_starts,
        }
    }

    /// The text without a byte order mark.
    pub fn content(&self) -> &str {
        &self.text[self.own_starts[0]..]
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, position: Position) -> usize {
        let (start, line) = self.line(&self.editor_starts, position.line as usize);
        let mut units = 0;
        let reached = line.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        start + reached.map_or(line.len(), |(offset, _)| offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        let (line, before) = self.up_to(&self.editor_starts, offset);
        Position {
            line,
            character: before.encode_utf16().count() as u32,
        }
    }

    pub fn point(&self, offset: usize) -> Point {
        let (line, before) = self.up_to(&self.own_starts, offset);
        (line + 1, before.chars().count() as u32 + 1)
    }

    pub fn offset_of_point(&self, (line, column): Point) -> usize {
        let (start, line) = self.line(&self.own_starts, line.saturating_sub(1) as usize);
        start
            + line
                .char_indices()
                .nth(column.saturating_sub(1) as usize)
                .map_or(line.len(), |(offset, _)| offset)
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }

    pub fn range_of(&self, at: &Location) -> Range {
        self.range(
            self.offset_of_point((at.line, at.column))
                ..self.offset_of_point((at.end_line, at.end_column)),
        )
    }

    /// Where a line starts, and its text without the line break.
    fn line(&self, starts: &[usize], index: usize) -> (usize, &str) {
        let start_of = |index: usize| starts.get(index).copied().unwrap_or(self.text.len());
        let start = start_of(index);
        (
            start,
            self.text[start..start_of(index.saturating_add(1))].trim_end_matches(['\n', '\r']),
        )
    }

    /// The index of the line that holds an offset, and that line's text before the offset.
    fn up_to(&self, starts: &[usize], offset: usize) -> (u32, &str) {
        let index = starts
            .partition_point(|&start| start <= offset)
            .saturating_sub(1);
        (
            index as u32,
            self.text.get(starts[index]..offset).unwrap_or_default(),
        )
    }
}

/// One version of an open file.
pub struct Buffer {
    pub name: Arc<str>,
    /// As the editor spelt it.
    pub uri: Uri,
    pub version: i32,
    pub lines: Lines,
    mended: OnceLock<Arc<str>>,
}

impl Buffer {
    pub fn new(name: Arc<str>, uri: Uri, version: i32, text: Arc<str>) -> Buffer {
        Buffer {
            name,
            uri,
            version,
            lines: Lines::new(text),
            mended: OnceLock::new(),
        }
    }

    pub fn changed(&self, version: i32, changes: Vec<Change>) -> Buffer {
        let mut text = self.lines.text.clone();
        for change in changes {
            text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text.into(),
                Change::TextDocumentContentChangePartial(part) => {
                    let lines = Lines::new(text);
                    let (start, end) =
                        (lines.offset(part.range.start), lines.offset(part.range.end));
                    [
                        &lines.text[..start],
                        &part.text,
                        &lines.text[end.max(start)..],
                    ]
                    .concat()
                    .into()
                }
            };
        }
        Buffer::new(self.name.clone(), self.uri.clone(), version, text)
    }

    /// The text with its half-typed definitions made to parse.
    pub fn mended(&self) -> Arc<str> {
        self.mended
            .get_or_init(|| mend::definitions(self.lines.content()).into())
            .clone()
    }
}
