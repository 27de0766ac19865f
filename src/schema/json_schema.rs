//! Converts a variable's schema to JSON Schema (draft 7), for editors.
//!
//! The result must accept whatever Cluster API's webhook accepts. So a keyword that would reject
//! more in JSON Schema is left out.

use std::collections::BTreeSet;

use serde_json::{Map as JsonMap, Value as Json, json};

use super::ecma_pattern::to_ecma_pattern;
use super::keywords::{self, JUNCTORS, NUMBER_LIMITS, SIZE_LIMITS};
use super::model::Schema;
use super::value_type::SchemaType;
use crate::value::{Map, Value, placeholder};

/// The formats that JSON Schema and Kubernetes agree on.
const SHARED_FORMATS: [&str; 3] = ["date", "date-time", "ipv6"];

/// The keywords of one JSON Schema.
type Keywords = JsonMap<String, Json>;

/// How a schema treats `${NAME}` in a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placeholders {
    /// A placeholder is ordinary text.
    Text,
    /// A placeholder is an unknown value of any type.
    Accepted,
}

impl Placeholders {
    /// Makes a schema accept placeholders, if this setting asks for that.
    pub fn apply_to(self, schema: Json) -> Json {
        match self {
            Placeholders::Text => schema,
            Placeholders::Accepted => matching_string_or(r"\$\{", schema),
        }
    }
}

/// Makes a schema that accepts any string matching `pattern`, and validates all other values
/// against `schema`. Unlike `anyOf`, it keeps the error messages of `schema`.
pub fn matching_string_or(pattern: &str, schema: Json) -> Json {
    let completions = completions(&schema);
    let mut combined = json!({"if": {"type": "string", "pattern": pattern}, "else": schema});
    // Editors do not look under `else` for values to offer, so those are repeated as examples.
    if !completions.is_empty() {
        combined["examples"] = completions.into();
    }
    combined
}

/// The values that an editor would offer for a schema.
fn completions(schema: &Json) -> Vec<Json> {
    if schema["type"] == "boolean" || schema["type"][0] == "boolean" {
        return vec![true.into(), false.into()];
    }

    let mut values = Vec::new();
    for keyword in ["enum", "examples"] {
        if let Some(Json::Array(listed)) = schema.get(keyword) {
            values.extend_from_slice(listed);
        }
    }
    values.extend(schema.get("default").cloned());
    values.retain(|value| !value.is_null());
    values
}

impl Schema {
    /// Returns the JSON Schema for a value as it is written, before defaulting.
    pub fn to_json_schema(&self, placeholders: Placeholders) -> Json {
        let keywords = convert(self, self.keeps_unknown_fields, placeholders);
        placeholders.apply_to(Json::Object(keywords))
    }
}

/// `keeps_unknown` is true if the schema, or a list directly around it, keeps unknown fields.
fn convert(schema: &Schema, keeps_unknown: bool, placeholders: Placeholders) -> Keywords {
    let mut keywords = convert_constraints(schema, placeholders);
    add_type_and_annotations(schema, &mut keywords);

    if let Some(items) = &schema.items {
        let items = convert_child(
            items,
            keeps_unknown || items.keeps_unknown_fields,
            placeholders,
        );
        keywords.insert("items".into(), items);
    }

    if !schema.properties.is_empty() {
        let mut properties = Keywords::new();
        for (name, property) in &schema.properties {
            let property = convert_child(property, property.keeps_unknown_fields, placeholders);
            properties.insert(name.to_string(), property);
        }
        keywords.insert("properties".into(), properties.into());
    }

    if let Some(values) = &schema.additional_properties {
        let values = convert_child(values, values.keeps_unknown_fields, placeholders);
        keywords.insert("additionalProperties".into(), values);
    } else if schema.kind == SchemaType::Object
        && !keeps_unknown
        && !schema.property_names().any(placeholder::occurs_in)
    {
        keywords.insert("additionalProperties".into(), false.into());
    }

    let mut required = required_names(&schema.keywords);
    required.retain(|name| !schema.has_default_for(name));
    if !required.is_empty() {
        keywords.insert("required".into(), required.into_iter().collect());
    }
    keywords
}

/// Converts the schema of an item or a field. There, a null is replaced by the default.
fn convert_child(schema: &Schema, keeps_unknown: bool, placeholders: Placeholders) -> Json {
    let mut keywords = convert(schema, keeps_unknown, placeholders);
    if schema.default.is_some() {
        add_alternative(&mut keywords, "type", json!("null"));
        add_alternative(&mut keywords, "enum", Json::Null);
    }
    placeholders.apply_to(Json::Object(keywords))
}

/// Adds a value to those that `type` or `enum` allows, if the schema has that keyword.
fn add_alternative(keywords: &mut Keywords, keyword: &str, alternative: Json) {
    match keywords.get_mut(keyword) {
        Some(Json::Array(allowed)) if allowed.contains(&alternative) => {}
        Some(Json::Array(allowed)) => allowed.push(alternative),
        Some(only) => *only = json!([only.take(), alternative]),
        None => {}
    }
}

