//! Structural OpenAPI schemas, as Kubernetes has them.

#[cfg(test)]
mod against_kubernetes;
pub mod cel_types;
pub mod changes;
mod constraints;
mod defaults;
mod formats;
mod identity;
mod instance;
mod json_schema;
mod lint;
pub mod notation;
mod rules;
pub mod sample;
#[cfg(test)]
mod tests;
mod validate;

use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

pub use json_schema::{Placeholders, string_or};
pub use lint::{
    FaultKind, SchemaFault, lint, lint_crd, lint_dropped, list_fault, rule_fault, with_proper_case,
};
pub use validate::{Validator, Violation, ViolationKind};

use crate::value::{Step, Text, Value, placeholder, same_text};
use crate::yaml::Node;

/// A keyword of our own: what a `pattern` stands for, in words for a message.
pub const PATTERN_NOUN: &str = "x-varscope-pattern-noun";
/// Up to this many properties, a scan is faster than a hash.
const FEW: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Type {
    /// Not stated, not understood, or int-or-string.
    #[default]
    Unknown,
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Type::Unknown => "any",
            Type::String => "string",
            Type::Integer => "integer",
            Type::Number => "number",
            Type::Boolean => "boolean",
            Type::Array => "array",
            Type::Object => "object",
        }
    }

    /// The type with its article, for messages.
    pub fn noun(self) -> &'static str {
        match self {
            Type::Unknown => "any value",
            Type::String => "a string",
            Type::Integer => "an integer",
            Type::Number => "a number",
            Type::Boolean => "a boolean",
            Type::Array => "a list",
            Type::Object => "an object",
        }
    }

    pub fn admits(self, value: &Value) -> bool {
        match (self, value) {
            (Type::Integer, Value::Float(number)) => number.fract() == 0.0,
            (Type::Unknown, _)
            | (Type::String, Value::Str(_))
            | (Type::Integer | Type::Number, Value::Int(_) | Value::Float(_))
            | (Type::Boolean, Value::Bool(_))
            | (Type::Array, Value::List(_))
            | (Type::Object, Value::Map(_)) => true,
            _ => false,
        }
    }

    pub fn may_be_object(self) -> bool {
        matches!(self, Type::Object | Type::Unknown)
    }

    fn named(name: &str) -> Type {
        let known = [
            Type::String,
            Type::Integer,
            Type::Number,
            Type::Boolean,
            Type::Array,
            Type::Object,
        ];
        known
            .into_iter()
            .find(|known| known.name() == name)
            .unwrap_or_default()
    }
}

/// The shape of a value. Keywords that only restrict values stay in `keywords`.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub kind: Type,
    /// In the order of the file.
    pub properties: IndexMap<Text, Arc<Schema>, FxBuildHasher>,
    pub required: IndexSet<Text, FxBuildHasher>,
    pub items: Option<Arc<Schema>>,
    pub additional: Option<Arc<Schema>>,
    /// Whether it keeps fields that it does not declare.
    pub open: bool,
    pub default: Option<Value>,
    /// The whole schema as it was written.
    pub keywords: Value,
    /// These let defaulting and CEL pass over the parts that have nothing for them.
    has_nested_default: bool,
    has_rules: bool,
    has_password: bool,
    /// Whether it has keywords of our tables that OpenAPI cannot express.
    has_own_checks: bool,
    /// Whether a placeholder stands for a type or a schema in it.
    has_hidden_part: bool,
    /// The minimal and the full sample, once they have been asked for.
    samples: [OnceLock<Option<Value>>; 2],
}

/// What a schema says of one step into its values.
#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    Found(&'a Schema),
    /// Anything may be there.
    Open,
    /// Nothing can be there.
    Missing,
}

impl Schema {
    pub fn from_node(node: &Node) -> Schema {
        Schema::from_value(&node.to_value(), Some(node))
    }

