//! Reports required variables that a Cluster does not set.

use crate::capi::model::Cluster;
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::finding::{Diagnostic, Rule};
use crate::text::{Location, wording};

pub static RULE: Rule = Rule {
    id: "value-required",
    on_by_default: true,
    summary: "A Cluster does not set a required variable.",
    explanation: "
A required variable that has no default needs a value under `topology.variables`. An override does
not count. This is always an error.
",
    example: "
 variables:
 - name: zone
   required: true
   schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
 ---
 topology:
   version: v1.34.0
+  variables:
+  - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_cluster(check);

fn check(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let ClusterContext {
        class,
        cluster,
        values,
        ..
    } = context;
    if cluster.is_incomplete {
        return;
    }
    let misspelt = misspelt_variables(context);

    for (variable_id, variable) in class.variables.iter_enumerated() {
        if !variable.required || values.top_level[variable_id].is_some() {
            continue;
        }
        let name = &variable.name;
        let is_duplicate = class.variable_id(name) != Some(variable_id);
        if is_duplicate
            || misspelt.contains(&name.text.as_str())
            || class.text_mode().has_placeholder(name)
        {
            continue;
        }

        let message = format!("the required variable `{name}` has no top-level value");
        let finding = RULE.error(locate_variables(cluster), message);
        findings.push(finding.with_label(class.locate(name.span), "declared here"));
    }
}

/// The variables that the Cluster seems to set under a misspelt name. That is one mistake, which
/// `value-undefined` reports.
fn misspelt_variables<'a>(context: &ClusterContext<'a>) -> Vec<&'a str> {
    let ClusterContext {
        class,
        cluster,
        values,
        ..
    } = *context;
    if class.may_have_more_variables {
        return Vec::new();
    }

    let mut names = Vec::new();
    for (written, resolved) in cluster.variables.iter().zip(&values.written) {
        if resolved.variable.is_none() {
            names.extend(wording::nearest(written.name, class.variable_names()));
        }
    }
    names
}

/// The key under which a missing value has to be added.
fn locate_variables(cluster: &Cluster) -> Location {
    let entry = cluster
        .topology
        .entry("variables")
        .or_else(|| cluster.document.root.get("spec")?.entry("topology"));
    let span = entry.map_or(cluster.class_span, |entry| entry.key_span);
    cluster.document.locate(span)
}
