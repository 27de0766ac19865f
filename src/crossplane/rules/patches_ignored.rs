use super::AnalyzedComposition;
use crate::finding::{Diagnostic, Rule};

pub const RULE: Rule = Rule {
    id: "crossplane-patches-ignored",
    on_by_default: true,
    summary: "A Composition in Pipeline mode has `spec.environment.patches`.",
    explanation: "\
        They run only in Resources mode. This is an error. Move them to `environment.patches` in the input of a \
        patch-and-transform step.",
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

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let composition = &subject.composition;
    let patches = composition
        .spec(&["environment"])
        .and_then(|environment| environment.entry("patches"));
    if let Some(entry) =
        patches.filter(|entry| composition.is_pipeline && !entry.value.items().is_empty())
    {
        let finding = RULE.error(
            composition.locate(entry.key_span),
            "these patches never run in Pipeline mode",
        );
        found.push(
            finding.with_help("move them to `environment.patches` of a patch-and-transform step"),
        );
    }
}
