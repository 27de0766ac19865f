//! Validates the structure of a Composition, outside the inputs of its steps.

use rustc_hash::FxHashMap;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::{Composition, Problem};
use crate::crossplane::tables;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::validate_part;
use crate::value::{Map, Path};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-pipeline-invalid",
    on_by_default: true,
    summary: "\
        A Composition has a malformed field, duplicate step names, too many steps, or nothing \
        to run.",
    explanation: "\
        Crossplane rejects a missing or malformed field, a duplicate step name, and more than \
        99 steps. These are errors.\n\n\
        Three cases are warnings: a Composition that lists no steps or resources for its mode, \
        because it may be a fragment that another tool completes; a step with too many patches \
        to analyze; and an unknown field, unless it is an obvious typo.",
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

/// Crossplane's limit on the length of a pipeline.
const MAX_STEPS: usize = 99;

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    check_not_empty(composition, findings);
    check_steps(composition, findings);
    validate_spec(composition, findings);

    for problem in &composition.problems {
        if let Problem::TooManyPatches { step } = *problem {
            let location = composition.locate(composition.steps[step].span);
            let message = "this step has too many patches to analyze, so the rest are not checked";
            findings.push(RULE.warning(location, message));
        }
    }
}

fn check_not_empty(composition: &Composition, findings: &mut Vec<Diagnostic>) {
    let (mode, key) = if composition.is_pipeline {
        ("Pipeline", "pipeline")
    } else {
        ("Resources", "resources")
    };
    if composition
        .spec(&[key])
        .is_none_or(|list| list.items().is_empty())
    {
        let message =
            format!("this Composition is in {mode} mode and lists nothing in `spec.{key}`");
        findings.push(RULE.warning(composition.document.location(), message));
    }
}

/// Checks the number of steps, and that their names are unique.
fn check_steps(composition: &Composition, findings: &mut Vec<Diagnostic>) {
    if let Some(first_extra) = composition.function_steps().nth(MAX_STEPS) {
        let message = format!("a pipeline can have at most {MAX_STEPS} steps");
        findings.push(RULE.error(composition.locate(first_extra.span), message));
    }

    let mut spans_by_name = FxHashMap::default();
    for step in composition.function_steps() {
        if !step.name.is_empty()
            && let Some(earlier) = spans_by_name.insert(step.name, step.span)
        {
            let message = format!("two steps are named `{}`", step.name);
            let finding = RULE
                .error(composition.locate(step.span), message)
                .with_label(composition.locate(earlier), "the other step");
            findings.push(finding);
        }
    }
}

fn validate_spec(composition: &Composition, findings: &mut Vec<Diagnostic>) {
    let mut spec = match composition.spec(&[]) {
        Some(spec) => spec.to_value(),
        None => Map::new().into(),
    };
    // Without a type, the Composition may be a patch for another one.
    let is_complete = spec.get("compositeTypeRef").is_some();

    for error in validate_part(&tables::COMPOSITION, &Path::from_keys(["spec"]), &mut spec) {
        findings.push(error.to_finding(&RULE, composition.document, error.is_certain(is_complete)));
    }
}
