//! What the API server requires of the keywords that only CRDs have.
//!
//! This follows `apiextensions/validation/validation.go`.

use rustc_hash::FxHashSet;
use thiserror::Error;

use super::linter::Linter;
use crate::schema::keywords::{
    self, EMBEDDED_RESOURCE, LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE_UNKNOWN_FIELDS,
};
use crate::schema::model::Schema;
use crate::schema::spans::key_span;
use crate::schema::value_type::SchemaType;
use crate::value::{Map, Value};
use crate::yaml::Node;

/// Why a keyword is rejected. Each message follows the name of the keyword.
#[derive(Debug, Error)]
enum KeywordError {
    #[error("is not allowed in a CRD; use `x-kubernetes-list-type: set`")]
    UniqueItems,
    #[error("must be true or omitted")]
    ExplicitFalse,
    #[error("must be `atomic` or `granular`")]
    UnknownMapType,
    #[error("must be `atomic`, `set` or `map`")]
    UnknownListType,
    #[error("is allowed only on an object")]
    NotOnObject,
    #[error("is allowed only on an array")]
    NotOnArray,
    #[error("needs `x-kubernetes-list-type: map`")]
    KeysWithoutMapList,
    #[error("cannot be combined with `{other}`")]
    Conflict { other: &'static str },
    #[error("needs `properties` or `x-kubernetes-preserve-unknown-fields`")]
    ResourceWithoutFields,
    #[error("needs `metadata` to be an object")]
    MetadataType,
    #[error("needs `apiVersion` and `kind` to be strings")]
    TypeMetaType,
}

/// Why the items of a list do not suit its list type. Each message follows a name for the list.
#[derive(Debug, Error)]
enum ListTypeError {
    #[error("cannot have nullable items")]
    NullableItems,
    #[error("must have scalar or atomic items; for objects, use the type `map` with keys")]
    NonAtomicItems,
    #[error("needs items that are objects, and at least one key")]
    NoKeyedObjects,
    #[error("lists the same key twice")]
    DuplicateKey,
    #[error(
        "needs its key `{key:.60}` to be a scalar field of the items that is required or has a \
         default"
    )]
    UnusableKey { key: String },
}

impl Linter {
    pub(super) fn check_crd_extensions(&mut self, node: &Node, schema: &Schema) {
        for entry in node.entries() {
            if !entry.value.is_unknown()
                && let Some(value) = schema.keyword(&entry.key)
                && let Err(error) = check_keyword(&entry.key, value, schema)
            {
                self.reject(entry.key_span, format!("`{}` {error}", entry.key));
            }
        }

        let list_keys = schema.keyword(LIST_MAP_KEYS);
        if schema.contains.unknown_structure
            || list_keys.is_some_and(|value| schema.text_mode.contains_placeholder(value))
        {
            return;
        }
        if let Some(message) = schema.keywords.as_map().and_then(list_type_error) {
            self.reject(key_span(node, LIST_TYPE), message);
        }
    }
}

fn check_keyword(keyword: &str, value: &Value, schema: &Schema) -> Result<(), KeywordError> {
    let is_not = |kind: SchemaType| schema.kind != kind && !schema.contains.unknown_structure;
    let is_none_of = |allowed: &[&str]| value.as_str().is_some_and(|text| !allowed.contains(&text));
    let may_be_map_list = schema
        .list_type()
        .is_some_and(|list_type| list_type == "map" || schema.text_mode.has_placeholder(list_type));

    match keyword {
        PRESERVE_UNKNOWN_FIELDS if *value == Value::Bool(false) => Err(KeywordError::ExplicitFalse),
        MAP_TYPE if is_none_of(&["atomic", "granular"]) => Err(KeywordError::UnknownMapType),
        LIST_TYPE if is_none_of(&["atomic", "set", "map"]) => Err(KeywordError::UnknownListType),
        // For the rest, a false or empty value is the same as none.
        _ if !value.is_truthy() => Ok(()),
        "uniqueItems" => Err(KeywordError::UniqueItems),
        MAP_TYPE | EMBEDDED_RESOURCE if is_not(SchemaType::Object) => {
            Err(KeywordError::NotOnObject)
        }
        LIST_TYPE if is_not(SchemaType::Array) => Err(KeywordError::NotOnArray),
        LIST_MAP_KEYS if !may_be_map_list => Err(KeywordError::KeysWithoutMapList),
        EMBEDDED_RESOURCE => check_embedded_resource(schema),
        _ => Ok(()),
    }
}

