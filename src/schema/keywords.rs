//! The names of schema keywords, and helpers that read them from a schema as it is written.

use crate::value::Value;

pub const EMBEDDED_RESOURCE: &str = "x-kubernetes-embedded-resource";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const LIST_MAP_KEYS: &str = "x-kubernetes-list-map-keys";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
pub const PRESERVE_UNKNOWN_FIELDS: &str = "x-kubernetes-preserve-unknown-fields";
pub const VALIDATIONS: &str = "x-kubernetes-validations";

// The tables of `notation` use these extensions for what OpenAPI cannot express.

/// Says in words what a `pattern` stands for, so that a message need not print the pattern.
pub const PATTERN_NOUN: &str = "x-varscope-pattern-noun";
/// Marks a pattern that the CRD lacks, and that Go needs in order to decode the string.
pub const DECODES: &str = "x-varscope-decodes";
/// Gives, for each string of an `enum`, the sibling fields that must be set with it.
pub const NEEDS: &str = "x-varscope-needs";
/// Marks an `enum` that lists only the usual values. Any other is accepted and has no effect.
pub const USUAL: &str = "x-varscope-usual";
/// Marks a string that must be one of Go's regular expressions.
pub const REGEXP: &str = "x-varscope-regexp";

/// The keywords that limit the size of a string, a list or an object.
pub const SIZE_LIMITS: [&str; 6] = [
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];

/// The keywords that limit a number, each with the flag that makes the limit exclusive.
pub const NUMBER_LIMITS: [(&str, &str); 2] = [
    ("minimum", "exclusiveMinimum"),
    ("maximum", "exclusiveMaximum"),
];

/// The keywords that combine schemas. Kubernetes calls them logical junctors.
pub const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// Whether a keyword is set to `true`.
pub fn is_true(schema: &Value, keyword: &str) -> bool {
    matches!(schema.get(keyword), Some(Value::Bool(true)))
}

/// The value of a keyword, if it is a string.
pub fn text<'a>(schema: &'a Value, keyword: &str) -> Option<&'a str> {
    schema.get(keyword)?.as_str()
}

/// The items of a keyword. There are none if it is absent or is not a list.
pub fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    let items = schema.get(keyword).and_then(Value::as_list);
    items.unwrap_or_default()
}

/// The strings among the items of a keyword, such as `required`.
pub fn names<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    list(schema, keyword).iter().filter_map(Value::as_str)
}
