//! The reasons why the proxy cannot filter a request.

use super::metrics::UpstreamFailure;
use crate::capi::patcher::filter::{ClassRef, FilterError};
use crate::capi::patcher::protocol::Failure;
use crate::http::body::BodyError;

/// The reason why the proxy cannot filter a request. No message holds a variable's value.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("this API version of the hook is not supported")]
    UnknownVersion,
    #[error("the request is not UTF-8")]
    NotUtf8,
    #[error(transparent)]
    Filter(#[from] FilterError),
    #[error("after filtering, {0}")]
    FilteredBody(#[from] BodyError),

    #[error("the request's `builtin` names no class")]
    NoClassNamed,
    #[error("class `{0}` is not among the class files")]
    UnknownClass(ClassRef),
    #[error("several classes in the class files match `{0}`")]
    AmbiguousClass(ClassRef),
    #[error("no patch of class `{class}` has this handler")]
    UnknownHandler { class: String },

    #[error("the extension {0}")]
    Discovery(#[from] Failure),
    #[error("the extension gives `{variable}` an invalid scope")]
    InvalidScope { variable: String },
    #[error("in the extension's variable `{variable}`, {explanation}")]
    LostTag {
        variable: String,
        explanation: String,
    },
}

impl RequestError {
    /// Returns the kind of outage, if the tags are missing only because the extension is down.
    pub fn outage(&self) -> Option<UpstreamFailure> {
        let RequestError::Discovery(failure) = self else {
            return None;
        };
        match failure {
            Failure::TimedOut { .. } => Some(UpstreamFailure::Timeout),
            Failure::Unreachable { .. } => Some(UpstreamFailure::Error),
            // A 404 is no outage: it means that `--discover` names the wrong handler. Under
            // `failurePolicy: Ignore`, that mistake would silently turn the patch off.
            Failure::HttpStatus { status: 500.., .. } => Some(UpstreamFailure::Error),
            _ => None,
        }
    }

    /// Returns a text that is the same whenever this error recurs, by which the log is throttled.
    pub fn log_key(&self) -> String {
        match self {
            // The name of a holder is generated, and can differ on every reconcile.
            RequestError::Filter(FilterError::UnknownPlace(holder)) => {
                format!("unknown place of {:?}", holder.kind)
            }
            _ => self.to_string(),
        }
    }
}
