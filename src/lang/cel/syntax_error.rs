//! The error that the lexer and the parser return.

use thiserror::Error;

use crate::text::Span;

/// The reason why a text cannot be parsed as an expression.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{problem}")]
pub struct SyntaxError {
    pub span: Span,
    pub problem: SyntaxProblem,
}

impl SyntaxError {
    /// Whether the expression only exceeds varscope's limits, and may well be valid.
    pub fn exceeds_limits(&self) -> bool {
        self.problem == SyntaxProblem::TooLarge
    }
}

/// The problems that the lexer and the parser can find.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum SyntaxProblem {
    #[error("unexpected `{0}`")]
    UnexpectedCharacter(char),
    #[error("the number is too large")]
    NumberTooLarge,
    #[error("the string is not closed")]
    UnclosedString,
    #[error("the string has an invalid escape sequence")]
    InvalidEscape,
    #[error("expected {expected}, but found {found}")]
    UnexpectedToken { expected: String, found: String },
    #[error("`{word}` is a reserved word")]
    ReservedWord { word: String },
    #[error("the argument of `has` must be a field, as in `has(a.b)`")]
    HasWithoutField,
    #[error("`{macro_name}` needs a variable name here")]
    MacroWithoutVariable { macro_name: String },
    #[error("it is too long or nests too deeply")]
    TooLarge,
    /// Only kro has this problem, because it embeds expressions in text.
    #[error("`${{` cannot be nested inside another expression")]
    NestedExpression,
}

impl SyntaxProblem {
    /// The error for this problem at a position in the text.
    pub fn at(self, span: Span) -> SyntaxError {
        SyntaxError {
            span,
            problem: self,
        }
    }
}
