//! A position in a file, with enough text to print a finding after the file has been dropped.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::Address;

/// A range of text in a file.
///
/// Lines and columns start at 1, columns count characters, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The first line of the range, or a part of that line if it is very long.
    pub excerpt: Arc<str>,
    /// How many characters of the line come before the excerpt.
    pub characters_before_excerpt: u32,
    /// The object and field at this location, if the inputs were loaded with addresses.
    pub address: Option<Arc<Address>>,
    /// The chart or kustomization whose output was traced back to this location.
    pub build: Option<Arc<str>>,
}

impl Location {
    /// Returns the bytes of the excerpt to underline.
    pub fn underline_range(&self) -> Range<usize> {
        let start = self.offset_in_excerpt(self.column);
        let end = if self.end_line == self.line {
            self.offset_in_excerpt(self.end_column)
        } else {
            self.excerpt.trim_end().len()
        };
        start..end.max(start)
    }

    /// Returns the underlined part of the excerpt.
    pub fn underlined_text(&self) -> &str {
        self.excerpt.get(self.underline_range()).unwrap_or_default()
    }

    pub fn overlaps(&self, other: &Location) -> bool {
        self.file == other.file
            && (self.line, self.column) < (other.end_line, other.end_column)
            && (other.line, other.column) < (self.end_line, self.end_column)
    }

    /// Compares two locations by file name, then line, then column.
    pub fn compare_position(&self, other: &Location) -> Ordering {
        // Locations in one file usually share its name, which saves comparing the text.
        let by_file = if Arc::ptr_eq(&self.file, &other.file) {
            Ordering::Equal
        } else {
            self.file.cmp(&other.file)
        };
        by_file.then((self.line, self.column).cmp(&(other.line, other.column)))
    }

    fn offset_in_excerpt(&self, column: u32) -> usize {
        let characters_before = column.saturating_sub(1 + self.characters_before_excerpt) as usize;
        match self.excerpt.char_indices().nth(characters_before) {
            Some((offset, _)) => offset,
            None => self.excerpt.len(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}
