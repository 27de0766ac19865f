//! The scope of a kind, which decides the fields that Crossplane adds to it.

use super::kinds::GROUP;
use crate::input::Document;

/// The value of `spec.scope` in an XRD or a CRD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XrScope {
    Namespaced,
    Cluster,
    /// Cluster-scoped as in Crossplane 1, where an XR can have a claim.
    LegacyCluster,
}

/// Which of the kinds that an XRD can offer is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Composite(XrScope),
    Claim,
}

impl XrScope {
    /// Returns the scope of an XRD or a CRD, or `None` if it is a placeholder or is invalid.
    pub fn of(definition: &Document) -> Option<XrScope> {
        match definition.root.str_at(&["spec", "scope"]) {
            Some("Namespaced") => Some(XrScope::Namespaced),
            Some("Cluster") => Some(XrScope::Cluster),
            Some("LegacyCluster") => Some(XrScope::LegacyCluster),
            Some(_) => None,
            // A CRD has no default. That of an XRD depends on the XRD's own API version.
            None if definition.group() != GROUP => None,
            None if definition.api_version().ends_with("/v2") => Some(XrScope::Namespaced),
            None => Some(XrScope::LegacyCluster),
        }
    }
}
