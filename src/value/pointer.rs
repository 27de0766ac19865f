//! JSON pointers, such as `/spec/template/spec/files/-`, which are the `path` of a JSON patch.

use std::fmt;
use std::ops::Deref;

use super::{Path, Step, Text};

/// The segment that stands for the end of a list.
const END_OF_LIST: &str = "-";

/// A JSON pointer, as a list of unescaped segments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pointer(pub Vec<Text>);

impl Pointer {
    /// Converts a path to a pointer. [`Step::Any`] becomes `-`.
    pub fn from_path(path: &Path) -> Pointer {
        let segments = path.iter().map(|step| match step {
            Step::Key(key) => key.clone(),
            Step::Index(index) => index.to_string().into(),
            Step::Any => END_OF_LIST.into(),
        });
        Pointer(segments.collect())
    }

    /// Parses a pointer. Anything before the first `/` is ignored.
    pub fn parse(text: &str) -> Pointer {
        Pointer(text.split('/').skip(1).map(unescape).collect())
    }

    /// Returns the first `length` segments.
    pub fn prefix(&self, length: usize) -> Pointer {
        Pointer(self.iter().take(length).cloned().collect())
    }

    /// Whether the pointer ends in a list position, where `add` inserts instead of replacing.
    pub fn is_insertion(&self) -> bool {
        self.last().is_some_and(|last| is_list_position(last))
    }

    /// Whether one of the two pointers can be a prefix of the other.
    ///
    /// All positions in a list count as equal, because an insertion shifts the items after it.
    pub fn overlaps(&self, other: &Pointer) -> bool {
        self.iter().zip(other.iter()).all(|(left, right)| {
            left == right || (is_list_position(left) && is_list_position(right))
        })
    }

    /// Returns this pointer with every list position replaced by `-`.
    pub fn without_list_positions(&self) -> Pointer {
        let mut segments = self.0.clone();
        for segment in &mut segments {
            if is_list_position(segment) {
                *segment = END_OF_LIST.into();
            }
        }
        Pointer(segments)
    }
}

fn is_list_position(segment: &str) -> bool {
    segment == END_OF_LIST || segment.parse::<i64>().is_ok()
}

fn unescape(segment: &str) -> Text {
    if !segment.contains('~') {
        return segment.into();
    }
    // The order matters: `~01` stands for `~1`, not for `/`.
    segment.replace("~1", "/").replace("~0", "~").into()
}

impl Deref for Pointer {
    type Target = [Text];

    fn deref(&self) -> &[Text] {
        &self.0
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for segment in self.iter() {
            formatter.write_str("/")?;
            if segment.contains(['~', '/']) {
                formatter.write_str(&segment.replace('~', "~0").replace('/', "~1"))?;
            } else {
                formatter.write_str(segment)?;
            }
        }
        Ok(())
    }
}
