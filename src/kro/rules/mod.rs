//! kro's rules, one in each file with its explanation.

mod condition_not_shared;
mod context;
mod cycle;
mod example;
mod expression_invalid;
mod expression_not_bare;
mod field_undefined;
mod id_invalid;
mod inclusion;
mod input_undefined;
mod input_unused;
mod items_collide;
mod marker_invalid;
mod metadata_invalid;
mod name_out_of_scope;
mod name_undefined;
mod not_checked;
mod optional_unguarded;
mod resource_invalid;
mod shared_key_missing;
mod shell_variable;
mod status_condition_invalid;
mod status_constant;
mod type_invalid;
mod type_mismatch;

use context::{Check, Context};

use super::catalog::Catalog;
use super::definition::Definition;
use crate::finding::Diagnostic;
use crate::graph::Graph;

/// All of kro's rules, in the order of the reference.
pub static CHECKS: &[Check] = &[
    condition_not_shared::CHECK,
    cycle::CHECK,
    expression_invalid::CHECK,
    expression_not_bare::CHECK,
    field_undefined::CHECK,
    id_invalid::CHECK,
    input_undefined::CHECK,
    items_collide::CHECK,
    marker_invalid::CHECK,
    metadata_invalid::CHECK,
    name_out_of_scope::CHECK,
    name_undefined::CHECK,
    not_checked::CHECK,
    optional_unguarded::CHECK,
    resource_invalid::CHECK,
    shared_key_missing::CHECK,
    status_condition_invalid::CHECK,
    status_constant::CHECK,
    type_invalid::CHECK,
    type_mismatch::CHECK,
    input_unused::CHECK,
];

/// Runs every rule on one definition.
pub fn check<'a>(
    definition: &'a Definition<'a>,
    catalog: &'a Catalog<'a>,
    graph: &'a Graph,
) -> Vec<Diagnostic> {
    if let Some(finding) = resource_invalid::check_has_schema(definition) {
        return vec![finding];
    }

    let context = Context::new(definition, catalog, graph);
    let mut findings = Vec::new();
    for check in CHECKS {
        (check.hook)(&context, &mut findings);
    }

    // A YAML alias repeats a value, and with it the value's findings.
    findings.sort_by(Diagnostic::order);
    findings.dedup();
    findings
}
