//! Reports the syntax errors in field paths.

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::Problem;
use crate::finding::{Diagnostic, Rule};
use crate::text::Span;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-path-invalid",
    on_by_default: true,
    summary: "A field path has a syntax error.",
    explanation: "\
        The step fails. This is an error, or a warning if the path is never used. A path must \
        not start or end with a dot, have two dots in a row or a dot before `[`, or have empty, \
        nested or unclosed brackets.",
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
               - fromFieldPath: spec.title
-                toFieldPath: data.[index.html]
+                toFieldPath: data[index.html]
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    for problem in &composition.problems {
        if let Problem::InvalidPath {
            node,
            error,
            is_used,
        } = *problem
        {
            let character = Span::new(error.offset, error.offset + 1);
            let location = composition.document.source.locate_within(node, character);
            let message = format!("the field path does not parse: {error}");
            findings.push(RULE.error_if(is_used, location, message));
        }
    }
}
