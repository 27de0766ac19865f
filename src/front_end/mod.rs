//! What kro and Crossplane have in common. Each is a *front end*: it finds its own kinds among the
//! inputs, checks them, and adds the results to the analysis that every command prints.

mod check;
mod definitions;
mod gaps;
mod usage;
mod validation;

pub use check::{Check, rules_of};
pub use definitions::{DeclaredApi, FrontEndResults};
pub use gaps::{Gap, report_gaps};
pub use usage::{infer_scopes, rebase};
pub use validation::{ValidationError, is_obvious_typo, validate_part};

use crate::finding::Rule;
use crate::input::Index;

/// A system other than Cluster API whose definitions varscope can check.
pub trait FrontEnd: Sync {
    /// Returns the title of the front end's page in the rule reference.
    fn title(&self) -> &'static str;

    /// Returns the front end's rules, in the order of the rule reference.
    fn rules(&self) -> Vec<&'static Rule>;

    /// Checks the front end's own kinds among the inputs, and adds the results to `definitions`.
    fn analyze(&self, index: &Index, definitions: &mut FrontEndResults);
}
