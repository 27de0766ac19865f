//! Values that differ from a given one in a single part.

use crate::schema::{Schema, sample};
use crate::value::{Map, Value};

/// They are made with the schema in view, but not all of them fit it.
pub fn of(value: &Value, schema: Option<&Schema>) -> Vec<Value> {
    let mut found = match (value, schema.map(Schema::choices)) {
        (_, Some(choices @ [_, ..])) => choices.to_vec(),
        (Value::Map(map), _) => of_map(map, schema),
        (Value::List(items), _) => {
            of_list(items, schema.and_then(|schema| schema.items.as_deref()))
        }
        _ => of_scalar(value, schema),
    };
    let mut seen = rustc_hash::FxHashSet::from_iter([value.clone()]);
    found.retain(|other| seen.insert(other.clone()));
    found
}

/// Values for what has none.
pub fn instead_of_nothing(schema: Option<&Schema>) -> Vec<Value> {
    let Some(first) = schema.and_then(sample::full) else {
        return vec!["example".into()];
    };
    let others = of(&first, schema);
    [vec![first], others].concat()
}

fn of_scalar(value: &Value, schema: Option<&Schema>) -> Vec<Value> {
    let keywords = |names: &[&str]| -> Vec<Value> {
        names
            .iter()
            .filter_map(|it| schema?.keyword(it).cloned())
            .collect()
    };
    let own = match (value, value.as_f64()) {
        (Value::Bool(flag), _) => vec![Value::Bool(!flag)],
        (Value::Str(text), _) => vec![nudged(text).into(), format!("{text}x").into(), "".into()],
        // The far ones find thresholds.
        (_, Some(number)) => [
            number + 1.0,
            number - 1.0,
            number * 2.0,
            number * 100.0,
            0.0,
        ]
        .into_iter()
        .filter(|it| it.is_finite())
        .map(Value::number)
        .collect(),
        _ => vec!["example".into()],
    };
    let given = schema.into_iter().flat_map(|schema| {
        schema
            .default
            .clone()
            .into_iter()
            .chain(sample::full(schema))
    });
    [
        own,
        keywords(&["minimum", "maximum", "example"]),
        given.collect(),
    ]
    .concat()
}

/// The text with its last digit, or else its last letter, changed. That keeps most formats and patterns.
fn nudged(text: &str) -> String {
    let found = text
        .rfind(|c: char| c.is_ascii_digit())
        .or_else(|| text.rfind(|c: char| c.is_ascii_alphabetic()));
    let Some(position) = found else {
        return format!("{text}1");
    };
    let other = match text.as_bytes()[position] {
        first @ (b'0' | b'a' | b'A') => first + 1,
        later => later - 1,
    };
    format!(
        "{}{}{}",
        &text[..position],
        char::from(other),
        &text[position + 1..]
    )
}

fn of_map(map: &Map, schema: Option<&Schema>) -> Vec<Value> {
    let with = |key: &str, value: Option<Value>| {
        let mut map = map.clone();
        match value {
            Some(value) => map.insert(key, value),
            None => map.remove(key),
        };
        Value::from(map)
    };
    let field = |key: &str| schema.and_then(|schema| schema.field(key));
    let present = map.iter().map(|(key, value)| {
        of(value, field(key))
            .into_iter()
            .map(Some)
            .chain([None])
            .take(super::MAX_TRIALS)
            .map(|other| with(key, other))
            .collect()
    });
    let named = schema.into_iter().flat_map(Schema::property_names);
    let free = schema
        .is_none_or(|schema| schema.open || schema.additional.is_some())
        .then_some("example");
    let absent = named.chain(free).filter(|key| !map.contains(key));
    let added = absent.map(|key| {
        instead_of_nothing(field(key))
            .into_iter()
            .map(|it| with(key, Some(it)))
            .collect()
    });
    in_turn(present.chain(added).take(super::MAX_TRIALS).collect())
}

fn of_list(items: &[Value], schema: Option<&Schema>) -> Vec<Value> {
    let changed = items
        .iter()
        .enumerate()
        .take(super::MAX_TRIALS)
        .map(|(index, item)| {
            let with =
                |other| Value::list([&items[..index], &[other], &items[index + 1..]].concat());
            of(item, schema).into_iter().map(with).collect()
        });
    let longer = instead_of_nothing(schema)
        .into_iter()
        .map(|item| Value::list([items, &[item]].concat()));
    let shorter = items
        .split_last()
        .map(|(_, rest)| Value::list(rest.to_vec()));
    in_turn(
        [Vec::from_iter(shorter), longer.collect()]
            .into_iter()
            .chain(changed)
            .collect(),
    )
}

/// One from each part in turn, so that a cut at the end leaves no part untried. It keeps one more than are ever tried,
/// which shows that there was a cut.
fn in_turn(parts: Vec<Vec<Value>>) -> Vec<Value> {
    let rounds = 0..parts.iter().map(Vec::len).max().unwrap_or(0);
    rounds
        .flat_map(|round| {
            parts
                .iter()
                .filter_map(move |part| part.get(round).cloned())
        })
        .take(super::MAX_TRIALS + 1)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(value: &str, schema: &str) -> Vec<String> {
        let schema = Schema::from_value(&serde_json::from_str(schema).unwrap(), None);
        of(&serde_json::from_str(value).unwrap(), Some(&schema))
            .iter()
            .map(Value::to_string)
            .collect()
    }

    #[test]
    fn each_field_is_changed_removed_or_added_on_its_own() {
        let schema = r#"{"type": "object", "properties": {"a": {"type": "boolean"}, "b": {"type": "string", "enum": ["x", "y"]}}}"#;
        let expected = [
            r#"{"a":false}"#,
            r#"{"a":true,"b":"x"}"#,
            "{}",
            r#"{"a":true,"b":"y"}"#,
        ];
        assert_eq!(shown(r#"{"a": true}"#, schema), expected);
    }

    #[test]
    fn a_text_keeps_its_shape() {
        assert_eq!(
            ["10.0.0.0/16", "ab-", "é"].map(nudged),
            ["10.0.0.0/15", "aa-", "é1"]
        );
    }
}
