//! Checks the value of each marker, and turns the marker into an OpenAPI keyword.

use std::sync::Arc;

use super::error::{MarkerError, SpannedError, SyntaxError, ValueError};
use super::field::FieldSchema;
use super::marker_syntax::{self, Marker};
use crate::lang::cel::{self, Bindings};
use crate::lang::regexp;
use crate::schema::{self, Schema, Validator, ViolationKind};
use crate::value::{Map, TextMode, Value};

pub const MARKER_KEYS: [&str; 16] = [
    "default",
    "description",
    "enum",
    "immutable",
    "listMapKey",
    "listType",
    "maxItems",
    "maxLength",
    "maximum",
    "minItems",
    "minLength",
    "minimum",
    "pattern",
    "required",
    "uniqueItems",
    "validation",
];

/// The checks that go over a whole type skip larger ones, so that a thousand uses are not slow.
const MAX_CHECKED_SIZE: usize = 200;

const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const VALIDATIONS: &str = "x-kubernetes-validations";

const BOOLEAN: &str = "`true` or `false`";

/// Applies the markers in `text` from `start` on to a field, up to the first error.
pub fn apply(field: &mut FieldSchema, text: &str, start: usize) -> Result<(), SpannedError> {
    let markers = marker_syntax::split(text, start)?;
    let last_default = markers.iter().rposition(|marker| marker.key == "default");

    for (position, marker) in markers.iter().enumerate() {
        check_key(marker)?;

        // If the type is unknown, only the syntax of the markers can be checked.
        let is_overridden = marker.key == "default" && Some(position) != last_default;
        if !field.has_known_type() || is_overridden {
            continue;
        }
        if let Err(error) = apply_marker(field, marker.key, &marker.value) {
            let key = marker.key.to_owned();
            return Err(MarkerError::Value { key, error }.at(marker.span));
        }
    }

    // kro accepts what the following checks find, and the API server then rejects the CRD.
    if field.has_known_type() {
        check_list_type(&field.keywords, &markers)?;
        check_rules_and_default(field, &markers)?;
    }
    Ok(())
}

fn check_key(marker: &Marker) -> Result<(), SpannedError> {
    let key = marker.key;
    if key.is_empty() || key.contains(char::is_whitespace) || key.contains('|') {
        let text = key.split_whitespace().next().unwrap_or("=").to_owned();
        return Err(SyntaxError::NotKeyValue { text }.at(marker.span));
    }
    if !MARKER_KEYS.contains(&key) {
        let key = key.to_owned();
        return Err(MarkerError::Unknown { key }.at(marker.key_span));
    }
    Ok(())
}

fn last_with_key<'a>(markers: &'a [Marker], key: &str) -> Option<&'a Marker<'a>> {
    markers.iter().rfind(|marker| marker.key == key)
}

fn is_map_list(keywords: &Map) -> bool {
    keywords.get(LIST_TYPE).and_then(Value::as_str) == Some("map")
}

fn check_list_type(keywords: &Map, markers: &[Marker]) -> Result<(), SpannedError> {
    if let Some(marker) = last_with_key(markers, "listMapKey")
        && !is_map_list(keywords)
    {
        return Err(MarkerError::KeyWithoutMapList.at(marker.span));
    }

    let list_type = last_with_key(markers, "listType").or(last_with_key(markers, "uniqueItems"));
    if let Some(marker) = list_type
        && let Some(reason) = schema::list_type_error(keywords)
    {
        return Err(MarkerError::ListType { reason }.at(marker.span));
    }
    Ok(())
}

