//! The errors that the type checker finds.

use thiserror::Error;

use super::cel_type::Type;
use crate::lang::cel::outcome::Failure;
use crate::text::{Span, wording};
use crate::value::Text;

/// The reason why an expression does not compile, and the part of it that is wrong.
#[derive(Debug, Error)]
#[error("{kind}")]
pub struct TypeError {
    pub span: Span,
    pub(super) kind: TypeErrorKind,
}

/// What is wrong with an expression. Each message follows a subject, such as "the rule".
#[derive(Debug, Error)]
pub(super) enum TypeErrorKind {
    #[error("reads `{name:.60}`, but only `self` and `oldSelf` are available")]
    UndeclaredVariable { name: Text },
    #[error("reads `{name:.60}`, which the schema does not declare")]
    UndeclaredField { name: Text },
    #[error("reads `{name:.60}`, which a condition does not have")]
    UnknownConditionField { name: Text },
    #[error("indexes `{container}` with `{index}`")]
    InvalidIndex { container: Type, index: Type },
    #[error("uses `{found}` where a boolean is required")]
    NotBoolean { found: Type },
    #[error("has `?` before `{found}`, which is not an optional")]
    NotOptional { found: Type },
    #[error("returns `{then}` in one branch of `? :` and `{otherwise}` in the other")]
    MixedBranches { then: Type, otherwise: Type },
    #[error("mixes `{first}` and `{second}` in one literal")]
    MixedLiteral { first: Type, second: Type },
    #[error("calls `{name:.60}`, which is not an available function{}", suggest(*.nearest))]
    UnknownFunction {
        name: Text,
        nearest: Option<&'static str>,
    },
    #[error("applies `{name}` to unsupported types: {}", wording::list(.operands))]
    NoMatchingOverload { name: Text, operands: Vec<Type> },
    #[error("calls `cel.bind`, which is not available in validation rules")]
    BindInSchema,
    #[error("applies `{name}` to the unsupported type `{found}`")]
    InvalidMacroSource { name: Text, found: Type },
    #[error("calls `{name}` with an expression of the unsupported type `{found}`")]
    InvalidMacroBody { name: Text, found: Type },
    #[error("sorts by `{key}`, which cannot be ordered")]
    UnorderedSortKey { key: Type },
    #[error("has an invalid duration; the units are `ns`, `us`, `ms`, `s`, `m` and `h`")]
    InvalidDuration,
    #[error("has an invalid timestamp")]
    InvalidTimestamp,
    #[error("has an invalid regular expression")]
    InvalidPattern,
    #[error("has a conversion that always fails: {0}")]
    FailingConversion(Failure),
    #[error("has an invalid format string")]
    InvalidFormat,
    #[error(
        "has a format string whose placeholders ({verbs}) and values ({values}) differ in number"
    )]
    FormatValueCount { verbs: usize, values: usize },
    #[error("has a format string whose `%{verb}` cannot print `{found}`")]
    FormatValueType { verb: char, found: Type },
}

impl TypeErrorKind {
    pub fn at(self, span: Span) -> TypeError {
        TypeError { span, kind: self }
    }
}

fn suggest(nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!(" (did you mean `{name}`?)"),
        None => String::new(),
    }
}
