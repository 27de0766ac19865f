//! The rules for Cluster API, one in each file with its explanation. Rules never print, and never parse again.

pub mod admission;
pub mod coverage;
mod nodes;
mod prelude;
pub mod reads;
pub mod rendering;
pub mod scopes;
pub mod tags;
pub mod versions;

pub use prelude::{Check, ClusterUnderCheck, RenderFailure};

use super::model::{Class, Written};
use super::usage::AnalyzedClass;
use crate::finding::Diagnostic;
use rustc_hash::FxHashMap;

/// Each under the title of its page in the reference.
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

pub fn checks() -> impl Iterator<Item = &'static Check> {
    GROUPS.iter().flat_map(|(_, checks)| *checks)
}

/// The findings that need neither a Cluster nor the renderer.
pub fn class_findings(analyzed: &AnalyzedClass) -> &[Diagnostic] {
    analyzed.findings.get_or_init(|| {
        let mut found = Vec::new();
        checks()
            .filter_map(|check| check.on_class)
            .for_each(|hook| hook(analyzed, &mut found));
        check_written(&analyzed.class.written, &mut found);
        let templates = analyzed
            .class
            .templates
            .iter()
            .filter_map(|template| template.stored.as_ref());
        templates.for_each(|stored| check_written(&stored.written, &mut found));
        found
    })
}

/// Adds what is wrong with an object as it is written. A line that has an error already gets no second one, since the
/// rules that come first know more about it.
pub fn check_written(written: &Written, found: &mut Vec<Diagnostic>) {
    let mut own = Vec::new();
    checks()
        .filter_map(|check| check.on_written)
        .for_each(|hook| hook(written, &mut own));
    if own.is_empty() {
        return;
    }
    let line_of = |finding: &Diagnostic| (finding.location.file.clone(), finding.location.line);
    let is_explained = |it: &Diagnostic| is_refusal(it) || it.rule() == "schema-invalid";
    let mut known: FxHashMap<_, _> = found
        .iter()
        .enumerate()
        .filter(|(_, it)| is_explained(it))
        .map(|(at, it)| (line_of(it), at))
        .collect();
    for finding in own {
        match known.get(&line_of(&finding)) {
            Some(&earlier) if found[earlier].rule() == "schema-invalid" => {
                found[earlier].detail_mut().severity =
                    found[earlier].severity().max(finding.severity());
            }
            Some(_) if finding.rule() != "field-unknown" => {}
            _ => {
                known.extend(is_refusal(&finding).then(|| (line_of(&finding), found.len())));
                found.push(finding);
            }
        }
    }
}

/// Whether a finding means that Cluster API does not admit the object.
pub fn is_refusal(finding: &Diagnostic) -> bool {
    finding.is_error()
        && (finding.detail.is_refusal
            || checks().any(|check| check.refuses && check.rule.id == finding.rule()))
}

/// The finding of the rule that a problem belongs to.
pub fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    checks().find_map(|check| check.on_problem?(class, failure))
}