    /// `node`, when there is one, gives the order of the properties. What is malformed is taken as open.
    pub fn from_value(value: &Value, node: Option<&Node>) -> Schema {
        let child = |key: &str| {
            let schema = value.get(key).filter(|schema| schema.as_map().is_some())?;
            Some(Arc::new(Schema::from_value(
                schema,
                node.and_then(|node| node.get(key)),
            )))
        };
        let declared = value.get("properties");
        let property = |name: &Text, node| {
            Some((
                name.clone(),
                Arc::new(Schema::from_value(declared?.get(name)?, node)),
            ))
        };
        let properties: IndexMap<_, _, _> = match node.and_then(|node| node.get("properties")) {
            Some(written) => written
                .entries()
                .iter()
                .filter_map(|it| property(&it.key, Some(&it.value)))
                .collect(),
            None => declared
                .and_then(Value::as_map)
                .iter()
                .flat_map(|map| map.keys())
                .filter_map(|name| property(name, None))
                .collect(),
        };
        let is_set = |key: &str| {
            !matches!(
                value.get(key),
                None | Some(Value::Null | Value::Bool(false))
            )
        };
        let is_text = |key: &str| value.get(key).is_some_and(|value| value.as_str().is_some());
        let is_placeholder = |key: &&str| {
            value
                .get(key)
                .and_then(Value::as_str)
                .is_some_and(placeholder::occurs_in)
        };
        let required = value
            .get("required")
            .and_then(Value::as_list)
            .unwrap_or_default();
        let (items, additional) = (child("items"), child("additionalProperties"));
        let children = || properties.values().chain(&items).chain(&additional);
        Schema {
            samples: Default::default(),
            has_password: value.get("format").and_then(Value::as_str) == Some("password")
                || children().any(|it| it.has_password),
            has_hidden_part: ["type", "properties", "items", "additionalProperties"]
                .iter()
                .any(is_placeholder)
                || children().any(|child| child.has_hidden_part),
            has_own_checks: is_set(notation::NEEDS)
                || is_set(notation::REGEXP)
                || children().any(|it| it.has_own_checks),
            has_nested_default: children().any(|child| child.has_default()),
            has_rules: value.get(rules::KEYWORD).is_some()
                || children().any(|child| child.has_rules),
            kind: value
                .get("type")
                .and_then(Value::as_str)
                .map_or(Type::Unknown, Type::named),
            properties,
            required: required
                .iter()
                .filter_map(|name| name.as_str().map(Text::from))
                .collect(),
            items,
            additional,
            open: is_set("x-kubernetes-preserve-unknown-fields")
                || value.get("additionalProperties") == Some(&Value::Bool(true))
                || value.as_map().is_none()
                || is_text("properties")
                || is_text("additionalProperties"),
            default: value
                .get("default")
                .filter(|default| !default.is_null())
                .cloned(),
            keywords: value.clone(),
        }
    }

    /// A list of such items, or of anything.
    pub fn list_of(items: Option<Arc<Schema>>) -> Schema {
        let (has_nested_default, has_rules) = items
            .as_ref()
            .map_or((false, false), |it| (it.has_default(), it.has_rules));
        Schema {
            kind: Type::Array,
            items,
            has_nested_default,
            has_rules,
            ..Schema::default()
        }
    }

    pub fn property(&self, name: &str) -> Option<&Schema> {
        self.position(name)
            .map(|position| &*self.properties[position])
    }

    fn position(&self, name: &str) -> Option<usize> {
        if self.properties.len() <= FEW {
            return self
                .properties
                .keys()
                .position(|known| same_text(known, name));
        }
        self.properties.get_index_of(name)
    }

