//! Crossplane's rules, one in each file with its explanation.

mod advice;
mod check;
mod config_unreachable;
mod connection_key_dropped;
mod example;
mod field_undefined;
mod field_unused;
mod input_invalid;
mod key_missing;
mod key_read_early;
mod kind_cluster_scoped;
mod map_incomplete;
mod name_duplicate;
mod namespace_overridden;
mod not_checked;
mod patch_invalid;
mod patch_set_invalid;
mod patches_ignored;
mod path_invalid;
mod pipeline_invalid;
mod resource_invalid;
mod template_invalid;
mod type_mismatch;
mod value_late;
mod write_lost;
mod xrd_invalid;
mod xrd_missing;

use check::{Check, Hook, XrdFindings};

use super::analyzed::AnalyzedComposition;
use crate::finding::Diagnostic;
use crate::input::Document;

/// All of Crossplane's rules, in the order of the reference.
pub static CHECKS: &[Check] = &[
    config_unreachable::CHECK,
    connection_key_dropped::CHECK,
    field_undefined::CHECK,
    input_invalid::CHECK,
    key_missing::CHECK,
    key_read_early::CHECK,
    kind_cluster_scoped::CHECK,
    map_incomplete::CHECK,
    name_duplicate::CHECK,
    namespace_overridden::CHECK,
    not_checked::CHECK,
    patch_invalid::CHECK,
    patch_set_invalid::CHECK,
    patches_ignored::CHECK,
    path_invalid::CHECK,
    pipeline_invalid::CHECK,
    resource_invalid::CHECK,
    template_invalid::CHECK,
    type_mismatch::CHECK,
    value_late::CHECK,
    write_lost::CHECK,
    xrd_missing::CHECK,
    field_unused::CHECK,
    xrd_invalid::CHECK,
];

/// Runs the rules for one XRD.
pub fn check_xrd(xrd: &Document) -> XrdFindings {
    let mut findings = XrdFindings::default();
    for check in CHECKS {
        if let Hook::Xrd(hook) = check.hook {
            hook(xrd, &mut findings);
        }
    }
    // An XR and its claim share most of their schema, and with it their findings.
    remove_duplicates(&mut findings.diagnostics);
    findings
}

/// Runs the rules for one Composition.
pub fn check_composition(analyzed: &AnalyzedComposition) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for check in CHECKS {
        if let Hook::Composition(hook) = check.hook {
            hook(analyzed, &mut findings);
        }
    }
    // Patch sets and YAML aliases repeat a patch, and with it the patch's findings.
    remove_duplicates(&mut findings);
    findings
}

/// Runs the rules that need to see all the Compositions at once.
pub fn check_all_compositions(compositions: &[AnalyzedComposition]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for check in CHECKS {
        if let Hook::AllCompositions(hook) = check.hook {
            hook(compositions, &mut findings);
        }
    }
    findings
}

fn remove_duplicates(findings: &mut Vec<Diagnostic>) {
    findings.sort_by(Diagnostic::order);
    findings.dedup_by(|finding, previous| finding.order(previous).is_eq());
}
