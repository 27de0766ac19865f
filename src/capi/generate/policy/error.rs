//! The reasons why a class cannot be turned into a policy.

use crate::error::Error;
use crate::text::Location;

/// Why no policy was generated.
///
/// The API server only sees real names, so a placeholder in a policy would match nothing.
#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("{location}: the class name `{name}` contains a placeholder; use `--set`")]
    PlaceholderInClassName {
        location: Box<Location>,
        name: String,
    },

    #[error("{location}: the class name `{name}` is not a valid Kubernetes name")]
    InvalidClassName {
        location: Box<Location>,
        name: String,
    },

    #[error("{location}: the namespace `{namespace}` contains a placeholder; pass `--namespace`")]
    PlaceholderInNamespace {
        location: Box<Location>,
        namespace: String,
    },

    #[error("{location}: the namespace `{namespace}` is not a valid Kubernetes name")]
    InvalidNamespace {
        location: Box<Location>,
        namespace: String,
    },

    /// The class's scopes annotation, or its whole list of variables, contains a placeholder.
    #[error("{location}: a placeholder hides the scopes of this class; use `--set`")]
    PlaceholderInScopes { location: Box<Location> },

    #[error("{location}: the variable name `{name}` contains a placeholder; use `--set`")]
    PlaceholderInVariableName {
        location: Box<Location>,
        name: String,
    },

    #[error("{location}: the scope of `{variable}` contains a placeholder; use `--set`")]
    PlaceholderInScope {
        location: Box<Location>,
        variable: String,
    },

    #[error(
        "{location}: class `{class}` has too many scopes for a policy: the expression `{table}` \
         has {length} characters, but the API server accepts at most {limit}"
    )]
    TableTooLarge {
        location: Box<Location>,
        class: String,
        table: String,
        length: usize,
        limit: usize,
    },
}

impl From<PolicyError> for Error {
    fn from(error: PolicyError) -> Error {
        Error::input(error.to_string())
    }
}
