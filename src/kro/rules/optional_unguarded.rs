//! Finds the reads of optional inputs that fail when an instance leaves the input out.

use rustc_hash::FxHashMap;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::{Reference, Target};
use crate::kro::expression::Section;
use crate::kro::resource::Resource;
use crate::schema::StepResult;
use crate::value::{Path, Step, Value};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-optional-unguarded",
    on_by_default: true,
    summary: "An expression reads an optional input without checking that it is set.",
    explanation: "\
        kro accepts the definition, so this is a warning. If an instance omits the input, the \
        resource and the resources that read it wait forever. If the read is in `includeWhen`, \
        reconciliation fails. Map keys, labels and annotations can be absent too. A read in a \
        status field is not reported, because kro just omits the field.\n\n\
        Give the input a default or `required=true`, or guard the read with `has`, `in`, `.?` \
        or the resource's `includeWhen`.",
    example: example!(
        r#"
     spec:
-      title: string
+      title: string | default=Home
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
           title: ${schema.spec.title}
"#
    ),
};

/// How many further reads of the same input get a label.
const MAX_LABELS: usize = 5;

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    // Each optional path gets one finding. This holds the finding's position in `findings`.
    let mut reported: FxHashMap<Path, usize> = FxHashMap::default();

    for &reference in &context.reads {
        if reference.target != Target::Instance {
            continue;
        }
        // kro leaves out a status field that it cannot evaluate, so only resources are affected.
        let Some(owner) = definition.owner_of(reference.field) else {
            continue;
        };
        let Some(step) = first_unguarded_step(context, reference) else {
            continue;
        };

        let path = reference.read.path.prefix(step + 1);
        if let Some(&position) = reported.get(&path) {
            let finding = &mut findings[position];
            if finding.labels().len() < MAX_LABELS {
                let location = definition.locate_step(reference, step);
                *finding = finding.clone().with_label(location, "also read here");
            }
        } else {
            reported.insert(path, findings.len());
            findings.push(report(context, owner, reference, step));
        }
    }
}

fn report(context: &Context, owner: &Resource, reference: Reference, step: usize) -> Diagnostic {
    let path = reference.read.path.prefix(step + 1);
    let effect = match reference.field.section {
        Section::IncludeWhen => format!("the condition of `{}` fails", owner.id),
        _ => format!("`{}` waits forever", owner.id),
    };

    // Markers are possible on a declared input, but not on the key of a map or on metadata.
    let parent = context.instance.resolve(&path[1..step]);
    let is_declared = path[1].key() == Some("spec")
        && matches!(parent, Ok(Some(parent)) if parent.additional_properties.is_none());
    let help = if is_declared {
        "give the input a default or `required=true`, or guard the read with `has` or `.?`"
    } else {
        "guard the read with `.?` or `[?key]`, and `orValue`"
    };

    let message = format!("`{path}` can be absent, and then {effect}");
    RULE.warning(context.definition.locate_step(reference, step), message)
        .with_help(help)
}

/// Returns the position of the first step of a read that can be absent and has no guard.
fn first_unguarded_step(context: &Context, reference: Reference) -> Option<usize> {
    let path = &reference.read.path;
    // A field that does not exist is reported by `kro-input-undefined`.
    if context.instance.resolve(path.get(1..)?).is_err() {
        return None;
    }

    let mut parent = &*context.instance;
    // The value at the current step if the instance sets nothing.
    let mut default: Option<&Value> = None;

    for (position, step) in path.iter().enumerate().skip(1) {
        let StepResult::Found(schema) = parent.step(step) else {
            return None;
        };
        if let Step::Key(key) = step {
            // The default of an object may set its fields.
            default = default.and_then(|object| object.get(key));
            // The default of a map's values does not create a key, so only a property's counts.
            if default.is_none() && parent.property(key).is_some() {
                default = schema.default.as_ref();
            }
            let can_be_absent = !parent.requires(key) && default.is_none();
            if can_be_absent && !context.is_guarded(reference, position) {
                return Some(position);
            }
        } else {
            default = None;
        }
        parent = schema;
    }
    None
}
