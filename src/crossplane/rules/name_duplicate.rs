//! Finds the composed resources that replace another one, because they have its name.

use rustc_hash::FxHashMap;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::{ComposedResource, Composition, Function, Origin};
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;
use crate::text::Span;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-name-duplicate",
    on_by_default: true,
    summary: "Two composed resources have the same name in a Composition.",
    explanation: "\
        In a pipeline the later resource replaces the earlier one, which is never created. This \
        is a warning. So is a fixed name inside a `range` over a field of the XR. In Resources \
        mode Crossplane rejects the Composition, which is an error.\n\n\
        Resources in different branches of a template are not reported. Neither is a resource \
        that overrides one of the same kind from a later step, or under a condition.",
    example: example!(
        "Namespaced",
        r#"
   pipeline:
     - step: page
       functionRef: {name: function-patch-and-transform}
       input:
         apiVersion: pt.fn.crossplane.io/v1beta1
         kind: Resources
         resources:
           - name: page
             base: {apiVersion: v1, kind: ConfigMap}
             patches:
               - {fromFieldPath: spec.title, toFieldPath: data.title}
-          - name: page
+          - name: login
             base: {apiVersion: v1, kind: Secret}
"#
    ),
};

/// How many earlier resources with the same name are compared with a resource.
const MAX_COMPARED_RESOURCES: usize = 16;

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    let mut by_name: FxHashMap<&str, Vec<&ComposedResource>> = FxHashMap::default();

    for resource in &composition.resources {
        // An entry without a `base` only patches the resource of that name.
        let (Some(name_span), None) = (resource.name_span, resource.extends) else {
            continue;
        };
        let earlier = by_name.entry(&resource.name).or_default();
        let mut nearest = earlier.iter().rev().take(MAX_COMPARED_RESOURCES);

        if let Some(replaced) = nearest.find(|other| replaces(composition, resource, other)) {
            findings.push(report(composition, resource, name_span, replaced));
        }
        earlier.push(resource);
    }
    check_loops(composition, findings);
}

/// Returns whether `later` replaces `earlier`, which has the same name, in a way that looks
/// unintended.
fn replaces(
    composition: &Composition,
    later: &ComposedResource,
    earlier: &ComposedResource,
) -> bool {
    if composition.steps[later.step].function == Function::Native {
        return true;
    }
    // The earlier resource may be the fallback for one that waits for a value or has a condition.
    let may_wait = later.patches.iter().any(|patch| patch.is_required);
    if may_wait || composition.steps[later.step].is_opaque {
        return false;
    }

    let has_other_kind =
        later.kind.is_some() && earlier.kind.is_some() && later.kind_name() != earlier.kind_name();
    if later.step != earlier.step {
        return has_other_kind && (later.branch.is_none() || earlier.branch.is_none());
    }
    later.is_output_whenever(earlier) || (has_other_kind && earlier.is_output_whenever(later))
}

fn report(
    composition: &Composition,
    resource: &ComposedResource,
    name_span: Span,
    replaced: &ComposedResource,
) -> Diagnostic {
    let name = &resource.name;
    let location = composition.locate(name_span);
    let finding = if composition.steps[resource.step].function == Function::Native {
        RULE.error(location, format!("two resources are named `{name}`"))
    } else {
        let message = format!("this resource replaces an earlier one that is also named `{name}`");
        RULE.warning(location, message)
    };
    let other = composition.locate(replaced.name_span.unwrap_or(replaced.span));
    finding.with_label(other, "the other resource")
}

/// Reports the fixed names that a template outputs once for each item of a field of the XR. A loop
/// over anything else is often a way to reach the only item.
fn check_loops(composition: &Composition, findings: &mut Vec<Diagnostic>) {
    let mut ranged: Vec<Span> = Vec::new();
    for read in &composition.reads {
        if read.usage == Use::Ranged && read.origin == Origin::Composite && read.is_exact {
            ranged.push(read.from.span);
        }
    }
    ranged.sort_unstable();

    for resource in &composition.resources {
        let (Some(name_span), Some(source)) = (resource.name_span, resource.loop_source) else {
            continue;
        };
        let first_within = ranged.partition_point(|span| span.start < source.start);
        if ranged
            .get(first_within)
            .is_some_and(|span| source.contains(*span))
        {
            let name = &resource.name;
            let message = format!("each item of the loop replaces the resource `{name}`");
            let finding = RULE
                .warning(composition.locate(name_span), message)
                .with_label(composition.locate(source), "the loop")
                .with_help("put the item's index or key into the name");
            findings.push(finding);
        }
    }
}
