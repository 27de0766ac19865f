//! The parsed form of a schema, which all other modules here work on.

use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::keywords::{
    self, EMBEDDED_RESOURCE, INT_OR_STRING, LIST_TYPE, NEEDS, PRESERVE_UNKNOWN_FIELDS, REGEXP,
    VALIDATIONS,
};
use super::value_type::SchemaType;
use crate::value::{Map, Text, TextMode, Value, same_text};
use crate::yaml::Node;

/// Up to this many properties, a linear search is faster than hashing the name.
const MAX_LINEAR_SEARCH: usize = 12;

/// The keywords that decide the types of a value and of its parts.
const STRUCTURE_KEYWORDS: [&str; 4] = ["type", "properties", "items", "additionalProperties"];

type Properties = IndexMap<Text, Arc<Schema>, FxBuildHasher>;

/// The structure of a value. Keywords that only restrict values stay in `keywords`.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub kind: SchemaType,
    /// The declared fields, in the order of the file.
    pub properties: Properties,
    pub required: IndexSet<Text, FxBuildHasher>,
    pub items: Option<Arc<Schema>>,
    /// The schema under `additionalProperties`, which the values of a map have.
    pub additional_properties: Option<Arc<Schema>>,
    /// Whether a value keeps the fields that the schema does not declare.
    pub keeps_unknown_fields: bool,
    pub default: Option<Value>,
    /// The whole schema as it was written.
    pub keywords: Value,
    /// Whether the keywords may have placeholders.
    pub(super) text_mode: TextMode,
    pub(super) contains: Contents,
    /// The result of `sample::minimal`, once it has been asked for.
    pub(super) minimal_sample: OnceLock<Option<Value>>,
    /// The result of `sample::full`, once it has been asked for.
    pub(super) full_sample: OnceLock<Option<Value>>,
}

/// What occurs in a schema or anywhere below it. A walk uses this to skip whole subtrees.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contents {
    /// A default, other than that of the schema itself.
    pub nested_default: bool,
    /// A CEL rule.
    pub rules: bool,
    /// `format: password`.
    pub password: bool,
    /// A check from our tables that OpenAPI cannot express.
    pub custom_checks: bool,
    /// A placeholder in the place of a type or of a schema.
    pub unknown_structure: bool,
}

impl Contents {
    /// What a schema has in its own keywords, without its children.
    fn of_own_keywords(schema: &Value, text_mode: TextMode) -> Contents {
        let is_placeholder = |keyword: &str| {
            keywords::text(schema, keyword).is_some_and(|text| text_mode.has_placeholder(text))
        };
        Contents {
            nested_default: false,
            rules: schema.get(VALIDATIONS).is_some(),
            password: keywords::text(schema, "format") == Some("password"),
            custom_checks: is_set(schema, NEEDS) || is_set(schema, REGEXP),
            unknown_structure: STRUCTURE_KEYWORDS.into_iter().any(is_placeholder),
        }
    }

    fn add_child(&mut self, child: &Schema) {
        self.nested_default |= child.has_default();
        self.rules |= child.contains.rules;
        self.password |= child.contains.password;
        self.custom_checks |= child.contains.custom_checks;
        self.unknown_structure |= child.contains.unknown_structure;
    }
}

impl Schema {
    pub fn from_node(node: &Node) -> Schema {
        Schema::from_value(&node.to_value(), Some(node))
    }

    /// Reads a schema. A part that is malformed accepts any value.
    ///
    /// The keys of a `Value` are sorted, so `node` is needed to keep the order of the properties.
    pub fn from_value(value: &Value, node: Option<&Node>) -> Schema {
        let properties = read_properties(value, node);
        let items = read_child(value, node, "items");
        let additional = read_child(value, node, "additionalProperties");

        let text_mode = node.map(|node| node.text_mode).unwrap_or_default();
        let mut contains = Contents::of_own_keywords(value, text_mode);
        for child in properties.values().chain(&items).chain(&additional) {
            contains.add_child(child);
        }

        let default = value.get("default").filter(|default| !default.is_null());
        Schema {
            kind: keywords::text(value, "type").map_or(SchemaType::Unknown, SchemaType::from_name),
            properties,
            required: keywords::names(value, "required").map(Text::from).collect(),
            items,
            additional_properties: additional,
            keeps_unknown_fields: keeps_unknown_fields(value),
            default: default.cloned(),
            keywords: value.clone(),
            text_mode,
            contains,
            minimal_sample: OnceLock::new(),
            full_sample: OnceLock::new(),
        }
    }

    /// Makes the schema of a list. Without `items`, the list may hold anything.
    pub fn list_of(items: Option<Arc<Schema>>) -> Schema {
        let mut contains = Contents::default();
        if let Some(items) = &items {
            contains.nested_default = items.has_default();
            contains.rules = items.contains.rules;
        }
        Schema {
            kind: SchemaType::Array,
            items,
            contains,
            ..Schema::default()
        }
    }

    /// Makes this the schema of a whole custom resource, which need not declare its `apiVersion`,
    /// `kind` and `metadata`.
    pub fn into_resource(mut self) -> Schema {
        if let Some(keywords) = self.keywords.as_map_mut() {
            keywords.insert(EMBEDDED_RESOURCE, Value::Bool(true));
        }
        self
    }

    /// The schema of a declared field.
    pub fn property(&self, name: &str) -> Option<&Schema> {
        let (_, property) = self.properties.get_index(self.property_index(name)?)?;
        Some(property)
    }

    /// The position of a declared field among the properties.
    pub(super) fn property_index(&self, name: &str) -> Option<usize> {
        if self.properties.len() > MAX_LINEAR_SEARCH {
            return self.properties.get_index_of(name);
        }
        let mut names = self.properties.keys();
        names.position(|declared| same_text(declared, name))
    }

