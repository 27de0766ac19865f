//! Reports overrides that change none of the templates of their machine group.

use std::ptr;

use super::override_effect::{NoEffect, template_data, why_no_effect};
use crate::capi::model::{Class, PlaceId, Variable};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::{ClusterContext, Override};
use crate::capi::topology::Rendering;
use crate::capi::usage::VariableUsage;
use crate::finding::{Diagnostic, Rule};
use crate::text::{Location, wording};
use crate::value::Path;

pub static RULE: Rule = Rule {
    id: "override-no-effect",
    on_by_default: true,
    summary: "An override changes none of the templates of its machine group.",
    explanation: "
Cluster API silently ignores the override, so the machines differ from what the Cluster specifies.
Either no patch reads the variable there, or none reads the fields that differ from the top-level
value, or the patch is disabled for this group, or a later patch overwrites the result.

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

pub const CHECK: Check = Check::new(&RULE)
    .on_cluster(check_unread_variables)
    .on_rendered(check_results);

/// Returns the overrides that their scope allows and that differ from the top-level value.
fn candidates<'a>(context: &ClusterContext<'a>) -> impl Iterator<Item = Override<'a>> {
    let ClusterContext { class, values, .. } = *context;
    let text_mode = context.cluster.text_mode();
    context.overrides().filter(move |group_override| {
        let top_level = values.top_level[group_override.variable].as_ref();
        let is_repeated = top_level
            .is_some_and(|value| text_mode.values_always_equal(value, group_override.value));
        // An override that the scope forbids is reported by `override-out-of-scope`.
        let variable = &class.variables[group_override.variable];
        !is_repeated && variable.may_override(&class.places[group_override.place])
    })
}

fn check_unread_variables(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    for group_override in candidates(context) {
        let place = group_override.place;
        let variable = &class.variables[group_override.variable];
        let usage = &context.usage.variables[group_override.variable];
        if usage.may_be_read_on[place] {
            continue;
        }

        // A fleet repeats this finding many times, so its text is built once and shared.
        let document = context.cluster.document;
        let location = document.locate(group_override.written.name_span);
        let finding = usage.no_effect_message[place].at(location, |location| {
            unread_variable(class, variable, usage, place, location)
        });
        findings.push(finding);
    }
}

fn check_results(context: &ClusterContext, rendering: &Rendering, findings: &mut Vec<Diagnostic>) {
    // What could not be read may be just what gives the override its effect.
    if context.class.is_incomplete || context.cluster.is_incomplete {
        return;
    }

    let is_read = |group_override: &Override| {
        let usage = &context.usage.variables[group_override.variable];
        usage.has_known_readers && usage.reads_on(group_override.place).next().is_some()
    };
    let overrides: Vec<Override> = candidates(context).filter(is_read).collect();

    for of_group in overrides.chunk_by(|left, right| ptr::eq(left.group, right.group)) {
        let Some(data) = template_data(context, rendering, &of_group[0]) else {
            continue;
        };
        for group_override in of_group {
            if let Some(reason) = why_no_effect(context, group_override, &data) {
                findings.push(unchanged_result(context, group_override, reason));
            }
        }
    }
}

fn unchanged_result(
    context: &ClusterContext,
    group_override: &Override,
    reason: NoEffect,
) -> Diagnostic {
    let class = context.class;
    let name = group_override.written.name;
    let place = &class.places[group_override.place].name;
    let warning = |cause: String| {
        let document = context.cluster.document;
        let location = document.locate(group_override.written.name_span);
        RULE.warning(location, format!("this override has no effect: {cause}"))
    };

    match reason {
        NoEffect::UnreadFields(fields) => {
            let fields = wording::list(fields.iter().map(Path::to_string));
            warning(format!("no patch reads {fields} on `{place}`"))
                .with_help("the fields that are read there have the top-level values")
        }
        NoEffect::Disabled(enabled_if) => {
            let enabled_if = &class.expressions[enabled_if];
            let patch = &class.patches[enabled_if.patch].name;
            warning(format!(
                "patch `{patch}`, which reads `{name}`, is disabled"
            ))
            .with_label(
                class.locate(enabled_if.node.span),
                "not true for this group",
            )
            .with_help("set the values that enable the patch, or remove the override")
        }
        NoEffect::SameResult(expression) => {
            let expression = &class.expressions[expression];
            let patch = &class.patches[expression.patch].name;
            warning(format!("patch `{patch}` gives the same result without it"))
                .with_label(
                    class.locate(expression.node.span),
                    format!("reads `{name}`"),
                )
                .with_help("check the conditions around the read, or remove the override")
        }
        NoEffect::Overwritten(operation) => {
            let operation = &class.operations[operation];
            let patch = &class.patches[operation.patch].name;
            warning(format!(
                "patch `{patch}` overwrites what `{name}` sets on `{place}`"
            ))
            .with_label(class.locate(operation.path.span), "overwritten here")
            .with_help("override what that patch reads instead, or remove the override")
        }
    }
}

fn unread_variable(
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
