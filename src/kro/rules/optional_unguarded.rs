//! Finds the reads of optional inputs that fail when an instance leaves the input out.

use indexmap::IndexMap;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::{Reference, Target};
use crate::kro::expression::Section;
use crate::kro::resource::Resource;
use crate::schema::StepResult;
use crate::text::wording;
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
        status field is not reported, because kro just omits the field. Each definition gets \
        one finding, with a label for each further input.\n\n\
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

/// The first unguarded read of an optional path.
struct UnguardedRead<'a> {
    reference: Reference<'a>,
    /// The resource that has the read.
    owner: &'a Resource<'a>,
    /// The position of the step that can be absent.
    step: usize,
}

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let mut reads: IndexMap<Path, UnguardedRead> = IndexMap::new();

    for &reference in &context.reads {
        // kro leaves out a status field that it cannot evaluate, so only resources are affected.
        if reference.target == Target::Instance
            && let Some(owner) = context.definition.owner_of(reference.field)
            && let Some(step) = first_unguarded_step(context, reference)
        {
            let path = reference.read.path.prefix(step + 1);
            reads.entry(path).or_insert(UnguardedRead {
                reference,
                owner,
                step,
            });
        }
    }
    findings.extend(report(context, &reads));
}

/// Returns one finding for all the optional paths of a definition.
fn report(context: &Context, reads: &IndexMap<Path, UnguardedRead>) -> Option<Diagnostic> {
    let (_, first) = reads.first()?;
    let locate = |read: &UnguardedRead| context.definition.locate_step(read.reference, read.step);

    let effect = match first.reference.field.section {
        _ if reads.len() > 1 => "the instance never becomes ready".to_owned(),
        Section::IncludeWhen => format!("the condition of `{}` fails", first.owner.id),
        _ => format!("`{}` waits forever", first.owner.id),
    };
    let help = if reads.keys().any(|path| is_declared_input(context, path)) {
        "give the input a default or `required=true`, or guard the read with `has` or `.?`"
    } else {
        "guard the read with `.?` or `[?key]`, and `orValue`"
    };

    let message = format!(
        "{} can be absent, and then {effect}",
        wording::list(reads.keys())
    );
    let mut finding = RULE.warning(locate(first), message).with_help(help);
    for read in reads.values().skip(1) {
        finding = finding.also_at(locate(read));
    }
    Some(finding)
}

/// Returns whether a path can have markers. The key of a map and metadata cannot.
fn is_declared_input(context: &Context, path: &Path) -> bool {
    let [_instance, section, .., _name] = &path[..] else {
        return false;
    };
    let parent = context.instance.resolve(&path[1..path.len() - 1]);
    section.key() == Some("spec")
        && matches!(parent, Ok(Some(parent)) if parent.additional_properties.is_none())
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
