//! The type that CEL gives to the values of a schema, with the sizes that Kubernetes assumes for them.

use std::sync::{Arc, LazyLock};

use super::notation::Tables;
use super::{Lookup, Schema, Type as Kind};
use crate::lang::cel::types::{Dialect, Fields, Shape, Type};
use crate::value::{Step, Text, Value};

/// What has no bound may fill a whole request.
pub const REQUEST_BYTES: u64 = 3 << 20;

#[derive(Clone, Copy)]
pub struct Typing {
    pub dialect: Dialect,
    /// Takes the place of each bound that is missing.
    pub assumed_bound: Option<u64>,
}

/// Unless a resource's schema declares all of these, its rules see them in the place of its own.
static HEAD: LazyLock<Arc<Schema>> = LazyLock::new(|| Tables::new(&[]).schema("ResourceHead"));

fn declares(schema: &Schema, wanted: &Schema) -> bool {
    let has = |(name, inner): (&Text, &Arc<Schema>)| {
        schema
            .property(name)
            .is_some_and(|own| declares(own, inner))
    };
    schema.kind == wanted.kind && wanted.properties.iter().all(has)
}

struct Object(Arc<Schema>, Typing);

impl Fields for Object {
    fn field(&self, name: &str) -> Option<Type> {
        if self.1.dialect == Dialect::Schema
            && self.0.is_embedded_resource()
            && let Some(standard) = HEAD.properties.get(name)
            && !declares(&self.0, &HEAD)
        {
            return Some(self.1.of(standard));
        }
        let declared = self.0.properties.get(name).map(|schema| self.1.of(schema));
        // The rules of a schema cannot read the unknown fields that it keeps.
        let keeps_unknown =
            self.0.keyword("x-kubernetes-preserve-unknown-fields") == Some(&Value::Bool(true));
        let is_open = matches!(self.0.step(&Step::Key(name.into())), Lookup::Open);
        declared.or_else(|| (is_open && !keeps_unknown).then(Type::default))
    }

    fn names(&self) -> Vec<&str> {
        self.0.property_names().collect()
    }

    fn is_open(&self) -> bool {
        self.0.open
    }
}

impl Typing {
    pub fn of(self, schema: &Arc<Schema>) -> Type {
        let bound = |keyword: &str| match schema.keyword(keyword) {
            // A placeholder's size is not known.
            Some(bound) => Some(bound.as_f64().unwrap_or(0.0) as u64),
            None => self.assumed_bound,
        };
        // A character takes up to four bytes.
        let length = || bound("maxLength").map(|it| it.saturating_mul(4));
        let filling =
            |item: &Schema, overhead: u64| (REQUEST_BYTES - 2) / (least_bytes(item) + overhead);
        match (schema.kind, &schema.items, &schema.additional) {
            _ if schema.is_int_or_string() => {
                Type::surely_dyn().sized(length().unwrap_or(REQUEST_BYTES - 2))
            }
            (Kind::Object, ..)
                if self.dialect == Dialect::Kro
                    && schema.keyword("additionalProperties") == Some(&Value::Bool(true)) =>
            {
                Type::map(Type::simple("string"), Type::default())
            }
            (Kind::String, ..) => match schema.keyword("format").and_then(Value::as_str) {
                Some("duration") => Type::simple("duration").sized(32),
                Some("date") => Type::simple("timestamp").sized(12),
                Some("date-time") => Type::simple("timestamp").sized(32),
                Some("byte") => {
                    Type::simple("bytes").sized(bound("maxLength").unwrap_or(REQUEST_BYTES - 2))
                }
                _ => {
                    let longest = schema
                        .choices()
                        .iter()
                        .filter_map(Value::as_str)
                        .map(|text| text.len() as u64)
                        .max();
                    Type::simple("string").sized(length().or(longest).unwrap_or(REQUEST_BYTES - 2))
                }
            },
            (Kind::Integer, ..) => Type::simple("int"),
            (Kind::Number, ..) => Type::simple("double"),
            (Kind::Boolean, ..) => Type::simple("bool"),
            (Kind::Array, Some(item), _) => Type::list(self.of(item))
                .sized(bound("maxItems").unwrap_or_else(|| filling(item, 1))),
            (Kind::Array, ..) => Type::list(Type::default()),
            (Kind::Object, _, Some(value)) => Type::map(Type::simple("string"), self.of(value))
                .sized(bound("maxProperties").unwrap_or_else(|| filling(value, 6))),
            (Kind::Object, ..) => Type::of(Shape::Object(Arc::new(Object(schema.clone(), self)))),
            (Kind::Unknown, ..) => Type::default(),
        }
    }
}

/// The length of the shortest JSON for a value.
pub fn least_bytes(schema: &Schema) -> u64 {
    let needed = schema
        .properties
        .iter()
        .filter(|(name, field)| schema.requires(name) && field.default.is_none());
    match (
        schema.kind,
        schema.keyword("format").and_then(Value::as_str),
    ) {
        (Kind::String, Some("date-time")) => 21,
        (Kind::String, Some("date")) => 12,
        (Kind::String, Some("duration")) => 3,
        (Kind::String | Kind::Array, _) => 2,
        (Kind::Boolean, _) => 4,
        (Kind::Object, _) => {
            2 + needed
                .map(|(name, field)| name.len() as u64 + least_bytes(field) + 4)
                .sum::<u64>()
        }
        _ => 1,
    }
}
