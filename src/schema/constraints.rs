//! Checks the keywords that restrict one value, such as `minimum`, `pattern` and `oneOf`.
//!
//! The jsonschema crate does the checking. This module translates the keywords for it.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use jsonschema::{Draft, Keyword, ValidationError};
use regex::Regex;
use serde_json::{Map as JsonMap, Value as Json};

use super::constraint_messages;
use super::formats;
use super::instance::InPlace;
use super::keywords::{self, JUNCTORS, NUMBER_LIMITS, PATTERN_NOUN, SIZE_LIMITS};
use super::model::Schema;
use super::value_type::SchemaType;
use super::violation::Violation;
use crate::lang::regexp;
use crate::value::{Map, TextMode, Value};

/// Our replacement for `pattern`. The crate's own accepts JavaScript's syntax, not Go's.
const GO_PATTERN: &str = "x-go-pattern";

/// A schema in the form that the jsonschema crate compiles.
type JsonSchema = JsonMap<String, Json>;

/// The keywords of one schema that restrict its values.
pub(super) struct Constraints {
    keywords: JsonSchema,
    /// The compiled keywords, made when a value first needs them. It is `None` if that fails.
    validator: OnceLock<Option<jsonschema::Validator<InPlace>>>,
    /// Most schemas only limit a size. A string, list or map with a size in this range is then
    /// valid, and nothing needs to be compiled.
    valid_sizes: Option<RangeInclusive<u64>>,
    /// The first string that was valid. A fleet repeats its names, and a comparison is faster
    /// than a pattern.
    first_valid_string: OnceLock<Value>,
}

impl Constraints {
    /// Returns `None` if the schema has no such keyword.
    pub fn of(schema: &Schema) -> Option<Constraints> {
        let keywords = translate_constraints(&schema.keywords, schema.text_mode);
        if keywords.is_empty() {
            return None;
        }
        Some(Constraints {
            valid_sizes: valid_sizes(&keywords),
            keywords,
            validator: OnceLock::new(),
            first_valid_string: OnceLock::new(),
        })
    }

    /// Whether the value satisfies all the keywords.
    pub fn accept(&self, value: &Value) -> bool {
        let size = match value {
            Value::Str(text) => text.len(),
            Value::List(items) => items.len(),
            Value::Map(map) => map.len(),
            _ => return self.run_validator(value),
        };
        if let Some(sizes) = &self.valid_sizes
            && sizes.contains(&(size as u64))
        {
            return true;
        }
        if self.first_valid_string.get() == Some(value) {
            return true;
        }

        let is_valid = self.run_validator(value);
        if is_valid && value.as_str().is_some() {
            self.first_valid_string.get_or_init(|| value.clone());
        }
        is_valid
    }

    pub fn violations(&self, value: &Value, text_mode: TextMode) -> Vec<Violation> {
        let Some(validator) = self.validator() else {
            return Vec::new();
        };

        let has_placeholder = text_mode.contains_placeholder(value);
        let mut violations = Vec::new();
        for error in validator.iter_errors(value) {
            // A junctor looks at the parts of a value, and would take a placeholder literally.
            if has_placeholder && is_from_junctor(&error) {
                continue;
            }
            violations.push(constraint_messages::violation_for(&error));
        }
        violations
    }

    fn validator(&self) -> Option<&jsonschema::Validator<InPlace>> {
        self.validator
            .get_or_init(|| compile(&self.keywords))
            .as_ref()
    }

    fn run_validator(&self, value: &Value) -> bool {
        self.validator()
            .is_none_or(|validator| validator.is_valid(value))
    }
}

fn is_from_junctor(error: &ValidationError) -> bool {
    let schema_path = error.schema_path().as_str().trim_start_matches('/');
    JUNCTORS.iter().any(|name| schema_path.starts_with(name))
}

fn compile(keywords: &JsonSchema) -> Option<jsonschema::Validator<InPlace>> {
    // OpenAPI's `exclusiveMinimum` is a flag, as it is in draft 4.
    let mut options = jsonschema::options_for::<InPlace>()
        .with_draft(Draft::Draft4)
        .offline()
        .should_validate_formats(true)
        .with_keyword(GO_PATTERN, |siblings, pattern, _| {
            let pattern = pattern.as_str().unwrap_or_default();
            let noun = siblings.get(PATTERN_NOUN).and_then(Json::as_str);
            Ok(Box::new(GoPattern::new(pattern, noun)))
        });
    for format in formats::FORMATS {
        options = options.with_format(format.name, format.is_valid);
    }

    if let Ok(validator) = options.build(&Json::Object(keywords.clone())) {
        return Some(validator);
    }

    // A malformed junctor leaves the other keywords in force.
    let mut others = keywords.clone();
    others.retain(|name, _| !JUNCTORS.contains(&name.as_str()));
    options.build(&Json::Object(others)).ok()
}

/// Returns the sizes that are sure to be valid, if the keywords limit nothing but the size.
fn valid_sizes(keywords: &JsonSchema) -> Option<RangeInclusive<u64>> {
    let mut min = 0;
    let mut max = u64::MAX;
    for (name, limit) in keywords {
        let limit = limit.as_u64()?;
        match name.as_str() {
            // The size of a string is in bytes, of which one character has up to four.
            "minLength" => min = min.max(limit.saturating_mul(4).saturating_sub(3)),
            "minItems" | "minProperties" => min = min.max(limit),
            "maxLength" | "maxItems" | "maxProperties" => max = max.min(limit),
            _ => return None,
        }
    }
    Some(min..=max)
}

