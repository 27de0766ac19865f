use rustc_hash::FxHashMap;

use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::Slot;
use crate::kro::model::{Reference, Target};
use crate::schema::Lookup;
use crate::value::{Step, Value};

pub const RULE: Rule = Rule {
    id: "kro-optional-unguarded",
    on_by_default: true,
    summary: "An expression reads an input that can be absent, with no guard.",
    explanation: "\
        kro accepts the definition, so this is a warning. For an instance that leaves the input out, the resource \
        and its readers wait for ever, or reconciliation fails in `includeWhen`. The keys of a map, labels and \
        annotations can be absent too. A status field is just left out, and is not reported.\n\n\
        Give the input a default or `required=true`, or guard the read with `has`, `in`, `.?` or the resource's \
        `includeWhen`.",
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

const MAX_LABELS: usize = 5;

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let mut reported: FxHashMap<_, usize> = FxHashMap::default();
    for &reference in context
        .reads
        .iter()
        .filter(|it| it.target == Target::Instance && it.field.owner.is_some())
    {
        let Some(step) = first_unguarded(context, reference) else {
            continue;
        };
        let (path, location) = (
            reference.read.path.prefix(step + 1),
            definition.locate_step(reference, step),
        );
        if let Some(finding) = reported.get(&path).and_then(|&index| found.get_mut(index)) {
            if finding.detail.labels.len() < MAX_LABELS {
                *finding = finding.clone().with_label(location, "it is read here too");
            }
            continue;
        }
        let id = reference
            .field
            .owner
            .map_or("", |owner| definition.resources[owner].id);
        let harm = match reference.field.slot {
            Slot::IncludeWhen => format!("the condition of `{id}` fails"),
            _ => format!("`{id}` waits for ever"),
        };
        let is_declared = path[1].key() == Some("spec")
            && matches!(context.instance.resolve(&path[1..step]), Ok(Some(parent)) if parent.additional.is_none());
        let help = match is_declared {
            true => "give it a default or `required=true`, or guard the read with `has` or `.?`",
            false => "guard the read with `.?` or `[?key]`, and `orValue`",
        };
        let finding = RULE
            .warning(location, format!("`{path}` can be absent, and then {harm}"))
            .with_help(help);
        reported.insert(path, found.len());
        found.push(finding);
    }
}

fn first_unguarded(context: &Context, reference: Reference) -> Option<usize> {
    let path = &reference.read.path;
    // A field that does not exist is another rule's.
    context.instance.resolve(path.get(1..)?).ok()?;
    let mut parent = &*context.instance;
    let mut default: Option<&Value> = None;
    for (number, step) in path.iter().enumerate().skip(1) {
        let Lookup::Found(schema) = parent.step(step) else {
            return None;
        };
        let Step::Key(key) = step else {
            (parent, default) = (schema, None);
            continue;
        };
        let own_default = schema
            .default
            .as_ref()
            .filter(|_| parent.property(key).is_some());
        default = default.and_then(|outer| outer.get(key)).or(own_default);
        if !parent.requires(key) && default.is_none() && !context.is_guarded(reference, number) {
            return Some(number);
        }
        parent = schema;
    }
    None
}
