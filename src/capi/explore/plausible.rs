//! Tells mistakes in the class from problems that only the generated values cause.
//!
//! A schema accepts more than its author had in mind: a string may be meant to hold YAML, and an
//! open object may be meant to have certain fields. Failing on such values is not a mistake.

use super::explorer::Observation;
use super::wrong_type::WrongType;
use crate::capi::model::{Class, Expression, ExpressionKind, Operation, OperationId};
use crate::capi::topology::{Problem, ProblemKind};
use crate::lang::gotemplate::ErrorKind;
use crate::lang::{Read, Use};
use crate::schema::{SchemaType, ViolationKind};
use crate::value::{Map, Path, Step, Value};
use crate::yaml;

/// Whether a problem that came up with generated values would also come up with realistic ones.
pub fn is_worth_reporting(class: &Class, observation: &Observation) -> bool {
    if wrong_type(class, observation).is_some_and(|wrong| wrong.holds_for_any_string()) {
        return true;
    }

    let Observation { problem, data, .. } = observation;
    let expression = expression_of(class, problem);
    match (&problem.kind, expression) {
        (
            ProblemKind::Absent {
                cause: Some((read, _)),
                ..
            },
            Some(expression),
        ) => !is_due_to_generated_shape(class, problem, expression, &expression.reads[*read], data),
        (
            ProblemKind::Absent { .. }
            | ProblemKind::Unevaluated
            | ProblemKind::Nondeterministic(_),
            _,
        ) => false,
        (ProblemKind::Template(error), Some(expression)) => match error.kind {
            // The author calls `fail` to reject values on purpose.
            ErrorKind::Fail => false,
            ErrorKind::TypeMismatch => has_known_types(class, expression),
            _ => !uses_generated_value(class, expression, data),
        },
        (ProblemKind::NotYaml { .. }, Some(expression)) => {
            // A variable may be meant to hold YAML, so the problem must also occur if it does.
            !uses_generated_value(class, expression, data)
                || (has_known_types(class, expression)
                    && is_not_yaml_with(class, expression, data, "a: b")
                    && is_not_yaml_with(class, expression, data, "- a"))
        }
        (ProblemKind::Garbled(_) | ProblemKind::NestedList, Some(expression)) => {
            has_known_types(class, expression)
        }
        (ProblemKind::Crd(violation), Some(expression)) => match (violation.kind, &expression.kind)
        {
            (ViolationKind::Type, _) if reads_only_numbers_and_booleans(class, expression) => true,
            (ViolationKind::UnknownField, _)
            | (ViolationKind::Type, ExpressionKind::Variable(_)) => {
                has_known_types(class, expression)
            }
            _ => !uses_generated_value(class, expression, data),
        },
        (ProblemKind::Webhook(_) | ProblemKind::Node(..), Some(expression)) => {
            !uses_generated_value(class, expression, data)
        }
        // A generated value may lack the field that a real one would put there.
        (ProblemKind::Path(_), _) => problem
            .operation
            .is_some_and(|operation| !writes_inside_untyped_value(class, operation)),
        _ => true,
    }
}

/// Whether a problem would be the same for any values, provided that no scenario got past it.
pub fn needs_no_particular_value(class: &Class, observation: &Observation) -> bool {
    if wrong_type(class, observation).is_some_and(|wrong| wrong.holds_for_any_values()) {
        return true;
    }

    let Observation { problem, data, .. } = observation;
    let expression = expression_of(class, problem);
    let is_constant = expression.is_none_or(|expression| expression.inputs.is_empty());

    match (&problem.kind, expression) {
        (ProblemKind::NotYaml { .. }, Some(expression)) => {
            is_not_yaml_with(class, expression, data, "")
                && is_not_yaml_with(class, expression, data, "1")
        }
        (ProblemKind::Template(error), Some(_)) => {
            error.kind == ErrorKind::TypeMismatch || is_constant
        }
        (ProblemKind::Crd(violation), _) => {
            let write_depth = problem
                .operation
                .map_or(0, |operation| class.operations[operation].pointer.len());
            let is_in_path = violation.path.len() <= write_depth;
            let is_in_value = violation.path.len() >= write_depth;
            (is_in_path && violation.kind == ViolationKind::UnknownField)
                || (is_in_value && is_constant)
        }
        (ProblemKind::Webhook(_), _) => is_constant,
        (ProblemKind::Path(_), _) => true,
        _ => false,
    }
}

/// The details of a problem in which an expression gave a field the wrong type.
fn wrong_type<'a>(class: &'a Class, observation: &'a Observation) -> Option<WrongType<'a>> {
    let problem = &observation.problem;
    let ProblemKind::Crd(violation) = &problem.kind else {
        return None;
    };
    let operation = problem.operation?;
    let is_in_value = violation.path.len() >= class.operations[operation].pointer.len();
    if violation.kind != ViolationKind::Type || !is_in_value {
        return None;
    }
    Some(WrongType {
        class,
        template: observation.template,
        operation,
        expression: expression_of(class, problem)?,
        path: &violation.path,
        data: &observation.data,
    })
}

