//! Validation of values: the walk, the structure, and the order of the checks.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints::{self, Constraints};
use super::defaults::is_resource_field;
use super::identity::{self, Identity};
use super::rules::{self, Rule};
use super::{Schema, Type};
use crate::lang::cel::Budget;
use crate::value::{Map, Path, Step, Text, Value, placeholder};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Violation {
    /// Within the value. It ends in the key of an unknown field, and at the parent of a missing one.
    pub path: Path,
    /// A predicate, to be read after the name of [`Violation::subject`].
    pub message: String,
    pub kind: ViolationKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViolationKind {
    Type,
    Enum,
    Constraint,
    /// A string or a list passes its limit.
    TooLong,
    Required,
    UnknownField,
    /// A CEL rule is false, or fails.
    Rule,
    /// A CEL rule cannot be evaluated here, so the value may well be fine.
    NotChecked,
}

impl Violation {
    /// The whole message, for a value that is called `what`.
    pub fn sentence(&self, what: &str) -> String {
        match self.subject() {
            subject if subject.is_empty() => format!("{what} {}", self.message),
            subject => format!("`{subject}` in {what} {}", self.message),
        }
    }

    /// The path of what the message speaks of: for an unknown field, the object that has it.
    pub fn subject(&self) -> Path {
        self.path.prefix(
            self.path
                .len()
                .saturating_sub(usize::from(self.kind == ViolationKind::UnknownField)),
        )
    }
}

/// Checks values against one schema. Each part of it is compiled when a value first reaches it.
pub struct Validator {
    schema: Arc<Schema>,
    prepared: OnceLock<Box<Prepared>>,
}

struct Prepared {
    kind: Type,
    is_int_or_string: bool,
    constraints: Option<Constraints>,
    /// Empty where a placeholder makes them unknown.
    choices: Vec<Value>,
    rules: Vec<Rule>,
    /// In the order of the schema's properties, each with whether it is required.
    properties: Vec<(Validator, bool)>,
    /// Whether a placeholder is in the name of a property, so that any field may be that one.
    has_hidden_name: bool,
    items: Option<Validator>,
    additional: Option<Validator>,
    /// The fields that tell items apart, or none in a set. Absent where items may repeat.
    identity: Option<Vec<Text>>,
    /// The first value that has passed its CEL rules, which most Clusters of a fleet have too.
    first_valid: OnceLock<Value>,
}

#[derive(Default)]
struct Report {
    violations: Vec<Violation>,
    met_rules: bool,
}

impl Report {
    fn add(&mut self, kind: ViolationKind, message: String) {
        self.violations.push(Violation {
            path: Path::default(),
            message,
            kind,
        });
    }

    /// Paths are made on the way back from a violation, so a valid value costs none.
    fn within(&mut self, step: impl Fn() -> Step, action: impl FnOnce(&mut Report)) {
        let before = self.violations.len();
        action(self);
        for violation in &mut self.violations[before..] {
            violation.path.0.insert(0, step());
        }
    }
}

impl std::fmt::Debug for Validator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("Validator")
            .field(&self.schema)
            .finish()
    }
}

