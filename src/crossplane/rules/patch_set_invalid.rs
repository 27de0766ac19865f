//! Reports the uses of patch sets that are undefined or nested.

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::Problem;
use crate::crossplane::schema_check::MAX_COMPARED_NAMES;
use crate::finding::{Diagnostic, Rule};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-patch-set-invalid",
    on_by_default: true,
    summary: "\
        A patch refers to a patch set that its step does not define, or a patch set includes \
        another.",
    explanation: "\
        The step fails. This is an error. A patch set belongs to the input of one step, so each \
        step must define the patch sets that it uses.",
    example: example!(
        "Namespaced",
        r#"
   pipeline:
     - step: page
       functionRef: {name: function-patch-and-transform}
       input:
         apiVersion: pt.fn.crossplane.io/v1beta1
         kind: Resources
         patchSets:
           - name: common
             patches:
               - {fromFieldPath: spec.title, toFieldPath: data.title}
         resources:
           - name: page
             base: {apiVersion: v1, kind: ConfigMap}
             patches:
-              - {type: PatchSet, patchSetName: shared}
+              - {type: PatchSet, patchSetName: common}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    for problem in &composition.problems {
        match *problem {
            // A placeholder may stand for the name of a set.
            Problem::UndefinedPatchSet { name, defined_sets } if !name.is_unknown() => {
                let text = name.as_str().unwrap_or_default();
                let sets = defined_sets.iter().take(MAX_COMPARED_NAMES);
                let message = format!("the patch set `{text}` is not defined in this step");
                let finding = RULE
                    .error(composition.locate(name.span), message)
                    .with_nearest(text, sets.filter_map(|set| set.str_at(&["name"])));
                findings.push(finding);
            }
            Problem::NestedPatchSet { patch } => {
                let location = composition.locate(patch.get("patchSetName").unwrap_or(patch).span);
                findings.push(RULE.error(location, "a patch set cannot include another patch set"));
            }
            _ => {}
        }
    }
}
