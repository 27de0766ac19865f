//! Generates and edits single values from their schemas.

use std::iter;

use crate::capi::model::Variable;
use crate::lang::cel::Budget;
use crate::schema::{Schema, SchemaType, StepResult, sample};
use crate::value::{Map, Step, Value};

/// The string that is used wherever any string will do.
pub const EXAMPLE: &str = "example";

/// An edit never makes a list longer than this.
pub const MAX_LIST_LENGTH: usize = 16;

/// Whether the webhook accepts a value for a variable.
pub fn is_accepted(variable: &Variable, written: &Value) -> bool {
    let violations = variable
        .validator
        .validate_with_defaults(written, &mut Budget::default());
    violations.is_empty()
}

/// The smallest value that a variable accepts, or a placeholder if none can be generated.
pub fn minimal_value(variable: &Variable) -> Value {
    samples(&variable.schema)
        .find_map(|value| sample::satisfy_rules(&variable.validator, value))
        .unwrap_or_else(|| placeholder_for(variable))
}

/// A placeholder that is named after a variable, such as `${SSH_KEY}` for `ssh-key`.
pub fn placeholder_for(variable: &Variable) -> Value {
    let name = variable
        .name
        .to_uppercase()
        .replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    format!("${{{name}}}").into()
}

/// The smallest value of a schema, and then the one with every field set.
pub fn samples(schema: &Schema) -> impl Iterator<Item = Value> {
    let fullest = iter::once_with(|| sample::full(schema)).flatten();
    sample::minimal(schema).into_iter().chain(fullest)
}

/// The values to try for a field: those that its schema suggests, then plain ones of its type.
pub fn values_to_try(schema: Option<&Schema>) -> impl Iterator<Item = Value> {
    let plain = match schema.map_or(SchemaType::Unknown, |schema| schema.kind) {
        SchemaType::Boolean => vec![Value::Bool(true), Value::Bool(false)],
        SchemaType::Integer | SchemaType::Number => vec![Value::Int(1), Value::Int(0)],
        SchemaType::Array => vec![Value::list([])],
        SchemaType::Object => vec![Map::new().into()],
        SchemaType::String | SchemaType::Unknown => vec![EXAMPLE.into(), "".into()],
    };
    let choices = schema.map(Schema::enum_values).unwrap_or_default();
    choices
        .iter()
        .cloned()
        .chain(schema.into_iter().flat_map(samples))
        .chain(plain)
}

/// The error for a path that no value of the schema can have.
pub struct NoSuchField;

/// Returns `current` with the field at `steps` set to `new`, or removed if `new` is `None`.
///
/// Missing parents are created. [`Step::Any`] stands for the first item or key.
pub fn with_field(
    current: Option<Value>,
    schema: Option<&Schema>,
    steps: &[Step],
    new: Option<Value>,
) -> Result<Option<Value>, NoSuchField> {
    let Some((step, rest)) = steps.split_first() else {
        return Ok(new);
    };
    let child_schema = match schema.map(|schema| schema.step(step)) {
        Some(StepResult::Found(child)) => Some(child),
        Some(StepResult::Missing) => return Err(NoSuchField),
        Some(StepResult::Open) | None => None,
    };
    let mut value = match (current, schema) {
        (Some(value), _) => value,
        (None, Some(schema)) if schema.kind != SchemaType::Unknown => {
            sample::minimal(schema).ok_or(NoSuchField)?
        }
        (None, _) => Map::new().into(),
    };

    if let Some(items) = value.as_list_mut() {
        let position = match step {
            Step::Index(index) => *index,
            _ => 0,
        };
        if position >= MAX_LIST_LENGTH {
            return Err(NoSuchField);
        }
        let item = with_field(items.get(position).cloned(), child_schema, rest, new)?
            .ok_or(NoSuchField)?;
        if items.len() <= position {
            items.resize(position + 1, item);
        } else {
            items[position] = item;
        }
        return Ok(Some(value));
    }

    let map = value.as_map_mut().ok_or(NoSuchField)?;
    let first_key = map.keys().next().map(|key| key.as_str());
    let key = step.key().or(first_key).unwrap_or(EXAMPLE).to_owned();
    let default = child_schema.and_then(|schema| schema.default.as_ref());
    let child = map.get(&key).or(default).cloned();
    match with_field(child, child_schema, rest, new)? {
        Some(child) => map.insert(key, child),
        None => map.remove(&key),
    };
    Ok(Some(value))
}
