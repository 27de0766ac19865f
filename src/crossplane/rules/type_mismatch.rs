//! Checks the type of a patch's value against its transforms, and against the field that it fills.

use super::advice::with_xrd_label;
use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::{Composition, Patch, Target};
use crate::crossplane::schema_check::{self, compare_literal, expected_noun, may_accept};
use crate::crossplane::transforms::{Applied, Carried};
use crate::finding::{Diagnostic, Rule};
use crate::schema::{Schema, SchemaType};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-type-mismatch",
    on_by_default: true,
    summary: "A patch has a value of the wrong type for one of its transforms, or for its target.",
    explanation: "\
        A patch converts nothing by itself. The step fails if `map` or `match` gets no string, \
        `math` gets no number, or `Join` gets no list. The API server rejects a composed \
        resource, or the XR's status, if a field has the wrong type. Both are errors. Add a \
        `convert` transform, or change the type in the XRD.\n\n\
        It is a warning when the target rejects only some of the values that an `enum`, a \
        default or a transform can give.",
    example: example!(
        "Namespaced",
        "                 visitors: {type: integer}\n",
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
               - fromFieldPath: spec.visitors
                 toFieldPath: data.visitors
+                transforms: [{type: string, string: {type: Format, fmt: "%v"}}]
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    for patch in &analyzed.composition.patches {
        findings.extend(check_patch(analyzed, patch));
    }
}

fn check_patch(analyzed: &AnalyzedComposition, patch: &Patch) -> Option<Diagnostic> {
    let composition = &analyzed.composition;
    let trace = analyzed.trace(patch);
    let resource_schema = patch
        .resource
        .map(|index| &analyzed.resource_schemas[index]);
    let is_exact = resource_schema.is_none_or(|schema| schema.has_exact_types());

    for applied in &trace.transforms {
        if let Some(finding) = check_transform(composition, applied, is_exact) {
            return Some(finding);
        }
    }

    match patch.target {
        Target::Resource(index) => {
            let schema = &analyzed.resource_schemas[index];
            let finding = check_target(composition, patch, &trace.output, &schema.schema, is_exact);
            Some(schema.with_source(finding?))
        }
        // `crossplane-write-lost` reports that a pipeline stores nothing outside the status.
        Target::Composite if patch.to.is_in_status() || !composition.is_pipeline => {
            let schema = analyzed.xrd()?.schema();
            let finding = check_target(composition, patch, &trace.output, schema, is_exact);
            Some(with_xrd_label(finding?, analyzed))
        }
        _ => None,
    }
}

fn check_transform(
    composition: &Composition,
    applied: &Applied,
    is_exact: bool,
) -> Option<Diagnostic> {
    let needed = applied.unmet_type()?;
    let message = format!(
        "this `{}` transform needs {}, but gets {}",
        applied.name(),
        needed.noun(),
        applied.input.kind.noun()
    );
    let location = composition.locate(applied.transform.get("type")?.span);
    let finding = RULE.error_if(is_exact, location, message);
    Some(with_conversion_help(finding, applied.input.kind, needed))
}

/// Checks a patch's value against its target, in an object with the schema `root`.
fn check_target(
    composition: &Composition,
    patch: &Patch,
    value: &Carried,
    root: &Schema,
    is_exact: bool,
) -> Option<Diagnostic> {
    let path = &patch.to.path;
    // Other rules report a field that does not exist.
    let target = schema_check::resolve(root, path, |_| patch.to.span).ok()??;
    let locate = || composition.locate(patch.to.span);

    if !value.may_fit(target) {
        let message = format!(
            "`{path}` must be {}, but the patch writes {}",
            expected_noun(target),
            value.kind.noun()
        );
        let finding = RULE.error_if(is_exact, locate(), message);
        return Some(with_conversion_help(finding, value.kind, target.kind));
    }

    if let Some(items) = value.schema.and_then(|source| source.items.as_ref())
        && let Some(target_items) = &target.items
        && !may_accept(target_items, items.kind)
    {
        let message = format!(
            "each item of `{path}` must be {}, but the patch writes {}",
            expected_noun(target_items),
            items.kind.noun()
        );
        return Some(RULE.error_if(is_exact, locate(), message));
    }

    let mut choices = value.choices.iter();
    let rejected = choices.find(|choice| compare_literal(choice, target).is_some())?;
    let message = format!(
        "the patch may write {}, which `{path}` does not accept",
        rejected.to_short_json()
    );
    Some(RULE.warning(locate(), message))
}

fn with_conversion_help(finding: Diagnostic, actual: SchemaType, needed: SchemaType) -> Diagnostic {
    let is_collection = |kind| matches!(kind, SchemaType::Array | SchemaType::Object);
    if is_collection(actual) || is_collection(needed) {
        return finding;
    }
    finding.with_help("add a `convert` transform")
}
