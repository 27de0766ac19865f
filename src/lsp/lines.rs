//! Converts between byte offsets, the editor's positions and the positions in findings.
//!
//! The editor counts UTF-16 units from 0, counts a byte order mark, and also ends a line at a lone
//! carriage return. A [`Location`] counts characters from 1, and does neither of the others.

use std::ops;
use std::sync::Arc;

use gen_lsp_types::{Position, Range};
use memchr::{memchr_iter, memchr2_iter};

use crate::text::Location;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A line and a column, counted as in a [`Location`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub line: u32,
    pub column: u32,
}

impl Point {
    pub fn start_of(location: &Location) -> Point {
        Point {
            line: location.line,
            column: location.column,
        }
    }

    pub fn end_of(location: &Location) -> Point {
        Point {
            line: location.end_line,
            column: location.end_column,
        }
    }
}

/// A text, with the offsets at which its lines start.
pub struct Lines {
    pub text: Arc<str>,
    /// The lines of a [`Position`].
    editor_starts: Vec<usize>,
    /// The lines of a [`Point`].
    point_starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: Arc<str>) -> Lines {
        let bytes = text.as_bytes();

        let mut editor_starts = vec![0];
        for offset in memchr2_iter(b'\n', b'\r', bytes) {
            // CRLF is one line break, which ends at its LF.
            if !bytes[offset..].starts_with(b"\r\n") {
                editor_starts.push(offset + 1);
            }
        }

        let mut point_starts = vec![text.len() - without_mark(&text).len()];
        point_starts.extend(memchr_iter(b'\n', bytes).map(|offset| offset + 1));
        Lines {
            text,
            editor_starts,
            point_starts,
        }
    }

    /// Returns the text without a byte order mark.
    pub fn content(&self) -> &str {
        without_mark(&self.text)
    }

    /// Returns the editor's line with this number, without its line break.
    pub fn line_text(&self, number: u32) -> &str {
        let (_, line) = self.line(&self.editor_starts, number as usize);
        line
    }

    /// Returns the editor's lines, without their line breaks.
    pub fn all(&self) -> Vec<&str> {
        let numbers = 0..self.editor_starts.len() as u32;
        numbers.map(|number| self.line_text(number)).collect()
    }

    /// Returns the offset of a position. A position past the end of its line means that end.
    pub fn offset(&self, position: Position) -> usize {
        let (start, line) = self.line(&self.editor_starts, position.line as usize);

        let mut units = 0;
        for (offset, character) in line.char_indices() {
            units += character.len_utf16();
            if units > position.character as usize {
                return start + offset;
            }
        }
        start + line.len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let (line, before) = self.line_up_to(&self.editor_starts, offset);
        Position {
            line,
            character: before.encode_utf16().count() as u32,
        }
    }

    pub fn point(&self, offset: usize) -> Point {
        let (index, before) = self.line_up_to(&self.point_starts, offset);
        Point {
            line: index + 1,
            column: before.chars().count() as u32 + 1,
        }
    }

    pub fn offset_of_point(&self, point: Point) -> usize {
        let (start, line) = self.line(&self.point_starts, point.line.saturating_sub(1) as usize);
        let characters_before = point.column.saturating_sub(1) as usize;
        match line.char_indices().nth(characters_before) {
            Some((offset, _)) => start + offset,
            None => start + line.len(),
        }
    }

    pub fn range(&self, bytes: ops::Range<usize>) -> Range {
        Range {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }

    pub fn range_of(&self, location: &Location) -> Range {
        let start = self.offset_of_point(Point::start_of(location));
        let end = self.offset_of_point(Point::end_of(location));
        self.range(start..end)
    }

    /// Returns the offset of a line, and its text without the line break.
    fn line(&self, starts: &[usize], index: usize) -> (usize, &str) {
        let start_of = |index: usize| starts.get(index).copied().unwrap_or(self.text.len());
        let start = start_of(index);
        let end = start_of(index.saturating_add(1));
        (start, self.text[start..end].trim_end_matches(['\n', '\r']))
    }

    /// Returns the index of the line that contains an offset, and its text before that offset.
    fn line_up_to(&self, starts: &[usize], offset: usize) -> (u32, &str) {
        let started = starts.partition_point(|&start| start <= offset);
        let index = started.saturating_sub(1);
        let before = self.text.get(starts[index]..offset).unwrap_or_default();
        (index as u32, before)
    }
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}
