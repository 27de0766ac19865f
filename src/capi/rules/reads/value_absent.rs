//! Reports reads that found no value while rendering, and suggests how to guard them.

use std::collections::BTreeSet;

use crate::capi::model::{Class, Expression, builtins};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::{AbsenceEffect, ProblemKind};
use crate::finding::fix::Fix;
use crate::finding::{Diagnostic, Rule};
use crate::lang::Read;
use crate::text::{Location, Span, wording};
use crate::value::{Path, Step, Value};
use crate::yaml::edit::FieldEdit;

pub static RULE: Rule = Rule {
    id: "value-absent",
    on_by_default: true,
    summary: "A patch needs a value that a valid Cluster can omit.",
    explanation: "
Cluster API admits the Cluster. The patch then fails during reconciliation, or writes `<no value>`
into a machine's configuration. Give the value a default, make it required, or guard the read with
`enabledIf`, `if`, `with` or `default`.

This is an error if a Cluster in the inputs is affected, and otherwise a warning with a witness.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: setup
+  enabledIf: '{{ if .zone }}true{{ end }}'
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Absent { effect, cause } = &failure.problem.kind else {
        return None;
    };
    let (expression_index, span) = failure.problem.expression_span?;
    let expression = &class.expressions[expression_index];

    let finding_at = |span: Span, name: &str| {
        // Printing `<nil>` is never more than a warning.
        let is_error = failure.is_certain && *effect != AbsenceEffect::Prints("<nil>");
        let message = failure.message(class, describe_effect(effect, name));
        RULE.error_if(is_error, class.locate_in(expression, span), message)
    };
    let Some((read_index, absent)) = cause else {
        let source_text = expression.text().get(span.range()).unwrap_or_default();
        return Some(finding_at(span, source_text));
    };

    let read = &expression.reads[*read_index];
    let finding = finding_at(read.span, &read.path.to_string());
    if absent.first_key() == Some(builtins::NAME) {
        return Some(finding.with_help(builtin_help(absent)));
    }
    let finding = with_variable_advice(finding, class, expression, read, absent);
    Some(with_suggested_fix(finding, class, expression, absent))
}

fn describe_effect(effect: &AbsenceEffect, name: &str) -> String {
    match effect {
        AbsenceEffect::Fails(_) => format!("fails because `{name}` is not set"),
        AbsenceEffect::Prints("%!") => format!("prints a formatting error instead of `{name}`"),
        AbsenceEffect::Prints(text) => format!("prints `{text}` instead of `{name}`"),
    }
}

fn builtin_help(absent: &Path) -> String {
    // A path of two steps, such as `builtin.controlPlane`, depends on the place.
    let reason = if absent.len() <= 2 {
        "only some of the selected places have"
    } else {
        "not every Cluster has"
    };
    format!("{reason} `{absent}`; guard the read with `if` or `with`")
}

/// Adds labels and help for an absent variable or field of a variable.
fn with_variable_advice(
    mut finding: Diagnostic,
    class: &Class,
    expression: &Expression,
    read: &Read,
    absent: &Path,
) -> Diagnostic {
    if let Some(variable) = absent.first_key().and_then(|name| class.variable(name)) {
        let declaration = class.locate(variable.declaration_of(&absent[1..]));
        finding = finding.with_label(declaration, "optional, with no default");
    }

    if let Some((guard, tested)) = unrelated_guard(class, expression, read, absent) {
        return finding
            .with_label(guard, format!("this tests {tested}, not `{absent}`"))
            .with_help(format!(
                "test `{absent}` too, give it a default, or make it required"
            ));
    }

    let help = if let [step] = &absent[..] {
        let name = step.key().unwrap_or_default();
        format!("set `required: true` on `{name}`, give it a default, or guard the read")
    } else {
        format!("give `{absent}` a default, list it under `required`, or guard the read")
    };
    finding.with_help(help)
}

/// Offers an `enabledIf` for a patch that has a single operation and no `enabledIf` yet. Otherwise,
/// if a whole variable is absent, offers to make it required.
fn with_suggested_fix(
    finding: Diagnostic,
    class: &Class,
    expression: &Expression,
    absent: &Path,
) -> Diagnostic {
    let document = &class.document;
    let patch = &class.patches[expression.patch];
    let operation_count = class
        .operations
        .iter()
        .filter(|operation| operation.patch == expression.patch)
        .count();

    if operation_count == 1
        && patch.enabled_if.is_none()
        && absent.iter().all(is_identifier)
        && let Some(patch_path) = document.root.path_to(&patch.node)
    {
        // Unlike `if`, this test keeps the patch enabled for `false` and `0`.
        let guard = format!("{{{{ not (kindIs \"invalid\" .{absent}) }}}}");
        let title = format!("Apply the patch only when `{absent}` is set");
        let edit = FieldEdit::Set(
            patch_path.child(Step::Key("enabledIf".into())),
            guard.into(),
        );
        return finding.with_fix(Fix::guess(title, document.edit(edit)));
    }

    if absent.len() == 1
        && let Some(variable) = absent.first_key().and_then(|name| class.variable(name))
        && let Some(definition) = &variable.inline
        && let Some(variable_path) = document.root.path_to(definition)
    {
        let title = format!("Make `{absent}` required");
        let edit = FieldEdit::Set(
            variable_path.child(Step::Key("required".into())),
            Value::Bool(true),
        );
        return finding.with_fix(Fix::guess(title, document.edit(edit)));
    }
    finding
}

/// Whether a step can be written as `.name` in a Go template.
fn is_identifier(step: &Step) -> bool {
    step.key().is_some_and(|key| {
        key.chars()
            .all(|character| character.is_alphanumeric() || character == '_')
    })
}

/// The location of the read's innermost guard and a list of what it tests, if none of that is
/// related to the absent value.
fn unrelated_guard(
    class: &Class,
    expression: &Expression,
    read: &Read,
    absent: &Path,
) -> Option<(Location, String)> {
    let (guard_expression, span) = match read.guards.last() {
        Some(guard) => (expression, guard.span),
        None if expression.is_enabled_if() => return None,
        None => {
            let enabled_if = &class.expressions[class.patches[expression.patch].enabled_if?];
            (enabled_if, Span::new(0, enabled_if.text().len()))
        }
    };

    let tested: BTreeSet<&Path> = guard_expression
        .reads
        .iter()
        .filter(|test| span.contains(test.span))
        .map(|test| &test.path)
        .collect();
    if tested.is_empty() || tested.iter().any(|path| path.overlaps(absent)) {
        return None;
    }
    Some((
        class.locate_in(guard_expression, span),
        wording::list(tested),
    ))
}
