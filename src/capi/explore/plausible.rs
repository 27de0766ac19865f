//! Keeps faults of the class apart from faults of the values that were made up for it.

use crate::capi::model::{Class, Expression, Form, OperationId};
use crate::capi::topology::{Fault, Problem};
use crate::lang::gotemplate::ErrorKind;
use crate::lang::{Read, Use};
use crate::schema::{Type, ViolationKind};
use crate::value::{Path, Step, Value};
use crate::yaml;

pub fn is_worth_reporting(class: &Class, problem: &Problem, data: &Value) -> bool {
    let expression = expression_of(class, problem);
    let made_up =
        || expression.is_some_and(|expression| uses_made_up_value(class, expression, data));
    match (&problem.fault, expression) {
        (
            Fault::Absent {
                cause: Some((read, _)),
                ..
            },
            Some(expression),
        ) => {
            // A read with a fallback is not to blame when the fallback looks into a shape that was made up.
            let blamed = &expression.reads[*read];
            let mut involved = expression.reads.iter().filter(|it| {
                problem
                    .within
                    .is_some_and(|(_, span)| span.overlaps(it.span))
            });
            let is_set = |read: &Read| read.path.prefix(1).lookup(data).is_some();
            !involved.any(|it| {
                (it.span == blamed.span || blamed.usage != Use::Output)
                    && is_set(it)
                    && is_beneath_unknown_shape(class, &it.path)
            })
        }
        (Fault::Absent { .. }, _) => false,
        (Fault::Template(error), Some(expression)) => match error.kind {
            ErrorKind::Fail => false,
            ErrorKind::TypeMismatch => has_known_types(class, expression),
            _ => !made_up(),
        },
        // A variable may be meant to hold YAML, so the fault must survive other texts.
        (Fault::NotYaml { .. }, Some(expression)) => {
            !made_up()
                || (has_known_types(class, expression)
                    && ["a: b", "- a"]
                        .iter()
                        .all(|text| is_not_yaml_with(class, expression, data, text)))
        }
        (Fault::Garbled(_) | Fault::NestedList, Some(expression)) => {
            has_known_types(class, expression)
        }
        (Fault::Crd(violation), Some(expression)) => match (violation.kind, &expression.form) {
            (ViolationKind::Type, _) if prints_only_numbers(class, expression) => true,
            (ViolationKind::UnknownField, _) | (ViolationKind::Type, Form::Variable(_)) => {
                has_known_types(class, expression)
            }
            _ => !made_up(),
        },
        (Fault::Webhook(_) | Fault::Hazard(..), Some(_)) => !made_up(),
        // Made-up values may lack what real ones would bring.
        (Fault::Path(_), _) => problem
            .operation
            .is_some_and(|operation| !follows_open_value(class, operation)),
        (Fault::Unevaluated | Fault::StandIn(_), _) => false,
        _ => true,
    }
}

/// Whether the problem would be the same for any values, provided that no scenario got past it.
pub fn needs_no_particular_value(class: &Class, problem: &Problem, data: &Value) -> bool {
    match (&problem.fault, expression_of(class, problem)) {
        (Fault::NotYaml { .. }, Some(expression)) => ["", "1"]
            .iter()
            .all(|text| is_not_yaml_with(class, expression, data, text)),
        (Fault::Template(error), Some(expression)) => {
            error.kind == ErrorKind::TypeMismatch || expression.inputs.is_empty()
        }
        (Fault::Crd(violation), expression) => {
            let own_depth = problem
                .operation
                .map_or(0, |operation| class.operations[operation].pointer.len());
            let is_misspelt_path =
                violation.kind == ViolationKind::UnknownField && violation.path.len() <= own_depth;
            is_misspelt_path
                || (violation.path.len() >= own_depth
                    && expression.is_none_or(|it| it.inputs.is_empty()))
        }
        (Fault::Webhook(_), expression) => expression.is_none_or(|it| it.inputs.is_empty()),
        (Fault::Path(_), _) => true,
        _ => false,
    }
}

fn expression_of<'a>(class: &'a Class, problem: &Problem) -> Option<&'a Expression> {
    let of_operation = || class.operations[problem.operation?].expression();
    problem
        .within
        .map(|(expression, _)| expression)
        .or_else(of_operation)
        .map(|index| &class.expressions[index])
}

fn is_typed(class: &Class, path: &[Step]) -> bool {
    class
        .schema_at(path)
        .is_some_and(|schema| schema.kind != Type::Unknown || schema.is_int_or_string())
}

fn has_known_types(class: &Class, expression: &Expression) -> bool {
    expression
        .reads
        .iter()
        .all(|read| is_typed(class, &read.path))
}

/// Inside an item of an object that has no schema, any value that was made up has the wrong shape.
fn is_beneath_unknown_shape(class: &Class, path: &Path) -> bool {
    path.iter()
        .position(|step| *step == Step::Any)
        .is_some_and(|any| !is_typed(class, &path[..=any]))
}

fn follows_open_value(class: &Class, operation: OperationId) -> bool {
    let own = &class.operations[operation].pointer;
    let parents = class.operations[..operation]
        .iter()
        .filter(|it| it.pointer.len() < own.len() && it.pointer.overlaps(own));
    parents
        .filter_map(|parent| parent.expression())
        .any(|it| !has_known_types(class, &class.expressions[it]))
}

fn uses_made_up_value(class: &Class, expression: &Expression, data: &Value) -> bool {
    expression.reads.iter().any(|read| {
        let Some(variable) = read
            .path
            .root()
            .and_then(|name| class.inline_variable(name))
        else {
            return read.path.root().is_none();
        };
        let Some(value) = read.path.lookup(data) else {
            return false;
        };
        let is_given = class.schema_at(&read.path).is_some_and(|schema| {
            schema.kind == Type::Boolean
                || !schema.choices().is_empty()
                || [schema.default.as_ref(), schema.keyword("example")].contains(&Some(value))
        });
        !is_given && data.get(&variable.name) != variable.default.as_ref()
    })
}

/// Whether the output is still not YAML when every string that was made up is `text`.
fn is_not_yaml_with(class: &Class, expression: &Expression, data: &Value, text: &str) -> bool {
    fn replaced(value: &Value, text: &str) -> Value {
        match value {
            Value::Str(_) => text.into(),
            Value::List(items) => Value::list(items.iter().map(|item| replaced(item, text))),
            Value::Map(map) => Value::map(
                map.iter()
                    .map(|(key, value)| (key.clone(), replaced(value, text))),
            ),
            _ => value.clone(),
        }
    }
    let Form::Template(template) = &expression.form else {
        return false;
    };
    let entries = data
        .as_map()
        .into_iter()
        .flat_map(|map| map.iter())
        .map(|(name, value)| {
            let is_free = class.inline_variable(name).is_some_and(|it| {
                it.schema.choices().is_empty() && it.default.as_ref() != Some(value)
            });
            (
                name.clone(),
                if is_free {
                    replaced(value, text)
                } else {
                    value.clone()
                },
            )
        });
    expression
        .execute(template, &Value::map(entries))
        .map_or(true, |output| yaml::parse_output(&output.text).is_err())
}

/// Any number or boolean has the type of the one that was made up, which is not so for a string that is read as YAML.
fn prints_only_numbers(class: &Class, expression: &Expression) -> bool {
    let is_plain = |path: &[Step]| {
        class
            .schema_at(path)
            .is_some_and(|it| matches!(it.kind, Type::Integer | Type::Number | Type::Boolean))
    };
    expression.reads.iter().all(|read| is_plain(&read.path))
}
