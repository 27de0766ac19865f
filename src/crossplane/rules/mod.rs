//! Crossplane's rules, one to a file.

/// An example as a diff: an XRD with the given scope, and a Composition from the end of its `mode` on.
macro_rules! example {
    ($scope:literal, $rest:literal) => {
        example!($scope, "", $rest)
    };
    ($scope:literal, $field:literal, $rest:literal) => {
        concat!(
            " apiVersion: apiextensions.crossplane.io/v2\n kind: CompositeResourceDefinition\n",
            " metadata: {name: sites.example.org}\n spec:\n   scope: ",
            $scope,
            "\n   group: example.org\n   names: {kind: Site, plural: sites}\n   versions:\n     - name: v1\n",
            "       served: true\n       referenceable: true\n",
            "       schema:\n         openAPIV3Schema:\n           properties:\n",
            "             status: {properties: {url: {type: string}}}\n",
            "             spec:\n               properties:\n                 title: {type: string}\n",
            $field,
            " ---\n apiVersion: apiextensions.crossplane.io/v1\n kind: Composition\n metadata: {name: site}\n spec:\n",
            "   compositeTypeRef: {apiVersion: example.org/v1, kind: Site}\n   mode: Pipeline",
            $rest
        )
    };
}

macro_rules! rules {
    ($($name:ident),* $(,)?) => {
        pub const RULES: &[&Rule] = &[$(&$name::RULE,)* &field_unused::RULE, &xrd_invalid::RULE];
        const CHECKS: &[fn(&AnalyzedComposition, &mut Vec<Diagnostic>)] = &[$($name::check),*];
    };
}

mod config_unreachable;
mod field_undefined;
mod field_unused;
mod input_invalid;
mod key_missing;
mod key_read_early;
mod kind_cluster_scoped;
mod namespace_overridden;
mod patch_invalid;
mod patch_set_invalid;
mod patches_ignored;
mod path_invalid;
mod pipeline_invalid;
mod subject;
mod template_invalid;
mod value_late;
mod write_lost;
pub mod xrd_invalid;
mod xrd_missing;

use rayon::prelude::*;
pub use subject::AnalyzedComposition;

use crate::finding::{Diagnostic, Extent, Rule};
use crate::front_end::Definitions;

rules![
    config_unreachable,
    field_undefined,
    input_invalid,
    key_missing,
    key_read_early,
    kind_cluster_scoped,
    namespace_overridden,
    patch_invalid,
    patch_set_invalid,
    patches_ignored,
    path_invalid,
    pipeline_invalid,
    template_invalid,
    value_late,
    write_lost,
    xrd_missing,
];

pub fn check(subjects: &[AnalyzedComposition], all: &mut Definitions) {
    for found in subjects.par_iter().map(check_one).collect::<Vec<_>>() {
        all.coverage.count(Extent::of(&found));
        all.diagnostics.extend(found);
    }
    // A field is unused only when none of the XRD's Compositions reads it.
    field_unused::check(subjects, &mut all.diagnostics);
}

fn check_one(subject: &AnalyzedComposition) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    CHECKS.iter().for_each(|check| check(subject, &mut found));
    found.sort_by(Diagnostic::order);
    // Patch sets and aliases repeat a patch, and with it the patch's faults.
    found.dedup_by(|a, b| a.order(b).is_eq());
    found
}
