//! Generates values that differ from a given value in a single part.
//!
//! The schema guides the choice, but a variation can still be invalid. The caller validates it.

use rustc_hash::FxHashSet;

use crate::schema::{Schema, sample};
use crate::value::{Map, Value};

/// How many variations of one value are tried in one request.
pub const MAX_VARIATIONS: usize = 256;

/// The string that is used where the schema suggests nothing.
const EXAMPLE: &str = "example";

/// Returns variations of a value, or values to start from if there is none.
pub fn of_optional(value: Option<&Value>, schema: Option<&Schema>) -> Vec<Value> {
    match value {
        Some(value) => of_value(value, schema),
        None => of_unset(schema),
    }
}

fn of_unset(schema: Option<&Schema>) -> Vec<Value> {
    let Some(sample) = schema.and_then(sample::full) else {
        return vec![EXAMPLE.into()];
    };
    let mut values = of_value(&sample, schema);
    values.insert(0, sample);
    values
}

fn of_value(value: &Value, schema: Option<&Schema>) -> Vec<Value> {
    let enum_values = schema.map(Schema::enum_values).unwrap_or_default();
    let mut variations = match value {
        _ if !enum_values.is_empty() => enum_values.to_vec(),
        Value::Map(fields) => of_object(fields, schema),
        Value::List(items) => of_list(items, schema.and_then(|schema| schema.items.as_deref())),
        _ => of_scalar(value, schema),
    };

    let mut seen = FxHashSet::from_iter([value.clone()]);
    variations.retain(|variation| seen.insert(variation.clone()));
    variations
}

fn of_scalar(value: &Value, schema: Option<&Schema>) -> Vec<Value> {
    let mut variations = if let Value::Bool(flag) = value {
        vec![Value::Bool(!flag)]
    } else if let Some(text) = value.as_str() {
        let changed = change_one_character(text);
        vec![changed.into(), format!("{text}x").into(), "".into()]
    } else if let Some(number) = value.as_f64() {
        of_number(number)
    } else {
        vec![EXAMPLE.into()]
    };

    if let Some(schema) = schema {
        for keyword in ["minimum", "maximum", "example"] {
            variations.extend(schema.keyword(keyword).cloned());
        }
        variations.extend(schema.default.clone());
        variations.extend(sample::full(schema));
    }
    variations
}

fn of_number(number: f64) -> Vec<Value> {
    let near = [number + 1.0, number - 1.0];
    // These reveal a use that depends on a threshold.
    let far = [number * 2.0, number * 100.0, 0.0];

    let numbers = near.into_iter().chain(far);
    numbers
        .filter(|number| number.is_finite())
        .map(Value::number)
        .collect()
}

/// Changes the last digit, or else the last letter. Most formats and patterns still match.
fn change_one_character(text: &str) -> String {
    let position = text
        .rfind(|character: char| character.is_ascii_digit())
        .or_else(|| text.rfind(|character: char| character.is_ascii_alphabetic()));
    let Some(position) = position else {
        return format!("{text}1");
    };

    let neighbour = match text.as_bytes()[position] {
        first @ (b'0' | b'a' | b'A') => first + 1,
        later => later - 1,
    };
    let mut changed = text.to_owned();
    changed.replace_range(position..=position, &char::from(neighbour).to_string());
    changed
}

/// Changes or removes each field of an object, and adds each field that it lacks.
fn of_object(fields: &Map, schema: Option<&Schema>) -> Vec<Value> {
    let schema_of = |key: &str| schema?.field(key);
    let with_field = |key: &str, value: Value| {
        let mut changed = fields.clone();
        changed.insert(key, value);
        Value::from(changed)
    };

    let mut by_field = Vec::new();
    for (key, value) in fields.iter().take(MAX_VARIATIONS) {
        let values = of_value(value, schema_of(key)).into_iter();
        let mut variations: Vec<Value> = values
            .take(MAX_VARIATIONS)
            .map(|value| with_field(key, value))
            .collect();
        if variations.len() < MAX_VARIATIONS {
            let mut without_field = fields.clone();
            without_field.remove(key);
            variations.push(without_field.into());
        }
        by_field.push(variations);
    }

    for key in absent_keys(fields, schema) {
        if by_field.len() >= MAX_VARIATIONS {
            break;
        }
        let values = of_unset(schema_of(key)).into_iter();
        by_field.push(values.map(|value| with_field(key, value)).collect());
    }
    interleave(&by_field)
}

/// Returns the keys that an object could have but does not.
fn absent_keys<'a>(fields: &Map, schema: Option<&'a Schema>) -> Vec<&'a str> {
    let mut keys = Vec::new();
    if let Some(schema) = schema {
        keys.extend(schema.property_names());
    }
    let allows_any_key = schema
        .is_none_or(|schema| schema.keeps_unknown_fields || schema.additional_properties.is_some());
    if allows_any_key {
        keys.push(EXAMPLE);
    }
    keys.retain(|key| !fields.contains(key));
    keys
}

/// Removes the last item of a list, appends an item, and changes each item.
fn of_list(items: &[Value], item_schema: Option<&Schema>) -> Vec<Value> {
    let mut by_change = Vec::new();
    if let Some((_, shorter)) = items.split_last() {
        by_change.push(vec![Value::list(shorter.to_vec())]);
    }

    let mut longer = Vec::new();
    for item in of_unset(item_schema) {
        longer.push(Value::list([items, &[item]].concat()));
    }
    by_change.push(longer);

    for (position, item) in items.iter().enumerate().take(MAX_VARIATIONS) {
        let mut variations = Vec::new();
        for variation in of_value(item, item_schema) {
            let mut changed = items.to_vec();
            changed[position] = variation;
            variations.push(Value::list(changed));
        }
        by_change.push(variations);
    }
    interleave(&by_change)
}

/// Takes one value from each group in turn, so that truncating the result leaves no group untried.
fn interleave(groups: &[Vec<Value>]) -> Vec<Value> {
    let rounds = groups.iter().map(Vec::len).max().unwrap_or(0);
    let mut values = Vec::new();
    for round in 0..rounds {
        for group in groups {
            values.extend(group.get(round).cloned());
            // One value more than the limit tells the caller that some were left out.
            if values.len() > MAX_VARIATIONS {
                return values;
            }
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::{change_one_character, of_value};
    use crate::schema::Schema;
    use crate::value::Value;

    #[test]
    fn each_field_is_changed_removed_or_added_on_its_own() {
        let schema = r#"{"type": "object", "properties": {
            "a": {"type": "boolean"},
            "b": {"type": "string", "enum": ["x", "y"]}
        }}"#;
        let schema = Schema::from_value(&serde_json::from_str(schema).unwrap(), None);
        let value = serde_json::from_str(r#"{"a": true}"#).unwrap();

        let variations = of_value(&value, Some(&schema));

        let variations: Vec<String> = variations.iter().map(Value::to_string).collect();
        let expected = [
            r#"{"a":false}"#,
            r#"{"a":true,"b":"x"}"#,
            "{}",
            r#"{"a":true,"b":"y"}"#,
        ];
        assert_eq!(variations, expected);
    }

    #[test]
    fn a_changed_string_keeps_its_format() {
        assert_eq!(change_one_character("10.0.0.0/16"), "10.0.0.0/15");
        assert_eq!(change_one_character("ab-"), "aa-");
        assert_eq!(change_one_character("é"), "é1");
    }
}
