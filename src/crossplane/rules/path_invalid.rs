use super::AnalyzedComposition;
use crate::crossplane::model::Flaw;
use crate::finding::{Diagnostic, Rule};
use crate::text::Span;

pub const RULE: Rule = Rule {
    id: "crossplane-path-invalid",
    on_by_default: true,
    summary: "A field path does not parse.",
    explanation: "\
        The step fails. This is an error, and a warning where the path is never used. A path has no dot at either \
        end, no two dots in a row, no dot before `[`, and no empty, nested or unclosed brackets.",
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

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    for flaw in &subject.composition.flaws {
        if let Flaw::Path {
            node,
            malformed,
            runs,
        } = *flaw
        {
            let inner = Span::new(malformed.offset, malformed.offset + 1);
            let location = subject
                .composition
                .document
                .source
                .locate_within(node, inner);
            found.push(RULE.error_if(
                runs,
                location,
                format!("the field path does not parse: {}", malformed.reason),
            ));
        }
    }
}
