//! Finds the fields of an XRD, at any depth, that none of its Compositions reads.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::declared_kind::DeclaredKind;
use crate::crossplane::model::{Function, Origin};
use crate::crossplane::schema_check::MAX_COMPARED_NAMES;
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;
use crate::text::wording;
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const CHECK: Check = Check::new(&RULE, Hook::AllCompositions(check));

const RULE: Rule = Rule {
    id: "crossplane-field-unused",
    on_by_default: true,
    summary: "A field in an XRD's `spec` is not read by any Composition.",
    explanation: "\
        Users can set the field, but it has no effect. This is a warning. Reading a whole \
        object or list counts as reading everything in it. The rule considers all Compositions \
        among the inputs for the XRD's version, and reports nothing if one of them has a step \
        that varscope cannot analyze. Remove the field, or use it.",
    example: example!(
        "Namespaced",
        "-                theme: {type: string}\n",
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
"#
    ),
};

/// A read, relative to the value that is being checked.
#[derive(Clone, Copy)]
struct RelativeRead<'a> {
    steps: &'a [Step],
    /// What the read does with the value at the end of the steps.
    usage: Use,
}

impl<'a> RelativeRead<'a> {
    /// Returns the first step, and the read relative to the value there.
    fn descend(self) -> Option<(&'a Step, RelativeRead<'a>)> {
        let (first, steps) = self.steps.split_first()?;
        Some((first, RelativeRead { steps, ..self }))
    }

    fn reads_everything(&self) -> bool {
        self.steps.is_empty() && self.usage.is_whole()
    }
}

fn check(compositions: &[AnalyzedComposition], findings: &mut Vec<Diagnostic>) {
    let mut by_xrd_id = BTreeMap::new();
    for analyzed in compositions {
        if let Some(xrd) = analyzed.xrd() {
            let (_, users) = by_xrd_id.entry(xrd.id).or_insert((xrd, Vec::new()));
            users.push(analyzed);
        }
    }
    for (xrd, users) in by_xrd_id.into_values() {
        check_xrd(xrd, &users, findings);
    }
}

/// Checks one version of an XRD against all the Compositions for it.
fn check_xrd(
    xrd: &DeclaredKind,
    compositions: &[&AnalyzedComposition],
    findings: &mut Vec<Diagnostic>,
) {
    let Some(spec_schema) = xrd.source_spec() else {
        return;
    };
    if !compositions
        .iter()
        .all(|analyzed| analyzed.graph.is_complete())
    {
        return;
    }

    let spec = Step::Key("spec".into());
    let secret_reference = [Step::Key("writeConnectionSecretToRef".into())];
    let mut reads = Vec::new();

    for analyzed in compositions {
        for read in analyzed.reads_of(Origin::Composite) {
            let of_composite = RelativeRead {
                steps: &read.from.path,
                usage: read.usage,
            };
            if of_composite.reads_everything() {
                return;
            }
            if let Some((first, of_spec)) = of_composite.descend()
                && first.may_equal(&spec)
            {
                reads.push(of_spec);
            }
        }

        // function-patch-and-transform reads this field itself, without any patch.
        let mut steps = analyzed.composition.steps.iter();
        if steps.any(|step| step.function == Function::PatchAndTransform) {
            reads.push(RelativeRead {
                steps: &secret_reference,
                usage: Use::Output,
            });
        }
    }

    check_value(
        xrd,
        spec_schema,
        &Path::from_keys(["spec"]),
        &reads,
        findings,
    );
}

/// Reports the unread fields within the value at `path`, whose schema in the XRD is `schema`.
fn check_value(
    xrd: &DeclaredKind,
    schema: &Node,
    path: &Path,
    reads: &[RelativeRead],
    findings: &mut Vec<Diagnostic>,
) {
    if reads.iter().any(RelativeRead::reads_everything) {
        return;
    }

    if let Some(properties) = schema.get("properties") {
        check_object(xrd, properties, path, reads, findings);
    } else if let Some(element) = schema.get("items").or(schema.get("additionalProperties")) {
        // All the elements of a list or a map share one schema, so a read of any of them counts.
        let descended = reads.iter().filter_map(|read| read.descend());
        let element_reads: Vec<RelativeRead> = descended.map(|(_, read)| read).collect();
        check_value(
            xrd,
            element,
            &path.child(Step::Any),
            &element_reads,
            findings,
        );
    }
}

fn check_object(
    xrd: &DeclaredKind,
    properties: &Node,
    path: &Path,
    reads: &[RelativeRead],
    findings: &mut Vec<Diagnostic>,
) {
    let fields = properties.entries();
    let names: IndexSet<&str> = fields.iter().map(|field| field.key.as_str()).collect();
    let mut reads_by_field: FxHashMap<&str, Vec<RelativeRead>> = FxHashMap::default();
    let mut reads_of_any_field = Vec::new();

    // A loop over an object tests which of its fields are set.
    if reads
        .iter()
        .any(|read| read.steps.is_empty() && read.usage == Use::Ranged)
    {
        reads_of_any_field.push(RelativeRead {
            steps: &[],
            usage: Use::Tested,
        });
    }
    for (step, read) in reads.iter().filter_map(|read| read.descend()) {
        match step.key() {
            Some(key) => reads_by_field
                .entry(intended_field(key, &names))
                .or_default()
                .push(read),
            None => reads_of_any_field.push(read),
        }
    }

    let is_spec = path.len() == 1;
    for field in fields {
        if is_spec && xrd.is_machinery(&field.key) {
            continue;
        }
        let path = path.child(Step::Key(field.key.clone()));
        let mut field_reads = reads_by_field
            .remove(field.key.as_str())
            .unwrap_or_default();
        field_reads.extend_from_slice(&reads_of_any_field);

        if field_reads.is_empty() {
            let message = format!("no step reads the field `{path}`");
            findings.push(RULE.warning(xrd.document.locate(field.key_span), message));
        } else {
            check_value(xrd, &field.value, &path, &field_reads, findings);
        }
    }
}

/// Returns the field that a key names, or else the one that it misspells. A misspelt read has a
/// finding of its own, so the field that it means is not also unused.
fn intended_field<'a>(key: &'a str, names: &IndexSet<&'a str>) -> &'a str {
    if names.contains(key) {
        return key;
    }
    wording::nearest(key, names.iter().copied().take(MAX_COMPARED_NAMES)).unwrap_or(key)
}
