//! Reports overrides that a variable's scope does not allow.

use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "override-out-of-scope",
    on_by_default: true,
    summary: "A machine group overrides a variable outside its scope.",
    explanation: "
Cluster API admits any override on any machine group. A variable's scope says where overrides are
intended. A variable with the scope `cluster` has one value for the whole Cluster. This is always an
error.
",
    example: "
 variables:
 - name: zone
   required: false
   scope: cluster
   schema: {openAPIV3Schema: {type: string, default: a}}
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
+  variables:
+  - {name: zone, value: b}
   workers:
     machineDeployments:
     - name: web
       class: general
-      variables:
-        overrides:
-        - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::new(&RULE).on_cluster(check);

fn check(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    for group_override in context.overrides() {
        let variable = &class.variables[group_override.variable];
        let Some(scope) = &variable.scope else {
            continue;
        };
        if variable.may_override(&class.places[group_override.place]) {
            continue;
        }

        let allowed_places: Vec<_> = class
            .places
            .iter()
            .filter(|place| variable.may_override(place))
            .map(|place| &place.name)
            .collect();
        let help = if allowed_places.is_empty() {
            format!("the scope is `{scope}`, so set the variable under `topology.variables`")
        } else {
            let places = wording::list(allowed_places);
            format!("the scope `{scope}` allows overrides on {places}")
        };

        let group = group_override.group.title();
        let message = format!("{group} overrides `{}` outside its scope", variable.name);
        let location = context
            .cluster
            .document
            .locate(group_override.written.name_span);
        let finding = RULE
            .error(location, message)
            .with_label(class.locate(scope.span()), "scope declared here")
            .with_help(help);
        findings.push(finding);
    }
}
