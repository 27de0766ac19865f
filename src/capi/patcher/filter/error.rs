//! The reasons why a request cannot be filtered.

use super::parser::ParseError;
use super::request::{ClassRef, Holder};
use crate::error::Error;
use crate::finding::Diagnostic;
use crate::text::{Location, wording};

/// The reason why a request cannot be filtered. No message holds a variable's value, so all of them
/// are safe to log.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FilterError {
    #[error("cannot read the request: {0}")]
    Malformed(#[from] ParseError),
    #[error("the request is for class `{0}`, which is not among the inputs")]
    UnknownClass(ClassRef),
    #[error("no class among the inputs has a patch `{patch}`")]
    NoClassWithPatch { patch: String },
    #[error("the request matches {count} classes that differ; pass only one of them")]
    AmbiguousClass { count: usize },
    #[error("class `{class}` has no external patch `{patch}`; it has {}", wording::list(.known))]
    UnknownPatch {
        class: String,
        patch: String,
        known: Vec<String>,
    },
    #[error("{}: {}", .0.location, .0.message())]
    InvalidTag(Diagnostic),
    #[error("{location}: the scope of `{variable}` contains a placeholder; give it a value")]
    PlaceholderInTag {
        location: Location,
        variable: String,
    },
    #[error("the class gives a scope to `{tagged}`, but the request has `{sent}`")]
    NameDiffersInCase { tagged: String, sent: String },
    #[error("cannot tell the place of the item for {0}: its `builtin` does not name one")]
    UnknownPlace(Holder),
    #[error("copying `{variable}` to each item makes the request too large")]
    TooLarge { variable: String },
}

impl FilterError {
    /// Whether the class's tags cannot be trusted, whatever the request is.
    pub fn is_about_tags(&self) -> bool {
        matches!(self, Self::InvalidTag(_) | Self::PlaceholderInTag { .. })
    }
}

impl From<FilterError> for Error {
    fn from(error: FilterError) -> Error {
        Error::input(error.to_string())
    }
}

impl From<ParseError> for Error {
    fn from(error: ParseError) -> Error {
        FilterError::Malformed(error).into()
    }
}
