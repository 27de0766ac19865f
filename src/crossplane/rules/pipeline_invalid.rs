use rustc_hash::FxHashMap;

use super::AnalyzedComposition;
use crate::crossplane::model::{Flaw, Function};
use crate::crossplane::tables;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::misfits;
use crate::value::{Map, Path};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "crossplane-pipeline-invalid",
    on_by_default: true,
    summary: "A Composition has a malformed field, two steps of one name, too many steps, or nothing to run.",
    explanation: "\
        Crossplane refuses a missing or malformed field, a repeated name and more than 99 steps, which are errors. A \
        Composition with neither steps nor resources for its mode is a warning, since it may be a fragment for \
        another tool to complete. So is a step with too many patches to follow, and a field that Crossplane does not \
        have, unless it is a plain typo.",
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
               - {fromFieldPath: spec.title, toFieldPath: data.title}
-    - step: page
+    - step: ready
       functionRef: {name: function-auto-ready}
"#
    ),
};

const MAX_STEPS: usize = 99;

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let (composition, mut named) = (&subject.composition, FxHashMap::default());
    let (list, mode) = if composition.is_pipeline {
        ("pipeline", "Pipeline")
    } else {
        ("resources", "Resources")
    };
    if composition
        .spec(&[list])
        .is_none_or(|list| list.items().is_empty())
    {
        let message =
            format!("this Composition is in {mode} mode and lists nothing in `spec.{list}`");
        found.push(RULE.warning(composition.document.location(), message));
    }
    for (position, step) in composition
        .steps
        .iter()
        .filter(|step| step.function != Function::Native)
        .enumerate()
    {
        if position == MAX_STEPS {
            found.push(RULE.error(
                composition.locate(step.span),
                format!("a pipeline has at most {MAX_STEPS} steps"),
            ));
        }
        if let Some(earlier) = named
            .insert(step.name, step.span)
            .filter(|_| !step.name.is_empty())
        {
            let finding = RULE.error(
                composition.locate(step.span),
                format!("two steps are named `{}`", step.name),
            );
            found.push(finding.with_label(composition.locate(earlier), "the other"));
        }
    }
    let mut spec = composition
        .spec(&[])
        .map(Node::to_value)
        .unwrap_or_else(|| Map::new().into());
    let is_whole = spec.get("compositeTypeRef").is_some();
    for misfit in misfits(&tables::COMPOSITION, &Path::of_keys(["spec"]), &mut spec) {
        found.push(misfit.finding(&RULE, composition.document, misfit.is_certain(is_whole)));
    }
    for flaw in &composition.flaws {
        if let Flaw::TooLarge { step } = *flaw {
            let message =
                "this has too many patches to follow, so the rest of them are not checked";
            found.push(RULE.warning(composition.locate(composition.steps[step].span), message));
        }
    }
}
