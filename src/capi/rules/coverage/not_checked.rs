//! The notes for everything that cannot be evaluated offline.
//!
//! Besides its hooks, the rule has functions that `check` and `reconcile` call for their own gaps.

use std::hash::Hash;

use crate::capi::model::{Class, ExpressionKind, Patch};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::schema::ViolationKind;
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "not-checked",
    on_by_default: true,
    summary: "Something could not be checked offline.",
    explanation: "
The possible reasons are:

- A CEL rule uses a function that varscope does not implement, or is too expensive.
- A template generates a key or a certificate.
- A placeholder stands for template code or for a whole list.
- An external patch has no patcher.
- No values were found that enable a patch.
- A template is too complex to analyze.
- A class is too large to explore completely.

Nothing is known to be wrong, but the object counts as partly checked. This is a note.
",
    example: r#"
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'install {{ genPrivateKey "rsa" | b64enc }}'}
+      valueFrom: {template: 'install /etc/key.pem'}
 ---
 topology:
   workers: {machineDeployments: [{name: web, class: general}]}
"#,
};

pub const CHECK: Check = Check::new(&RULE)
    .on_class(check_class)
    .on_cluster(check_cluster)
    .on_failure(describe);

/// The help for any finding that a placeholder causes.
pub(super) const SET_PLACEHOLDER: &str = "give the placeholder a value with `--set NAME=VALUE`";

/// Where a placeholder stands. A class gets one note for each of the two.
#[derive(PartialEq, Eq, Hash)]
enum PlaceholderIn {
    TemplateCode,
    Structure,
}

fn check_class(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;

    let mut groups = FindingGroups::new();
    for expression in &class.expressions {
        if matches!(expression.kind, ExpressionKind::Unknown) {
            let message = "this code contains a placeholder, so its reads and output are unknown";
            let note = RULE.note(class.locate(expression.node.span), message);
            groups.add(PlaceholderIn::TemplateCode, note.with_help(SET_PLACEHOLDER));
        }
    }
    for &span in &class.opaque_placeholders {
        groups.add(PlaceholderIn::Structure, hidden_part(class.locate(span)));
    }
    groups.report(findings);

    for expression in &class.expressions {
        if expression.is_too_complex {
            let message = "this template is too complex to analyze, so its reads are not checked";
            findings.push(RULE.note(class.locate(expression.node.span), message));
        }
    }
}

fn check_cluster(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let cluster = context.cluster;
    if let Some(&span) = cluster.opaque_placeholders.first() {
        findings.push(hidden_part(cluster.document.locate(span)));
    }
}

fn hidden_part(location: Location) -> Diagnostic {
    let message = "this value is a placeholder, so it is not checked";
    RULE.note(location, message).with_help(SET_PLACEHOLDER)
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let predicate = match &failure.problem.kind {
        ProblemKind::Nondeterministic(function) => format!(
            "calls `{function}`, whose result differs on each run, so a fixed value is used"
        ),
        ProblemKind::Crd(violation) if violation.kind == ViolationKind::NotChecked => {
            format!("writes `{}`, which {}", violation.path, violation.message)
        }
        _ => return None,
    };
    Some(RULE.note(failure.location(class), failure.message(class, predicate)))
}

/// The note for a patch that fails offline but may well apply on a management cluster.
pub fn uncertain_failure(class: &Class, failure: &RenderFailure) -> Diagnostic {
    let predicate = "cannot be evaluated offline, so the rest of its template is not checked";
    let help = "the patch depends on a placeholder, on an external patch that did not run, \
        or on a template in another version";
    RULE.note(failure.location(class), failure.message(class, predicate))
        .with_help(help)
}

/// The note for a patch that no generated Cluster enabled.
///
/// There is none if the patch is disabled on purpose, or if its `enabledIf` already has a finding.
pub fn never_enabled(class: &Class, patch: &Patch, findings: &[Diagnostic]) -> Option<Diagnostic> {
    let enabled_if = &class.expressions[patch.enabled_if?];
    let location = class.locate(enabled_if.node.span);
    let has_finding = findings
        .iter()
        .flat_map(Diagnostic::locations)
        .any(|other| other.overlaps(&location));
    if has_finding || enabled_if.text().trim() == "false" {
        return None;
    }

    let message = format!(
        "no values were found that enable patch `{}`, \
         so it is checked only with Clusters that do",
        patch.name
    );
    Some(RULE.note(location, message))
}

/// The note for an external patch that no `--patcher` serves.
pub fn without_patcher(class: &Class, patch: &Patch) -> Diagnostic {
    let name = &patch.name;
    let message = format!(
        "the external patch `{name}` was not run, so its changes and errors are not checked"
    );

    let mut help = format!("run it with `--patcher {name}=COMMAND`");
    if class.undiscovered_patches.contains(&name.text)
        && let Some(external) = &patch.external
        && let Some(handler) = &external.discover
    {
        help += &format!(", or give its variables with `--variables {handler}=FILE`");
    }
    RULE.note(class.locate(name.span), message).with_help(help)
}

/// The note for a class whose exploration ran out of budget.
pub fn exploration_cut_short(class: &Class) -> Diagnostic {
    let message = "this class is too large to try every variable, \
        so some problems may appear only when a Cluster is checked";
    RULE.note(class.document.location(), message)
}
