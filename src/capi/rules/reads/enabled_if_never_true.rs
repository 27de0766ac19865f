//! Reports an `enabledIf` whose output is not the boolean `true` when it was meant to be.

use crate::capi::model::{Class, Expression};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate;
use crate::lang::gotemplate::flow::{Argument, Piece};
use crate::schema::SchemaType;
use crate::text::Span;
use crate::value::Value;
use crate::yaml;

pub static RULE: Rule = Rule {
    id: "enabled-if-never-true",
    on_by_default: true,
    summary: "An `enabledIf` cannot output `true`, or outputs it together with other text.",
    explanation: "
Cluster API parses the output as YAML. Anything other than the boolean `true` silently disables the
patch. This is a warning.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, enum: [north, south]}}
 patches:
 - name: setup
-  enabledIf: '{{ .zone }}'
+  enabledIf: '{{ if .zone }}true{{ end }}'
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join'}
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check).on_failure(describe);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for expression in &class.expressions {
        if !expression.is_enabled_if() || expression.is_opaque() || expression.node.is_unknown() {
            continue;
        }
        // A plain `false` is how authors disable a patch on purpose.
        if expression.text().trim() == "false" || may_output_true(class, expression) {
            continue;
        }

        let patch = &class.patches[expression.patch].name;
        let message =
            format!("patch `{patch}` never runs, because its `enabledIf` cannot output `true`");
        let location = class.locate_in(expression, Span::new(0, expression.text().len()));
        let finding = RULE.warning(location, message);
        findings.push(finding.with_help("use the form `{{ if CONDITION }}true{{ end }}`"));
    }
}

fn may_output_true(class: &Class, expression: &Expression) -> bool {
    expression.outputs.iter().any(|output| match &output.piece {
        Piece::Text(text) => parses_as_true(text),
        Piece::Value { when_true, .. } => when_true
            .iter()
            .any(|argument| argument_may_print_true(class, argument)),
    })
}

fn argument_may_print_true(class: &Class, argument: &Argument) -> bool {
    match argument {
        Argument::Constant(value) => value_may_print_true(class, value),
        Argument::Typed(go_type) => {
            matches!(go_type, gotemplate::Type::Bool | gotemplate::Type::String)
        }
        Argument::Unknown => true,
        Argument::Data(path) => {
            let Some(schema) = class.schema_at(path) else {
                return true;
            };
            match schema.enum_values() {
                [] => matches!(
                    schema.kind,
                    SchemaType::Boolean | SchemaType::String | SchemaType::Unknown
                ),
                choices => choices
                    .iter()
                    .any(|value| value_may_print_true(class, value)),
            }
        }
    }
}

fn value_may_print_true(class: &Class, value: &Value) -> bool {
    match value.as_str() {
        Some(text) => parses_as_true(text) || class.text_mode().has_placeholder(text),
        None => *value == Value::Bool(true),
    }
}

/// Whether text is `true` in YAML 1.1, where `yes` and `on` count as well.
fn parses_as_true(text: &str) -> bool {
    yaml::parse_output(text) == Ok(Value::Bool(true))
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::NearlyTrue(output) = &failure.problem.kind else {
        return None;
    };
    // An `enabledIf` that is never true was already reported by `check`.
    let (expression, _) = failure.problem.expression_span?;
    if !may_output_true(class, &class.expressions[expression]) {
        return None;
    }

    let predicate = format!("does not run, because its `enabledIf` outputs `{output}`");
    let help = if output.matches("true").count() > 1 {
        "join the conditions with `or`"
    } else {
        "the output must be exactly `true`"
    };
    let finding = RULE.warning(failure.location(class), failure.message(class, predicate));
    Some(finding.with_help(help))
}
