//! Finds the reads of the environment that run before the write that supplies them.

use rustc_hash::FxHashSet;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::environment::Resolution;
use crate::crossplane::model::{Composition, EnvironmentWrite, Origin, Reader, StepRead};
use crate::finding::{Diagnostic, Rule};
use crate::text::Span;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-key-read-early",
    on_by_default: true,
    summary: "An environment key is read before the step or patch that supplies it.",
    explanation: "\
        The environment is rebuilt on each reconcile, so the read never finds the key. This is \
        an error. Move the step or patch that supplies the key before the read. Within a step, \
        `environment.patches` run first, followed by the resources in order. A template that \
        tests for a key and then supplies it is not reported.",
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

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    let mut reported = FxHashSet::default();

    for read in analyzed.reads_of(Origin::Environment) {
        if !read.may_run() {
            continue;
        }
        let Resolution::TooLate { position, supplier } = analyzed.resolve_in_environment(read)
        else {
            continue;
        };
        let write = &composition.environment_writes[supplier.write];

        // A template may test a key, and then supply the key itself if it is absent.
        let is_own_write = read.reader == Reader::Template && write.step == read.step;
        if is_own_write && !read.is_unguarded_output() {
            continue;
        }

        let span = read.from.step_span(position);
        if reported.insert(span) {
            findings.push(report(composition, read, span, write));
        }
    }
}

fn report(
    composition: &Composition,
    read: &StepRead,
    span: Span,
    write: &EnvironmentWrite,
) -> Diagnostic {
    let path = &read.from.path;
    let message = if write.step == read.step {
        format!("`{path}` is read from the environment before it is written there")
    } else {
        let step = composition.steps[write.step].name;
        format!("`{path}` is read from the environment before the step `{step}` supplies it")
    };
    let help = "the environment starts empty on each reconcile, so the write must come first";

    RULE.error(composition.locate(span), message)
        .with_label(composition.locate(write.span), "supplied here")
        .with_help(help)
}
