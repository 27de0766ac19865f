//! The keywords that restrict one value, checked by the jsonschema crate.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind as Broken;
use jsonschema::{Draft, Keyword, ValidationError};
use serde_json::{Map as Keywords, Value as Json};

use super::instance::InPlace;
use super::{PATTERN_NOUN, Schema, Type, ViolationKind, formats};
use crate::lang::regexp;
use crate::text::wording::{count, join};
use crate::value::{Value, placeholder};

pub(super) const COUNTS: [&str; 6] = [
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];
pub(super) const BOUNDS: [(&str, &str); 2] = [
    ("minimum", "exclusiveMinimum"),
    ("maximum", "exclusiveMaximum"),
];
pub(super) const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// The crate's own `pattern` takes only what JavaScript takes.
const GO_PATTERN: &str = "x-go-pattern";

pub(super) struct Constraints {
    keywords: Keywords<String, Json>,
    /// Compiled when a value first needs it.
    validator: OnceLock<Option<jsonschema::Validator<InPlace>>>,
    /// Most schemas only bound a size. A string, list or map with a size in this range is then sure to fit.
    sure_sizes: Option<RangeInclusive<u64>>,
    /// The first string that has fitted. A fleet repeats its names, and a comparison is faster than a pattern.
    first_text: OnceLock<Value>,
}

impl Constraints {
    /// None if the schema has no such keyword.
    pub fn of(schema: &Schema) -> Option<Constraints> {
        let keywords =
            Some(own_keywords(&schema.keywords)).filter(|keywords| !keywords.is_empty())?;
        let sure_sizes = sure_sizes(&keywords);
        Some(Constraints {
            keywords,
            validator: OnceLock::new(),
            sure_sizes,
            first_text: OnceLock::new(),
        })
    }

    fn validator(&self) -> Option<&jsonschema::Validator<InPlace>> {
        self.validator
            .get_or_init(|| compile(&self.keywords))
            .as_ref()
    }

    fn fits(&self, value: &Value) -> bool {
        self.validator()
            .is_none_or(|validator| validator.is_valid(value))
    }

    pub fn admit(&self, value: &Value) -> bool {
        let size = match value {
            Value::Str(text) => text.len(),
            Value::List(items) => items.len(),
            Value::Map(map) => map.len(),
            _ => return self.fits(value),
        };
        if self
            .sure_sizes
            .as_ref()
            .is_some_and(|sizes| sizes.contains(&(size as u64)))
            || self.first_text.get() == Some(value)
        {
            return true;
        }
        let fits = self.fits(value);
        if fits && value.as_str().is_some() {
            self.first_text.get_or_init(|| value.clone());
        }
        fits
    }

    /// What is wrong with the value, as predicates.
    pub fn faults(&self, value: &Value) -> Vec<(ViolationKind, String)> {
        let has_unknown = placeholder::occurs_within(value);
        let in_junctor = |error: &ValidationError| {
            JUNCTORS.iter().any(|name| {
                error
                    .schema_path()
                    .as_str()
                    .trim_start_matches('/')
                    .starts_with(name)
            })
        };
        let Some(validator) = self.validator() else {
            return Vec::new();
        };
        let errors = validator
            .iter_errors(value)
            .filter(|error| !(has_unknown && in_junctor(error)));
        let kind = |error: &ValidationError| match error.kind() {
            Broken::MaxLength { .. } | Broken::MaxItems { .. } => ViolationKind::TooLong,
            _ => ViolationKind::Constraint,
        };
        errors
            .map(|error| (kind(&error), describe(&error)))
            .collect()
    }
}

