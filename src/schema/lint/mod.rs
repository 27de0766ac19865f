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
pub use crd::list_fault;
pub use decoding::with_proper_case;
pub use fields::lint_dropped;
pub use linter::{FaultKind, SchemaFault};
pub use rules::rule_fault;
pub use walk::{lint, lint_crd};
