use super::AnalyzedComposition;
use crate::crossplane::model::Flaw;
use crate::finding::{Diagnostic, Rule};

pub const RULE: Rule = Rule {
    id: "crossplane-patch-set-invalid",
    on_by_default: true,
    summary: "A patch names a set that its step does not define, or a set includes a set.",
    explanation: "\
        The step fails. This is an error. A patch set belongs to the input of one step, so another step has to \
        define its own.",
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

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let composition = &subject.composition;
    found.extend(composition.flaws.iter().filter_map(|flaw| match *flaw {
        Flaw::UndefinedSet { name, sets } => {
            let text = name.as_str().filter(|_| !name.is_unknown())?;
            let finding = RULE.error(
                composition.locate(name.span),
                format!("there is no patch set `{text}` here"),
            );
            Some(
                finding.with_nearest(
                    text,
                    sets.iter()
                        .take(1_000)
                        .filter_map(|set| set.str_at(&["name"])),
                ),
            )
        }
        Flaw::NestedSet { patch } => {
            let span = patch.get("patchSetName").unwrap_or(patch).span;
            Some(RULE.error(
                composition.locate(span),
                "a patch set cannot include another",
            ))
        }
        _ => None,
    }));
}