fn compile(keywords: &Keywords<String, Json>) -> Option<jsonschema::Validator<InPlace>> {
    let options = jsonschema::options_for::<InPlace>()
        .with_draft(Draft::Draft4)
        .offline()
        .should_validate_formats(true)
        .with_keyword(GO_PATTERN, |keywords, pattern, _| {
            let noun = keywords.get(PATTERN_NOUN).and_then(Json::as_str);
            Ok(Box::new(GoPattern::new(
                pattern.as_str().unwrap_or_default(),
                noun,
            )))
        });
    let options = formats::FORMATS.iter().fold(options, |all, format| {
        all.with_format(format.name, format.test)
    });
    let build = |keywords| options.build(&Json::Object(keywords)).ok();
    // A malformed junctor leaves the other keywords in force.
    let others = || {
        keywords
            .clone()
            .into_iter()
            .filter(|(name, _)| !JUNCTORS.contains(&name.as_str()))
            .collect()
    };
    build(keywords.clone()).or_else(|| build(others()))
}

/// A string is measured in bytes, of which a character has up to four.
fn sure_sizes(keywords: &Keywords<String, Json>) -> Option<RangeInclusive<u64>> {
    let (mut least, mut most) = (0, u64::MAX);
    for (name, bound) in keywords {
        let bound = bound.as_u64().filter(|_| COUNTS.contains(&name.as_str()))?;
        match name.as_str() {
            "minLength" => least = least.max(bound.saturating_mul(4).saturating_sub(3)),
            _ if name.starts_with("min") => least = least.max(bound),
            _ => most = most.min(bound),
        }
    }
    Some(least..=most)
}

struct GoPattern {
    /// What a value must do: "match `^a`".
    demand: String,
    /// None if the pattern is too large. It then accepts all.
    compiled: Option<regex::Regex>,
}

impl GoPattern {
    fn new(written: &str, noun: Option<&str>) -> GoPattern {
        let demand = noun.map_or_else(|| format!("match `{written}`"), |noun| format!("be {noun}"));
        GoPattern {
            demand,
            compiled: regexp::compile(written).as_deref().cloned(),
        }
    }
}

impl<'i> Keyword<'i, InPlace> for GoPattern {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            Ok(())
        } else {
            Err(ValidationError::custom(self.demand.clone()))
        }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        self.compiled
            .as_ref()
            .zip(value.as_str())
            .is_none_or(|(pattern, text)| pattern.is_match(text))
    }
}

/// What is malformed or unknown is left out.
fn own_keywords(schema: &Value) -> Keywords<String, Json> {
    let mut keywords = Keywords::new();
    let mut keep = |name: &str, value: Json| keywords.insert(name.to_owned(), value);
    let number = |name: &str| schema.get(name).and_then(Value::as_f64);
    let text = |name: &str| {
        schema
            .get(name)
            .and_then(Value::as_str)
            .filter(|text| !placeholder::occurs_in(text))
    };
    let is_on = |name: &str| schema.get(name) == Some(&Value::Bool(true));
    for name in COUNTS {
        number(name)
            .filter(|count| *count >= 0.0)
            .map(|count| keep(name, (count as u64).into()));
    }
    for (name, exclusive) in BOUNDS {
        if let Some(bound) = schema.get(name).filter(|bound| bound.as_f64().is_some()) {
            keep(name, bound.to_json());
            keep(exclusive, is_on(exclusive).into());
        }
    }
    number("multipleOf")
        .filter(|factor| *factor > 0.0)
        .map(|it| keep("multipleOf", Value::number(it).to_json()));
    text("pattern")
        .filter(|it| regexp::translate(it).is_some())
        .map(|pattern| keep(GO_PATTERN, pattern.into()));
    text(PATTERN_NOUN).map(|noun| keep(PATTERN_NOUN, noun.into()));
    if text("format") == Some("int32") {
        for (name, bound) in [("minimum", i32::MIN), ("maximum", i32::MAX)] {
            number(name).is_none().then(|| keep(name, bound.into()));
        }
    }
    text("format")
        .and_then(formats::named)
        .map(|format| keep("format", format.name.into()));
    is_on("uniqueItems").then(|| keep("uniqueItems", true.into()));
    for name in JUNCTORS {
        match schema
            .get(name)
            .filter(|parts| !placeholder::occurs_within(parts))
        {
            Some(Value::List(parts)) if !parts.is_empty() && name != "not" => {
                keep(name, parts.iter().map(whole_schema).collect())
            }
            Some(part @ Value::Map(_)) if name == "not" => keep(name, whole_schema(part)),
            _ => None,
        };
    }
    keywords
}

