//! The rules for Cluster API. Each rule is one file, which also holds its explanation.
//!
//! A rule registers hooks through a [`Check`]. Hooks read the model and return findings: they
//! never print or parse. `reconcile` runs the hooks for Clusters, and this module runs the others.

pub mod admission;
mod check;
mod cluster_context;
pub mod coverage;
mod finding_groups;
mod nodes;
mod provider_table;
pub mod reads;
mod render_failure;
pub mod rendering;
pub mod scopes;
pub mod tags;
pub mod versions;

pub use check::{Check, Predicts};
pub use cluster_context::ClusterContext;
pub use render_failure::RenderFailure;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::check::SameLine;
use crate::capi::model::{Class, ValidatedObject};
use crate::capi::topology::Rendering;
use crate::capi::usage::AnalyzedClass;
use crate::finding::Diagnostic;

/// All rules, grouped under the titles of their pages in the documentation.
pub static GROUPS: &[(&str, &[Check])] = &[
    ("Cluster API: admission", admission::CHECKS),
    ("Cluster API: tags", tags::CHECKS),
    ("Cluster API: scopes", scopes::CHECKS),
    ("Cluster API: reads", reads::CHECKS),
    ("Cluster API: rendering", rendering::CHECKS),
    ("Cluster API: nodes", nodes::CHECKS),
    ("Cluster API: versions", versions::CHECKS),
    ("Cluster API: coverage", coverage::CHECKS),
];

/// The registry entries of all rules.
pub fn checks() -> impl Iterator<Item = &'static Check> {
    GROUPS.iter().flat_map(|(_, checks)| *checks)
}

/// The registry entry of the rule that reported a finding.
pub fn check_of(finding: &Diagnostic) -> Option<&'static Check> {
    checks().find(|check| check.rule.id == finding.rule())
}

/// The findings on a class and its templates that need neither a Cluster nor rendering.
pub fn class_findings(analyzed: &AnalyzedClass) -> &[Diagnostic] {
    analyzed.findings.get_or_init(|| {
        let mut findings = Vec::new();
        for hook in checks().filter_map(|check| check.on_class) {
            hook(analyzed, &mut findings);
        }

        check_written(&analyzed.class.validated, &mut findings);
        for template in &analyzed.class.templates {
            if let Some(stored) = &template.stored {
                check_written(&stored.validated, &mut findings);
            }
        }
        findings
    })
}

/// The findings from validating a Cluster against its class.
pub fn cluster_findings(context: &ClusterContext) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for hook in checks().filter_map(|check| check.on_cluster) {
        hook(context, &mut findings);
    }
    findings
}

/// The findings on a Cluster that need its patched templates.
pub fn rendered_findings(context: &ClusterContext, rendering: &Rendering) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for hook in checks().filter_map(|check| check.on_rendered) {
        hook(context, rendering, &mut findings);
    }
    findings
}

/// Adds the findings on a class that depend on the Kubernetes versions of all its Clusters.
pub fn check_fleet(class: &Class, versions: &BTreeSet<[u64; 3]>, findings: &mut Vec<Diagnostic>) {
    for hook in checks().filter_map(|check| check.on_fleet) {
        hook(class, versions, findings);
    }
}

/// Adds the findings on a manifest as it is written.
///
/// A line that is already rejected gets no second finding, because the rules that ran earlier know
/// more about it. [`SameLine`] lists the exceptions.
pub fn check_written(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    let mut new_findings = Vec::new();
    for hook in checks().filter_map(|check| check.on_written) {
        hook(written, &mut new_findings);
    }
    if new_findings.is_empty() {
        return;
    }

    let line_of = |finding: &Diagnostic| (finding.location.file.clone(), finding.location.line);
    let mut explained_lines = FxHashMap::default();
    for (position, finding) in findings.iter().enumerate() {
        if is_admission_error(finding) || same_line_policy(finding) == SameLine::Absorb {
            explained_lines.insert(line_of(finding), position);
        }
    }

    for finding in new_findings {
        if let Some(&position) = explained_lines.get(&line_of(&finding)) {
            let earlier = &mut findings[position];
            if same_line_policy(earlier) == SameLine::Absorb {
                earlier.detail_mut().severity = earlier.severity().max(finding.severity());
                continue;
            }
            if same_line_policy(&finding) == SameLine::Drop {
                continue;
            }
        }

        if is_admission_error(&finding) {
            explained_lines.insert(line_of(&finding), findings.len());
        }
        findings.push(finding);
    }
}

fn same_line_policy(finding: &Diagnostic) -> SameLine {
    check_of(finding).map_or(SameLine::Drop, |check| check.same_line)
}

/// Whether a finding means that Cluster API does not admit the object.
pub fn is_admission_error(finding: &Diagnostic) -> bool {
    if !finding.is_error() {
        return false;
    }
    finding.detail.is_refusal || check_of(finding).is_some_and(|check| check.blocks_admission)
}

/// Turns a rendering problem into a finding of the first rule that recognizes it.
pub fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    checks()
        .filter_map(|check| check.on_failure)
        .find_map(|hook| hook(class, failure))
}
