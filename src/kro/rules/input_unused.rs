use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::model::{Definition, Reference, Target};
use crate::kro::simple_schema::fields_of;
use crate::lang::Use;
use crate::text::wording;
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "kro-input-unused",
    on_by_default: true,
    summary: "Nothing reads an input.",
    explanation: "\
        Users can set it, and nothing happens. This is a warning. Reading an object or a list whole reads all of it, \
        and a printer column counts as a read, as does one in another definition. Remove the input, or use it.",
    example: example!(
        r#"
     spec:
       title: string | default=Home
-      theme: string | default=dark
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

/// The steps of a read that are still to be taken, and whether it reads all that lies at their end.
type Remainder<'a> = (&'a [Step], bool);

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    // A part of a resource that kro would refuse may read anything.
    let is_doubtful = |finding: &Diagnostic| {
        finding.is_error() && finding.rule() == super::resource_invalid::RULE.id
    };
    if !context.graph.is_complete() || found.iter().any(is_doubtful) {
        return;
    }
    let own = context
        .graph
        .reads()
        .filter(|edge| context.graph.node(edge.input).role == "input");
    let mut reads: Vec<Remainder> = own
        .map(|edge| {
            (
                &edge.reading.read.path[..],
                edge.reading.read.usage != Use::Tested,
            )
        })
        .collect();
    reads.extend(
        context
            .reads
            .iter()
            .chain(&context.mentions)
            .filter_map(|&reference| misspelt(definition, reference)),
    );
    if let Some(spec) = definition.declared("spec") {
        check_object(context, spec, &Path::default(), &reads, found);
    }
}

fn check_object(
    context: &Context,
    fields: &Node,
    path: &Path,
    reads: &[Remainder],
    found: &mut Vec<Diagnostic>,
) {
    let definition = context.definition;
    let names: IndexSet<&str> = fields
        .entries()
        .iter()
        .map(|entry| entry.key.as_str())
        .collect();
    let mut by_field: FxHashMap<&str, Vec<Remainder>> = FxHashMap::default();
    for &(steps, is_whole) in reads {
        match steps.split_first() {
            Some((Step::Key(key), rest)) => by_field
                .entry(meant(context, key, &names))
                .or_default()
                .push((rest, is_whole)),
            None if !is_whole => {}
            _ => return,
        }
    }
    for entry in fields.entries() {
        let path = path.child(Step::Key(entry.key.clone()));
        match (
            by_field.get(entry.key.as_str()),
            fields_of(&entry.value, definition.custom_types()),
        ) {
            (Some(reads), Some(inner)) => check_object(context, inner, &path, reads, found),
            (Some(_), None) => {}
            (None, _) => {
                let location = definition.document.locate(entry.key_span);
                found.push(RULE.warning(location, format!("nothing reads the input `{path}`")));
            }
        }
    }
}

/// The field that a read names, or else the one that it misspells.
fn meant<'a>(context: &Context, key: &'a str, names: &IndexSet<&'a str>) -> &'a str {
    if names.contains(key) {
        return key;
    }
    wording::nearest(key, context.candidates(names.iter().copied())).unwrap_or(key)
}

/// A read under a wrong name has a finding of its own, and shows which input was meant.
fn misspelt<'a>(definition: &Definition, reference: Reference<'a>) -> Option<Remainder<'a>> {
    let (path, is_whole) = (&reference.read.path[..], !reference.read.presence_only);
    let key = |index: usize| path.get(index).and_then(Step::key);
    let is_declared = |name| definition.inputs.property(name).is_some();
    let is_right = reference.target == Target::Instance
        && key(1) == Some("spec")
        && key(2).is_none_or(is_declared);
    if is_right || (key(0) != Some("schema") && reference.target != Target::Undefined) {
        return None;
    }
    match (key(0), key(1)) {
        (Some("spec"), _) => Some((&path[1..], is_whole)),
        (_, Some("spec")) => Some((&path[2..], is_whole)),
        (_, Some("metadata" | "apiVersion" | "kind" | "status")) => None,
        (_, None) if reference.target == Target::Undefined => None,
        _ => Some((&path[1..], is_whole)),
    }
}
