//! Checks the inputs of the functions that we know.

use super::advice::with_xrd_label;
use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::{Composition, Origin, Problem, Reader};
use crate::crossplane::schema_check;
use crate::crossplane::steps::function_of;
use crate::crossplane::tables;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::validate_part;
use crate::schema::SchemaType;
use crate::value::{Path, Step, Text};
use crate::yaml::Node;

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-input-invalid",
    on_by_default: true,
    summary: "A function rejects the input of its step, or fails on it.",
    explanation: "\
        patch-and-transform, go-templating and environment-configs reject unknown fields, and \
        apply few of the defaults of Resources mode. A composed resource needs a name, and also \
        a `base` unless an earlier step composes it. The value of a selector's label must be a \
        string. A template can read only the fields of a RunFunctionRequest, and the \
        annotations that it outputs must be strings. Its instructions, such as `Context` and \
        `ClaimConditions`, need their fields with the right types, and must not set a condition \
        that Crossplane reserves.\n\n\
        This is an error. An unknown value that the function silently ignores is a warning.",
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
                 toFieldPath: data.title
-                transforms: [{type: string, string: {fmt: "%s!"}}]
+                transforms: [{type: string, string: {type: Format, fmt: "%s!"}}]
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    if composition.is_pipeline {
        validate_inputs(composition, findings);
    }
    check_selector_labels(analyzed, findings);
    check_instructions(composition, findings);
    for problem in &composition.problems {
        findings.extend(report(composition, problem));
    }
}

/// Validates the input of each step against the schema of its function.
fn validate_inputs(composition: &Composition, findings: &mut Vec<Diagnostic>) {
    let steps = composition.spec(&["pipeline"]).map(Node::items);
    for (index, step) in steps.unwrap_or_default().iter().enumerate() {
        let Some(input) = step.get("input") else {
            continue;
        };
        let Some(validator) = tables::input_validator(function_of(step)) else {
            continue;
        };
        let input_path = Path::from_keys(["spec", "pipeline"])
            .child(Step::Index(index))
            .child(Step::Key("input".into()));

        for error in validate_part(validator, &input_path, &mut input.to_value()) {
            // Functions decode their input strictly, so even an unknown field is an error.
            let mut finding = error.to_finding(&RULE, composition.document, true);
            if error.path.last().and_then(Step::key) == Some("mergeOptions") {
                let help = "`mergeOptions` is for Resources mode; use a policy such as \
                            `toFieldPath: MergeObjects`";
                finding = finding.with_help(help);
            }
            findings.push(finding);
        }
    }
}

/// Checks that the fields of the XR that selectors use as label values are strings.
fn check_selector_labels(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let Some(xrd) = analyzed.xrd() else {
        return;
    };
    for read in analyzed.reads_of(Origin::Composite) {
        let path = &read.from.path;
        if read.reader == Reader::Selector
            && let Ok(Some(schema)) = xrd.schema().resolve(path)
            && !matches!(schema.kind, SchemaType::String | SchemaType::Unknown)
        {
            let message = format!(
                "a label value must be a string, but `{path}` is {}",
                schema.kind.noun()
            );
            let finding = RULE.error(analyzed.composition.locate(read.from.span), message);
            findings.push(with_xrd_label(finding, analyzed));
        }
    }
}

/// Checks the fields of the instructions that templates output.
fn check_instructions(composition: &Composition, findings: &mut Vec<Diagnostic>) {
    for instruction in &composition.instructions {
        let Some(schema) = tables::instruction_schema(instruction.kind) else {
            continue;
        };
        let kind = instruction.body.literal(&["kind"]).map_or("", Text::as_str);
        for mismatch in schema_check::check(&instruction.body, schema) {
            let location = composition.locate(mismatch.span);
            findings.push(mismatch.to_finding(&RULE, location, kind, mismatch.is_certain));
        }
    }
}

/// Returns the finding for a problem, if it belongs to this rule.
fn report(composition: &Composition, problem: &Problem) -> Option<Diagnostic> {
    let finding = match problem {
        Problem::UnnamedResource { kind } => RULE
            .error(
                composition.locate(*kind),
                "this composed resource has no name",
            )
            .with_help("add `{{ setResourceNameAnnotation \"NAME\" }}` to its annotations"),
        Problem::MissingBase { name } => {
            let message = "this resource has no `base`, and no earlier step composes it";
            RULE.error(composition.locate(*name), message)
        }
        Problem::InvalidOutput { span, error } => {
            RULE.error(composition.locate(*span), error.to_string())
        }
        Problem::UnknownRequestField {
            span,
            path,
            known_fields,
            is_certain,
        } => {
            let name = path.last().and_then(Step::key).unwrap_or_default();
            let message = format!("a RunFunctionRequest has no field `{path}`");
            let finding = RULE.error_if(*is_certain, composition.locate(*span), message);
            if matches!(name, "metadata" | "spec" | "status") && path.len() == 1 {
                finding.with_help(format!(
                    "the XR's field is `.observed.composite.resource.{name}`"
                ))
            } else {
                finding.with_nearest(name, known_fields.iter().copied())
            }
        }
        _ => return None,
    };
    Some(finding)
}
