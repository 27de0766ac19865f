//! Replacements of text: by byte within a document, and by line and column within a file.

use std::ops::Range;

use super::{LineIndex, Source, Span};

/// As in a finding: both start at 1, and the column counts characters. A byte order mark does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Puts `text` in the place of what lies from `start` up to `end`. It has the line endings of its document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub start: Position,
    pub end: Position,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    /// The one that turns a text into another, without their common start and end.
    pub fn between(old: &str, new: &str) -> Splice {
        let start: usize = old
            .chars()
            .zip(new.chars())
            .take_while(|(a, b)| a == b)
            .map(|(c, _)| c.len_utf8())
            .sum();
        let start = start - usize::from(old[..start].ends_with('\r'));
        let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
        let end: usize = ends
            .take_while(|(a, b)| a == b)
            .map(|(c, _)| c.len_utf8())
            .sum();
        Splice {
            range: start..old.len() - end,
            text: new[start..new.len() - end].to_owned(),
        }
    }

    pub fn located(self, source: &Source) -> Edit {
        let position = |offset| {
            let location = source.locate(Span::new(offset, offset));
            Position {
                line: location.line,
                column: location.column,
            }
        };
        Edit {
            start: position(self.range.start),
            end: position(self.range.end),
            text: self.text,
        }
    }
}

/// The text after all splices, which this sorts. `None` if two of them overlap.
pub fn spliced(text: &str, splices: &mut [Splice]) -> Option<String> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for splice in splices {
        result += text.get(done..splice.range.start)?;
        result += &splice.text;
        done = splice.range.end;
    }
    Some(result + text.get(done..)?)
}

/// A file's text after edits. `None` if they overlap or do not fit it.
pub fn apply(text: &str, edits: &[Edit]) -> Option<String> {
    let lines = LineIndex::new(text);
    let offset = |position: Position| {
        let line = (position.line as usize).checked_sub(1)?;
        lines.start_of(line)?;
        Some(lines.offset_of(text, line, position.column.checked_sub(1)?))
    };
    let splice = |edit: &Edit| {
        Some(Splice {
            range: offset(edit.start)?..offset(edit.end)?,
            text: edit.text.clone(),
        })
    };
    spliced(
        text,
        &mut edits.iter().map(splice).collect::<Option<Vec<_>>>()?,
    )
}