/// The implementation of the keyword [`GO_PATTERN`].
struct GoPattern {
    /// What a value must do, for the message: "match `^a`".
    requirement: String,
    /// It is `None` if the pattern is too large to compile. Any string is then valid.
    regex: Option<Regex>,
}

impl GoPattern {
    fn new(pattern: &str, noun: Option<&str>) -> GoPattern {
        let requirement = match noun {
            Some(noun) => format!("be {noun}"),
            None => format!("match `{pattern}`"),
        };
        GoPattern {
            requirement,
            regex: regexp::compile(pattern).as_deref().cloned(),
        }
    }
}

impl<'i> Keyword<'i, InPlace> for GoPattern {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            Ok(())
        } else {
            Err(ValidationError::custom(self.requirement.clone()))
        }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        match (&self.regex, value) {
            (Some(regex), Value::Str(text)) => regex.is_match(text),
            _ => true,
        }
    }
}

/// Translates the keywords that restrict a value. One that is malformed or has a placeholder is
/// left out.
fn translate_constraints(schema: &Value, text_mode: TextMode) -> JsonSchema {
    let mut translated = JsonSchema::new();
    add_numeric_keywords(schema, &mut translated);
    add_string_keywords(schema, text_mode, &mut translated);
    if keywords::is_true(schema, "uniqueItems") {
        translated.insert("uniqueItems".into(), true.into());
    }
    add_junctors(schema, text_mode, &mut translated);
    translated
}

fn add_numeric_keywords(schema: &Value, translated: &mut JsonSchema) {
    let number = |keyword: &str| schema.get(keyword).and_then(Value::as_f64);

    for keyword in SIZE_LIMITS {
        if let Some(limit) = number(keyword)
            && limit >= 0.0
        {
            translated.insert(keyword.into(), (limit as u64).into());
        }
    }

    for (keyword, exclusive_flag) in NUMBER_LIMITS {
        if let Some(limit) = schema.get(keyword)
            && limit.as_f64().is_some()
        {
            let is_exclusive = keywords::is_true(schema, exclusive_flag);
            translated.insert(keyword.into(), limit.to_json());
            translated.insert(exclusive_flag.into(), is_exclusive.into());
        }
    }

    if let Some(factor) = number("multipleOf")
        && factor > 0.0
    {
        translated.insert("multipleOf".into(), Value::number(factor).to_json());
    }

    if keywords::text(schema, "format") == Some("int32") {
        translated.entry("minimum").or_insert(i32::MIN.into());
        translated.entry("maximum").or_insert(i32::MAX.into());
    }
}

fn add_string_keywords(schema: &Value, text_mode: TextMode, translated: &mut JsonSchema) {
    let known_text = |keyword: &str| {
        keywords::text(schema, keyword).filter(|text| !text_mode.has_placeholder(text))
    };

    if let Some(pattern) = known_text("pattern")
        && regexp::translate(pattern).is_some()
    {
        translated.insert(GO_PATTERN.into(), pattern.into());
    }
    if let Some(noun) = known_text(PATTERN_NOUN) {
        translated.insert(PATTERN_NOUN.into(), noun.into());
    }
    // Kubernetes ignores a format that it does not know.
    if let Some(format) = known_text("format").and_then(formats::named) {
        translated.insert("format".into(), format.name.into());
    }
}

fn add_junctors(schema: &Value, text_mode: TextMode, translated: &mut JsonSchema) {
    for junctor in JUNCTORS {
        let Some(operand) = schema.get(junctor) else {
            continue;
        };
        if text_mode.contains_placeholder(operand) {
            continue;
        }
        let translated_operand = match operand {
            Value::Map(_) if junctor == "not" => translate_subschema(operand, text_mode),
            Value::List(parts) if junctor != "not" && !parts.is_empty() => parts
                .iter()
                .map(|part| translate_subschema(part, text_mode))
                .collect(),
            _ => continue,
        };
        translated.insert(junctor.into(), translated_operand);
    }
}

/// Translates a schema inside a junctor. There the crate checks types and fields too.
fn translate_subschema(schema: &Value, text_mode: TextMode) -> Json {
    let mut translated = translate_constraints(schema, text_mode);
    for (keyword, value) in schema.as_map().into_iter().flat_map(Map::iter) {
        let translated_value = match (keyword.as_str(), value) {
            ("type", Value::Str(name)) if SchemaType::from_name(name) != SchemaType::Unknown => {
                value.to_json()
            }
            ("enum" | "required", Value::List(items)) if !items.is_empty() => value.to_json(),
            ("items", Value::Map(_)) => translate_subschema(value, text_mode),
            ("properties", Value::Map(properties)) => properties
                .iter()
                .map(|(name, property)| {
                    (name.to_string(), translate_subschema(property, text_mode))
                })
                .collect(),
            _ => continue,
        };
        translated.insert(keyword.to_string(), translated_value);
    }
    Json::Object(translated)
}
