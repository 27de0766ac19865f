//! Proposes strings, numbers and booleans that are likely to be valid for a schema.

use super::pattern::{self, MAX_STRING_LENGTH};
use crate::schema::model::Schema;
use crate::schema::value_type::SchemaType;
use crate::schema::{formats, keywords};
use crate::value::Value;

/// The string to use where nothing suggests another.
pub(super) const WORD: &str = "example";

/// Beyond this many variants, the items of a list repeat.
const MAX_VARIANTS: usize = 64;

/// Returns candidates for all variants up to `last_variant`, the most natural first. The caller
/// keeps those that are valid.
pub(super) fn candidates(schema: &Schema, last_variant: usize) -> Vec<Value> {
    if schema.kind == SchemaType::Boolean {
        return vec![Value::Bool(true), Value::Bool(false)];
    }

    let is_number = matches!(schema.kind, SchemaType::Integer | SchemaType::Number);
    let mut candidates = Vec::new();
    for variant in 0..=last_variant.min(MAX_VARIANTS) {
        if is_number || schema.is_int_or_string() {
            candidates.extend(numbers(schema, variant));
        }
        if !is_number {
            candidates.extend(strings(schema, variant));
        }
    }
    candidates
}

/// Returns `example`, `example1`, `example2` and so on.
pub(super) fn word(variant: usize) -> String {
    if variant == 0 {
        WORD.to_owned()
    } else {
        format!("{WORD}{variant}")
    }
}

/// Returns the size nearest to `wanted` that two keywords allow. In a conflict, the maximum wins.
pub(super) fn clamp_size(
    schema: &Schema,
    min_keyword: &str,
    max_keyword: &str,
    wanted: usize,
) -> usize {
    let min = number(schema, min_keyword).map_or(0, |min| min as usize);
    let max = number(schema, max_keyword).map_or(usize::MAX, |max| max as usize);
    wanted.max(min).min(max)
}

fn number(schema: &Schema, keyword: &str) -> Option<f64> {
    schema.keyword(keyword)?.as_f64()
}

fn numbers(schema: &Schema, variant: usize) -> Vec<Value> {
    let minimum = number(schema, "minimum");
    let maximum = number(schema, "maximum");
    let step = number(schema, "multipleOf").unwrap_or(1.0);
    let shift = variant as f64;

    // Each limit gives two candidates, because it may be exclusive.
    let mut numbers = vec![step * (1.0 + shift)];
    if let Some(minimum) = minimum {
        let steps = (minimum / step).ceil() + shift;
        numbers.extend([steps * step, (steps + 1.0) * step]);
    }
    if let Some(maximum) = maximum {
        let steps = (maximum / step).floor() - shift;
        numbers.extend([steps * step, (steps - 1.0) * step]);
    }
    if let (Some(minimum), Some(maximum)) = (minimum, maximum) {
        numbers.push(minimum.midpoint(maximum));
    }

    numbers.retain(|number| number.is_finite());
    numbers.into_iter().map(Value::number).collect()
}

fn strings(schema: &Schema, variant: usize) -> Vec<Value> {
    let allowed_length =
        |wanted: usize| clamp_size(schema, "minLength", "maxLength", wanted).min(MAX_STRING_LENGTH);

    let mut strings = Vec::new();
    if let Some(format) = schema.format().and_then(formats::named) {
        strings.push(format.sample.to_owned());
    }

    let word = word(variant);
    let length = allowed_length(word.len());
    strings.push(word.chars().cycle().take(length).collect());

    if let Some(regex) = keywords::text(&schema.keywords, "pattern") {
        strings.extend(pattern::likely_matches(regex, allowed_length(1 + variant)));
    }
    strings.into_iter().map(Value::from).collect()
}