    /// The schema of the value under a key, whether it is a declared field or an entry of a map.
    pub fn field(&self, key: &str) -> Option<&Schema> {
        self.property(key).or(self.additional_properties.as_deref())
    }

    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.properties.keys().map(Text::as_str)
    }

    pub fn requires(&self, name: &str) -> bool {
        self.required.contains(name)
    }

    /// Whether a declared field has a default, so that it need not be written even if required.
    pub(super) fn has_default_for(&self, name: &str) -> bool {
        self.property(name)
            .is_some_and(|property| property.default.is_some())
    }

    /// Whether the schema or any schema below it has a default.
    pub(super) fn has_default(&self) -> bool {
        self.default.is_some() || self.contains.nested_default
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.get(name)
    }

    /// Whether a keyword is set to `true`.
    pub(super) fn is_true(&self, keyword: &str) -> bool {
        keywords::is_true(&self.keywords, keyword)
    }

    pub fn description(&self) -> Option<&str> {
        keywords::text(&self.keywords, "description")
    }

    pub(super) fn format(&self) -> Option<&str> {
        keywords::text(&self.keywords, "format")
    }

    pub(super) fn list_type(&self) -> Option<&str> {
        keywords::text(&self.keywords, LIST_TYPE)
    }

    /// The values of the schema's `enum`. It is empty if there is no `enum`.
    pub fn enum_values(&self) -> &[Value] {
        keywords::list(&self.keywords, "enum")
    }

    /// The entries under `x-kubernetes-validations`.
    pub(super) fn validations(&self) -> &[Value] {
        keywords::list(&self.keywords, VALIDATIONS)
    }

    pub fn is_int_or_string(&self) -> bool {
        self.is_true(INT_OR_STRING)
    }

    pub fn is_nullable(&self) -> bool {
        self.is_true("nullable")
    }

    pub fn is_embedded_resource(&self) -> bool {
        self.is_true(EMBEDDED_RESOURCE)
    }

    /// Whether the schema or any schema below it has CEL rules.
    pub fn has_rules(&self) -> bool {
        self.contains.rules
    }

    /// Whether the schema or any schema below it has a check that only our tables can express.
    pub fn has_custom_checks(&self) -> bool {
        self.contains.custom_checks
    }

    /// Whether the schema or any schema below it has `format: password`.
    pub fn has_password(&self) -> bool {
        self.contains.password
    }

    /// Calls `on_password` with each part of a value whose schema has `format: password`.
    pub fn visit_passwords(&self, value: &Value, on_password: &mut dyn FnMut(&Value)) {
        if !self.has_password() {
            return;
        }
        if self.format() == Some("password") {
            on_password(value);
            return;
        }

        match (value, &self.items) {
            (Value::List(items), Some(item_schema)) => {
                for item in items.iter() {
                    item_schema.visit_passwords(item, on_password);
                }
            }
            (Value::Map(map), None) => {
                for (key, field) in map.iter() {
                    if let Some(field_schema) = self.field(key) {
                        field_schema.visit_passwords(field, on_password);
                    }
                }
            }
            // In a value of the wrong shape, any part may be the password.
            _ => on_password(value),
        }
    }

    /// Describes the type for a person: `string`, `list of integer`, `map of object`.
    pub fn type_label(&self) -> String {
        if self.is_int_or_string() {
            "integer or string".to_owned()
        } else if let Some(items) = &self.items {
            format!("list of {}", items.type_label())
        } else if let Some(values) = &self.additional_properties {
            format!("map of {}", values.type_label())
        } else {
            self.kind.name().to_owned()
        }
    }
}

/// Whether every resource has this field, whatever its schema says.
pub(super) fn is_resource_field(key: &str) -> bool {
    matches!(key, "apiVersion" | "kind" | "metadata")
}

fn read_properties(schema: &Value, node: Option<&Node>) -> Properties {
    let mut properties = Properties::default();
    let Some(declared) = schema.get("properties") else {
        return properties;
    };

    if let Some(written) = node.and_then(|node| node.get("properties")) {
        for entry in written.entries() {
            if let Some(value) = declared.get(&entry.key) {
                let property = Schema::from_value(value, Some(&entry.value));
                properties.insert(entry.key.clone(), Arc::new(property));
            }
        }
    } else {
        for (name, value) in declared.as_map().into_iter().flat_map(Map::iter) {
            properties.insert(name.clone(), Arc::new(Schema::from_value(value, None)));
        }
    }
    properties
}

/// Reads the schema under `items` or `additionalProperties`, if there is one.
fn read_child(schema: &Value, node: Option<&Node>, keyword: &str) -> Option<Arc<Schema>> {
    let Some(child @ Value::Map(_)) = schema.get(keyword) else {
        return None;
    };
    let child_node = node.and_then(|node| node.get(keyword));
    Some(Arc::new(Schema::from_value(child, child_node)))
}

fn keeps_unknown_fields(schema: &Value) -> bool {
    // A placeholder for the whole schema or for its fields may declare anything.
    let has_unknown_fields = schema.as_map().is_none()
        || keywords::text(schema, "properties").is_some()
        || keywords::text(schema, "additionalProperties").is_some();
    has_unknown_fields
        || is_set(schema, PRESERVE_UNKNOWN_FIELDS)
        || keywords::is_true(schema, "additionalProperties")
}

/// Whether a keyword has any value but null and `false`. A placeholder counts as set.
fn is_set(schema: &Value, keyword: &str) -> bool {
    !matches!(
        schema.get(keyword),
        None | Some(Value::Null | Value::Bool(false))
    )
}
