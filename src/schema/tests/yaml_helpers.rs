//! Builds values, schemas and validators from YAML.

use std::sync::Arc;

use crate::schema::{Schema, Validator};
use crate::value::Value;
use crate::yaml;

pub fn value(text: &str) -> Value {
    yaml::parse(text).unwrap().root.to_value()
}

pub fn schema(text: &str) -> Schema {
    Schema::from_node(&yaml::parse(text).unwrap().root)
}

pub fn validator(text: &str) -> Validator {
    Validator::new(Arc::new(schema(text)))
}
