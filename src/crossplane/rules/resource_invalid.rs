//! Checks the composed resources against the schemas of their kinds.

use rustc_hash::FxHashSet;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::{ComposedResource, Composition, Origin, Patch, Target};
use crate::crossplane::resource_schema::ResourceSchema;
use crate::crossplane::schema_check::{self, Mismatch, MismatchKind};
use crate::finding::{Diagnostic, Rule};
use crate::text::Span;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-resource-invalid",
    on_by_default: true,
    summary: "A composed resource does not match the schema of its kind.",
    explanation: "\
        A `base`, the target of a patch or a template's document has a field that the kind \
        lacks, a value of the wrong type or outside an `enum`, or lacks a required field. The \
        API server rejects the resource, or drops the field. Against a CRD or an XRD among the \
        inputs, this is an error. Against a built-in schema only a wrong type is an error, \
        because the cluster may have a newer release, and required fields are not checked.\n\n\
        It is a warning within `status`, when a patch reads a field that the resource cannot \
        have, when a template's branches leave the position of a field in doubt, and when the \
        CRD is under a test directory that the Composition is not in.",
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
-              - {fromFieldPath: spec.title, toFieldPath: spec.title}
+              - {fromFieldPath: spec.title, toFieldPath: data.title}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;

    let mut reported_elsewhere: FxHashSet<Span> = FxHashSet::default();

    for patch in &composition.patches {
        if is_undefined_in_composite(analyzed, patch) {
            reported_elsewhere.extend(&patch.to.step_spans);
        } else {
            check_observed_fields(analyzed, patch, findings);
        }
    }

    for (resource, schema) in composition.resources.iter().zip(&analyzed.resource_schemas) {
        for mismatch in schema_check::check(&resource.body, &schema.schema) {
            if !reported_elsewhere.contains(&mismatch.span) {
                findings.extend(report(composition, resource, schema, &mismatch));
            }
        }
    }
}

/// Returns whether a patch has one path for both sides, and the XR lacks it. A typo in such a path
/// has a finding for the XR, and needs no second one for the resource.
fn is_undefined_in_composite(analyzed: &AnalyzedComposition, patch: &Patch) -> bool {
    let has_one_path = patch.sources.iter().any(|from| from.span == patch.to.span);
    let involves_composite =
        patch.origin == Some(Origin::Composite) || patch.target == Target::Composite;
    has_one_path
        && involves_composite
        && analyzed
            .xrd()
            .is_some_and(|xrd| xrd.missing_step(&patch.to.path).is_some())
}

fn report(
    composition: &Composition,
    resource: &ComposedResource,
    schema: &ResourceSchema,
    mismatch: &Mismatch,
) -> Option<Diagnostic> {
    let is_rejected = match mismatch.kind {
        MismatchKind::WrongType(_) => schema.has_exact_types(),
        MismatchKind::UnknownField(_) | MismatchKind::NotInEnum(_) => schema.is_exact(),
        MismatchKind::MissingField(_) => {
            if !schema.is_exact() || composition.may_change_later(resource) {
                return None;
            }
            // An action of a template may print more than one line.
            resource.base.is_some()
        }
    };

    let location = composition.locate(mismatch.span);
    // The API server may discard a status before it validates the resource.
    let is_error = is_rejected && mismatch.is_certain && !mismatch.is_in_status();
    let finding = mismatch.to_finding(&RULE, location, resource.kind_name(), is_error);
    Some(schema.with_source(finding))
}

/// Checks the paths that a patch reads in the observed state of its resource.
fn check_observed_fields(
    analyzed: &AnalyzedComposition,
    patch: &Patch,
    findings: &mut Vec<Diagnostic>,
) {
    let (None, Some(index)) = (patch.origin, patch.resource) else {
        return;
    };
    let composition = &analyzed.composition;
    let schema = &analyzed.resource_schemas[index];

    for from in &patch.sources {
        let span_of = |position| from.step_span(position);
        if let Err(mismatch) = schema_check::resolve(&schema.schema, &from.path, span_of) {
            // The patch is only skipped, and a patch set may be shared with kinds that have it.
            let location = composition.locate(mismatch.span);
            let kind_name = composition.resources[index].kind_name();
            let finding = mismatch.to_finding(&RULE, location, kind_name, false);
            findings.push(schema.with_source(finding));
        }
    }
}
