//! The settings of a reconciler.

use crate::capi::topology::Patchers;
use crate::finding::{Diagnostic, Suppressions};

/// How Clusters are reconciled.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The user's ignore comments and rule levels. A rejection that they hide or lower does not
    /// keep a Cluster from being rendered.
    pub suppressions: &'a dyn Suppressions,
    pub patchers: Option<&'a dyn Patchers>,
    /// Whether results are cached for Clusters with the same values. The output is the same.
    pub use_cache: bool,
    /// Whether each patched template comes with a log of the writes to it.
    pub record_trace: bool,
    /// Stops before the patch with this index, which gives the templates that the controller sends
    /// to that patch's extension.
    pub before_patch: Option<usize>,
}

impl<'a> Options<'a> {
    pub fn new(suppressions: &'a dyn Suppressions) -> Options<'a> {
        Options {
            suppressions,
            patchers: None,
            use_cache: true,
            record_trace: false,
            before_patch: None,
        }
    }

    /// Applies ignore comments and rule levels. Every finding of `reconcile` and `check` passes
    /// through here exactly once.
    pub fn apply_suppressions(&self, findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
        findings
            .into_iter()
            .filter_map(|finding| self.suppressions.apply(finding))
            .collect()
    }

    /// Whether there is a patcher for the external patch with this name.
    pub fn has_patcher(&self, patch: &str) -> bool {
        self.patchers.is_some_and(|patchers| patchers.serves(patch))
    }
}
