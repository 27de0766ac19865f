//! What the API server asks of the keywords that only CRDs have. It follows `apiextensions/validation/validation.go`.

use rustc_hash::FxHashSet;

use super::{Faults, key_span};
use crate::schema::{Schema, Type};
use crate::value::{Map, Value, placeholder};
use crate::yaml::Node;

const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_TYPE: &str = "x-kubernetes-map-type";

/// No junctor of a CRD may hold these.
pub(super) const STRUCTURAL: [&str; 7] = [
    "description",
    "title",
    "nullable",
    EMBEDDED,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
];

impl Faults {
    pub(super) fn check_extensions(&mut self, node: &Node, schema: &Schema) {
        for entry in node
            .entries()
            .iter()
            .filter(|entry| !entry.value.is_unknown())
        {
            if let Some(why) = schema
                .keyword(&entry.key)
                .and_then(|value| fault(&entry.key, value, schema))
            {
                self.refuse(entry.key_span, format!("`{}` {why}", entry.key));
            }
        }
        let is_hidden = schema.has_hidden_part
            || schema
                .keyword(LIST_KEYS)
                .is_some_and(placeholder::occurs_within);
        if let Some(why) = schema
            .keywords
            .as_map()
            .filter(|_| !is_hidden)
            .and_then(list_fault)
        {
            self.refuse(key_span(node, LIST_TYPE), why);
        }
    }
}

/// A predicate on one keyword.
fn fault(keyword: &str, value: &Value, schema: &Schema) -> Option<&'static str> {
    let is_not = |kind: Type| schema.kind != kind && !schema.has_hidden_part;
    let is_none_of = |choices: &[&str]| value.as_str().is_some_and(|text| !choices.contains(&text));
    let has_other_type = |name: &str, kind: Type| {
        schema
            .property(name)
            .is_some_and(|field| field.kind != kind)
    };
    Some(match keyword {
        "uniqueItems" if value.is_truthy() => {
            "is refused in a CRD; write `x-kubernetes-list-type: set`"
        }
        "x-kubernetes-preserve-unknown-fields" if *value == Value::Bool(false) => {
            "must be true, or left out"
        }
        MAP_TYPE if is_none_of(&["atomic", "granular"]) => "must be `atomic` or `granular`",
        LIST_TYPE if is_none_of(&["atomic", "set", "map"]) => "must be `atomic`, `set` or `map`",
        _ if !value.is_truthy() => return None,
        MAP_TYPE | EMBEDDED if is_not(Type::Object) => "is only for an object",
        LIST_TYPE if is_not(Type::Array) => "is only for an array",
        LIST_KEYS
            if schema
                .list_type()
                .is_none_or(|it| it != "map" && !placeholder::occurs_in(it)) =>
        {
            "needs `x-kubernetes-list-type: map`"
        }
        EMBEDDED if schema.keyword("additionalProperties").is_some() => {
            "cannot be combined with `additionalProperties`"
        }
        EMBEDDED if schema.is_int_or_string() => {
            "cannot be combined with `x-kubernetes-int-or-string`"
        }
        EMBEDDED if !schema.open && schema.properties.is_empty() => {
            "needs `properties` or `x-kubernetes-preserve-unknown-fields`"
        }
        EMBEDDED if has_other_type("metadata", Type::Object) => "needs `metadata` to be an object",
        EMBEDDED
            if has_other_type("kind", Type::String)
                || has_other_type("apiVersion", Type::String) =>
        {
            "needs `apiVersion` and `kind` to be strings"
        }
        _ => return None,
    })
}

/// Why the items of a list do not suit its list type. Items of an unknown type suit any.
pub fn list_fault(list: &Map) -> Option<String> {
    fn text<'a>(schema: &'a Value, keyword: &str) -> Option<&'a str> {
        schema.get(keyword)?.as_str()
    }
    let is_nullable = |schema: &Value| schema.get("nullable") == Some(&Value::Bool(true));
    let (item, list_type) = (
        list.get("items").filter(|item| item.is_truthy())?,
        list.get(LIST_TYPE)?.as_str()?,
    );
    let keys = list
        .get(LIST_KEYS)
        .and_then(Value::as_list)
        .unwrap_or_default();
    let is_object = text(item, "type") == Some("object");
    let is_atomic = match is_object {
        true => text(item, MAP_TYPE) == Some("atomic"),
        false => text(item, LIST_TYPE).is_none_or(|inner| inner == "atomic"),
    };
    let required = item
        .get("required")
        .and_then(Value::as_list)
        .unwrap_or_default();
    let is_usable = |key: &str| {
        let Some(field) = item.at(&["properties", key]) else {
            return false;
        };
        let is_scalar =
            !matches!(text(field, "type"), Some("object" | "array")) && !is_nullable(field);
        is_scalar && (required.contains(&key.into()) || field.get("default").is_some())
    };
    let why = match list_type {
        "set" | "map" if is_nullable(item) => "cannot have nullable items".to_owned(),
        "set" if !is_atomic => {
            "cannot tell these items apart; for objects, use the type `map` with keys".to_owned()
        }
        "map" if !is_object || keys.is_empty() => "needs objects for items, and a key".to_owned(),
        "map" if keys.iter().collect::<FxHashSet<_>>().len() < keys.len() => {
            "names a key twice".to_owned()
        }
        "map" => {
            let key = keys
                .iter()
                .map(|key| key.as_str().unwrap_or_default())
                .find(|key| !is_usable(key))?;
            format!(
                "needs its key `{key:.60}` to be a scalar field of the items that is required or has a default"
            )
        }
        _ => return None,
    };
    Some(format!("a list of type `{list_type}` {why}"))
}
