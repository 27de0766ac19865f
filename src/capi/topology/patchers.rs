//! The engine's interface to external patches. `capi::patcher` implements it.

use super::context::Topology;
use super::item::Item;
use super::problem::PatcherError;

/// Runs the external patches of a class. `patch` is an index into the class's patches.
pub trait Patchers: Sync {
    /// Whether there is a patcher for the patch with this name.
    fn serves(&self, patch: &str) -> bool;

    /// Calls the GeneratePatches hook of a patch and applies the response to the items. Returns
    /// `Ok(false)` if the patch has no patcher.
    fn generate(
        &self,
        topology: Topology,
        patch: usize,
        items: &mut [Item],
    ) -> Result<bool, PatcherError>;

    /// Calls the ValidateTopology hook of a patch, if the patch has a patcher.
    fn validate(
        &self,
        topology: Topology,
        patch: usize,
        items: &[Item],
    ) -> Result<(), PatcherError>;
}