/// Checks the CEL rules and the default against the field's finished schema.
fn check_rules_and_default(field: &FieldSchema, markers: &[Marker]) -> Result<(), SpannedError> {
    let default = last_with_key(markers, "default");
    let has_rules = last_with_key(markers, "validation").is_some();
    if field.size > MAX_CHECKED_SIZE || (default.is_none() && !has_rules) {
        return Ok(());
    }
    let schema = Arc::new(Schema::from_value(&field.keywords.clone().into(), None));

    for marker in markers {
        if marker.key == "validation"
            && let Ok(rule) = cel::parse(&marker.value)
            && let Some(reason) = schema::rule_error(&rule, &schema)
        {
            return Err(MarkerError::Rule { reason }.at(marker.span));
        }
    }

    if let Some(marker) = default
        && let Some(value) = schema.default.clone()
    {
        for violation in Validator::new(schema).validate(&value, TextMode::Placeholders) {
            if violation.kind != ViolationKind::NotChecked {
                let reason = violation.full_message("the default");
                return Err(MarkerError::Default { reason }.at(marker.span));
            }
        }
    }
    Ok(())
}

/// Returns whether a list lacks the `listType=map` that a rule on `oldSelf` in its items needs.
/// Without keys, the API server cannot tell which old item belongs to which new one.
pub fn needs_map_list(list: &FieldSchema) -> bool {
    if list.size > MAX_CHECKED_SIZE || is_map_list(&list.keywords) {
        return false;
    }
    let items = list.keywords.get("items");
    items.is_some_and(|items| items.any(&has_transition_rule))
}

/// Returns whether a schema has a CEL rule that reads `oldSelf`.
fn has_transition_rule(schema: &Value) -> bool {
    let validations = schema.get(VALIDATIONS).and_then(Value::as_list);
    validations
        .unwrap_or_default()
        .iter()
        .filter_map(|validation| validation.get("rule")?.as_str())
        .filter_map(|rule| cel::parse(rule).ok())
        .any(|tree| Bindings::mentions("oldSelf", &tree))
}

fn apply_marker(field: &mut FieldSchema, key: &str, text: &str) -> Result<(), ValueError> {
    let keywords = &mut field.keywords;
    let field_type = keywords.get("type").and_then(Value::as_str);
    let field_type = field_type.unwrap_or_default().to_owned();

    match (key, field_type.as_str()) {
        ("required", _) => field.required |= parse_boolean(text)?,
        ("validation", _) => {
            check_cel_syntax(text)?;
            append(keywords, VALIDATIONS, Value::map([("rule", text.into())]));
        }
        ("immutable", _) => {
            if parse_boolean(text)? {
                let rule = Value::map([("rule", "self == oldSelf".into())]);
                append(keywords, VALIDATIONS, rule);
            }
        }
        ("uniqueItems", "array") => {
            if parse_boolean(text)? {
                set_list_type(keywords, "set")?;
            }
        }
        ("listType", "array") => set_list_type(keywords, text)?,
        ("listMapKey", "array") => add_list_map_key(keywords, text)?,
        (_, field_type) => {
            keywords.insert(key, keyword_value(key, text, field_type)?);
        }
    }
    Ok(())
}

/// Parses the value of a marker that becomes the OpenAPI keyword of the same name.
fn keyword_value(key: &str, text: &str, field_type: &str) -> Result<Value, ValueError> {
    let only_for = |types| Err(ValueError::WrongFieldType { types });
    match (key, field_type) {
        ("description", _) => Ok(text.into()),
        ("default", _) => parse_default(text, field_type),
        ("minimum" | "maximum", _) => parse_value(text, "number"),
        ("minLength" | "maxLength", "string") | ("minItems" | "maxItems", "array") => {
            parse_value(text, "integer")
        }
        ("enum", "string" | "integer") => parse_choices(text, field_type),
        ("enum", _) => only_for("strings and integers"),
        ("pattern", _) if text.trim().is_empty() => Err(ValueError::Empty),
        ("pattern", "string") => match regexp::rejection_reason(text) {
            Some(reason) => Err(ValueError::Pattern { reason }),
            None => Ok(text.into()),
        },
        ("minLength" | "maxLength" | "pattern", _) => only_for("strings"),
        _ => only_for("lists"),
    }
}

