//! Says which parts of a Composition are not checked.

use rustc_hash::FxHashSet;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::Function;
use crate::crossplane::resource_schema::SchemaSource;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::{Gap, report_gaps};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-not-checked",
    on_by_default: true,
    summary: "A Composition has a step that varscope cannot analyze, or a kind without a schema.",
    explanation: "\
        The Composition counts as partly checked, so `--deny-unchecked` fails. This is a note, \
        and each Composition gets at most one. varscope analyzes patch-and-transform, \
        environment-configs, auto-ready and the inline templates of go-templating. To check a \
        composed resource, add the CRD or the XRD of its kind to the inputs.",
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
               - {fromFieldPath: spec.title, toFieldPath: data.title}
-    - step: script
-      functionRef: {name: function-python}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    let mut gaps = Vec::new();

    for step in &composition.steps {
        if !step.is_opaque {
            continue;
        }
        let name = step.name;
        let reason = match step.function {
            Function::Unknown => format!("the function of the step `{name}` cannot be analyzed"),
            Function::Native => format!("`{name}` cannot be fully analyzed"),
            _ => format!("the step `{name}` cannot be fully analyzed"),
        };
        let location = composition.locate(step.span);
        gaps.push(Gap { location, reason });
    }

    for &span in &composition.computed_documents {
        gaps.push(Gap {
            location: composition.locate(span),
            reason: "the type of this document is computed".to_owned(),
        });
    }

    let mut seen_kinds = FxHashSet::default();
    for (resource, schema) in composition.resources.iter().zip(&analyzed.resource_schemas) {
        if !matches!(schema.source, SchemaSource::Unknown) || resource.extends.is_some() {
            continue;
        }
        let Some(kind) = &resource.kind else {
            gaps.push(Gap {
                location: composition.locate(resource.span),
                reason: format!("the type of the resource `{}` is not known", resource.name),
            });
            continue;
        };
        if seen_kinds.insert((&kind.api_version, &kind.name)) {
            let location = composition.locate(kind.span);
            gaps.push(Gap::of_kind(location, &kind.api_version, &kind.name));
        }
    }

    findings.extend(report_gaps(&RULE, "Composition", gaps));
}
