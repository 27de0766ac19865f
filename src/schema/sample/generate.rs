//! Builds a sample value by trying candidates until one passes the schema's keywords.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scalars::{self, WORD, clamp_size};
use crate::schema::keywords;
use crate::schema::model::Schema;
use crate::schema::validate::Validator;
use crate::schema::value_type::SchemaType;
use crate::value::{Map, Value};

/// The most values, counting nested ones, that are generated for one sample.
const MAX_VALUES: usize = 20_000;
/// The most alternatives of `oneOf` and `anyOf` that are tried for an object.
const MAX_ALTERNATIVES: usize = 16;

/// Returns the smallest valid value, before defaulting. It has only what is required.
pub fn minimal(schema: &Schema) -> Option<Value> {
    let generate = || generate(schema, Fill::Minimal);
    schema.minimal_sample.get_or_init(generate).clone()
}

/// Returns a valid value with every optional field set, and one item in each list and map.
pub fn full(schema: &Schema) -> Option<Value> {
    let generate = || generate(schema, Fill::Full);
    schema.full_sample.get_or_init(generate).clone()
}

fn generate(schema: &Schema, fill: Fill) -> Option<Value> {
    let mut generator = Generator {
        fill,
        values_left: MAX_VALUES,
    };
    generator.value(&Validator::new(Arc::new(schema.clone())), 0)
}

/// How much of what is optional a sample has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fill {
    Minimal,
    Full,
}

/// The state of generating one sample.
///
/// Its methods take a `variant`. Each variant gives a different value where the schema allows,
/// for lists whose items must differ.
struct Generator {
    fill: Fill,
    values_left: usize,
}

impl Generator {
    fn value(&mut self, validator: &Validator, variant: usize) -> Option<Value> {
        self.values_left = self.values_left.checked_sub(1)?;
        let schema = validator.schema();
        let generated = match schema.kind {
            SchemaType::Object => self.objects(validator, variant),
            SchemaType::Array => vec![self.list(validator)],
            _ => return self.scalar(validator, variant),
        };
        let mut candidates = generated.into_iter().chain(values_in_schema(schema));
        candidates.find(|candidate| is_valid(validator, candidate))
    }

    fn scalar(&self, validator: &Validator, variant: usize) -> Option<Value> {
        let schema = validator.schema();
        let mut candidates: Vec<Value> = values_in_schema(schema).collect();
        candidates.extend(scalars::candidates(schema, variant));
        // A full sample is meant to switch on the branches of a template that test the value.
        if self.fill == Fill::Full {
            candidates.sort_by_key(is_false_in_template);
        }

        // If there are too few valid values for this variant, the last one is used again.
        let mut seen = FxHashSet::default();
        candidates
            .into_iter()
            .filter(|candidate| seen.insert(candidate.clone()) && is_valid(validator, candidate))
            .take(variant + 1)
            .last()
    }

    /// Returns an empty list if the items cannot be generated.
    fn list(&mut self, validator: &Validator) -> Value {
        let wanted = match self.fill {
            Fill::Minimal => 0,
            Fill::Full => 1,
        };
        let count = clamp_size(validator.schema(), "minItems", "maxItems", wanted);
        let items: Option<Vec<Value>> = (0..count.min(MAX_VALUES))
            .map(|variant| self.value(validator.items()?, variant))
            .collect();
        Value::list(items.unwrap_or_default())
    }

    /// Returns the plain object, and then one for each alternative of `oneOf` and `anyOf`.
    fn objects(&mut self, validator: &Validator, variant: usize) -> Vec<Value> {
        let schema = validator.schema();
        let parts = |junctor: &str| keywords::list(&schema.keywords, junctor).iter();

        let mut required: Vec<&str> = schema.required.iter().map(|name| name.as_str()).collect();
        for part in parts("allOf") {
            required.extend(keywords::names(part, "required"));
        }
        let mut objects = Vec::new();
        objects.extend(self.object(validator, &required, &[], variant));

        let mut alternatives: Vec<Vec<&str>> = Vec::new();
        for part in parts("oneOf").chain(parts("anyOf")).take(MAX_ALTERNATIVES) {
            alternatives.push(keywords::names(part, "required").collect());
        }
        // The fields of the other alternatives are left out, so that only one of `oneOf` matches.
        let avoided = alternatives.concat();
        for alternative in &alternatives {
            let required = [required.as_slice(), alternative].concat();
            objects.extend(self.object(validator, &required, &avoided, variant));
        }
        objects
    }

    /// Builds an object. An `avoided` field is set only if it is also `required`.
    fn object(
        &mut self,
        validator: &Validator,
        required: &[&str],
        avoided: &[&str],
        variant: usize,
    ) -> Option<Value> {
        let schema = validator.schema();
        let mut map = Map::new();
        for name in required {
            if self.fill == Fill::Full || !schema.has_default_for(name) {
                map.insert(*name, self.field(validator.field(name), variant)?);
            }
        }

        let wanted = match self.fill {
            Fill::Minimal => 0,
            Fill::Full if schema.additional_properties.is_some() => schema.properties.len().max(1),
            Fill::Full => schema.properties.len(),
        };
        let size = clamp_size(schema, "minProperties", "maxProperties", wanted);
        for name in schema.property_names() {
            if map.len() >= size || map.contains(name) || avoided.contains(&name) {
                continue;
            }
            if let Some(value) = self.value(validator.property(name)?, variant) {
                map.insert(name, value);
            }
        }

        // A map is filled up with generated keys.
        if schema.additional_properties.is_some()
            || (schema.keeps_unknown_fields && schema.properties.is_empty())
        {
            for index in 0..size.min(MAX_VALUES).saturating_sub(map.len()) {
                let Some(value) = self.field(validator.additional(), 0) else {
                    break;
                };
                map.insert(scalars::word(index), value);
            }
        }
        Some(map.into())
    }

    /// Generates the value of a field. A field without a schema gets a string.
    fn field(&mut self, validator: Option<&Validator>, variant: usize) -> Option<Value> {
        match validator {
            Some(validator) => self.value(validator, variant),
            None => Some(WORD.into()),
        }
    }
}

/// The values that the schema itself offers: its default, its example and its enum values.
fn values_in_schema(schema: &Schema) -> impl Iterator<Item = Value> {
    // With an enum no other value would be valid, so even a placeholder is worth having.
    let has_enum = !schema.enum_values().is_empty();
    schema
        .default
        .iter()
        .chain(schema.keyword("example"))
        .chain(schema.enum_values())
        .filter(move |value| has_enum || !schema.text_mode.contains_placeholder(value))
        .cloned()
}

/// Whether a candidate passes the keywords once its defaults are filled in.
fn is_valid(validator: &Validator, candidate: &Value) -> bool {
    if candidate.is_null() {
        return false;
    }
    let mut defaulted = candidate.clone();
    validator.schema().apply_defaults(&mut defaulted);
    validator
        .validate_keywords(&defaulted, validator.schema().text_mode)
        .is_empty()
}

fn is_false_in_template(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Bool(false) | Value::Int(0)) || value.as_str() == Some("")
}
