//! Whether the strings of a document can have placeholders.
//!
//! In a file, `${HOME}` is a value that another tool fills in. In an object from an API server, it
//! is plain text. Code that can meet such an object asks the object's [`TextMode`], and not
//! the functions of [`placeholder`]. Otherwise anyone could pass a webhook by writing `${X}`.

use super::{Value, placeholder};

/// How the strings of a document are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TextMode {
    /// The document is in a file, so a string with a placeholder is an unknown value.
    #[default]
    Placeholders,
    /// The document comes from an API server, so every string is final.
    Literal,
}

impl TextMode {
    pub fn allows_placeholders(self) -> bool {
        self == TextMode::Placeholders
    }

    /// Whether any part of a text is unknown.
    pub fn has_placeholder(self, text: &str) -> bool {
        self.allows_placeholders() && placeholder::occurs_in(text)
    }

    /// Whether a value is a string with an unknown part, and so may turn out to have any type.
    pub fn is_placeholder(self, value: &Value) -> bool {
        value
            .as_str()
            .is_some_and(|text| self.has_placeholder(text))
    }

    /// Whether a value is, or contains, a string with an unknown part.
    pub fn contains_placeholder(self, value: &Value) -> bool {
        self.allows_placeholders() && placeholder::occurs_within(value)
    }

    /// Whether some values for the placeholders could make two texts equal.
    pub fn may_equal(self, left: &str, right: &str) -> bool {
        match self {
            TextMode::Placeholders => placeholder::may_equal(left, right),
            TextMode::Literal => left == right,
        }
    }

    /// Whether two texts are equal whatever values their placeholders get.
    pub fn always_equal(self, left: &str, right: &str) -> bool {
        match self {
            TextMode::Placeholders => placeholder::always_equal(left, right),
            TextMode::Literal => left == right,
        }
    }

    /// Whether two values are equal whatever values their placeholders get.
    pub fn values_always_equal(self, left: &Value, right: &Value) -> bool {
        match self {
            TextMode::Placeholders => placeholder::values_always_equal(left, right),
            TextMode::Literal => left == right,
        }
    }
}
