//! The outcome of an evaluation: a value, or the reason why there is none.

use thiserror::Error;

use super::value::{CelValue, MapKey};

/// The result of one step of an evaluation.
pub(super) type Outcome<T = CelValue> = Result<T, EvalError>;

/// The reason why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum EvalError {
    /// The expression depends on [`CelValue::Unknown`].
    #[error("it depends on an unknown value")]
    Unknown,
    #[error(transparent)]
    Failed(#[from] Failure),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// The [`Budget`](super::Budget) is spent.
    #[error("evaluating it takes too many steps")]
    TooCostly,
}

/// A runtime error that Kubernetes reports too.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Failure {
    #[error("{operation} does not accept values of these types")]
    TypeMismatch { operation: String },
    #[error("it reads `{key}`, which is not set")]
    NoSuchKey { key: String },
    #[error("it adds the same key to a map twice")]
    DuplicateKey,
    #[error("\"{text}\" is not {expected}")]
    Unparsable { text: String, expected: String },
    #[error("a number overflows")]
    Overflow,
    #[error("it divides by zero")]
    DivisionByZero,
    #[error("a number is out of range")]
    NumberOutOfRange,
    #[error("a {container} index is out of range")]
    IndexOutOfRange { container: &'static str },
    #[error("it calls `{function}` on an empty list")]
    EmptyList { function: String },
    #[error("it calls `value` on an empty optional")]
    EmptyOptional,
    /// A library function rejects an operand, for a reason that only this function has.
    #[error("{reason}")]
    InvalidOperand { reason: &'static str },
}

/// Something that Kubernetes may be able to evaluate, and this evaluator cannot.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Unsupported {
    #[error("`{name}` is not known")]
    UnknownName { name: String },
    #[error("`{name}` is not supported")]
    Macro { name: String },
    #[error("protobuf message literals are not supported")]
    Message,
    #[error("a hexadecimal fraction is not supported")]
    HexadecimalFloat,
    #[error("a quantity this large or precise is not supported")]
    LargeQuantity,
    #[error("its regular expression is too large")]
    LargePattern,
}

impl EvalError {
    /// The failure of an operation whose operands have the wrong types.
    pub(super) fn mismatch(operation: &str) -> EvalError {
        EvalError::Failed(Failure::TypeMismatch {
            operation: operation.to_owned(),
        })
    }

    /// The failure of a library function that rejects an operand.
    pub(super) fn failed(reason: &'static str) -> EvalError {
        EvalError::Failed(Failure::InvalidOperand { reason })
    }

    /// The error for a variable or a function that this evaluator does not have.
    pub(super) fn unknown_name(name: &str) -> EvalError {
        EvalError::Unsupported(Unsupported::UnknownName {
            name: name.to_owned(),
        })
    }
}

/// The failure of a function that cannot parse `text`. `expected` is a noun with its article.
pub(super) fn unparsable(expected: &str, text: &str) -> EvalError {
    EvalError::Failed(Failure::Unparsable {
        text: format!("{text:.60}"),
        expected: expected.to_owned(),
    })
}

impl CelValue {
    /// The value itself, unless it is unknown, which stops the evaluation.
    pub(super) fn known(self) -> Outcome {
        match self {
            CelValue::Unknown => Err(EvalError::Unknown),
            value => Ok(value),
        }
    }

    /// The value as a map key. Only some types can be one.
    pub(super) fn to_key(&self) -> Outcome<MapKey> {
        match self {
            CelValue::Bool(flag) => Ok(MapKey::Bool(*flag)),
            CelValue::Int(number) => Ok(MapKey::Int(*number)),
            // In CEL, `1u` and `1` are the same key.
            CelValue::Uint(number) => Ok(MapKey::Int(number.cast_signed())),
            CelValue::Str(text) => Ok(MapKey::Str(text.clone())),
            _ => Err(EvalError::mismatch("a map key")),
        }
    }
}
