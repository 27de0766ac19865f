use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::AnalyzedComposition;
use crate::crossplane::composite::Declared;
use crate::crossplane::model::{Function, Object};
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;
use crate::text::wording;
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "crossplane-field-unused",
    on_by_default: true,
    summary: "No Composition reads a field of an XRD's `spec`.",
    explanation: "\
        Users can set it, and nothing happens. This is a warning. Reading an object or a list whole reads all of it. \
        The rule looks at all Compositions of the XRD's version among the inputs, and keeps quiet when one of them \
        has an opaque step. Remove the field, or use it.",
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

/// The steps of a read that are still to be taken, and what it does at their end.
type Remainder<'a> = (&'a [Step], Use);

pub(super) fn check(subjects: &[AnalyzedComposition], found: &mut Vec<Diagnostic>) {
    let mut by_xrd: FxHashMap<*const Declared, (&Declared, Vec<_>)> = FxHashMap::default();
    for (xrd, subject) in subjects
        .iter()
        .filter_map(|subject| Some((*subject.xrd.as_ref().ok()?, subject)))
    {
        by_xrd
            .entry(xrd)
            .or_insert((xrd, Vec::new()))
            .1
            .push(subject);
    }
    let secret = Path::of_keys(["writeConnectionSecretToRef"]);
    for (xrd, subjects) in by_xrd.into_values() {
        let steps = || {
            subjects
                .iter()
                .flat_map(|subject| &subject.composition.steps)
        };
        let Some(spec) = xrd
            .written_spec()
            .filter(|_| subjects.iter().all(|it| it.graph().is_complete()))
        else {
            continue;
        };
        let reads = subjects
            .iter()
            .flat_map(|subject| subject.reads_of(Object::Composite));
        let reads = reads.filter_map(|read| match read.from.path.split_first() {
            Some((first, rest)) => first
                .may_equal(&Step::Key("spec".into()))
                .then_some((rest, read.usage)),
            None => read.usage.is_whole().then_some((&[][..], read.usage)),
        });
        let implied = steps()
            .any(|step| step.function == Function::PatchAndTransform)
            .then_some((&secret[..], Use::Output));
        check_below(
            xrd,
            spec,
            &Path::of_keys(["spec"]),
            &reads.chain(implied).collect::<Vec<_>>(),
            found,
        );
    }
}

fn check_below(
    xrd: &Declared,
    schema: &Node,
    path: &Path,
    reads: &[Remainder],
    found: &mut Vec<Diagnostic>,
) {
    if reads
        .iter()
        .any(|(steps, usage)| steps.is_empty() && usage.is_whole())
    {
        return;
    }
    let deeper = || {
        reads
            .iter()
            .filter_map(|(steps, usage)| Some((steps.first()?, (&steps[1..], *usage))))
    };
    let Some(properties) = schema.get("properties") else {
        if let Some(item) = schema.get("items").or(schema.get("additionalProperties")) {
            check_below(
                xrd,
                item,
                &path.child(Step::Any),
                &deeper().map(|(_, rest)| rest).collect::<Vec<_>>(),
                found,
            );
        }
        return;
    };
    // Going over an object reads which of its fields are set.
    let ranged = reads
        .iter()
        .find(|(steps, usage)| steps.is_empty() && *usage == Use::Ranged);
    let mut of_any: Vec<Remainder> = ranged.map(|_| (&[][..], Use::Tested)).into_iter().collect();
    let names: IndexSet<&str> = properties
        .entries()
        .iter()
        .map(|entry| entry.key.as_str())
        .collect();
    let mut by_field: FxHashMap<&str, Vec<Remainder>> = FxHashMap::default();
    for (step, rest) in deeper() {
        match step.key() {
            Some(key) => by_field.entry(meant(key, &names)).or_default().push(rest),
            None => of_any.push(rest),
        }
    }
    for entry in properties
        .entries()
        .iter()
        .filter(|entry| path.len() > 1 || !xrd.is_machinery(&entry.key))
    {
        let path = path.child(Step::Key(entry.key.clone()));
        match [
            by_field.remove(entry.key.as_str()).unwrap_or_default(),
            of_any.clone(),
        ]
        .concat()
        {
            reads if reads.is_empty() => {
                found.push(RULE.warning(
                    xrd.document.locate(entry.key_span),
                    format!("no step reads the field `{path}`"),
                ));
            }
            reads => check_below(xrd, &entry.value, &path, &reads, found),
        }
    }
}

/// The field that a read names, or else the one that it misspells, which has a finding of its own.
fn meant<'a>(key: &'a str, names: &IndexSet<&'a str>) -> &'a str {
    if names.contains(key) {
        return key;
    }
    wording::nearest(key, names.iter().copied().take(1_000)).unwrap_or(key)
}
