//! Replacements of text, which is what every edit of a file comes down to.

use std::collections::BTreeMap;
use std::ops::Range;

/// Replaces a range of bytes with new text. An empty range inserts the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

impl TextEdit {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> TextEdit {
        TextEdit {
            range,
            text: text.into(),
        }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> TextEdit {
        TextEdit::replace(offset..offset, text)
    }

    /// The smallest single edit that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> TextEdit {
        let mut prefix = common_length(old.chars(), new.chars());
        // An editor has no position between the CR and the LF of a line break.
        if old[..prefix].ends_with('\r') {
            prefix -= 1;
        }

        let mut suffix = common_length(old[prefix..].chars().rev(), new[prefix..].chars().rev());
        if suffix > 0 && old[..old.len() - suffix].ends_with('\r') {
            let after = &old[old.len() - suffix..];
            suffix -= usize::from(after.starts_with('\n'));
        }

        TextEdit::replace(prefix..old.len() - suffix, &new[prefix..new.len() - suffix])
    }

    /// The same edit for a text that has `offset` more bytes in front.
    pub fn shifted(self, offset: usize) -> TextEdit {
        let range = self.range.start + offset..self.range.end + offset;
        TextEdit::replace(range, self.text)
    }
}

/// The length in bytes of the characters that both sequences start with.
fn common_length(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right)
        .take_while(|(left, right)| left == right)
        .map(|(character, _)| character.len_utf8())
        .sum()
}

/// Applies edits to a text. Insertions at the same offset keep their order.
///
/// Returns `None` if two edits overlap, or if one does not fit the text.
pub fn apply(text: &str, mut edits: Vec<TextEdit>) -> Option<String> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));

    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result += text.get(copied..edit.range.start)?;
        result += &edit.text;
        copied = edit.range.end;
    }
    result += text.get(copied..)?;
    Some(result)
}

/// The ranges of a text that edits have taken so far. No two of them overlap.
#[derive(Default)]
pub struct EditedRanges {
    /// The end of each range, by its start.
    ends: BTreeMap<usize, usize>,
}

impl EditedRanges {
    /// Whether a range overlaps one that is taken. Ranges that only touch do not overlap.
    pub fn overlaps(&self, range: &Range<usize>) -> bool {
        let nearest = self.ends.range(..range.end).next_back();
        nearest.is_some_and(|(_, end)| *end > range.start)
    }

    pub fn insert(&mut self, range: &Range<usize>) {
        let end = self.ends.entry(range.start).or_insert(range.end);
        *end = range.end.max(*end);
    }
}
