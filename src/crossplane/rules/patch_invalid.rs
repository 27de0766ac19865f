//! Reports the patches that lack a field or have the wrong type.

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::{Composition, Problem};
use crate::crossplane::steps::PATCH_TYPES;
use crate::finding::{Diagnostic, Rule};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-patch-invalid",
    on_by_default: true,
    summary: "A patch is missing a path, or has a type that is not allowed in its list.",
    explanation: "\
        The step rejects its input. This is an error. In an unused patch set in Resources mode, \
        it is a warning. Until the patch is fixed, varscope assumes that its step may read and \
        write anything.",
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

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    for problem in &analyzed.composition.problems {
        findings.extend(report(&analyzed.composition, problem));
    }
}

/// Returns the finding for a problem, if it belongs to this rule.
fn report(composition: &Composition, problem: &Problem) -> Option<Diagnostic> {
    let finding = match *problem {
        Problem::IncompletePatch {
            patch,
            missing_field,
            is_rejected,
        } => {
            let first_key = patch.entries().first().map(|entry| entry.key_span);
            let location = composition.locate(first_key.unwrap_or(patch.span));
            RULE.error_if(
                is_rejected,
                location,
                format!("this patch needs `{missing_field}`"),
            )
        }
        Problem::MisplacedPatchType { name } => {
            let message = format!(
                "a patch of the type `{}` is not allowed here",
                name.as_str()?
            );
            RULE.error(composition.locate(name.span), message)
        }
        // A placeholder may stand for a valid type.
        Problem::UnknownPatchType { name } if !name.is_unknown() => {
            let text = name.as_str()?;
            let message = format!("unknown patch type `{text}`");
            RULE.error(composition.locate(name.span), message)
                .with_nearest(text, PATCH_TYPES)
        }
        _ => return None,
    };
    Some(finding)
}
