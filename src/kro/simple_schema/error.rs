//! The errors in a SimpleSchema. Text from the input is cut at 60 characters in their messages.

use thiserror::Error;

use crate::text::Span;
use crate::value::Text;
use crate::yaml::Node;

/// kro's own limit on how many `[]` and `map[string]` one type may have.
pub const MAX_TYPE_NESTING: usize = 16;

/// An error in the declaration of an input or a custom type, with its position.
pub struct SchemaError<'a> {
    pub node: &'a Node,
    /// The part of the node's text that is wrong, or `None` for all of it.
    pub span: Option<Span>,
    pub kind: ErrorKind,
}

/// What is wrong with a declaration: its type, or one of its markers.
#[derive(Debug)]
pub enum ErrorKind {
    Type(TypeError),
    Marker(MarkerError),
}

/// An error in the part of a declaration before the `|`.
#[derive(Debug, Error)]
pub enum TypeError {
    #[error("`spec` must be a mapping")]
    SpecIsNotMapping,
    #[error("a field must be a type or a mapping, but this is {actual}")]
    NotDeclaration { actual: &'static str },
    #[error("a type can be nested at most {MAX_TYPE_NESTING} levels deep")]
    TooDeep,
    #[error("the type name is missing")]
    Missing,
    #[error("the keys of a map must be of type `string`")]
    MapKeyIsNotString,
    #[error("the type `{name}` contains itself")]
    Recursive { name: Text },
    #[error("unknown type `{name}`")]
    Unknown { name: Text },
}

/// An error in the markers of a declaration.
#[derive(Debug, Error)]
pub enum MarkerError {
    #[error(transparent)]
    Syntax(SyntaxError),
    #[error("unknown marker `{key:.60}`")]
    Unknown { key: String },
    #[error("`{key}` {error}")]
    Value { key: String, error: ValueError },
    #[error("`listMapKey` needs `listType=map`")]
    KeyWithoutMapList,
    #[error(
        "an item has a field that is immutable or reads `oldSelf`, so the list needs `listType=map`"
    )]
    OldSelfWithoutMapList,
    /// The API server rejects the list type for these items.
    #[error("{reason}")]
    ListType { reason: String },
    /// The API server rejects the CEL rule of a `validation`.
    #[error("the rule {reason}")]
    Rule { reason: String },
    /// The default parses, but violates another marker.
    #[error("{reason}")]
    Default { reason: String },
}

/// The reason why the markers cannot be split into keys and values.
#[derive(Debug, Error)]
pub enum SyntaxError {
    #[error("no marker follows the `|`")]
    NoMarkers,
    #[error("unexpected whitespace after the last marker")]
    TrailingSpace,
    #[error("`{text:.60}` is not of the form `key=value`")]
    NotKeyValue { text: String },
    #[error("unexpected whitespace after `{key}=`")]
    SpaceBeforeValue { key: String },
    #[error("this marker has a closing bracket with no opening bracket")]
    UnopenedBracket,
    #[error("a bracket in this marker is not closed")]
    UnclosedBracket,
    #[error("a quote in this marker is not closed")]
    UnclosedQuote,
}

/// The reason why a marker's value is rejected. Its message follows the marker's key.
#[derive(Debug, Error)]
pub enum ValueError {
    #[error("must be {expected}, but is `{text:.60}`")]
    Unexpected {
        expected: &'static str,
        text: String,
    },
    #[error(
        "is copied unchanged into a JSON string, so its quotes and backslashes \
             must be escaped again"
    )]
    NotJsonString,
    #[error("is empty")]
    Empty,
    #[error("has an empty value")]
    EmptyChoice,
    #[error("is not a valid regular expression: {reason}")]
    Pattern { reason: &'static str },
    #[error("does not parse: {reason}")]
    Cel { reason: String },
    #[error("repeats {key}")]
    RepeatedKey { key: String },
    #[error("conflicts with the list type `{earlier}`")]
    ConflictingListType { earlier: Text },
    #[error("applies only to {types}")]
    WrongFieldType { types: &'static str },
}

/// A [`MarkerError`] with its position in the text of the declaration.
pub struct SpannedError {
    pub span: Span,
    pub error: MarkerError,
}

impl MarkerError {
    pub(super) fn at(self, span: Span) -> SpannedError {
        SpannedError { span, error: self }
    }
}

impl SyntaxError {
    pub(super) fn at(self, span: Span) -> SpannedError {
        MarkerError::Syntax(self).at(span)
    }
}
