//! Narrows a request to what an external patch may see.

use super::class::ClusterClass;
use crate::capi::patcher::filter::{self, Allowance, Request};
use crate::error::Error;

/// What [`ClusterClass::filter`] does with an override outside its variable's scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutOfScope {
    /// Fail with [`ErrorKind::OutOfScope`](crate::ErrorKind::OutOfScope).
    Refuse,
    /// Remove the override, and list it in [`Filtered::dropped`].
    Drop,
}

/// The result of [`ClusterClass::filter`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Filtered {
    /// The filtered request as JSON.
    pub request: String,
    /// One line for each override that was removed. No line holds a value.
    pub dropped: Vec<String>,
}

impl ClusterClass {
    /// Narrows a GeneratePatches or ValidateTopology request for the external patch named `patch`,
    /// so that each template gets only the variables in its scope. Everything else in the request
    /// is unchanged.
    pub fn filter(
        &self,
        patch: &str,
        request: &str,
        out_of_scope: OutOfScope,
    ) -> Result<Filtered, Error> {
        let mut request = Request::parse(request)?;
        // This fails if the request names another class.
        let analyzed = filter::class_for(&self.analysis.classes, patch, &request)?;

        let policy = Allowance::for_patch(analyzed, patch)?;
        let dropped = policy.apply(&mut request)?;
        if out_of_scope == OutOfScope::Refuse {
            filter::require_in_scope(&dropped)?;
        }

        Ok(Filtered {
            request: request.to_json(),
            dropped: dropped.iter().map(ToString::to_string).collect(),
        })
    }
}