fn add_type_and_annotations(schema: &Schema, keywords: &mut Keywords) {
    if schema.is_int_or_string() {
        keywords.insert("type".into(), json!(["integer", "string"]));
    } else if schema.kind != SchemaType::Unknown {
        keywords.insert("type".into(), schema.kind.name().into());
    }
    if let Some(description) = schema.description() {
        keywords.insert("description".into(), description.into());
    }
    if let Some(default) = &schema.default {
        keywords.insert("default".into(), default.to_json());
    }
    if let Some(example) = schema.keyword("example") {
        keywords.insert("examples".into(), json!([example]));
    }
}

/// Converts the keywords that restrict one value.
fn convert_constraints(schema: &Schema, placeholders: Placeholders) -> Keywords {
    let written = &schema.keywords;
    let mut keywords = Keywords::new();
    for (keyword, value) in written.as_map().into_iter().flat_map(Map::iter) {
        if let Some((keyword, value)) = convert_constraint(written, keyword, value) {
            keywords.insert(keyword, value);
        }
    }

    // Defaults and placeholders change the parts of a value before the webhook sees it. So the
    // keywords that look at the whole value do not apply to what is written.
    let may_have_parts = matches!(
        schema.kind,
        SchemaType::Array | SchemaType::Object | SchemaType::Unknown
    );
    let parts_may_change = schema.contains.nested_default || placeholders == Placeholders::Accepted;
    if may_have_parts && parts_may_change {
        for keyword in ["enum", "minProperties"].into_iter().chain(JUNCTORS) {
            keywords.remove(keyword);
        }
    }
    keywords
}

/// Returns the name and the value of a keyword in JSON Schema. Returns `None` if the keyword is
/// malformed, has a placeholder, or does not mean the same there.
fn convert_constraint(schema: &Value, keyword: &str, value: &Value) -> Option<(String, Json)> {
    if placeholder::occurs_within(value) {
        return None;
    }

    // In OpenAPI `exclusiveMinimum` is a flag. In draft 7 it holds the limit itself.
    if let Some((_, exclusive)) = NUMBER_LIMITS.iter().find(|(limit, _)| *limit == keyword) {
        value.as_f64()?;
        let is_exclusive = keywords::is_true(schema, exclusive);
        let keyword = if is_exclusive { exclusive } else { keyword };
        return Some((keyword.to_owned(), value.to_json()));
    }

    let converted = match (keyword, value) {
        (_, Value::Int(0..)) if SIZE_LIMITS.contains(&keyword) => value.to_json(),
        ("uniqueItems", Value::Bool(_)) => value.to_json(),
        ("enum", Value::List(allowed)) if !allowed.is_empty() => value.to_json(),
        ("format", Value::Str(name)) if SHARED_FORMATS.contains(&name.as_str()) => value.to_json(),
        ("pattern", Value::Str(pattern)) => to_ecma_pattern(pattern)?.into(),
        ("not", _) => convert_exactly(value)?,
        (_, Value::List(parts)) if JUNCTORS.contains(&keyword) && !parts.is_empty() => {
            parts.iter().map(convert_exactly).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some((keyword.to_owned(), converted))
}

/// Converts a schema inside a junctor, if all of its keywords can be converted. Under `not` or
/// `oneOf`, a schema that accepts more would make the whole reject more.
fn convert_exactly(schema: &Value) -> Option<Json> {
    let mut keywords = Keywords::new();
    for (keyword, value) in schema.as_map()?.iter() {
        let converted = match (keyword.as_str(), value) {
            // These flags are converted along with their limits.
            ("exclusiveMinimum" | "exclusiveMaximum", _) => continue,
            ("type", Value::Str(name)) if SchemaType::from_name(name) != SchemaType::Unknown => {
                value.to_json()
            }
            ("required", _) => required_names(schema).into_iter().collect(),
            ("items", _) => convert_exactly(value)?,
            ("properties", Value::Map(properties)) => {
                let mut converted = Keywords::new();
                for (name, property) in properties.iter() {
                    converted.insert(name.to_string(), convert_exactly(property)?);
                }
                Json::Object(converted)
            }
            _ => {
                let (keyword, converted) = convert_constraint(schema, keyword, value)?;
                keywords.insert(keyword, converted);
                continue;
            }
        };
        keywords.insert(keyword.to_string(), converted);
    }
    Some(Json::Object(keywords))
}

/// The names under `required` that have no placeholder. JSON Schema forbids duplicates.
fn required_names(schema: &Value) -> BTreeSet<&str> {
    keywords::names(schema, "required")
        .filter(|name| !placeholder::occurs_in(name))
        .collect()
}
