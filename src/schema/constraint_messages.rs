//! The messages for values that violate a keyword. Each one follows the name of the value.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as ErrorKind;

use super::formats;
use super::violation::{Violation, ViolationKind};
use crate::text::wording::{count, join};
use crate::value::Value;

/// Converts an error of the jsonschema crate to a violation in our own words.
pub(super) fn violation_for(error: &ValidationError) -> Violation {
    let kind = match error.kind() {
        ErrorKind::MaxLength { .. } | ErrorKind::MaxItems { .. } => ViolationKind::TooLong,
        _ => ViolationKind::Constraint,
    };

    let value = Value::from(&**error.instance());
    let mut message = describe(error.kind(), &value);

    // An error from inside a junctor may be about a part of the value.
    let pointer = error.instance_path().as_str().trim_start_matches('/');
    if !pointer.is_empty() {
        let path = pointer.replace('/', ".");
        message = format!("has a value at `{path}` that {message}");
    }
    Violation::new(kind, message)
}

fn describe(error: &ErrorKind, value: &Value) -> String {
    let size = match value {
        Value::Str(text) => text.chars().count(),
        Value::List(items) => items.len(),
        Value::Map(map) => map.len(),
        _ => 0,
    };
    let must_have = |comparison: &str, limit: u64, unit: &str| {
        let limit = count(limit as usize, unit);
        format!("must have {comparison} {limit}, but has {size}")
    };
    let must = |requirement: &str| format!("must {requirement}, but is {}", value.to_short_json());

    match error {
        ErrorKind::Minimum { limit } => must(&format!("be at least {limit}")),
        ErrorKind::Maximum { limit } => must(&format!("be at most {limit}")),
        ErrorKind::ExclusiveMinimum { limit } => must(&format!("be more than {limit}")),
        ErrorKind::ExclusiveMaximum { limit } => must(&format!("be less than {limit}")),
        ErrorKind::MultipleOf { multiple_of } => must(&format!("be a multiple of {multiple_of}")),
        ErrorKind::MinLength { limit } => must_have("at least", *limit, "character"),
        ErrorKind::MaxLength { limit } => must_have("at most", *limit, "character"),
        ErrorKind::MinItems { limit } => must_have("at least", *limit, "item"),
        ErrorKind::MaxItems { limit } => must_have("at most", *limit, "item"),
        ErrorKind::MinProperties { limit: 1 } => "must not be empty".to_owned(),
        ErrorKind::MinProperties { limit } => must_have("at least", *limit, "field"),
        ErrorKind::MaxProperties { limit } => must_have("at most", *limit, "field"),
        // The only custom keyword is the one for patterns, whose message is a requirement.
        ErrorKind::Custom { message, .. } => must(message),
        ErrorKind::Format { format } => {
            let noun = formats::named(format).map_or("valid", |format| format.noun);
            must(&format!("be {noun}"))
        }
        ErrorKind::Enum { options } => {
            let allowed = Value::from(&**options);
            not_in_enum(allowed.as_list().unwrap_or_default(), value)
        }
        ErrorKind::Required { property } => missing_field(property.as_str().unwrap_or_default()),
        ErrorKind::UniqueItems => "must not contain duplicate items".to_owned(),
        ErrorKind::AnyOf { .. } => "matches none of the schemas under `anyOf`".to_owned(),
        ErrorKind::OneOfNotValid { .. } => "matches none of the schemas under `oneOf`".to_owned(),
        ErrorKind::OneOfMultipleValid { .. } => {
            "matches more than one of the schemas under `oneOf`".to_owned()
        }
        ErrorKind::Not { .. } => "must not match the schema under `not`".to_owned(),
        _ => "does not match all the schemas under `allOf`".to_owned(),
    }
}

/// `expected` is the name of a type with its article.
pub(super) fn wrong_type(expected: &str, value: &Value) -> String {
    let found = match value {
        Value::Str(_) => format!("the string {}", value.to_short_json()),
        Value::Bool(_) => format!("the boolean {value}"),
        Value::Int(_) | Value::Float(_) => format!("the number {value}"),
        _ => value.type_name().to_owned(),
    };
    format!("must be {expected}, but is {found}")
}

pub(super) fn not_in_enum(allowed: &[Value], value: &Value) -> String {
    let one_of = if allowed.len() == 1 { "" } else { "one of " };
    let allowed = join(allowed.iter().map(Value::to_short_json).collect());
    format!(
        "must be {one_of}{allowed}, but is {}",
        value.to_short_json()
    )
}

pub(super) fn missing_field(name: &str) -> String {
    format!("is missing the required field `{name}`")
}
