//! The reasons why a template can fail to parse.

use crate::lang::gotemplate::error::{Error, ErrorKind, Excerpt};
use crate::text::Span;
use crate::value::Text;

/// A failure to parse. The lexer or the parser adds its position with [`SyntaxError::at`].
#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error("the comment is never closed")]
    UnclosedComment,
    #[error("{delimiter} must come directly after `*/`")]
    TextAfterComment { delimiter: Excerpt },
    #[error("the action is never closed with {delimiter}")]
    UnclosedAction { delimiter: Excerpt },
    #[error("the quote is never closed")]
    UnclosedQuote,
    #[error("unexpected `{}` in an action", .character.escape_debug())]
    UnexpectedCharacter { character: char },
    #[error("a name cannot contain `-`; use `index` to read such a key")]
    DashInName,
    #[error("single quotes are for one character; use double quotes for a string")]
    InvalidCharacterLiteral,
    #[error("{literal} is not a valid number")]
    InvalidNumber { literal: Excerpt },
    #[error("the string has a backslash escape that is not valid in Go")]
    InvalidEscape,

    #[error("expected {expected}, found {found}")]
    UnexpectedToken {
        expected: &'static str,
        found: Excerpt,
    },
    #[error("{keyword} has no matching `if`, `with` or `range`")]
    UnmatchedKeyword { keyword: Excerpt },
    #[error("{keyword} is outside any `range`")]
    OutsideRange { keyword: Excerpt },
    #[error("{keyword} has no `end`")]
    MissingEnd { keyword: Excerpt },
    #[error("`define` is allowed only at the top level")]
    NestedDefine,
    #[error("template {name} is defined twice")]
    DuplicateDefinition { name: Excerpt },
    #[error("too many variables: `range` can set two, and any other action only one")]
    TooManyVariables,
    #[error("cannot pipe into {operand}")]
    PipeIntoConstant { operand: Excerpt },
    #[error("a field cannot follow {operand}")]
    FieldOfConstant { operand: Excerpt },
    #[error("the parenthesis is never closed")]
    UnclosedParenthesis,

    #[error("variable {} is not declared", Excerpt::new(.name))]
    UndefinedVariable { name: Text },
    #[error("function {} is not defined", Excerpt::new(.name))]
    UndefinedFunction { name: Text },
    #[error("function `{name}` is not available: it is not one of sprig's hermetic functions")]
    NonHermeticFunction { name: Text },
    #[error(
        "function {} is not built into Go, and sprig functions are not available here",
        Excerpt::new(.name)
    )]
    NotBuiltinFunction { name: Text },

    #[error("the template is nested more than {limit} levels deep")]
    TooDeep { limit: usize },
}

impl SyntaxError {
    /// Converts to the error that callers see.
    pub fn at(&self, span: Span) -> Error {
        let kind = match self {
            Self::UndefinedVariable { name } => ErrorKind::UndefinedVariable(name.clone()),
            Self::UndefinedFunction { name }
            | Self::NonHermeticFunction { name }
            | Self::NotBuiltinFunction { name } => ErrorKind::UnknownFunction(name.clone()),
            Self::TooDeep { .. } => ErrorKind::Limit,
            _ => ErrorKind::Syntax,
        };
        Error::new(kind, span, self.to_string())
    }
}
