//! Decides whether a rendering problem may be due only to something that is unknown offline.
//!
//! Unknown is not wrong: a placeholder, or an external patch that did not run, never causes an
//! error.

use super::item::Item;
use super::problem::{Problem, ProblemKind};
use crate::capi::model::{Class, Expression, OperationId, ValueSource};
use crate::schema::ViolationKind;
use crate::text::Span;
use crate::value::{Path, Step, TextMode, Value};

/// Whether a problem might not occur on a management cluster.
pub fn is_doubtful(class: &Class, item: &Item, problem: &Problem) -> bool {
    let operation = problem.operation;
    if operation.is_some_and(|operation| may_not_run(class, item, operation)) {
        return true;
    }
    let expression = problem
        .expression_span
        .map(|(index, _)| &class.expressions[index]);
    let has_unknown_shape =
        || operation.is_some_and(|operation| shape_is_unknown(class, item, operation));

    match (&problem.kind, expression) {
        (ProblemKind::Unevaluated, _) => true,
        (
            ProblemKind::Absent {
                cause: Some((read, absent)),
                ..
            },
            Some(expression),
        ) => {
            let mut guards = expression.reads[*read].guards.iter();
            has_placeholder_on_path(absent, item)
                || guards.any(|guard| guard_is_unknown(expression, guard.span, item))
        }
        (ProblemKind::Path(error), _) => {
            may_have_any_key(&error.found, item.text_mode) || has_unknown_shape()
        }
        (ProblemKind::Crd(violation), _) => {
            // These two concern an object as a whole, which a failed operation leaves incomplete.
            let needs_whole_object = matches!(
                violation.kind,
                ViolationKind::Required | ViolationKind::Rule
            );
            (needs_whole_object && !item.failed.is_empty())
                || has_unknown_shape()
                || operation.is_some_and(|operation| value_is_unknown(class, item, operation))
        }
        (ProblemKind::Webhook(_), _) => !item.failed.is_empty() || has_unknown_shape(),
        (_, Some(expression)) => depends_on_placeholder(expression, item),
        (_, None) => false,
    }
}

/// Whether a value is a placeholder, or a map with a placeholder among its keys.
fn may_have_any_key(value: &Value, text_mode: TextMode) -> bool {
    match value {
        Value::Str(text) => text_mode.has_placeholder(text),
        Value::Map(map) => map.keys().any(|key| text_mode.has_placeholder(key)),
        _ => false,
    }
}

fn depends_on_placeholder(expression: &Expression, item: &Item) -> bool {
    let mut inputs = expression
        .inputs
        .iter()
        .filter_map(|path| path.lookup(&item.data));
    item.text_mode.has_placeholder(expression.text())
        || inputs.any(|value| item.text_mode.contains_placeholder(value))
}

/// Whether a placeholder stands at `path` or on the way to it.
fn has_placeholder_on_path(path: &Path, item: &Item) -> bool {
    let deepest = (1..=path.len())
        .rev()
        .find_map(|length| path.prefix(length).lookup(&item.data));
    let Some(value) = deepest else {
        return false;
    };

    if path.contains(&Step::Any) {
        item.text_mode.contains_placeholder(value)
    } else {
        item.text_mode.is_placeholder(value)
    }
}

/// Whether the part of an expression at `guard` contains or reads a placeholder.
fn guard_is_unknown(expression: &Expression, guard: Span, item: &Item) -> bool {
    let text = expression.text().get(guard.range()).unwrap_or_default();
    let mut reads = expression
        .reads
        .iter()
        .filter(|read| read.span.overlaps(guard));
    item.text_mode.has_placeholder(text)
        || reads.any(|read| has_placeholder_on_path(&read.path, item))
}

/// Whether a placeholder leaves open if the operation selects the item, or if its patch is enabled.
fn may_not_run(class: &Class, item: &Item, operation: OperationId) -> bool {
    let operation = &class.operations[operation];
    let is_surely_selected = class
        .definition_of(operation)
        .selections
        .iter()
        .any(|selection| {
            selection.templates.contains(&item.template)
                && !selection.uncertain_templates.contains(&item.template)
        });
    if !is_surely_selected {
        return true;
    }

    let Some(enabled_if) = class.patches[operation.patch].enabled_if else {
        return false;
    };
    let enabled_if = &class.expressions[enabled_if];
    guard_is_unknown(enabled_if, Span::new(0, enabled_if.text().len()), item)
}

fn value_is_unknown(class: &Class, item: &Item, operation: OperationId) -> bool {
    match class.operations[operation].value {
        ValueSource::Expression(index) => depends_on_placeholder(&class.expressions[index], item),
        _ => false,
    }
}

/// Whether, around an operation's path, the object may differ from the one that the controller has.
fn shape_is_unknown(class: &Class, item: &Item, operation_id: OperationId) -> bool {
    let operation = &class.operations[operation_id];
    let stored = class.templates[item.template].stored.as_ref();
    let was_converted = stored.is_some_and(|stored| stored.has_unknown_conversion);
    if item.missed_external_patch
        || class.is_incomplete
        || was_converted
        || item.text_mode.has_placeholder(&operation.path)
    {
        return true;
    }

    class
        .operations_on(item.template)
        .take_while(|&earlier| earlier < operation_id)
        .filter(|&earlier| {
            class.operations[earlier]
                .pointer
                .overlaps(&operation.pointer)
        })
        .any(|earlier| {
            item.failed.contains(&earlier)
                || may_not_run(class, item, earlier)
                || value_is_unknown(class, item, earlier)
        })
}
