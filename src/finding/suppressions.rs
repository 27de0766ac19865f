//! The interface through which checks apply the user's choices, which `analysis` implements.

use super::diagnostic::Diagnostic;
use super::secrets::Secrets;

/// The user's ignore comments and rule levels.
pub(crate) trait Suppressions: Sync {
    /// Returns a finding as the user will see it, or `None` if it is hidden.
    fn apply(&self, finding: Diagnostic) -> Option<Diagnostic>;

    /// The values that are masked in the findings that remain.
    fn secrets(&self) -> &Secrets;
}
