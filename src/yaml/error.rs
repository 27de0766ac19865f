//! The errors of parsing YAML.

use thiserror::Error;

use crate::limits;
use crate::text::Span;

/// An error that makes a document unreadable, with the place where it was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

/// The errors that this module finds itself. Other messages come from the parser library.
#[derive(Debug, Error)]
pub enum SyntaxErrorKind {
    #[error("a tab is used for indentation, but YAML allows only spaces")]
    TabInIndentation,
    #[error("nesting is deeper than the limit of {} levels", limits::DEPTH)]
    TooDeep,
    #[error(
        "aliases expand to more than the limit of {} nodes",
        limits::ALIAS_NODES
    )]
    TooManyAliasedNodes,
    #[error("this alias is inside the anchor that it refers to")]
    RecursiveAlias,
    #[error("a key cannot be {type_name}; text that starts with `{{` needs quotes")]
    InvalidKey { type_name: &'static str },
    #[error("the value of `<<` must be a mapping or a list of mappings")]
    InvalidMerge,
}

impl SyntaxErrorKind {
    pub fn at(self, span: Span) -> SyntaxError {
        SyntaxError {
            span,
            message: self.to_string(),
        }
    }
}
