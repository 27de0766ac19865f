//! The CEL type for the values of a schema, with the sizes that Kubernetes assumes for them when it
//! estimates the cost of a rule.

use std::sync::{Arc, LazyLock};

use super::keywords::PRESERVE_UNKNOWN_FIELDS;
use super::lookup::StepResult;
use super::model::Schema;
use super::notation::Tables;
use super::value_type::SchemaType;
use crate::lang::cel::types::{Dialect, Fields, Shape, Type};
use crate::value::{Step, Value};

/// The largest request that the API server accepts. A value without a limit may fill all of it.
pub(super) const MAX_REQUEST_BYTES: u64 = 3 << 20;

/// What is left of a request inside a pair of quotes or brackets.
const MAX_CONTENT_BYTES: u64 = MAX_REQUEST_BYTES - 2;

/// The fields that the rules of any resource can read: `apiVersion`, `kind` and two of `metadata`.
static STANDARD_FIELDS: LazyLock<Arc<Schema>> =
    LazyLock::new(|| Tables::new(&[]).schema("ResourceHead"));

/// The options for converting a schema to a CEL type.
#[derive(Clone, Copy)]
pub struct CelTypeConverter {
    pub dialect: Dialect,
    /// A limit to assume wherever `maxLength`, `maxItems` or `maxProperties` is missing.
    pub assumed_limit: Option<u64>,
}

impl CelTypeConverter {
    /// Returns the CEL type of the values of a schema.
    pub fn convert(self, schema: &Arc<Schema>) -> Type {
        if schema.is_int_or_string() {
            let size = self.max_string_bytes(schema);
            return Type::surely_dyn().with_max_size(size.unwrap_or(MAX_CONTENT_BYTES));
        }
        match schema.kind {
            SchemaType::String => self.string_type(schema),
            SchemaType::Integer => Type::simple("int"),
            SchemaType::Number => Type::simple("double"),
            SchemaType::Boolean => Type::simple("bool"),
            SchemaType::Array => self.list_type(schema),
            SchemaType::Object => self.object_type(schema),
            SchemaType::Unknown => Type::default(),
        }
    }

    /// Returns the limit that a keyword gives, or else the assumed one.
    fn limit(self, schema: &Schema, keyword: &str) -> Option<u64> {
        match schema.keyword(keyword) {
            // A placeholder counts as zero, so that an unknown limit causes no error.
            Some(limit) => Some(limit.as_f64().unwrap_or(0.0) as u64),
            None => self.assumed_limit,
        }
    }

    fn max_string_bytes(self, schema: &Schema) -> Option<u64> {
        // A character takes up to four bytes.
        Some(self.limit(schema, "maxLength")?.saturating_mul(4))
    }

    fn string_type(self, schema: &Schema) -> Type {
        match schema.format() {
            Some("duration") => Type::simple("duration").with_max_size(32),
            Some("date") => Type::simple("timestamp").with_max_size(12),
            Some("date-time") => Type::simple("timestamp").with_max_size(32),
            Some("byte") => {
                let size = self.limit(schema, "maxLength");
                Type::simple("bytes").with_max_size(size.unwrap_or(MAX_CONTENT_BYTES))
            }
            _ => {
                let enum_values = schema.enum_values().iter().filter_map(Value::as_str);
                let longest_value = enum_values.map(|text| text.len() as u64).max();
                let size = self.max_string_bytes(schema).or(longest_value);
                Type::simple("string").with_max_size(size.unwrap_or(MAX_CONTENT_BYTES))
            }
        }
    }

    fn list_type(self, schema: &Schema) -> Type {
        let Some(items) = &schema.items else {
            return Type::list(Type::default());
        };
        // Each item is followed by a comma.
        let fitting_items = || MAX_CONTENT_BYTES / (min_json_bytes(items) + 1);
        let size = self.limit(schema, "maxItems").unwrap_or_else(fitting_items);
        Type::list(self.convert(items)).with_max_size(size)
    }

    fn object_type(self, schema: &Arc<Schema>) -> Type {
        if self.dialect == Dialect::Kro && schema.is_true("additionalProperties") {
            return Type::map(Type::simple("string"), Type::default());
        }
        let Some(values) = &schema.additional_properties else {
            return Type::of(Shape::Object(Arc::new(ObjectFields {
                schema: schema.clone(),
                typing: self,
            })));
        };

        // Kubernetes counts six bytes for the key and the punctuation of each entry.
        let fitting_entries = || MAX_CONTENT_BYTES / (min_json_bytes(values) + 6);
        let limit = self.limit(schema, "maxProperties");
        let size = limit.unwrap_or_else(fitting_entries);
        Type::map(Type::simple("string"), self.convert(values)).with_max_size(size)
    }
}

/// The fields of an object schema, as the type checker sees them.
struct ObjectFields {
    schema: Arc<Schema>,
    typing: CelTypeConverter,
}

impl Fields for ObjectFields {
    fn field(&self, name: &str) -> Option<Type> {
        // Unless a resource's schema declares all the standard fields, they replace its own.
        if self.typing.dialect == Dialect::Schema
            && self.schema.is_embedded_resource()
            && let Some(standard) = STANDARD_FIELDS.properties.get(name)
            && !declares_all_of(&self.schema, &STANDARD_FIELDS)
        {
            return Some(self.typing.convert(standard));
        }
        if let Some(property) = self.schema.properties.get(name) {
            return Some(self.typing.convert(property));
        }

        // The rules of a schema cannot read the unknown fields that it preserves.
        if self.schema.is_true(PRESERVE_UNKNOWN_FIELDS) {
            return None;
        }
        match self.schema.step(&Step::Key(name.into())) {
            StepResult::Open => Some(Type::default()),
            _ => None,
        }
    }

    fn names(&self) -> Vec<&str> {
        self.schema.property_names().collect()
    }

    fn is_open(&self) -> bool {
        self.schema.keeps_unknown_fields
    }
}

/// Whether `schema` has the type of `wanted`, and all of its fields with their types.
fn declares_all_of(schema: &Schema, wanted: &Schema) -> bool {
    if schema.kind != wanted.kind {
        return false;
    }
    wanted.properties.iter().all(|(name, wanted_field)| {
        let own_field = schema.property(name);
        own_field.is_some_and(|own_field| declares_all_of(own_field, wanted_field))
    })
}

/// The length of the shortest JSON for a value of the schema, as Kubernetes counts it.
pub(super) fn min_json_bytes(schema: &Schema) -> u64 {
    match (schema.kind, schema.format()) {
        (SchemaType::String, Some("date-time")) => 21,
        (SchemaType::String, Some("date")) => 12,
        (SchemaType::String, Some("duration")) => 3,
        (SchemaType::String | SchemaType::Array, _) => 2,
        (SchemaType::Boolean, _) => 4,
        (SchemaType::Object, _) => {
            let mut bytes = 2;
            for (name, field) in &schema.properties {
                if schema.requires(name) && field.default.is_none() {
                    // The four extra bytes are two quotes, a colon and a comma.
                    bytes += name.len() as u64 + min_json_bytes(field) + 4;
                }
            }
            bytes
        }
        _ => 1,
    }
}