impl Validator {
    pub fn new(schema: Arc<Schema>) -> Validator {
        Validator {
            schema,
            prepared: OnceLock::new(),
        }
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Everything but transition rules. CEL rules run only when all else holds.
    pub fn validate(&self, value: &Value) -> Vec<Violation> {
        let first_valid = self.schema.has_rules.then(|| &self.prepared().first_valid);
        if first_valid.is_some_and(|first| first.get() == Some(value)) {
            return Vec::new();
        }
        let violations = self.validate_within(value, &mut Budget::default());
        if let Some(first) =
            first_valid.filter(|first| first.get().is_none() && violations.is_empty())
            && !placeholder::occurs_within(value)
        {
            first.get_or_init(|| value.clone());
        }
        violations
    }

    /// Why a value is sure to be refused, as it is written and before defaulting.
    pub fn refusals(&self, written: &Value, budget: &mut Budget) -> Vec<Violation> {
        let mut value = written.clone();
        self.schema.apply_defaults(&mut value);
        let mut violations = self.validate_within(&value, budget);
        violations.retain(|violation| violation.kind != ViolationKind::NotChecked);
        violations
    }

    fn validate_within(&self, value: &Value, budget: &mut Budget) -> Vec<Violation> {
        let mut report = Report::default();
        self.check(value, false, &mut report);
        if report.met_rules && report.violations.is_empty() {
            self.run_rules(value, None, budget, &mut report);
        }
        report.violations
    }

    /// Only the transition rules, which compare a value with the one that it replaces.
    pub fn validate_update(&self, old: &Value, new: &Value) -> Vec<Violation> {
        let mut report = Report::default();
        self.run_rules(new, Some(old), &mut Budget::default(), &mut report);
        report.violations
    }

    /// Everything but CEL rules.
    pub(super) fn validate_keywords(&self, value: &Value) -> Vec<Violation> {
        let mut report = Report::default();
        self.check(value, false, &mut report);
        report.violations
    }

    fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| {
            let schema = &*self.schema;
            let child = |schema: &Arc<Schema>| Validator::new(schema.clone());
            let choices = schema.choices();
            let keys = schema
                .keyword("x-kubernetes-list-map-keys")
                .and_then(Value::as_list)
                .unwrap_or_default();
            Box::new(Prepared {
                first_valid: OnceLock::new(),
                kind: schema.kind,
                is_int_or_string: schema.is_int_or_string(),
                constraints: Constraints::of(schema),
                choices: if choices.iter().any(placeholder::occurs_within) {
                    Vec::new()
                } else {
                    choices.to_vec()
                },
                rules: rules::of(schema),
                properties: schema
                    .properties
                    .iter()
                    .map(|(name, field)| (child(field), schema.requires(name)))
                    .collect(),
                has_hidden_name: schema.property_names().any(placeholder::occurs_in),
                items: schema.items.as_ref().map(child),
                additional: schema.additional.as_ref().map(child),
                identity: match schema.list_type() {
                    Some("set") => Some(Vec::new()),
                    Some("map") => Some(
                        keys.iter()
                            .filter_map(Value::as_str)
                            .map(Text::from)
                            .collect(),
                    ),
                    _ => None,
                },
            })
        })
    }

    pub(super) fn property(&self, name: &str) -> Option<&Validator> {
        self.schema
            .position(name)
            .map(|position| &self.prepared().properties[position].0)
    }

    pub(super) fn items(&self) -> Option<&Validator> {
        self.prepared().items.as_ref()
    }

    pub(super) fn additional(&self) -> Option<&Validator> {
        self.prepared().additional.as_ref()
    }

    /// `open` says that a list around the value keeps the unknown fields of its items.
    fn check(&self, value: &Value, open: bool, report: &mut Report) {
        let (schema, prepared) = (&*self.schema, self.prepared());
        report.met_rules |= !prepared.rules.is_empty();
        let is_plainly_fine = prepared.kind != Type::Unknown
            && prepared.kind.admits(value)
            && prepared.choices.is_empty()
            && prepared
                .constraints
                .as_ref()
                .is_none_or(|constraints| constraints.admit(value));
        if !is_plainly_fine {
            if value.as_str().is_some_and(placeholder::occurs_in)
                || (value.is_null() && schema.is_nullable())
            {
                return;
            }
            if let Some(message) = type_mismatch(prepared, value) {
                return report.add(ViolationKind::Type, message);
            }
            if !(prepared.choices.is_empty()
                || prepared.choices.contains(value)
                || placeholder::occurs_within(value))
            {
                return report.add(
                    ViolationKind::Enum,
                    constraints::not_among(&prepared.choices, value),
                );
            }
            if let Some(constraints) = prepared
                .constraints
                .as_ref()
                .filter(|constraints| !constraints.admit(value))
            {
                constraints
                    .faults(value)
                    .into_iter()
                    .for_each(|(kind, message)| report.add(kind, message));
            }
        }
        match value {
            Value::List(items) => self.check_items(items, open || schema.open, report),
            Value::Map(map) => self.check_fields(map, open || schema.open, report),
            _ => {}
        }
    }

    fn check_items(&self, items: &[Value], open: bool, report: &mut Report) {
        let prepared = self.prepared();
        let keys = prepared
            .identity
            .as_deref()
            .filter(|keys| !identity::are_plainly_distinct(items, keys));
        let mut seen = FxHashSet::default();
        for (index, item) in items.iter().enumerate() {
            report.within(
                || Step::Index(index),
                |report| {
                    if let Some(validator) = &prepared.items {
                        validator.check(item, open, report);
                    }
                    if let Some(identity) = keys.map(|keys| Identity { item, keys })
                        && !seen.insert(identity)
                        && !placeholder::occurs_within(&identity.to_value())
                    {
                        report.add(
                            ViolationKind::Constraint,
                            format!("repeats {}", identity.to_value().brief()),
                        );
                    }
                },
            );
        }
    }

    fn check_fields(&self, map: &Map, open: bool, report: &mut Report) {
        let (schema, prepared) = (&*self.schema, self.prepared());
        let is_kept = |key: &str| {
            open || (is_resource_field(key) && schema.is_embedded_resource())
                || placeholder::occurs_in(key)
                || prepared.has_hidden_name
        };
        let (start, mut required) = (report.violations.len(), 0);
        for (key, value) in map.iter() {
            let property = schema
                .position(key)
                .map(|position| &prepared.properties[position]);
            required += usize::from(property.is_some_and(|(_, is_required)| *is_required));
            let is_metadata = key == "metadata" && schema.is_embedded_resource();
            match property
                .map(|(validator, _)| validator)
                .or(prepared.additional.as_ref())
            {
                Some(field) => report.within(
                    || Step::Key(key.clone()),
                    |report| field.check(value, is_metadata, report),
                ),
                None if is_kept(key) => {}
                None => report.within(
                    || Step::Key(key.clone()),
                    |report| {
                        report.add(ViolationKind::UnknownField, format!("has no field `{key}`"));
                    },
                ),
            }
        }
        if required < schema.required.len() {
            let hidden: Vec<_> = map
                .keys()
                .filter(|key| placeholder::occurs_in(key))
                .collect();
            let may_be_there = |name: &Text| {
                map.contains(name)
                    || placeholder::occurs_in(name)
                    || hidden.iter().any(|key| placeholder::may_equal(key, name))
            };
            let lacking = schema
                .required
                .iter()
                .filter(|name| !may_be_there(name))
                .map(|name| constraints::lacks(name));
            let violation = |message| Violation {
                path: Path::default(),
                message,
                kind: ViolationKind::Required,
            };
            report
                .violations
                .splice(start..start, lacking.map(violation));
        }
    }

    /// With `old`, only the transition rules, and only where the two values correspond.
    fn run_rules(
        &self,
        value: &Value,
        old: Option<&Value>,
        budget: &mut Budget,
        report: &mut Report,
    ) {
        if !self.schema.has_rules
            || value.is_null()
            || value.as_str().is_some_and(placeholder::occurs_in)
        {
            return;
        }
        let prepared = self.prepared();
        report.violations.extend(rules::check(
            &prepared.rules,
            &self.schema,
            value,
            old,
            budget,
        ));
        if old.is_some_and(|old| old.as_str().is_some()) {
            return;
        }
        for (key, field) in value.as_map().into_iter().flat_map(Map::iter) {
            if let Some(validator) = self.property(key).or(prepared.additional.as_ref()) {
                let old = old.map(|old| old.get(key).unwrap_or(&Value::Null));
                report.within(
                    || Step::Key(key.clone()),
                    |report| validator.run_rules(field, old, budget, report),
                );
            }
        }
        let (Some(items), Some(validator)) = (value.as_list(), &prepared.items) else {
            return;
        };
        // Only the items of a list of type `map` can be told to be the same ones.
        let keys = prepared.identity.as_deref().unwrap_or_default();
        if old.is_some() && keys.is_empty() {
            return;
        }
        let earlier = old.and_then(Value::as_list).unwrap_or_default();
        let earlier: FxHashMap<_, _> = earlier
            .iter()
            .map(|item| (Identity { item, keys }, item))
            .collect();
        for (index, item) in items.iter().enumerate() {
            let old = old.map(|_| {
                earlier
                    .get(&Identity { item, keys })
                    .copied()
                    .unwrap_or(&Value::Null)
            });
            report.within(
                || Step::Index(index),
                |report| validator.run_rules(item, old, budget, report),
            );
        }
    }
}

fn type_mismatch(schema: &Prepared, value: &Value) -> Option<String> {
    let wanted = match schema.kind {
        kind if kind != Type::Unknown && kind.admits(value) => return None,
        _ if schema.is_int_or_string => Some("an integer or a string")
            .filter(|_| !Type::Integer.admits(value) && !Type::String.admits(value))?,
        Type::Unknown => return None,
        kind => kind.noun(),
    };
    let found = match value {
        Value::Str(_) => format!("the string {}", value.brief()),
        Value::Bool(_) => format!("the boolean {value}"),
        Value::Int(_) | Value::Float(_) => format!("the number {value}"),
        _ => value.type_name().to_owned(),
    };
    Some(format!("must be {wanted}, but is {found}"))
}
