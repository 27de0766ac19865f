//! Reports overrides on machine groups where no patch reads the variable.

use crate::capi::model::{Class, PlaceId, Variable};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::{ClusterContext, Override};
use crate::capi::usage::VariableUsage;
use crate::finding::{Diagnostic, Rule};
use crate::text::{Location, wording};
use crate::value::placeholder;

pub static RULE: Rule = Rule {
    id: "override-no-effect",
    on_by_default: true,
    summary: "A machine group overrides a variable that no patch reads there.",
    explanation: "
Cluster API silently ignores the override, so the machines differ from what the Cluster specifies.
This rule needs no scope tags. An override that only repeats the top-level value is not reported.
This is a warning.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *gpu
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
 ---
 topology:
   workers:
     machineDeployments:
     - name: web
-      class: general
+      class: gpu
       variables:
         overrides:
         - {name: zone, value: b}
",
};

pub const CHECK: Check = Check::new(&RULE).on_cluster(check);

fn check(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    for group_override in context.overrides() {
        let Override {
            variable: variable_id,
            place,
            ..
        } = group_override;
        let variable = &class.variables[variable_id];
        let usage = &context.usage.variables[variable_id];

        // An override that the scope forbids is reported by `override-out-of-scope`.
        if usage.may_be_read_on[place] || !variable.may_override(&class.places[place]) {
            continue;
        }
        if let Some(top_level) = &context.values.top_level[variable_id]
            && placeholder::values_always_equal(top_level, group_override.value)
        {
            continue;
        }

        // A fleet repeats this finding many times, so its text is built once and shared.
        let location = context
            .cluster
            .document
            .locate(group_override.written.name_span);
        let finding = usage.no_effect_message[place].at(location, |location| {
            new_finding(class, variable, usage, place, location)
        });
        findings.push(finding);
    }
}

fn new_finding(
    class: &Class,
    variable: &Variable,
    usage: &VariableUsage,
    place: PlaceId,
    location: Location,
) -> Diagnostic {
    let mut reading_places = Vec::new();
    for (other, &is_read) in class.places.iter().zip(&usage.may_be_read_on) {
        if is_read {
            reading_places.push(&other.name);
        }
    }
    let help = if reading_places.is_empty() {
        "no patch of the class reads the variable".to_owned()
    } else {
        format!(
            "the variable is read only on {}",
            wording::list(reading_places)
        )
    };

    let message = format!(
        "this override has no effect: no patch reads `{}` on `{}`",
        variable.name, class.places[place].name
    );
    RULE.warning(location, message).with_help(help)
}
