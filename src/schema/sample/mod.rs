//! Values that fit a schema's keywords, the same on every run. `repaired` then sees to its CEL rules.

mod pattern;
mod repair;

use std::sync::Arc;

pub use repair::{MAX_TRIES, repaired};

use super::{Schema, Type, Validator, formats};
use crate::value::{Map, Text, Value, placeholder};

/// The most characters in a string, and the most values tried for one sample.
const LONGEST_STRING: usize = 4096;
const MAX_VALUES: usize = 20_000;
const WORD: &str = "example";

/// The smallest value: only what is required, before defaulting.
pub fn minimal(schema: &Schema) -> Option<Value> {
    sample(schema, false)
}

/// A value with every optional field set, and one item in each list and map.
pub fn full(schema: &Schema) -> Option<Value> {
    sample(schema, true)
}

fn sample(schema: &Schema, full: bool) -> Option<Value> {
    let make = || {
        Sampler {
            full,
            values_left: MAX_VALUES,
        }
        .value(&Validator::new(Arc::new(schema.clone())), 0)
    };
    schema.samples[usize::from(full)].get_or_init(make).clone()
}

struct Sampler {
    full: bool,
    values_left: usize,
}

fn number(schema: &Schema, keyword: &str) -> Option<f64> {
    schema.keyword(keyword)?.as_f64()
}

/// The length nearest to `wanted` that two keywords allow.
fn length(schema: &Schema, least: &str, most: &str, wanted: usize) -> usize {
    let bound = |keyword| number(schema, keyword).map(|bound| bound as usize);
    wanted
        .max(bound(least).unwrap_or(0))
        .min(bound(most).unwrap_or(usize::MAX))
}

/// Whether a template would take it for false.
fn is_empty(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Bool(false) | Value::Int(0)) || value.as_str() == Some("")
}

impl Sampler {
    /// Each `variant` gives another value where the schema allows, for lists whose items must differ.
    fn value(&mut self, validator: &Validator, variant: usize) -> Option<Value> {
        self.values_left = self.values_left.checked_sub(1)?;
        let schema = &**validator.schema();
        let fits = |value: &Value| {
            let mut defaulted = value.clone();
            schema.apply_defaults(&mut defaulted);
            !value.is_null() && validator.validate_keywords(&defaulted).is_empty()
        };
        let given = schema
            .default
            .iter()
            .chain(schema.keyword("example"))
            .chain(schema.choices());
        let given = given
            .filter(|value| !placeholder::occurs_within(value) || !schema.choices().is_empty())
            .cloned();
        let built = match schema.kind {
            Type::Object => self.objects(validator, variant),
            Type::Array => self.list(validator).into_iter().collect(),
            _ => {
                let mut candidates: Vec<_> = given.chain(scalars(schema, variant)).collect();
                candidates.sort_by_key(|value| self.full && is_empty(value));
                let mut seen = rustc_hash::FxHashSet::default();
                let fitting = candidates
                    .into_iter()
                    .filter(|value| seen.insert(value.clone()) && fits(value));
                return fitting.take(variant + 1).last();
            }
        };
        built.into_iter().chain(given).find(fits)
    }

    fn list(&mut self, validator: &Validator) -> Option<Value> {
        let count = length(
            validator.schema(),
            "minItems",
            "maxItems",
            usize::from(self.full),
        );
        let items = validator.items();
        let items: Option<Vec<_>> = (0..count.min(MAX_VALUES))
            .map(|variant| self.value(items?, variant))
            .collect();
        Some(Value::list(items.unwrap_or_default()))
    }

    /// The plain object first, then one for each alternative that requires fields of its own.
    fn objects(&mut self, validator: &Validator, variant: usize) -> Vec<Value> {
        let schema = &**validator.schema();
        let parts = |junctor: &str| {
            schema
                .keyword(junctor)
                .and_then(Value::as_list)
                .unwrap_or_default()
        };
        let required_by = |part: &Value| -> Vec<Text> {
            let names = part
                .get("required")
                .and_then(Value::as_list)
                .unwrap_or_default();
            names
                .iter()
                .filter_map(Value::as_str)
                .map(Text::from)
                .collect()
        };
        let always: Vec<_> = schema
            .required
            .iter()
            .cloned()
            .chain(parts("allOf").iter().flat_map(required_by))
            .collect();
        let alternatives: Vec<_> = parts("oneOf")
            .iter()
            .chain(parts("anyOf"))
            .take(16)
            .map(required_by)
            .collect();
        let mut objects = Vec::from_iter(self.object(validator, &always, &[], variant));
        for chosen in &alternatives {
            objects.extend(self.object(
                validator,
                &[&always[..], chosen].concat(),
                &alternatives.concat(),
                variant,
            ));
        }
        objects
    }

