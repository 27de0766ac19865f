use super::AnalyzedComposition;
use crate::crossplane::model::Flaw;
use crate::crossplane::steps::TEMPLATE_OPTIONS;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate::ErrorKind;

pub const RULE: Rule = Rule {
    id: "crossplane-template-invalid",
    on_by_default: true,
    summary: "An inline Go template does not parse.",
    explanation: "\
        The step fails for every XR. This is an error. The template may call Go's own functions, the function's \
        helpers, and sprig without `env` and `expandenv`. Until it is repaired, its step counts as opaque, and the \
        other steps are still checked. A template past a limit of varscope's is a warning, and leaves the Composition \
        partly checked.",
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

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    for flaw in &subject.composition.flaws {
        if let Flaw::Template { span, error } = flaw {
            let location = subject.composition.locate(*span);
            found.push(match &error.kind {
                ErrorKind::UnknownFunction(name) => RULE
                    .error(
                        location,
                        format!("the template has no function `{name}` to call"),
                    )
                    .with_nearest(name, TEMPLATE_OPTIONS.function_names()),
                ErrorKind::Limit => RULE.warning(location, &error.message).into_gap(),
                _ => RULE.error(location, &error.message),
            });
        }
    }
}
