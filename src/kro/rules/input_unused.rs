//! Finds the inputs, at any depth, that no read reaches.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::context::{Check, Context};
use super::example::example;
use super::resource_invalid;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::{Definition, Reference, Target};
use crate::kro::graph::INPUT_ROLE;
use crate::kro::simple_schema::nested_fields;
use crate::lang::Use;
use crate::text::wording;
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-input-unused",
    on_by_default: true,
    summary: "An input is never read.",
    explanation: "\
        Users can set the input, but it has no effect. This is a warning. Reading a whole \
        object or list counts as reading everything in it. A printer column counts as a read, \
        and so does a read in another definition. Remove the input, or use it.",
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

/// A read, relative to the object that is being checked.
#[derive(Clone, Copy)]
struct RelativeRead<'a> {
    steps: &'a [Step],
    /// Whether it reads everything at the end of the steps, and does not only test for presence.
    is_whole: bool,
}

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let Some(spec) = definition.schema_field("spec") else {
        return;
    };
    if !context.graph.is_complete() {
        return;
    }

    let mut unused = Vec::new();
    let reads = reads_of_spec(context);
    check_object(context, spec, &Path::default(), &reads, &mut unused);

    // A part of a resource that kro would reject is not analyzed, and may read anything.
    if !unused.is_empty() && !resource_invalid::has_errors(definition) {
        findings.extend(unused);
    }
}

fn reads_of_spec<'a>(context: &Context<'a>) -> Vec<RelativeRead<'a>> {
    let mut reads = Vec::new();
    for edge in context.graph.reads() {
        if context.graph.node(edge.input).role == INPUT_ROLE {
            reads.push(RelativeRead {
                steps: &edge.site.read.path,
                is_whole: edge.site.read.usage != Use::Tested,
            });
        }
    }

    // A misspelt read has a finding of its own, so the input that it means is not also unused.
    for &reference in context.reads.iter().chain(&context.mentions) {
        if let Some(steps) = intended_path(context.definition, reference) {
            let is_whole = !reference.read.is_presence_test;
            reads.push(RelativeRead { steps, is_whole });
        }
    }
    reads
}

/// Reports the unread fields of the object at `path`, which the mapping `fields` declares.
fn check_object(
    context: &Context,
    fields: &Node,
    path: &Path,
    reads: &[RelativeRead],
    findings: &mut Vec<Diagnostic>,
) {
    let definition = context.definition;
    let names: IndexSet<&str> = fields
        .entries()
        .iter()
        .map(|entry| entry.key.as_str())
        .collect();

    let mut reads_by_field: FxHashMap<&str, Vec<RelativeRead>> = FxHashMap::default();
    for &RelativeRead { steps, is_whole } in reads {
        match steps {
            [Step::Key(key), steps @ ..] => {
                let field = intended_field(context, key, &names);
                let read = RelativeRead { steps, is_whole };
                reads_by_field.entry(field).or_default().push(read);
            }
            // Testing that the object exists reads none of its fields.
            [] if !is_whole => {}
            // The whole object, or a computed key, may use every field.
            _ => return,
        }
    }

    for entry in fields.entries() {
        let path = path.child(Step::Key(entry.key.clone()));
        let Some(reads) = reads_by_field.get(entry.key.as_str()) else {
            let message = format!("the input `{path}` is never read");
            findings.push(RULE.warning(definition.locate_key(entry), message));
            continue;
        };
        if let Some(nested) = nested_fields(&entry.value, definition.schema_entries("types")) {
            check_object(context, nested, &path, reads, findings);
        }
    }
}

/// Returns the field that a key names, or else the one that it misspells.
fn intended_field<'a>(context: &Context, key: &'a str, names: &IndexSet<&'a str>) -> &'a str {
    if names.contains(key) {
        return key;
    }
    wording::nearest(key, context.candidates(names.iter().copied())).unwrap_or(key)
}

/// For a misspelt read such as `shema.spec.a` or `schema.a`, returns the path within `spec` that it
/// seems to mean.
fn intended_path<'a>(definition: &Definition, reference: Reference<'a>) -> Option<&'a [Step]> {
    let path = &reference.read.path[..];
    let key = |index: usize| path.get(index).and_then(Step::key);

    let is_correct = reference.target == Target::Instance
        && key(1) == Some("spec")
        && key(2).is_none_or(|name| definition.inputs.property(name).is_some());
    let may_mean_instance = key(0) == Some("schema") || reference.target == Target::Undefined;
    if is_correct || !may_mean_instance {
        return None;
    }

    match (key(0), key(1)) {
        (Some("spec"), _) => Some(&path[1..]),
        (_, Some("spec")) => Some(&path[2..]),
        (_, Some("metadata" | "apiVersion" | "kind" | "status")) => None,
        (_, None) if reference.target == Target::Undefined => None,
        _ => Some(&path[1..]),
    }
}