    fn object(
        &mut self,
        validator: &Validator,
        required: &[Text],
        avoided: &[Text],
        variant: usize,
    ) -> Option<Value> {
        let schema = &**validator.schema();
        let mut map = Map::new();
        for name in required {
            let field = validator.property(name).or(validator.additional());
            let is_defaulted = schema
                .property(name)
                .is_some_and(|field| field.default.is_some());
            if self.full || !is_defaulted {
                map.insert(
                    name.clone(),
                    field.map_or(Some(WORD.into()), |field| self.value(field, variant))?,
                );
            }
        }
        let wanted = if self.full {
            schema
                .properties
                .len()
                .max(usize::from(schema.additional.is_some()))
        } else {
            0
        };
        let size = length(schema, "minProperties", "maxProperties", wanted);
        for name in schema
            .property_names()
            .filter(|name| !avoided.iter().any(|avoided| avoided == name))
        {
            if map.len() < size
                && !map.contains(name)
                && let Some(value) = self.value(validator.property(name)?, variant)
            {
                map.insert(name, value);
            }
        }
        if schema.additional.is_some() || (schema.open && schema.properties.is_empty()) {
            for index in 0..size.min(MAX_VALUES).saturating_sub(map.len()) {
                let value = validator
                    .additional()
                    .map_or(Some(WORD.into()), |field| self.value(field, 0));
                let Some(value) = value else { break };
                map.insert(word(index), value);
            }
        }
        Some(map.into())
    }
}

fn word(variant: usize) -> String {
    if variant == 0 {
        WORD.to_owned()
    } else {
        format!("{WORD}{variant}")
    }
}

/// Candidates, the most natural first. The caller keeps those that fit.
fn scalars(schema: &Schema, variant: usize) -> Vec<Value> {
    // Beyond this many, items repeat.
    let variants = 0..=variant.min(64);
    match schema.kind {
        Type::Boolean => vec![Value::Bool(true), Value::Bool(false)],
        Type::Integer | Type::Number => variants
            .flat_map(|variant| numbers(schema, variant))
            .collect(),
        _ if schema.is_int_or_string() => variants
            .flat_map(|it| [numbers(schema, it), strings(schema, it)].concat())
            .collect(),
        _ => variants
            .flat_map(|variant| strings(schema, variant))
            .collect(),
    }
}

fn numbers(schema: &Schema, variant: usize) -> Vec<Value> {
    let (least, most) = (number(schema, "minimum"), number(schema, "maximum"));
    let (step, shift) = (number(schema, "multipleOf").unwrap_or(1.0), variant as f64);
    let above = least
        .into_iter()
        .flat_map(|least| [0.0, 1.0].map(|more| ((least / step).ceil() + shift + more) * step));
    let below = most
        .into_iter()
        .flat_map(|most| [0.0, 1.0].map(|less| ((most / step).floor() - shift - less) * step));
    let middle = least.zip(most).map(|(least, most)| least.midpoint(most));
    let all = [step * (1.0 + shift)]
        .into_iter()
        .chain(above)
        .chain(below)
        .chain(middle);
    all.filter(|number| number.is_finite())
        .map(Value::number)
        .collect()
}

fn strings(schema: &Schema, variant: usize) -> Vec<Value> {
    let text = |keyword: &str| schema.keyword(keyword).and_then(Value::as_str);
    let word = word(variant);
    let size = length(schema, "minLength", "maxLength", word.len()).min(LONGEST_STRING);
    let formatted = text("format")
        .and_then(formats::named)
        .map(|format| format.sample.to_owned());
    let least = length(schema, "minLength", "maxLength", 1 + variant).min(LONGEST_STRING);
    let matching = text("pattern")
        .map(|text| pattern::matching(text, least))
        .unwrap_or_default();
    formatted
        .into_iter()
        .chain([word.chars().cycle().take(size).collect()])
        .chain(matching)
        .map(Value::from)
        .collect()
}
