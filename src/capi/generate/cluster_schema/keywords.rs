//! Small pieces of JSON Schema, chosen for how editors treat them.
//!
//! An editor suggests the strings in `enum`, `const` and `examples`. A string that is valid but
//! should not be suggested is therefore matched by a `pattern`.

use serde_json::{Value as Json, json};

use crate::schema::matching_string_or;

/// A schema for an object whose `field` is the string `text`.
pub fn field_equals(field: &str, text: &str) -> Json {
    json!({
        "required": [field],
        "properties": {field: {"type": "string", "pattern": exact_pattern(&[text])}},
    })
}

/// A schema that applies `properties` to an object whose `field` is the string `text`.
pub fn if_field_equals(field: &str, text: &str, properties: Json) -> Json {
    json!({"if": field_equals(field, text), "then": {"properties": properties}})
}

/// Adds `allOf` to a schema, unless the list is empty, which JSON Schema forbids.
pub fn with_all_of(mut schema: Json, subschemas: Vec<Json>) -> Json {
    if !subschemas.is_empty() {
        schema["allOf"] = subschemas.into();
    }
    schema
}

/// A schema for a string from either list. Editors suggest only those in `suggested`.
pub fn string_choice(suggested: &[&str], also_valid: &[&str]) -> Json {
    let enumeration = json!({"type": "string", "enum": suggested});
    if also_valid.is_empty() {
        enumeration
    } else if suggested.is_empty() {
        json!({"type": "string", "pattern": exact_pattern(also_valid)})
    } else {
        matching_string_or(&exact_pattern(also_valid), enumeration)
    }
}

/// A schema for any string that is not in `rejected`. Editors suggest those in `suggested`.
pub fn any_string_except(rejected: &[&str], suggested: &[&str]) -> Json {
    let mut schema = json!({"type": "string", "examples": suggested});
    if !rejected.is_empty() {
        schema["not"] = json!({"pattern": exact_pattern(rejected)});
    }
    schema
}

/// Returns a regular expression that matches exactly these texts.
fn exact_pattern(texts: &[&str]) -> String {
    let alternatives: Vec<String> = texts.iter().map(|text| escape_regex(text)).collect();
    match alternatives.as_slice() {
        [only] => format!("^{only}$"),
        several => format!("^({})$", several.join("|")),
    }
}

/// Escapes a text for a JavaScript regular expression.
///
/// `regex::escape` escapes more characters than needed, which JavaScript's Unicode mode rejects.
fn escape_regex(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"^$\.*+?()[]{}|".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