    /// The schema of the value under a key, declared or not.
    pub fn field(&self, key: &str) -> Option<&Schema> {
        self.property(key).or(self.additional.as_deref())
    }

    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.properties.keys().map(Text::as_str)
    }

    pub fn requires(&self, name: &str) -> bool {
        self.required.contains(name)
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.get(name)
    }

    pub fn description(&self) -> Option<&str> {
        self.keyword("description")?.as_str()
    }

    /// The values of its `enum`, or none.
    pub fn choices(&self) -> &[Value] {
        self.keyword("enum")
            .and_then(Value::as_list)
            .unwrap_or_default()
    }

    pub fn is_int_or_string(&self) -> bool {
        self.keyword("x-kubernetes-int-or-string") == Some(&Value::Bool(true))
    }

    /// Whether it has CEL rules, or a part of it does.
    pub fn has_rules(&self) -> bool {
        self.has_rules
    }

    pub fn has_own_checks(&self) -> bool {
        self.has_own_checks
    }

    /// Whether it has `format: password`, or a part of it does.
    pub fn has_password(&self) -> bool {
        self.has_password
    }

    /// Passes on each part of a value whose schema has `format: password`.
    pub fn passwords_in(&self, value: &Value, found: &mut dyn FnMut(&Value)) {
        if !self.has_password {
            return;
        }
        match (value, &self.items) {
            _ if self.keyword("format").and_then(Value::as_str) == Some("password") => found(value),
            (Value::List(items), Some(schema)) => items
                .iter()
                .for_each(|item| schema.passwords_in(item, found)),
            (Value::Map(map), None) => {
                for (key, field) in map.iter() {
                    self.field(key)
                        .into_iter()
                        .for_each(|schema| schema.passwords_in(field, found));
                }
            }
            // In a value of the wrong shape, any part may be the password.
            _ => found(value),
        }
    }

    pub fn is_nullable(&self) -> bool {
        self.keyword("nullable") == Some(&Value::Bool(true))
    }

    pub fn is_embedded_resource(&self) -> bool {
        self.keyword("x-kubernetes-embedded-resource") == Some(&Value::Bool(true))
    }

    fn list_type(&self) -> Option<&str> {
        self.keyword("x-kubernetes-list-type")?.as_str()
    }

    /// The schema of a whole custom resource, whose `apiVersion`, `kind` and `metadata` need no declaring.
    pub fn into_resource(mut self) -> Schema {
        if let Some(keywords) = self.keywords.as_map_mut() {
            keywords.insert("x-kubernetes-embedded-resource", Value::Bool(true));
        }
        self
    }

    /// The type for a person: `string`, `list of integer`, `map of object`.
    pub fn type_label(&self) -> String {
        match (&self.items, &self.additional) {
            _ if self.is_int_or_string() => "integer or string".to_owned(),
            (Some(items), _) => format!("list of {}", items.type_label()),
            (_, Some(values)) => format!("map of {}", values.type_label()),
            _ => self.kind.name().to_owned(),
        }
    }

    pub fn step(&self, step: &Step) -> Lookup<'_> {
        let found = match (step, self.kind) {
            (Step::Key(key), Type::Object | Type::Unknown) => self.field(key),
            (Step::Index(_) | Step::Any, Type::Array) => self.items.as_deref(),
            (Step::Any, Type::Object) => self
                .additional
                .as_deref()
                .filter(|_| self.properties.is_empty()),
            _ => None,
        };
        match (found, step, self.kind) {
            (Some(schema), ..) => Lookup::Found(schema),
            (_, Step::Key(key), _)
                if defaults::is_resource_field(key) && self.is_embedded_resource() =>
            {
                Lookup::Open
            }
            (_, Step::Key(_), Type::Object) if !self.open => Lookup::Missing,
            (_, Step::Key(_), Type::Object | Type::Unknown)
            | (_, Step::Any | Step::Index(_), _) => Lookup::Open,
            _ => Lookup::Missing,
        }
    }

    /// The schema at the end of `steps`, `None` where anything may be, or else the number of the first step that
    /// leads nowhere and the schema that lacks it.
    pub fn resolve(&self, steps: &[Step]) -> Result<Option<&Schema>, (usize, &Schema)> {
        let mut schema = self;
        for (number, step) in steps.iter().enumerate() {
            match schema.step(step) {
                Lookup::Found(next) => schema = next,
                Lookup::Open => return Ok(None),
                Lookup::Missing => return Err((number, schema)),
            }
        }
        Ok(Some(schema))
    }
}
