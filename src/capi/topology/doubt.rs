//! Decides whether a problem may come only from what is not known offline.

use super::{Fault, Item, Problem};
use crate::capi::model::{Class, Expression, OperationId, ValueSource};
use crate::schema::ViolationKind;
use crate::text::Span;
use crate::value::{Path, Step, Value, placeholder};

pub fn is_doubtful(class: &Class, item: &Item, problem: &Problem) -> bool {
    let operation = problem.operation;
    if operation.is_some_and(|operation| may_not_run(class, item, operation)) {
        return true;
    }
    match (
        &problem.fault,
        problem
            .within
            .map(|(expression, _)| &class.expressions[expression]),
    ) {
        (Fault::Unevaluated, _) => true,
        (
            Fault::Absent {
                cause: Some((read, absent)),
                ..
            },
            Some(expression),
        ) => {
            let mut guards = expression.reads[*read].guards.iter();
            is_unknown_at(absent, &item.data)
                || guards.any(|guard| guard_is_unknown(expression, guard.span, &item.data))
        }
        (Fault::Path(error), _) => {
            error.found.as_str().is_some_and(placeholder::occurs_in)
                || error
                    .found
                    .as_map()
                    .is_some_and(|map| map.keys().any(|key| placeholder::occurs_in(key)))
                || operation.is_some_and(|operation| shape_is_unknown(class, item, operation))
        }
        (Fault::Crd(violation), _) => {
            // These two judge an object as a whole, which a failed operation leaves unfinished.
            (matches!(
                violation.kind,
                ViolationKind::Required | ViolationKind::Rule
            ) && !item.failed.is_empty())
                || operation.is_some_and(|it| {
                    shape_is_unknown(class, item, it) || value_is_unknown(class, item, it)
                })
        }
        (Fault::Webhook(_), _) => operation.is_some_and(|it| shape_is_unknown(class, item, it)),
        (_, Some(expression)) => is_unknown(expression, &item.data),
        _ => false,
    }
}

/// Whether the value of an expression depends on a placeholder.
fn is_unknown(expression: &Expression, data: &Value) -> bool {
    placeholder::occurs_in(expression.text())
        || expression
            .inputs
            .iter()
            .any(|input| input.lookup(data).is_some_and(placeholder::occurs_within))
}

/// Whether a placeholder stands at `path` or on the way to it.
fn is_unknown_at(path: &Path, data: &Value) -> bool {
    let deepest = (1..=path.len())
        .rev()
        .find_map(|length| path.prefix(length).lookup(data));
    deepest.is_some_and(|value| match path.contains(&Step::Any) {
        true => placeholder::occurs_within(value),
        false => value.as_str().is_some_and(placeholder::occurs_in),
    })
}

fn guard_is_unknown(expression: &Expression, guard: Span, data: &Value) -> bool {
    placeholder::occurs_in(expression.text().get(guard.range()).unwrap_or_default())
        || expression
            .reads
            .iter()
            .any(|read| read.span.overlaps(guard) && is_unknown_at(&read.path, data))
}

fn may_not_run(class: &Class, item: &Item, operation: OperationId) -> bool {
    let operation = &class.operations[operation];
    let selections = &class.definition_of(operation).selections;
    let switch = class.patches[operation.patch]
        .enabled_if
        .map(|expression| &class.expressions[expression]);
    !selections.iter().any(|selection| {
        !selection.doubtful.contains(&item.template) && selection.templates.contains(&item.template)
    }) || switch.is_some_and(|switch| {
        guard_is_unknown(switch, Span::new(0, switch.text().len()), &item.data)
    })
}

fn value_is_unknown(class: &Class, item: &Item, operation: OperationId) -> bool {
    matches!(class.operations[operation].value, ValueSource::Expression(it) if is_unknown(&class.expressions[it], &item.data))
}

/// Whether the object may differ, around this operation's path, from the one that the controller has.
fn shape_is_unknown(class: &Class, item: &Item, operation: OperationId) -> bool {
    let own = &class.operations[operation];
    let on_template = class
        .patches
        .iter()
        .flat_map(|patch| &patch.operations_by_template[item.template]);
    let mut earlier = on_template
        .take_while(|&&it| it < operation)
        .filter(|&&it| class.operations[it].pointer.overlaps(&own.pointer));
    item.unfinished
        || class.incomplete
        || placeholder::occurs_in(&own.path)
        || class.templates[item.template]
            .stored
            .as_ref()
            .is_some_and(|stored| stored.converted)
        || earlier.any(|&it| {
            item.failed.contains(&it)
                || may_not_run(class, item, it)
                || value_is_unknown(class, item, it)
        })
}
