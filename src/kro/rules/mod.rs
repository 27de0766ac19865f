//! kro's rules, one to a file.

/// An example as a diff, from the end of `spec.schema.kind` on.
macro_rules! example {
    ($rest:literal) => {
        concat!(
            " apiVersion: kro.run/v1alpha1\n kind: ResourceGraphDefinition\n metadata: {name: site}\n spec:\n",
            "   schema:\n     apiVersion: v1alpha1\n     kind: Site",
            $rest
        )
    };
}

macro_rules! rules {
    ($($name:ident),* $(,)?) => {
        pub const RULES: &[&Rule] = &[$(&$name::RULE),*];
        const CHECKS: &[fn(&Context, &mut Vec<Diagnostic>)] = &[$($name::check),*];
    };
}

mod condition_not_shared;
mod context;
mod cycle;
mod expression_invalid;
mod expression_not_bare;
mod field_undefined;
mod id_invalid;
mod input_undefined;
mod input_unused;
mod items_collide;
mod marker_invalid;
mod metadata_invalid;
mod name_out_of_scope;
mod name_undefined;
mod optional_unguarded;
mod resource_invalid;
mod shared_key_missing;
mod status_condition_invalid;
mod status_constant;
mod type_invalid;
mod type_mismatch;

use context::Context;

use super::catalogue::Catalogue;
use super::model::Definition;
use crate::finding::{Diagnostic, Rule};
use crate::graph::Graph;

// `input_unused` comes last, because it keeps quiet after some of the others' findings.
rules![
    condition_not_shared,
    cycle,
    expression_invalid,
    expression_not_bare,
    field_undefined,
    id_invalid,
    input_undefined,
    items_collide,
    marker_invalid,
    metadata_invalid,
    name_out_of_scope,
    name_undefined,
    optional_unguarded,
    resource_invalid,
    shared_key_missing,
    status_condition_invalid,
    status_constant,
    type_invalid,
    type_mismatch,
    input_unused,
];

pub fn check<'a>(
    definition: &'a Definition<'a>,
    catalogue: &'a Catalogue<'a>,
    graph: &'a Graph,
) -> Vec<Diagnostic> {
    if let Some(fragment) = resource_invalid::check_fragment(definition) {
        return vec![fragment];
    }
    let context = Context::new(definition, catalogue, graph);
    let mut found = Vec::new();
    CHECKS.iter().for_each(|check| check(&context, &mut found));
    found.sort_by(Diagnostic::order);
    // An alias repeats a value, and with it the value's faults.
    found.dedup();
    found
}

/// Advice for an expression that looks like a shell's variable.
fn literal_help(expression: &str) -> Option<String> {
    let name = expression.split([':', '-', '#', '%', '/']).next()?;
    let is_shell = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    is_shell.then(|| format!("to keep it for a shell, write `${{\"${{{expression:.60}}}\"}}`"))
}
