//! The reasons why a class cannot be turned into a policy.

use crate::error::Error;
use crate::text::Location;

/// Why no policy was generated.
///
/// The API server only sees real names, so a placeholder in a policy would match nothing.
#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("{location}: the class's name `{name}` is not known; fill it in with `--set`")]
    PlaceholderInClassName {
        location: Box<Location>,
        name: String,
    },

    #[error("{location}: the class's name `{name}` is not a valid Kubernetes name")]
    InvalidClassName {
        location: Box<Location>,
        name: String,
    },

    #[error("{location}: the class's namespace `{namespace}` is not known; pass `--namespace`")]
    PlaceholderInNamespace {
        location: Box<Location>,
        namespace: String,
    },

    #[error("{location}: the class's namespace `{namespace}` is not a valid Kubernetes name")]
    InvalidNamespace {
        location: Box<Location>,
        namespace: String,
    },

    /// The class's scopes annotation, or its whole list of variables, contains a placeholder.
    #[error("{location}: a scope is not known; fill in its placeholder with `--set`")]
    PlaceholderInScopes { location: Box<Location> },

    #[error("{location}: the name `{name}` is not known; fill in its placeholder with `--set`")]
    PlaceholderInVariableName {
        location: Box<Location>,
        name: String,
    },

    #[error(
        "{location}: the scope of `{variable}` is not known; fill in its placeholder with `--set`"
    )]
    PlaceholderInScope {
        location: Box<Location>,
        variable: String,
    },

    #[error(
        "{location}: the scopes of class `{class}` do not fit a policy: its table `{table}` has \
         {length} characters, and the API server takes {limit}"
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
