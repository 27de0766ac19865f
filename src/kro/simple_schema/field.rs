//! The OpenAPI schema of one field, while it is being built.

use crate::value::{Map, Value};

/// The result of converting one declaration.
#[derive(Clone)]
pub struct FieldSchema {
    pub keywords: Map,
    /// Whether the field's parent lists it under `required`.
    pub required: bool,
    /// How many schemas it consists of, itself included.
    pub size: usize,
    /// How many levels it has, itself included.
    pub depth: usize,
}

impl FieldSchema {
    /// Returns a schema with only the keyword `type`.
    pub fn of_type(name: &str) -> FieldSchema {
        FieldSchema {
            keywords: Map::from_iter([("type".into(), name.into())]),
            required: false,
            size: 1,
            depth: 1,
        }
    }

    /// Returns the schema of a field that is invalid or exceeds a limit. It accepts every value and
    /// is never absent, so that it causes no further findings.
    pub fn unknown() -> FieldSchema {
        FieldSchema {
            keywords: Map::new(),
            required: true,
            size: 1,
            depth: 1,
        }
    }

    pub fn list_of(item: FieldSchema) -> FieldSchema {
        FieldSchema::container("array", "items", item)
    }

    pub fn map_of(value: FieldSchema) -> FieldSchema {
        FieldSchema::container("object", "additionalProperties", value)
    }

    fn container(type_name: &str, keyword: &str, element: FieldSchema) -> FieldSchema {
        let mut container = FieldSchema::of_type(type_name);
        container.size += element.size;
        container.depth += element.depth;
        container.with(keyword, element.keywords.into())
    }

    pub fn with(mut self, keyword: &str, value: Value) -> FieldSchema {
        self.keywords.insert(keyword, value);
        self
    }

    pub fn has_known_type(&self) -> bool {
        self.keywords.contains("type")
    }
}
