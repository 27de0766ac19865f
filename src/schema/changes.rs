//! Changes to a schema. One breaks when it may refuse a value that the old schema took.

use super::{Schema, Type};
use crate::text::wording;
use crate::value::{Step, Value};

/// Gets the path, whether the change breaks, and what it is, worded to follow the path.
pub type Report<'a> = &'a mut dyn FnMut(&[Step], bool, String);

pub fn compare(old: &Schema, new: &Schema, path: &mut Vec<Step>, report: Report) {
    if old.kind != new.kind
        && new.kind != Type::Unknown
        && (old.kind, new.kind) != (Type::Integer, Type::Number)
    {
        return report(
            path,
            true,
            format!(
                "changes its type from {} to {}",
                old.type_label(),
                new.type_label()
            ),
        );
    }
    narrowings(old, new)
        .into_iter()
        .for_each(|what| report(path, true, what));
    if old.default != new.default {
        let [from, to] = [&old.default, &new.default]
            .map(|default| default.as_ref().map_or("none".to_owned(), Value::brief));
        report(
            path,
            false,
            format!("changes its default from {from} to {to}"),
        );
    }
    let mut descend = |step: Step, old: &Schema, new: &Schema| {
        path.push(step);
        compare(old, new, path, report);
        path.pop();
    };
    for (name, was) in &old.properties {
        new.property(name)
            .into_iter()
            .for_each(|now| descend(Step::Key(name.clone()), was, now));
    }
    for (was, now) in [(&old.items, &new.items), (&old.additional, &new.additional)] {
        was.iter()
            .zip(now)
            .for_each(|(was, now)| descend(Step::Any, was, now));
    }
}

fn narrowings(old: &Schema, new: &Schema) -> Vec<String> {
    let mut found = Vec::new();
    let is_open = |schema: &Schema| schema.open || schema.additional.is_some();
    if !is_open(new) {
        found.extend(
            old.property_names()
                .filter(|name| new.property(name).is_none())
                .map(|name| format!("loses its field `{name}`")),
        );
        found.extend(
            is_open(old).then(|| "no longer takes fields that it does not declare".to_owned()),
        );
    }
    let needs = |schema: &Schema, name: &str| {
        schema.requires(name) && schema.property(name).is_none_or(|it| it.default.is_none())
    };
    found.extend(
        new.required
            .iter()
            .filter(|name| needs(new, name) && !needs(old, name))
            .map(|name| format!("now requires its field `{name}`")),
    );
    let dropped: Vec<String> = old
        .choices()
        .iter()
        .filter(|it| !new.choices().contains(it))
        .map(Value::brief)
        .collect();
    match (old.choices(), new.choices()) {
        (_, []) => {}
        ([], choices) => found.push(format!(
            "now takes only {}",
            wording::join(choices.iter().map(Value::brief).collect())
        )),
        _ => found.extend(
            (!dropped.is_empty()).then(|| format!("no longer takes {}", wording::join(dropped))),
        ),
    }
    for (keyword, now) in new.keywords.as_map().into_iter().flat_map(|map| map.iter()) {
        let was = old.keyword(keyword);
        let is_tighter = match (
            keyword.as_str(),
            was.and_then(Value::as_f64).zip(now.as_f64()),
        ) {
            _ if was == Some(now) => false,
            ("minimum" | "minLength" | "minItems" | "minProperties", Some((was, now))) => now > was,
            ("maximum" | "maxLength" | "maxItems" | "maxProperties", Some((was, now))) => now < was,
            ("minimum" | "maximum" | "maxLength" | "maxItems" | "maxProperties", None) => true,
            (
                "minLength" | "minItems" | "minProperties" | "exclusiveMinimum"
                | "exclusiveMaximum" | "uniqueItems",
                _,
            ) => now.is_truthy(),
            ("pattern" | "format" | "allOf" | "anyOf" | "oneOf" | "not", _) => true,
            _ => false,
        };
        found.extend(is_tighter.then(|| format!("now has `{keyword}: {}`", now.brief())));
    }
    let rules = |schema: &Schema| -> Vec<Value> {
        let entries = schema
            .keyword("x-kubernetes-validations")
            .and_then(Value::as_list)
            .unwrap_or_default();
        entries
            .iter()
            .filter_map(|entry| entry.get("rule").cloned())
            .collect()
    };
    let known = rules(old);
    found.extend(
        rules(new)
            .iter()
            .filter(|rule| !known.contains(rule))
            .map(|rule| format!("has the new rule {}", rule.brief())),
    );
    found
}
