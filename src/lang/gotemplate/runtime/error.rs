//! The reasons why a template that parsed can fail to run.

use std::fmt;

use crate::lang::gotemplate::error::{Error, ErrorKind, Excerpt};
use crate::text::Span;
use crate::value::Text;

/// The error is boxed to keep the result of every step small.
pub type RuntimeResult<T> = Result<T, Box<RuntimeError>>;

/// A failure during execution. The evaluator adds its position with [`RuntimeError::at`].
#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    #[error("the template takes more than {limit} steps")]
    TooManySteps { limit: u64 },
    #[error("the template produces more than {} MiB of text", .limit >> 20)]
    TooMuchText { limit: usize },
    #[error("templates call each other more than {limit} levels deep")]
    CallsTooDeep { limit: usize },
    #[error("a value contains itself, or is nested more than {limit} levels deep")]
    ValueTooDeep { limit: usize },
    #[error("the JSON passed to `{function}` is nested too deeply")]
    JsonTooDeep { function: &'static str },
    #[error("the regular expression is too large")]
    PatternTooLarge,

    #[error("`{function}` needs {expected} but gets {found}")]
    WrongType {
        function: &'static str,
        expected: &'static str,
        found: TypeDescription,
    },
    #[error("`{function}` needs a string under `{key}` but gets {found}")]
    EntryNotString {
        function: &'static str,
        key: &'static str,
        found: TypeDescription,
    },
    #[error("`{function}` cannot compare {left} with {right}")]
    Incomparable {
        function: &'static str,
        left: TypeDescription,
        right: TypeDescription,
    },
    #[error("this argument must be a non-negative integer constant")]
    NotUnsignedConstant { found: TypeDescription },
    #[error("cannot read field {field} of null")]
    FieldOfNull { field: Excerpt },
    #[error("cannot read field {field} of {receiver}")]
    NoSuchField {
        field: Excerpt,
        receiver: TypeDescription,
    },
    #[error("a `range` over an integer allows only one variable")]
    TwoVariablesOverInteger,
    #[error("cannot set a key in a missing map")]
    SetInNilMap,

    #[error("variable {} is not declared", Excerpt::new(.name))]
    UndefinedVariable { name: Text },
    #[error("template {name} is not defined")]
    UndefinedTemplate { name: Excerpt },
    #[error("function {name} cannot be evaluated offline")]
    ExtraFunction { name: Excerpt },
    #[error("`nil` can only be used as an argument")]
    NilAsCommand,
    #[error("this value is not a function, so it takes no arguments")]
    ArgumentsForValue,
    #[error("field {field} is not a function, so it takes no arguments")]
    ArgumentsForField { field: Excerpt },
    #[error("the number is too large for an int")]
    NumberTooLarge,

    #[error("`{function}` {cause}")]
    Function {
        function: &'static str,
        cause: FunctionError,
    },
    /// The template called `fail`.
    #[error("{message}")]
    Fail { message: String },
}

impl RuntimeError {
    /// Converts to the error that callers see.
    pub fn at(&self, span: Span) -> Error {
        Error::new(self.kind(), span, self.to_string())
    }

    fn kind(&self) -> ErrorKind {
        match self {
            Self::TooManySteps { .. }
            | Self::TooMuchText { .. }
            | Self::CallsTooDeep { .. }
            | Self::ValueTooDeep { .. }
            | Self::JsonTooDeep { .. }
            | Self::PatternTooLarge => ErrorKind::Limit,

            Self::FieldOfNull { .. } | Self::SetInNilMap => ErrorKind::MissingValue,
            Self::Incomparable { left, right, .. } if left.is_nil || right.is_nil => {
                ErrorKind::MissingValue
            }
            Self::WrongType { found, .. }
            | Self::EntryNotString { found, .. }
            | Self::NotUnsignedConstant { found }
                if found.is_nil =>
            {
                ErrorKind::MissingValue
            }

            Self::WrongType { .. }
            | Self::EntryNotString { .. }
            | Self::NotUnsignedConstant { .. }
            | Self::Incomparable { .. }
            | Self::NoSuchField { .. }
            | Self::TwoVariablesOverInteger => ErrorKind::TypeMismatch,

            Self::UndefinedVariable { name } => ErrorKind::UndefinedVariable(name.clone()),
            Self::Fail { .. } => ErrorKind::Fail,

            Self::UndefinedTemplate { .. }
            | Self::ExtraFunction { .. }
            | Self::NilAsCommand
            | Self::ArgumentsForValue
            | Self::ArgumentsForField { .. }
            | Self::NumberTooLarge
            | Self::Function { .. } => ErrorKind::Other,
        }
    }
}

