//! Adjusts a generated value, one field at a time, until the schema's CEL rules hold.
//!
//! The rules are not solved. Their text only gives hints: the field names, strings and numbers
//! that occur in it.

use super::generate::minimal;
use super::pattern;
use super::scalars::WORD;
use crate::lang::cel::Budget;
use crate::schema::keywords;
use crate::schema::model::Schema;
use crate::schema::validate::Validator;
use crate::schema::violation::{Violation, ViolationKind};
use crate::value::{Map, Step, Value};

/// The most candidates that one repair validates.
pub const MAX_TRIES: usize = 128;
/// The most literals that are taken from the text of the rules.
const MAX_HINTS: usize = 8;

/// Strings of the kinds that Kubernetes' own CEL functions test for, such as `isURL`.
const WELL_KNOWN_STRINGS: [&str; 6] = [
    "https://example.com",
    "10.0.0.1",
    "10.0.0.0/24",
    "1Gi",
    "1m",
    "1.0.0",
];

/// Returns the value itself if it is valid, and otherwise a valid one that differs in a few
/// fields. Each change must fix a rule by itself. Returns `None` if no such changes are found.
pub fn satisfy_rules(validator: &Validator, mut value: Value) -> Option<Value> {
    // All tries share one budget, so that a costly rule is not paid for many times.
    let mut budget = Budget::default();
    let mut tries_left = MAX_TRIES;

    let mut violations = validator.validate_with_defaults(&value, &mut budget);
    if !are_all_from_rules(&violations) {
        return None;
    }
    while let Some(first) = violations.first() {
        let mut improvement = None;
        for candidate in variations(validator.schema(), &value, &first.path, "") {
            tries_left = tries_left.checked_sub(1)?;
            let remaining = validator.validate_with_defaults(&candidate, &mut budget);
            if remaining.len() < violations.len() && are_all_from_rules(&remaining) {
                improvement = Some((candidate, remaining));
                break;
            }
        }
        (value, violations) = improvement?;

        // With the budget spent, rules are skipped, and a candidate only seems to be valid.
        if budget.is_spent() {
            return None;
        }
    }
    Some(value)
}

fn are_all_from_rules(violations: &[Violation]) -> bool {
    violations
        .iter()
        .all(|violation| violation.kind == ViolationKind::Rule)
}

/// Returns values that differ from `value` in one place, at or below the path `focus`.
///
/// `outer_rules` is the text of the rules on the schemas around this one.
fn variations(schema: &Schema, value: &Value, focus: &[Step], outer_rules: &str) -> Vec<Value> {
    let mut rules = outer_rules.to_owned();
    for entry in schema.validations() {
        if let Some(rule) = keywords::text(entry, "rule") {
            rules.push(' ');
            rules.push_str(rule);
        }
    }

    match value {
        Value::Map(map) => object_variations(schema, map, focus, &rules),
        Value::List(items) => list_variations(schema, items, focus, &rules),
        _ if !schema.enum_values().is_empty() => schema
            .enum_values()
            .iter()
            .take(MAX_TRIES)
            .cloned()
            .collect(),
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Str(_) => string_candidates(&rules),
        _ => number_candidates(&rules),
    }
}

/// Changes, removes or adds one field.
fn object_variations(schema: &Schema, map: &Map, focus: &[Step], rules: &str) -> Vec<Value> {
    let inner_focus = focus.get(1..).unwrap_or_default();
    let present_names = map.keys().map(|key| key.as_str());
    let absent_names = schema.property_names().filter(|name| !map.contains(name));

    let mut results = Vec::new();
    for name in present_names.chain(absent_names) {
        let is_involved = match focus.first() {
            Some(step) => step.key() == Some(name),
            // A rule can read the entries of a map without naming them.
            None => rules.contains(name) || schema.property(name).is_none(),
        };
        if !is_involved {
            continue;
        }
        let Some(field_schema) = schema.field(name) else {
            continue;
        };

        let with_field = |field: Value| {
            let mut changed = map.clone();
            changed.insert(name, field);
            Value::from(changed)
        };
        if let Some(field) = map.get(name) {
            let changed_fields = variations(field_schema, field, inner_focus, rules);
            results.extend(changed_fields.into_iter().map(with_field));

            let mut without_field = map.clone();
            without_field.remove(name);
            results.push(without_field.into());
        } else if let Some(field) = minimal(field_schema) {
            results.push(with_field(field));
        }

        if results.len() >= MAX_TRIES {
            results.truncate(MAX_TRIES);
            break;
        }
    }
    results
}

/// Appends an item, or changes the one in focus. Without a focus, that is the first.
fn list_variations(schema: &Schema, items: &[Value], focus: &[Step], rules: &str) -> Vec<Value> {
    let Some(item_schema) = &schema.items else {
        return Vec::new();
    };

    let mut results = Vec::new();
    if let Some(new_item) = minimal(item_schema) {
        results.push(Value::list(items.iter().cloned().chain([new_item])));
    }

    let index = match focus.first() {
        Some(Step::Index(index)) => *index,
        _ => 0,
    };
    if let Some(item) = items.get(index) {
        let inner_focus = focus.get(1..).unwrap_or_default();
        for changed_item in variations(item_schema, item, inner_focus, rules) {
            let mut changed = items.to_vec();
            changed[index] = changed_item;
            results.push(Value::list(changed));
        }
    }
    results
}

fn string_candidates(rules: &str) -> Vec<Value> {
    let mut candidates = Vec::from(WELL_KNOWN_STRINGS.map(Value::from));

    // Every second part between quotes is a string literal.
    let literals = rules.split(['\'', '"']).skip(1).step_by(2);
    for literal in literals.take(MAX_HINTS) {
        // The literal may be a pattern, the whole value, a prefix or a suffix.
        let regex = literal.replace(r"\\", r"\");
        if let Some(matching) = pattern::likely_matches(&regex, 1).into_iter().next() {
            candidates.push(matching.into());
        }
        candidates.push(literal.into());
        candidates.push(format!("{literal}{WORD}").into());
        candidates.push(format!("{WORD}{literal}").into());
    }
    candidates
}

/// Returns the numbers in the rules and their neighbors, since a rule usually compares with them.
fn number_candidates(rules: &str) -> Vec<Value> {
    let literals = rules
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse::<i32>().ok());

    let mut candidates = Vec::new();
    for number in literals.take(MAX_HINTS).map(i64::from) {
        candidates.extend([number, number + 1, number - 1]);
    }
    candidates.extend([0, 2]);
    candidates.into_iter().map(Value::Int).collect()
}