fn check_embedded_resource(schema: &Schema) -> Result<(), KeywordError> {
    if schema.keyword("additionalProperties").is_some() {
        let other = "additionalProperties";
        return Err(KeywordError::Conflict { other });
    }
    if schema.is_int_or_string() {
        let other = keywords::INT_OR_STRING;
        return Err(KeywordError::Conflict { other });
    }
    if !schema.keeps_unknown_fields && schema.properties.is_empty() {
        return Err(KeywordError::ResourceWithoutFields);
    }

    let has_other_type = |name: &str, kind: SchemaType| {
        let field = schema.property(name);
        field.is_some_and(|field| field.kind != kind)
    };
    if has_other_type("metadata", SchemaType::Object) {
        return Err(KeywordError::MetadataType);
    }
    if has_other_type("kind", SchemaType::String)
        || has_other_type("apiVersion", SchemaType::String)
    {
        return Err(KeywordError::TypeMetaType);
    }
    Ok(())
}

/// Takes the keywords of a list, and says why its items do not suit its list type. Items of an
/// unknown type suit any.
pub fn list_type_error(list: &Map) -> Option<String> {
    let items = list.get("items").filter(|items| items.is_truthy())?;
    let list_type = list.get(LIST_TYPE)?.as_str()?;
    let keys = list.get(LIST_MAP_KEYS).and_then(Value::as_list);

    let result = match list_type {
        "set" | "map" if keywords::is_true(items, "nullable") => Err(ListTypeError::NullableItems),
        "set" if !is_atomic(items) => Err(ListTypeError::NonAtomicItems),
        "map" => check_map_keys(items, keys.unwrap_or_default()),
        _ => Ok(()),
    };
    let error = result.err()?;
    Some(format!("a list of type `{list_type}` {error}"))
}

/// Whether values of a schema are replaced as a whole. Lists are by default, and objects are not.
fn is_atomic(schema: &Value) -> bool {
    if keywords::text(schema, "type") == Some("object") {
        keywords::text(schema, MAP_TYPE) == Some("atomic")
    } else {
        keywords::text(schema, LIST_TYPE).is_none_or(|list_type| list_type == "atomic")
    }
}

fn check_map_keys(items: &Value, keys: &[Value]) -> Result<(), ListTypeError> {
    if keywords::text(items, "type") != Some("object") || keys.is_empty() {
        return Err(ListTypeError::NoKeyedObjects);
    }
    let distinct_keys: FxHashSet<&Value> = keys.iter().collect();
    if distinct_keys.len() < keys.len() {
        return Err(ListTypeError::DuplicateKey);
    }

    for key in keys {
        let key = key.as_str().unwrap_or_default();
        if !is_usable_key(items, key) {
            let key = key.to_owned();
            return Err(ListTypeError::UnusableKey { key });
        }
    }
    Ok(())
}

/// Whether every item is sure to have a scalar in this field.
fn is_usable_key(items: &Value, key: &str) -> bool {
    let Some(field) = items.at(&["properties", key]) else {
        return false;
    };
    let is_scalar = !matches!(keywords::text(field, "type"), Some("object" | "array"));
    let is_required = keywords::names(items, "required").any(|name| name == key);
    let is_always_set = is_required || field.get("default").is_some();
    is_scalar && is_always_set && !keywords::is_true(field, "nullable")
}
