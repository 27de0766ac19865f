//! Reports the inline templates that do not parse, or that exceed a limit.

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::Problem;
use crate::crossplane::steps::TEMPLATE_OPTIONS;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate::ErrorKind;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-template-invalid",
    on_by_default: true,
    summary: "An inline Go template does not parse.",
    explanation: "\
        The step fails for every XR. This is an error. The template may call Go's built-in \
        functions, the helpers of function-go-templating, and all of sprig except `env` and \
        `expandenv`. Until the template is fixed, varscope assumes that its step may read and \
        write anything, and still checks the other steps. A template that exceeds one of \
        varscope's limits is a warning, and leaves the Composition partly checked.",
    example: example!(
        "Namespaced",
        r#"
   pipeline:
     - step: page
       functionRef: {name: function-go-templating}
       input:
         apiVersion: gotemplating.fn.crossplane.io/v1beta1
         kind: GoTemplate
         source: Inline
         inline:
           template: |
             apiVersion: v1
             kind: ConfigMap
             metadata:
               annotations:
                 {{ setResourceNameAnnotation "page" }}
             data:
-              title: {{ .observed.composite.resource.spec.title | qoute }}
+              title: {{ .observed.composite.resource.spec.title | quote }}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    for problem in &composition.problems {
        let Problem::InvalidTemplate { span, error } = problem else {
            continue;
        };
        let location = composition.locate(*span);

        findings.push(match &error.kind {
            ErrorKind::UnknownFunction(name) => {
                let message = format!("the template calls the unknown function `{name}`");
                RULE.error(location, message)
                    .with_nearest(name, TEMPLATE_OPTIONS.function_names())
            }
            // The limit is ours, so the template may well be valid.
            ErrorKind::Limit => RULE.warning(location, &error.message),
            _ => RULE.error(location, &error.message),
        });
    }
}
