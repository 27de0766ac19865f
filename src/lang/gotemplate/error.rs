//! Why a template does not parse or does not run.

use crate::text::Span;
use crate::value::Text;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub span: Span,
    pub message: String,
    pub kind: ErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    UnknownFunction(Text),
    UndefinedVariable(Text),
    /// A bound in [`crate::limits`] was passed. Go may accept the template.
    Limit,
    /// A missing or nil value stands where a real one is needed.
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

    pub(super) fn syntax(span: Span, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Syntax, span, message)
    }
}

/// A piece of the user's text, in backticks, made to fit a one-line message.
pub(super) fn cite(text: &str) -> String {
    const LONGEST: usize = 40;
    let mut characters = text.chars().map(|character| {
        if character.is_control() {
            ' '
        } else {
            character
        }
    });
    let shown: String = characters.by_ref().take(LONGEST).collect();
    format!(
        "`{shown}{}`",
        if characters.next().is_some() {
            "..."
        } else {
            ""
        }
    )
}
