//! How the caller tells the analysis what it knows about the data.

use crate::lang::gotemplate::Type;
use crate::value::{Path, Text};

/// The data that a template runs on, as far as it is known.
pub trait KnownData {
    fn facts(&self, path: &Path) -> Facts;

    /// Returns all the keys that the map at `path` can have, if they are known.
    fn keys(&self, path: &Path) -> Option<Vec<Text>>;
}

/// What is known about one part of the data.
pub struct Facts {
    /// The type that it has when it is present. `Type::Any` if that is not fixed.
    pub kind: Type,
    /// `None` if it can be either present or absent.
    pub is_present: Option<bool>,
    /// Whether an `if` always treats it as true.
    pub is_true: bool,
    /// Its value, if it is a known string.
    pub text: Option<Text>,
    /// Whether a template can learn from it which kind of data it runs on. A test of such a value
    /// may have a fixed outcome, even if the analysis cannot find it.
    pub is_distinctive: bool,
}