/// The expression that has the problem, or else the one that gave its operation a value.
fn expression_of<'a>(class: &'a Class, problem: &Problem) -> Option<&'a Expression> {
    let index = match problem.expression_span {
        Some((expression, _)) => expression,
        None => class.operations[problem.operation?].expression()?,
    };
    Some(&class.expressions[index])
}

fn is_typed(class: &Class, path: &[Step]) -> bool {
    class
        .schema_at(path)
        .is_some_and(|schema| schema.kind != SchemaType::Unknown || schema.is_int_or_string())
}

/// Whether the schemas give a type to everything that an expression reads.
pub fn has_known_types(class: &Class, expression: &Expression) -> bool {
    expression
        .reads
        .iter()
        .all(|read| is_typed(class, &read.path))
}

/// Whether `blamed` found nothing only because a generated value has the wrong shape.
fn is_due_to_generated_shape(
    class: &Class,
    problem: &Problem,
    expression: &Expression,
    blamed: &Read,
    data: &Value,
) -> bool {
    let Some((_, span)) = problem.expression_span else {
        return false;
    };
    expression.reads.iter().any(|read| {
        // If the blamed read has a fallback, that other read may be the one that failed.
        let is_involved =
            span.overlaps(read.span) && (read.span == blamed.span || blamed.usage != Use::Output);
        is_involved
            && read.path.prefix(1).lookup(data).is_some()
            && is_inside_untyped_item(class, &read.path)
    })
}

/// Whether `path` leads into an item that has no schema, so that its shape cannot be generated.
fn is_inside_untyped_item(class: &Class, path: &Path) -> bool {
    match path.iter().position(|step| *step == Step::Any) {
        Some(item_step) => !is_typed(class, &path[..=item_step]),
        None => false,
    }
}

/// Whether an earlier operation writes a value of unknown shape above this operation's path.
fn writes_inside_untyped_value(class: &Class, operation: OperationId) -> bool {
    let pointer = &class.operations[operation].pointer;
    class.operations[..operation]
        .iter()
        .filter(|earlier| {
            earlier.pointer.len() < pointer.len() && earlier.pointer.overlaps(pointer)
        })
        .filter_map(Operation::expression)
        .any(|expression| !has_known_types(class, &class.expressions[expression]))
}

/// Whether an expression reads a value that was generated rather than taken from the schema.
fn uses_generated_value(class: &Class, expression: &Expression, data: &Value) -> bool {
    expression.reads.iter().any(|read| {
        // A path without a root is dot itself, which holds every variable.
        let Some(name) = read.path.first_key() else {
            return true;
        };
        let Some(variable) = class.inline_variable(name) else {
            return false;
        };
        let Some(value) = read.path.lookup(data) else {
            return false;
        };

        let is_from_schema = class.schema_at(&read.path).is_some_and(|schema| {
            schema.kind == SchemaType::Boolean
                || !schema.enum_values().is_empty()
                || schema.default.as_ref() == Some(value)
                || schema.keyword("example") == Some(value)
        });
        !is_from_schema && data.get(name) != variable.default.as_ref()
    })
}

/// Whether the output is still not YAML when every generated string is replaced with `text`.
fn is_not_yaml_with(class: &Class, expression: &Expression, data: &Value, text: &str) -> bool {
    matches!(expression.kind, ExpressionKind::Template(_))
        && output_with_strings(class, expression, data, text)
            .is_none_or(|output| yaml::parse_output_as(&output, class.text_mode()).is_err())
}

/// The output of a template when every generated string is replaced with `text`.
pub fn output_with_strings(
    class: &Class,
    expression: &Expression,
    data: &Value,
    text: &str,
) -> Option<String> {
    let ExpressionKind::Template(template) = &expression.kind else {
        return None;
    };

    let mut changed = Map::new();
    for (name, value) in data.as_map().into_iter().flat_map(Map::iter) {
        let is_generated = class.inline_variable(name).is_some_and(|variable| {
            variable.schema.enum_values().is_empty() && variable.default.as_ref() != Some(value)
        });
        if is_generated {
            changed.insert(name.clone(), replace_strings(value, text));
        } else {
            changed.insert(name.clone(), value.clone());
        }
    }

    let output = expression.execute(template, &changed.into()).ok()?;
    Some(output.text.to_string())
}

fn replace_strings(value: &Value, text: &str) -> Value {
    match value {
        Value::Str(_) => text.into(),
        Value::List(items) => Value::list(items.iter().map(|item| replace_strings(item, text))),
        Value::Map(map) => Value::map(
            map.iter()
                .map(|(key, field)| (key.clone(), replace_strings(field, text))),
        ),
        _ => value.clone(),
    }
}

/// Whether the type of the output is the same for all values. That is not so for a string, which
/// YAML may read as any type.
fn reads_only_numbers_and_booleans(class: &Class, expression: &Expression) -> bool {
    expression.reads.iter().all(|read| {
        class.schema_at(&read.path).is_some_and(|schema| {
            matches!(
                schema.kind,
                SchemaType::Integer | SchemaType::Number | SchemaType::Boolean
            )
        })
    })
}
