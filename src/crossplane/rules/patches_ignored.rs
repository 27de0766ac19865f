//! Finds environment patches that were left behind in a move from Resources mode to a pipeline.

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::finding::{Diagnostic, Rule};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-patches-ignored",
    on_by_default: true,
    summary: "A Composition in Pipeline mode has `spec.environment.patches`.",
    explanation: "\
        These patches run only in Resources mode. This is an error. Move them to \
        `environment.patches` in the input of a patch-and-transform step.",
    example: example!(
        "Namespaced",
        r#"
-  environment:
-    patches:
-      - {fromFieldPath: spec.title, toFieldPath: title}
   pipeline:
     - step: page
       functionRef: {name: function-patch-and-transform}
       input:
         apiVersion: pt.fn.crossplane.io/v1beta1
         kind: Resources
+        environment:
+          patches:
+            - {fromFieldPath: spec.title, toFieldPath: title}
         resources:
           - name: page
             base: {apiVersion: v1, kind: ConfigMap}
             patches:
               - {type: FromEnvironmentFieldPath, fromFieldPath: title, toFieldPath: data.title}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    if composition.is_pipeline
        && let Some(environment) = composition.spec(&["environment"])
        && let Some(patches) = environment.entry("patches")
        && !patches.value.items().is_empty()
    {
        let location = composition.locate(patches.key_span);
        let finding = RULE
            .error(location, "these patches never run in Pipeline mode")
            .with_help("move them to `environment.patches` of a patch-and-transform step");
        findings.push(finding);
    }
}
