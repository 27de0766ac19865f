//! A position in a file that outlives the file's text.

use std::sync::Arc;

use super::Address;

/// Lines and columns start at 1, columns count characters, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The first line of the range, or a window on it when it is very long.
    pub excerpt: Arc<str>,
    /// How many characters of the line come before the excerpt.
    pub skipped: u32,
    /// Present when the inputs were loaded with addresses.
    pub address: Option<Arc<Address>>,
    /// The build whose output has led here.
    pub build: Option<Arc<str>>,
}

impl Location {
    /// The bytes of the excerpt to underline.
    pub fn underline(&self) -> std::ops::Range<usize> {
        let offset = |column: u32| {
            let characters = column.saturating_sub(1 + self.skipped) as usize;
            self.excerpt
                .char_indices()
                .nth(characters)
                .map_or(self.excerpt.len(), |(offset, _)| offset)
        };
        let start = offset(self.column);
        let end = if self.end_line == self.line {
            offset(self.end_column)
        } else {
            self.excerpt.trim_end().len()
        };
        start..end.max(start)
    }

    pub fn underlined(&self) -> &str {
        self.excerpt.get(self.underline()).unwrap_or_default()
    }

    pub fn overlaps(&self, other: &Location) -> bool {
        self.file == other.file
            && (self.line, self.column) < (other.end_line, other.end_column)
            && (other.line, other.column) < (self.end_line, self.end_column)
    }

    pub fn order(&self, other: &Location) -> std::cmp::Ordering {
        let files = if Arc::ptr_eq(&self.file, &other.file) {
            std::cmp::Ordering::Equal
        } else {
            self.file.cmp(&other.file)
        };
        files.then((self.line, self.column).cmp(&(other.line, other.column)))
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}
