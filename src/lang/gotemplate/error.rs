//! The error that callers see when a template does not parse or does not run.
//!
//! The causes and their messages are listed in `syntax/error.rs` and `runtime/error.rs`.

use std::fmt;

use crate::text::Span;
use crate::value::Text;

/// A failure to parse or to execute a template, with its position in the template's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub span: Span,
    /// The text for people to read. Code looks at `kind`.
    pub message: String,
    pub kind: ErrorKind,
}

/// The classes of error that callers handle differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    UnknownFunction(Text),
    UndefinedVariable(Text),
    /// The template exceeds one of the [`crate::limits`]. Go may accept it.
    Limit,
    /// A missing or nil value is used where a real one is needed.
    MissingValue,
    /// A value has the wrong type, or two values cannot be compared.
    TypeMismatch,
    /// The template called `fail`. The message is its argument.
    Fail,
    Other,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Error {
        Error {
            span,
            message: message.into(),
            kind,
        }
    }
}

/// A piece of the user's text, shortened to fit a one-line message. It displays in backticks.
#[derive(Debug)]
pub struct Excerpt(String);

impl Excerpt {
    const MAX_CHARACTERS: usize = 40;

    pub fn new(text: &str) -> Excerpt {
        let mut shown = String::new();

        for (index, character) in text.chars().enumerate() {
            if index == Self::MAX_CHARACTERS {
                shown.push_str("...");
                break;
            }
            shown.push(if character.is_control() {
                ' '
            } else {
                character
            });
        }
        Excerpt(shown)
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.0)
    }
}