/// Parses a default. kro copies its text into the CRD, so the text must be valid JSON there.
fn parse_default(text: &str, field_type: &str) -> Result<Value, ValueError> {
    match field_type {
        "boolean" if !matches!(text, "true" | "false" | "") => Err(unexpected(BOOLEAN, text)),
        "string" => {
            serde_json::from_str(&format!("\"{text}\"")).map_err(|_| ValueError::NotJsonString)
        }
        "integer" | "number" => {
            let number = parse_value(text, field_type)?;
            parse_json(text)?;
            Ok(number)
        }
        _ => parse_value(text, field_type),
    }
}

fn parse_choices(text: &str, field_type: &str) -> Result<Value, ValueError> {
    let mut choices = Vec::new();
    for choice in text.split(',').map(str::trim) {
        if choice.is_empty() {
            return Err(ValueError::EmptyChoice);
        }
        choices.push(parse_value(choice, field_type)?);
    }
    Ok(Value::list(choices))
}

/// Parses a value of the given OpenAPI type.
fn parse_value(text: &str, value_type: &str) -> Result<Value, ValueError> {
    match value_type {
        "string" => Ok(text.into()),
        "boolean" => parse_boolean(text).map(Value::Bool),
        "integer" => text
            .parse()
            .map(Value::Int)
            .map_err(|_| unexpected("an integer", text)),
        "number" => text
            .parse()
            .map(Value::number)
            .map_err(|_| unexpected("a number", text)),
        _ => parse_json(text),
    }
}

fn parse_json(text: &str) -> Result<Value, ValueError> {
    // kro drops an empty default when it writes the CRD.
    if text.is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_str(text).map_err(|_| unexpected("JSON", text))
}

/// Parses a boolean as Go's `strconv.ParseBool` does.
fn parse_boolean(text: &str) -> Result<bool, ValueError> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false),
        _ => Err(unexpected(BOOLEAN, text)),
    }
}

fn check_cel_syntax(text: &str) -> Result<(), ValueError> {
    if text.trim().is_empty() {
        return Err(ValueError::Empty);
    }
    match cel::parse(text) {
        // A rule that is too large for our parser may still be valid.
        Err(error) if !error.exceeds_limits() => Err(ValueError::Cel {
            reason: error.to_string(),
        }),
        _ => Ok(()),
    }
}

fn unexpected(expected: &'static str, text: &str) -> ValueError {
    let text = text.to_owned();
    ValueError::Unexpected { expected, text }
}

/// Adds an item to a keyword whose value is a list.
fn append(keywords: &mut Map, keyword: &str, item: Value) {
    let mut list = keywords.remove(keyword).unwrap_or_else(|| Value::list([]));
    if let Some(items) = list.as_list_mut() {
        items.push(item);
    }
    keywords.insert(keyword, list);
}

fn add_list_map_key(keywords: &mut Map, name: &str) -> Result<(), ValueError> {
    let key = Value::from(name);
    let earlier = keywords.get(LIST_MAP_KEYS).and_then(Value::as_list);
    if earlier.is_some_and(|keys| keys.contains(&key)) {
        // After an error, the list is left without keys.
        keywords.remove(LIST_MAP_KEYS);
        return Err(ValueError::RepeatedKey {
            key: key.to_short_json().to_string(),
        });
    }
    append(keywords, LIST_MAP_KEYS, key);
    Ok(())
}

fn set_list_type(keywords: &mut Map, name: &str) -> Result<(), ValueError> {
    if !matches!(name, "atomic" | "set" | "map") {
        return Err(unexpected("`atomic`, `set` or `map`", name));
    }
    match keywords.insert(LIST_TYPE, name.into()) {
        Some(Value::Str(earlier)) if earlier != name => {
            Err(ValueError::ConflictingListType { earlier })
        }
        _ => Ok(()),
    }
}
