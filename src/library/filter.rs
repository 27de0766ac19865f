//! Narrows a request to what an external patch may see.

use serde::Serialize;

use super::class::ClusterClass;
use super::scope::{Place, Tag};
use crate::capi::patcher::filter::{self, FilterPolicy, OutOfScopeOverride, Request};
use crate::error::Error;

/// What [`ClusterClass::filter`] does with an override outside its variable's scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutOfScope {
    /// Fail with [`ErrorKind::OutOfScope`](crate::ErrorKind::OutOfScope).
    Refuse,
    /// Remove the override, and list it in [`Filtered::dropped_overrides`].
    Drop,
}

/// The result of [`ClusterClass::filter`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Filtered {
    /// The filtered request as JSON.
    pub request: String,
    /// One line for each override that was removed. No line holds a value.
    pub dropped: Vec<String>,
    /// The same overrides as typed data, in the same order.
    pub dropped_overrides: Vec<DroppedOverride>,
    /// The variables that passed unfiltered because the class does not show their tags. An
    /// extension's tags need `status.variables` or
    /// [`Options::discovered_variables`](crate::Options::discovered_variables).
    pub unknown_variables: Vec<String>,
}

/// An override that was removed from one item of a request. It holds no value, so it is safe to
/// log. A machine group with two templates has two items, and so two of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DroppedOverride {
    /// The name of the variable.
    pub variable: String,
    /// The variable's scope.
    pub scope: Vec<Tag>,
    /// The place of the item, which is outside that scope.
    pub place: Place,
    /// The `kind` in the item's `holderReference`, such as `MachineDeployment`.
    pub holder_kind: Option<String>,
    /// The `name` in the item's `holderReference`.
    pub holder_name: Option<String>,
}

impl DroppedOverride {
    fn new(dropped: OutOfScopeOverride) -> DroppedOverride {
        DroppedOverride {
            variable: dropped.variable,
            scope: Tag::all_in(&dropped.scope),
            place: Place::new(dropped.place.kind, &dropped.place.worker_class),
            holder_kind: dropped.holder.kind,
            holder_name: dropped.holder.name,
        }
    }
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

        let policy = FilterPolicy::for_patch(analyzed, patch)?;
        let dropped = policy.apply(&mut request)?;
        if out_of_scope == OutOfScope::Refuse {
            filter::require_in_scope(&dropped)?;
        }

        Ok(Filtered {
            request: request.to_json(),
            dropped: dropped.iter().map(ToString::to_string).collect(),
            dropped_overrides: dropped.into_iter().map(DroppedOverride::new).collect(),
            unknown_variables: policy.variables_with_unknown_tags(&request),
        })
    }
}
