//! Edits a sample until the schema's CEL rules hold, with hints from the text of the rules.

use super::{WORD, minimal, pattern};
use crate::lang::cel::Budget;
use crate::schema::rules::KEYWORD;
use crate::schema::{Schema, Validator, Violation, ViolationKind};
use crate::value::{Step, Value};

/// The most values that one repair validates.
pub const MAX_TRIES: usize = 128;
/// What Kubernetes' own CEL functions test for.
const SHAPES: [&str; 6] = [
    "https://example.com",
    "10.0.0.1",
    "10.0.0.0/24",
    "1Gi",
    "1m",
    "1.0.0",
];

/// The value itself if it is valid, or else one that differs in a few fields. Each edit must mend a rule by itself.
pub fn repaired(validator: &Validator, mut value: Value) -> Option<Value> {
    let are_rules =
        |faults: &[Violation]| faults.iter().all(|fault| fault.kind == ViolationKind::Rule);
    // All tries share one budget, so that a costly rule is not paid for many times.
    let (mut budget, mut tries) = (Budget::default(), 0..MAX_TRIES);
    let mut left = validator.refusals(&value, &mut budget);
    while let Some(fault) = left.first() {
        let edits = are_rules(&left).then(|| edits(validator.schema(), &value, &fault.path, ""))?;
        let mut judged = edits
            .into_iter()
            .zip(&mut tries)
            .map(|(edit, _)| (validator.refusals(&edit, &mut budget), edit));
        (left, value) = judged.find(|(now, _)| now.len() < left.len() && are_rules(now))?;
        if budget.is_spent() {
            return None;
        }
    }
    Some(value)
}

/// Values that differ from `value` in one place, at or beneath `focus`. `rules` is the text of those around it.
fn edits(schema: &Schema, value: &Value, focus: &[Step], rules: &str) -> Vec<Value> {
    let own = schema
        .keyword(KEYWORD)
        .and_then(Value::as_list)
        .unwrap_or_default();
    let rules = own
        .iter()
        .filter_map(|it| it.get("rule")?.as_str())
        .fold(rules.to_owned(), |all, rule| all + " " + rule);
    let (step, rest) = focus
        .split_first()
        .map_or((None, focus), |(step, rest)| (Some(step), rest));
    match value {
        Value::Map(map) => {
            let added = schema.property_names().filter(|name| !map.contains(name));
            let is_involved = |name: &&str| match step {
                Some(step) => step.key() == Some(name),
                None => rules.contains(name) || schema.property(name).is_none(),
            };
            let of_field = |name: &str| -> Vec<Value> {
                let Some(field) = schema.property(name).or(schema.additional.as_deref()) else {
                    return Vec::new();
                };
                let choices: Vec<Option<Value>> = match map.get(name) {
                    Some(old) => edits(field, old, rest, &rules)
                        .into_iter()
                        .map(Some)
                        .chain([None])
                        .collect(),
                    None => minimal(field).into_iter().map(Some).collect(),
                };
                let with = |choice: Option<Value>| {
                    let mut map = (**map).clone();
                    match choice {
                        Some(new) => map.insert(name, new),
                        None => map.remove(name),
                    };
                    Value::from(map)
                };
                choices.into_iter().map(with).collect()
            };
            map.keys()
                .map(|key| key.as_str())
                .chain(added)
                .filter(is_involved)
                .flat_map(of_field)
                .take(MAX_TRIES)
                .collect()
        }
        Value::List(items) => {
            let Some(schema) = schema.items.as_deref() else {
                return Vec::new();
            };
            let position = if let Some(Step::Index(position)) = step {
                *position
            } else {
                0
            };
            let changed = items
                .get(position)
                .map(|item| edits(schema, item, rest, &rules))
                .unwrap_or_default();
            let with = |new: Value| {
                Value::list(
                    items[..position]
                        .iter()
                        .chain([&new])
                        .chain(&items[position + 1..])
                        .cloned(),
                )
            };
            let longer =
                minimal(schema).map(|item| Value::list(items.iter().cloned().chain([item])));
            longer
                .into_iter()
                .chain(changed.into_iter().map(with))
                .collect()
        }
        _ if !schema.choices().is_empty() => {
            schema.choices().iter().take(MAX_TRIES).cloned().collect()
        }
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Str(_) => {
            let literals = rules.split(['\'', '"']).skip(1).step_by(2).take(8);
            let around = |literal: &str| {
                let matching = pattern::matching(&literal.replace("\\\\", "\\"), 1)
                    .into_iter()
                    .take(1);
                matching.chain([
                    literal.to_owned(),
                    format!("{literal}{WORD}"),
                    format!("{WORD}{literal}"),
                ])
            };
            SHAPES
                .map(str::to_owned)
                .into_iter()
                .chain(literals.flat_map(around))
                .map(Value::from)
                .collect()
        }
        _ => {
            let numbers = rules
                .split(|it: char| !it.is_ascii_digit())
                .filter_map(|digits| digits.parse::<i32>().ok());
            let near = numbers
                .take(8)
                .map(i64::from)
                .flat_map(|number| [number, number + 1, number - 1]);
            near.chain([0, 2]).map(Value::Int).collect()
        }
    }
}
