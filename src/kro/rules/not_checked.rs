//! Says which resources of a definition are not checked against a schema.

use rustc_hash::FxHashSet;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::{Gap, report_gaps};
use crate::kro::resource_type::SchemaSource;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-not-checked",
    on_by_default: true,
    summary: "A definition has a resource whose kind has no known schema.",
    explanation: "\
        Only the metadata of such a resource is checked. The definition counts as partly \
        checked, so `--deny-unchecked` fails. This is a note, and each definition gets at most \
        one. Add the kind's CRD, or the definition that declares the kind, to the inputs.",
    example: example!(
        r#"
   resources:
     - id: theme
       template:
         apiVersion: example.com/v1
         kind: Theme
         metadata: {name: main}
+---
+apiVersion: apiextensions.k8s.io/v1
+kind: CustomResourceDefinition
+metadata: {name: themes.example.com}
+spec:
+  group: example.com
+  names: {kind: Theme, plural: themes}
+  versions:
+    - {name: v1, schema: {openAPIV3Schema: {type: object}}}
"#
    ),
};

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let mut gaps = Vec::new();
    let mut seen_kinds = FxHashSet::default();

    for (resource, resource_type) in definition.resources.iter().zip(&context.resource_types) {
        // `kro-resource-invalid` reports a resource without a literal type.
        if matches!(resource_type.source, SchemaSource::Unknown)
            && let Some(api_version) = resource.literal(&["apiVersion"])
            && let Some(kind) = resource.literal(&["kind"])
            && let Some(node) = resource.body.and_then(|body| body.get("kind"))
            && seen_kinds.insert((api_version, kind))
        {
            gaps.push(Gap::of_kind(definition.locate(node), api_version, kind));
        }
    }
    findings.extend(report_gaps(&RULE, "definition", gaps));
}