/// The reason why a function failed. Each message continues a sentence that starts with its name.
#[derive(Debug, thiserror::Error)]
pub enum FunctionError {
    #[error("takes {} but gets {given}", count_arguments(*.expected))]
    WrongArgumentCount { expected: usize, given: usize },
    #[error("takes at least {} but gets {given}", count_arguments(*.expected))]
    TooFewArguments { expected: usize, given: usize },
    #[error("takes at least one key, a default value and a map")]
    TooFewDigArguments,
    #[error("cannot be evaluated offline")]
    NotHermetic,

    #[error("divides by zero")]
    DivisionByZero,
    #[error("needs finite numbers")]
    NotFinite,
    #[error("needs a count of 0 or more but gets {count}")]
    NegativeCount { count: i64 },
    #[error("needs a minimum that is less than the maximum")]
    EmptyRandomRange,

    #[error("cannot read index {index} of a value of length {length}")]
    IndexOutOfRange { index: i128, length: usize },
    #[error("cannot slice from {start} to {end} in a list of length {length}")]
    SliceOutOfRange { start: i64, end: i64, length: usize },
    #[error("cannot slice from {start} to {end} in a string of {length} bytes")]
    SubstringOutOfRange { start: i64, end: i64, length: usize },
    #[error("cannot make chunks of size {size}")]
    InvalidChunkSize { size: i64 },
    #[error("cannot merge a map into a map of strings")]
    MergeIntoStringMap,

    /// `expected` has its article, as in "a version".
    #[error("cannot parse {text} as {expected}")]
    Unparsable {
        text: Excerpt,
        expected: &'static str,
    },
    #[error("cannot parse {text} with the date layout {layout}")]
    UnparsableDate { text: Excerpt, layout: Excerpt },
    #[error("cannot use {suffix}, which is not valid in a semantic version")]
    InvalidVersionSuffix { suffix: Excerpt },
    #[error("cannot parse the value of `userinfo`")]
    InvalidUserinfo,
    #[error("gets text that is not valid JSON")]
    InvalidJson,
    #[error("cannot convert its argument to JSON")]
    NotEncodableAsJson,

    #[error("cannot decrypt the text with this password")]
    DecryptionFailed,
    #[error("cannot derive a key")]
    KeyDerivationFailed,
    #[error("needs a {} in PEM form", .label.to_lowercase())]
    InvalidPem { label: &'static str },
    #[error("gets an invalid IP address")]
    InvalidIpAddress,
    #[error("needs base64-encoded arguments")]
    InvalidBase64,
}

impl FunctionError {
    pub fn unparsable(text: &str, expected: &'static str) -> FunctionError {
        FunctionError::Unparsable {
            text: Excerpt::new(text),
            expected,
        }
    }
}

fn count_arguments(count: usize) -> String {
    match count {
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    }
}

/// The type of a value that caused an error.
#[derive(Clone, Copy, Debug)]
pub struct TypeDescription {
    /// The name of the type with its article, such as "a string".
    pub name: &'static str,
    /// Whether the value is missing or null, which callers report apart from a wrong type.
    pub is_nil: bool,
}

impl fmt::Display for TypeDescription {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
