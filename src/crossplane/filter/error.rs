//! The reasons why a request cannot be trimmed.

use thiserror::Error;

use crate::text::wording;

#[derive(Debug, Error)]
pub enum FilterError {
    #[error("cannot read the request: {reason}")]
    TooDeep { reason: String },
    #[error("cannot read the request: {}", without_values(.0))]
    InvalidJson(#[from] serde_json::Error),
    #[error(
        "cannot read the request: it is not a RunFunctionRequest, which has \
         `observed.composite.resource`"
    )]
    NoComposite,
    #[error("cannot read the request: in `observed.composite.resource`, {}", without_values(.0))]
    InvalidComposite(serde_json::Error),
    #[error(
        "the request is for a `{kind}` of `{api_version}`, and no Composition of that type has a \
         step `{step}`"
    )]
    NoComposition {
        api_version: String,
        kind: String,
        step: String,
    },
    #[error(
        "the request is for the Composition `{requested}`, but the step `{step}` is in {}",
        wording::list(.candidates.iter().map(String::as_str))
    )]
    OtherComposition {
        requested: String,
        step: String,
        /// The Compositions for the XR's type that have the step.
        candidates: Vec<String>,
    },
}

/// Describes a JSON error. serde quotes a misplaced string in its message, and that string may be a
/// secret.
fn without_values(error: &serde_json::Error) -> String {
    let message = error.to_string();
    if !message.contains('"') {
        return message;
    }
    format!(
        "unexpected string at line {} column {}",
        error.line(),
        error.column()
    )
}
