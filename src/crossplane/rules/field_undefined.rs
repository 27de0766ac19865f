//! Checks the reads of the XR against its schema.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::advice::with_missing_field_advice;
use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::declared_kind::{DeclaredKind, other_scope_help};
use crate::crossplane::model::{Composition, Origin, Reader, StepRead};
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;
use crate::schema::Schema;
use crate::text::Span;
use crate::value::Path;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-field-undefined",
    on_by_default: true,
    summary: "A patch, template or selector reads a field that the XR cannot have.",
    explanation: "\
        A field is stored only if the XRD declares it or Crossplane adds it for the XRD's \
        scope. A patch from any other field is silently skipped, a template prints `<no value>` \
        or always uses its default, and a selector fails or drops its label. This is an error.\n\n\
        It is a warning in an unused patch set, under `if false`, and for an unknown field \
        inside `metadata` or inside a field that Crossplane adds. It is also a warning when a \
        template only assigns the value to a variable, when a fallback or another argument of a \
        `define` may have the field, or when a template handles the absence of a field that \
        Crossplane adds in another scope.",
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
-              - {fromFieldPath: spec.titel, toFieldPath: data.title}
+              - {fromFieldPath: spec.title, toFieldPath: data.title}
"#
    ),
};

/// A place in the Composition that names a field which the XR lacks.
struct UndefinedAccess<'a> {
    span: Span,
    /// The path up to and including the missing field.
    path: Path,
    /// The schema that lacks the field.
    parent: &'a Schema,
    is_in_template: bool,
    is_error: bool,
}

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    let Some(xrd) = analyzed.xrd() else {
        return;
    };

    // Each missing field gets one finding for the templates, and one for everything else.
    let mut groups: BTreeMap<(bool, Path), Vec<UndefinedAccess>> = BTreeMap::new();
    for access in undefined_accesses(composition, xrd) {
        let key = (access.is_in_template, access.path.clone());
        groups.entry(key).or_default().push(access);
    }

    for mut accesses in groups.into_values() {
        // The finding goes to the first error, or else to the first warning.
        accesses.sort_by_key(|access| (!access.is_error, access.span));
        let Some((first, others)) = accesses.split_first() else {
            continue;
        };

        let message = format!("the XR has no field `{}`", first.path);
        let mut finding = RULE.error_if(first.is_error, composition.locate(first.span), message);
        finding = with_missing_field_advice(finding, analyzed, &first.path, first.parent);
        for other in others {
            finding = finding.also_at(composition.locate(other.span));
        }
        findings.push(finding);
    }
}

fn undefined_accesses<'a>(
    composition: &Composition,
    xrd: &'a DeclaredKind,
) -> Vec<UndefinedAccess<'a>> {
    let mut accesses = BTreeMap::new();
    // Because of a variable, a `define` or a fallback, one access in a template can be part of
    // several reads. It is only an error if it is not valid in any of them.
    let mut possibly_valid = FxHashSet::from_iter(composition.ambiguous_accesses.iter().copied());

    // This includes the reads that are not in the graph, since what they name must exist too.
    for read in &composition.reads {
        let missing = if read.is_exact && read.origin == Origin::Composite {
            xrd.missing_step(&read.from.path)
        } else {
            None
        };
        let Some(missing) = missing else {
            possibly_valid.extend(&read.from.step_spans);
            continue;
        };
        possibly_valid.extend(read.from.step_spans.iter().take(missing.position));

        let span = read.from.step_span(missing.position);
        let access = accesses.entry(span).or_insert_with(|| UndefinedAccess {
            span,
            path: read.from.path.prefix(missing.position + 1),
            parent: missing.parent,
            is_in_template: read.reader == Reader::Template,
            is_error: false,
        });
        access.is_error |= is_harmful(xrd, read, missing.position);
    }

    for access in accesses.values_mut() {
        if possibly_valid.contains(&access.span) {
            access.is_error = false;
        }
    }
    accesses.into_values().collect()
}

/// Returns whether it surely matters that the step at `position` of a read is missing.
fn is_harmful(xrd: &DeclaredKind, read: &StepRead, position: usize) -> bool {
    if read.reader == Reader::UnusedPatch || !read.may_run() {
        return false;
    }

    let path = &read.from.path[..=position];
    let exists_in_other_scope = other_scope_help(path).is_some();
    // Another release of Kubernetes or Crossplane may have the field.
    if xrd.is_inside_machinery(path) && !exists_in_other_scope {
        return false;
    }
    // A template that allows for the field's absence may be written for several scopes.
    if read.reader == Reader::Template && exists_in_other_scope {
        return read.is_unguarded_output();
    }
    read.usage != Use::Assigned
}
