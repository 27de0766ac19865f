//! Compares two versions of a schema, for `diff`.
//!
//! A change is breaking if the new schema may reject a value that the old one accepted.

use super::model::Schema;
use super::value_type::SchemaType;
use crate::text::wording;
use crate::value::{Map, Step, Value};

/// Receives each change: its path, whether it is breaking, and a description to follow the path.
pub type OnChange<'a> = &'a mut dyn FnMut(&[Step], bool, String);

/// Reports the changes from `old` to `new`, which are the schemas at `path`.
pub fn compare(old: &Schema, new: &Schema, path: &mut Vec<Step>, report: OnChange) {
    // After a change of type, the other keywords cannot be compared.
    if !is_compatible_type(old.kind, new.kind) {
        let from = old.type_label();
        let to = new.type_label();
        report(path, true, format!("changes its type from {from} to {to}"));
        return;
    }

    for description in new_restrictions(old, new) {
        report(path, true, description);
    }
    if old.default != new.default {
        let from = describe_default(old);
        let to = describe_default(new);
        let description = format!("changes its default from {from} to {to}");
        report(path, false, description);
    }

    let mut compare_children = |step: Step, old: Option<&Schema>, new: Option<&Schema>| {
        if let (Some(old), Some(new)) = (old, new) {
            path.push(step);
            compare(old, new, path, report);
            path.pop();
        }
    };
    for (name, property) in &old.properties {
        compare_children(Step::Key(name.clone()), Some(property), new.property(name));
    }
    compare_children(Step::Any, old.items.as_deref(), new.items.as_deref());
    compare_children(
        Step::Any,
        old.additional_properties.as_deref(),
        new.additional_properties.as_deref(),
    );
}

/// Whether the new type accepts every value of the old one.
fn is_compatible_type(old: SchemaType, new: SchemaType) -> bool {
    old == new
        || new == SchemaType::Unknown
        || (old == SchemaType::Integer && new == SchemaType::Number)
}

fn describe_default(schema: &Schema) -> String {
    match &schema.default {
        Some(default) => default.to_short_json(),
        None => "none".to_owned(),
    }
}

/// Describes the breaking changes to one schema, without those to its children.
fn new_restrictions(old: &Schema, new: &Schema) -> Vec<String> {
    let mut descriptions = field_restrictions(old, new);
    descriptions.extend(enum_restriction(old.enum_values(), new.enum_values()));

    for (keyword, value) in new.keywords.as_map().into_iter().flat_map(Map::iter) {
        if is_stricter(keyword, old.keyword(keyword), value) {
            descriptions.push(format!("now has `{keyword}: {}`", value.to_short_json()));
        }
    }

    let old_rules = rules_of(old);
    for rule in rules_of(new) {
        if !old_rules.contains(&rule) {
            descriptions.push(format!("has the new rule {}", rule.to_short_json()));
        }
    }
    descriptions
}

fn field_restrictions(old: &Schema, new: &Schema) -> Vec<String> {
    let mut descriptions = Vec::new();
    if !accepts_any_field(new) {
        for name in old.property_names() {
            if new.property(name).is_none() {
                descriptions.push(format!("no longer has the field `{name}`"));
            }
        }
        if accepts_any_field(old) {
            descriptions.push("no longer accepts undeclared fields".to_owned());
        }
    }

    for name in &new.required {
        if must_be_written(new, name) && !must_be_written(old, name) {
            descriptions.push(format!("now requires the field `{name}`"));
        }
    }
    descriptions
}

fn accepts_any_field(schema: &Schema) -> bool {
    schema.keeps_unknown_fields || schema.additional_properties.is_some()
}

fn must_be_written(schema: &Schema, field: &str) -> bool {
    schema.requires(field) && !schema.has_default_for(field)
}

/// Compares the values of two enums. An empty list stands for a schema without `enum`.
fn enum_restriction(old: &[Value], new: &[Value]) -> Option<String> {
    if new.is_empty() {
        return None;
    }
    if old.is_empty() {
        let allowed = wording::join(new.iter().map(Value::to_short_json).collect());
        return Some(format!("now accepts only {allowed}"));
    }

    let removed = old.iter().filter(|value| !new.contains(value));
    let removed: Vec<String> = removed.map(Value::to_short_json).collect();
    if removed.is_empty() {
        return None;
    }
    Some(format!("no longer accepts {}", wording::join(removed)))
}

/// Whether the new value of a keyword may reject something that the old one accepted.
fn is_stricter(keyword: &str, old: Option<&Value>, new: &Value) -> bool {
    if old == Some(new) {
        return false;
    }
    let limits = old.and_then(Value::as_f64).zip(new.as_f64());
    match keyword {
        "maximum" | "maxLength" | "maxItems" | "maxProperties" => {
            limits.is_none_or(|(old, new)| new < old)
        }
        "minimum" => limits.is_none_or(|(old, new)| new > old),
        "minLength" | "minItems" | "minProperties" => match limits {
            Some((old, new)) => new > old,
            // A minimum size of zero is the same as none.
            None => new.is_truthy(),
        },
        "exclusiveMinimum" | "exclusiveMaximum" | "uniqueItems" => new.is_truthy(),
        // These are not compared in depth, so any change counts.
        "pattern" | "format" | "allOf" | "anyOf" | "oneOf" | "not" => true,
        _ => false,
    }
}

fn rules_of(schema: &Schema) -> Vec<&Value> {
    let entries = schema.validations().iter();
    entries.filter_map(|entry| entry.get("rule")).collect()
}
