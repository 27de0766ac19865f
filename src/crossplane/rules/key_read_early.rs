use std::collections::BTreeMap;

use super::AnalyzedComposition;
use crate::crossplane::environment::Verdict;
use crate::crossplane::model::{Object, Reader};
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;

pub const RULE: Rule = Rule {
    id: "crossplane-key-read-early",
    on_by_default: true,
    summary: "A key of the environment is read before the step or patch that supplies it.",
    explanation: "\
        The environment is built anew on each reconcile, so the read never finds the key. This is an error. Move the \
        supplier up. Within a step, `environment.patches` run first, and then the resources in their order. A \
        template that tests a key and then supplies it itself is fine.",
    example: example!(
        "Namespaced",
        r#"
   pipeline:
+    - step: load
+      functionRef: {name: function-environment-configs}
+      input:
+        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
+        kind: Input
+        spec:
+          environmentConfigs:
+            - ref: {name: facts}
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
               - {type: FromEnvironmentFieldPath, fromFieldPath: city, toFieldPath: data.city}
-    - step: load
-      functionRef: {name: function-environment-configs}
-      input:
-        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
-        kind: Input
-        spec:
-          environmentConfigs:
-            - ref: {name: facts}
 ---
 apiVersion: apiextensions.crossplane.io/v1beta1
 kind: EnvironmentConfig
 metadata: {name: facts}
 data: {city: Oslo}
"#
    ),
};

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let (composition, mut first) = (&subject.composition, BTreeMap::new());
    for read in subject
        .reads_of(Object::Environment)
        .filter(|read| read.may_run())
    {
        let Verdict::TooLate { step, by } = subject.environment.judge(composition, read) else {
            continue;
        };
        let is_own =
            read.reader == Reader::Template && composition.supplies[by.supply].step == read.step;
        if !is_own || (read.usage == Use::Output && read.guards.is_empty()) {
            first.entry(read.from.step_span(step)).or_insert((read, by));
        }
    }
    for (span, (read, by)) in first {
        let (supply, path) = (&composition.supplies[by.supply], &read.from.path);
        let message = match composition.steps[supply.step].name {
            _ if supply.step == read.step => {
                format!("`{path}` is read from the environment before it is written there")
            }
            name => format!(
                "`{path}` is read from the environment before the step `{name}` supplies it"
            ),
        };
        let finding = RULE
            .error(composition.locate(span), message)
            .with_label(composition.locate(supply.span), "supplied here");
        found.push(finding.with_help(
            "the environment starts empty on each reconcile, so the supplier has to come first",
        ));
    }
}