/// A schema within a junctor, where the crate checks the structure too.
fn whole_schema(schema: &Value) -> Json {
    let mut keywords = own_keywords(schema);
    for (name, value) in schema.as_map().into_iter().flat_map(|map| map.iter()) {
        let converted = match (name.as_str(), value) {
            ("type", Value::Str(name)) if Type::named(name) != Type::Unknown => value.to_json(),
            ("enum" | "required", Value::List(items)) if !items.is_empty() => value.to_json(),
            ("items", Value::Map(_)) => whole_schema(value),
            ("properties", Value::Map(map)) => map
                .iter()
                .map(|(key, it)| (key.to_string(), whole_schema(it)))
                .collect(),
            _ => continue,
        };
        keywords.insert(name.to_string(), converted);
    }
    Json::Object(keywords)
}

fn describe(error: &ValidationError) -> String {
    let value = Value::from(&**error.instance());
    let size = match &value {
        Value::Str(text) => text.chars().count(),
        Value::List(items) => items.len(),
        other => other.as_map().map_or(0, |map| map.len()),
    };
    let sized = |side, limit: &u64, noun| {
        format!(
            "must have at {side} {}, but has {size}",
            count(*limit as usize, noun)
        )
    };
    let but = |demand: String| format!("must {demand}, but is {}", value.brief());
    let predicate = match error.kind() {
        Broken::Minimum { limit } => but(format!("be at least {limit}")),
        Broken::Maximum { limit } => but(format!("be at most {limit}")),
        Broken::ExclusiveMinimum { limit } => but(format!("be more than {limit}")),
        Broken::ExclusiveMaximum { limit } => but(format!("be less than {limit}")),
        Broken::MultipleOf { multiple_of } => but(format!("be a multiple of {multiple_of}")),
        Broken::MinLength { limit } => sized("least", limit, "character"),
        Broken::MaxLength { limit } => sized("most", limit, "character"),
        Broken::MinItems { limit } => sized("least", limit, "item"),
        Broken::MaxItems { limit } => sized("most", limit, "item"),
        Broken::MinProperties { limit: 1 } => "must not be empty".to_owned(),
        Broken::MinProperties { limit } => sized("least", limit, "field"),
        Broken::MaxProperties { limit } => sized("most", limit, "field"),
        Broken::Custom { message, .. } => but(message.clone()),
        Broken::Format { format } => but(format!(
            "be {}",
            formats::named(format).map_or("valid", |it| it.noun)
        )),
        Broken::Enum { options } => not_among(
            Value::from(&**options).as_list().unwrap_or_default(),
            &value,
        ),
        Broken::Required { property } => lacks(property.as_str().unwrap_or_default()),
        Broken::UniqueItems => "must not hold an item twice".to_owned(),
        Broken::AnyOf { .. } => "fits none of the schemas under `anyOf`".to_owned(),
        Broken::OneOfNotValid { .. } => "fits none of the schemas under `oneOf`".to_owned(),
        Broken::OneOfMultipleValid { .. } => {
            "fits more than one of the schemas under `oneOf`".to_owned()
        }
        Broken::Not { .. } => "fits the schema under `not`".to_owned(),
        _ => "does not fit the schemas under `allOf`".to_owned(),
    };
    match error.instance_path().as_str().trim_start_matches('/') {
        "" => predicate,
        inner => format!(
            "has a value at `{}` that {predicate}",
            inner.replace('/', ".")
        ),
    }
}

pub(super) fn not_among(choices: &[Value], value: &Value) -> String {
    let one_of = if choices.len() == 1 { "" } else { "one of " };
    format!(
        "must be {one_of}{}, but is {}",
        join(choices.iter().map(Value::brief).collect()),
        value.brief()
    )
}

pub(super) fn lacks(field: &str) -> String {
    format!("lacks the required field `{field}`")
}
