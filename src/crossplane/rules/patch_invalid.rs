use super::AnalyzedComposition;
use crate::crossplane::model::Flaw;
use crate::crossplane::steps::PATCH_TYPES;
use crate::finding::{Diagnostic, Rule};

pub const RULE: Rule = Rule {
    id: "crossplane-patch-invalid",
    on_by_default: true,
    summary: "A patch lacks a path, or has a type that does not fit its place.",
    explanation: "\
        The step refuses its input. This is an error. It is a warning in an unused patch set of Resources mode. Until \
        the patch is repaired, its step counts as opaque.",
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
               - type: CombineFromComposite
                 combine:
                   strategy: string
                   string: {fmt: "Welcome to %s"}
                   variables: [{fromFieldPath: spec.title}]
+                toFieldPath: data.greeting
"#
    ),
};

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let composition = &subject.composition;
    found.extend(composition.flaws.iter().filter_map(|flaw| match *flaw {
        Flaw::IncompletePatch { patch, lacks, runs } => {
            let span = patch
                .entries()
                .first()
                .map_or(patch.span, |entry| entry.key_span);
            Some(RULE.error_if(
                runs,
                composition.locate(span),
                format!("this patch needs `{lacks}`"),
            ))
        }
        Flaw::MisplacedPatchType { name } => {
            let message = format!(
                "a patch of the type `{}` is not allowed here",
                name.as_str()?
            );
            Some(RULE.error(composition.locate(name.span), message))
        }
        Flaw::UnknownPatchType { name } => {
            let text = name.as_str().filter(|_| !name.is_unknown())?;
            let finding = RULE.error(
                composition.locate(name.span),
                format!("there is no patch type `{text}`"),
            );
            Some(finding.with_nearest(text, PATCH_TYPES))
        }
        _ => None,
    }));
}
