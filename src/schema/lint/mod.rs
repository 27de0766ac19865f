//! Finds the problems of a schema itself: that of a ClusterClass variable, or that of a CRD.
//!
//! `walk` visits each level of the schema and calls the checks in the other modules. They all add
//! their findings to the `Linter`.

mod cost;
mod crd;
mod decoding;
mod fields;
mod keyword_tables;
mod linter;
mod position;
pub(super) mod rule_scope;
mod rules;
mod structure;
mod values;
mod walk;

#[cfg(test)]
pub(super) use cost::RULE_BUDGET;
pub use crd::list_type_error;
pub use decoding::normalize_keyword_case;
pub use fields::lint_dropped_keyword;
pub use linter::{SchemaProblem, SchemaProblemKind};
pub use rules::rule_error;
pub use walk::{lint, lint_crd};
