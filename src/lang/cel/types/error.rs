//! The errors that the type checker finds.

use thiserror::Error;

use super::cel_type::Type;
use crate::lang::cel::eval::Failure;
use crate::text::{Span, wording};
use crate::value::Text;

/// The reason why an expression does not compile, and the part of it that is wrong.
#[derive(Debug, Error)]
#[error("{kind}")]
pub(super) struct TypeError {
    pub span: Span,
    pub kind: TypeErrorKind,
}

/// What is wrong with an expression. Each message follows a subject, such as "the rule".
#[derive(Debug, Error)]
pub(super) enum TypeErrorKind {
    #[error("reads `{name:.60}`, but has only `self` and `oldSelf`")]
    UndeclaredVariable { name: Text },
    #[error("reads `{name:.60}`, which the schema does not declare")]
    UndeclaredField { name: Text },
    #[error("reads `{name:.60}`, which a condition does not have")]
    UnknownConditionField { name: Text },
    #[error("indexes `{container}` with `{index}`")]
    InvalidIndex { container: Type, index: Type },
    #[error("has `{found}` where it needs a boolean")]
    NotBoolean { found: Type },
    #[error("has `?` before `{found}`, which is no optional")]
    NotOptional { found: Type },
    #[error("gives `{then}` in one arm of `? :` and `{otherwise}` in the other")]
    MixedBranches { then: Type, otherwise: Type },
    #[error("mixes `{first}` and `{second}` in one literal")]
    MixedLiteral { first: Type, second: Type },
    #[error("calls `{name:.60}`, which does not exist here{}", suggest(*.nearest))]
    UnknownFunction {
        name: Text,
        nearest: Option<&'static str>,
    },
    #[error("applies `{name}` to {}, which it does not take", wording::list(.operands))]
    NoMatchingOverload { name: Text, operands: Vec<Type> },
    #[error("calls `cel.bind`, which the rules of a schema do not have")]
    BindInSchema,
    #[error("applies `{name}` to `{found}`, which it does not take")]
    InvalidMacroSource { name: Text, found: Type },
    #[error("gives `{name}` a body of type `{found}`, which it does not take")]
    InvalidMacroBody { name: Text, found: Type },
    #[error("sorts by `{key}`, which has no order")]
    UnorderedSortKey { key: Type },
    #[error("has a duration that is not valid; its units go from `ns` to `h`")]
    InvalidDuration,
    #[error("has a timestamp that is not valid")]
    InvalidTimestamp,
    #[error("has a pattern that is not valid")]
    InvalidPattern,
    #[error("has a conversion that always fails: {0}")]
    FailingConversion(Failure),
    #[error("has a format that is not valid")]
    InvalidFormat,
    #[error("has a format that takes {verbs} of its {values} values")]
    FormatValueCount { verbs: usize, values: usize },
    #[error("has a format whose `%{verb}` cannot print `{found}`")]
    FormatValueType { verb: char, found: Type },
}

impl TypeErrorKind {
    pub fn at(self, span: Span) -> TypeError {
        TypeError { span, kind: self }
    }
}

fn suggest(nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!(" (the nearest is `{name}`)"),
        None => String::new(),
    }
}
