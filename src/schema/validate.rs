//! Validates values against a schema, in two passes.
//!
//! The first pass checks types, fields and keywords. The second runs the CEL rules, and only if
//! the first found nothing. A placeholder such as `${NAME}` is valid wherever it is, so each
//! entry point takes the [`TextMode`] of the value.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::constraint_messages::{missing_field, not_in_enum, wrong_type};
use super::constraints::Constraints;
use super::identity::{self, ItemIdentity};
use super::model::{Schema, is_resource_field};
use super::rules::{self, Rule};
use super::value_type::SchemaType;
use super::violation::{Violation, ViolationKind};
use crate::lang::cel::Budget;
use crate::value::{Map, Step, Text, TextMode, Value, placeholder};

/// Validates values against one schema. Each part is compiled when a value first reaches it.
pub struct Validator {
    schema: Arc<Schema>,
    compiled: OnceLock<Box<Compiled>>,
}

/// One level of a schema, in the form that validation needs.
struct Compiled {
    is_int_or_string: bool,
    constraints: Option<Constraints>,
    /// The values of `enum`. It is empty if a placeholder makes them unknown.
    enum_values: Vec<Value>,
    rules: Vec<Rule>,
    /// The declared fields, in the order of the schema's properties.
    properties: Vec<Property>,
    /// Whether the name of a property has a placeholder, so that any field may be that property.
    has_unknown_property_name: bool,
    items: Option<Validator>,
    additional: Option<Validator>,
    /// The fields that tell the items of a list apart. It is `None` if items may repeat.
    list_keys: Option<Vec<Text>>,
    /// The first value that passed the CEL rules. Most Clusters of a fleet have the same one.
    first_valid_value: OnceLock<Value>,
}

struct Property {
    validator: Validator,
    is_required: bool,
}

/// What happens to the fields that a schema does not declare.
#[derive(Clone, Copy, PartialEq, Eq)]
enum UnknownFields {
    /// The schema of the value decides.
    AsSchemaSays,
    /// They are kept, because of the list or the resource around the value.
    Kept,
}

/// One pass over a value, with what it has found.
struct Pass {
    /// The mode of the value, which may differ from that of the schema.
    text_mode: TextMode,
    violations: Vec<Violation>,
    /// Whether the value reached a schema that has CEL rules.
    has_reached_rules: bool,
}

impl Pass {
    fn new(text_mode: TextMode) -> Pass {
        Pass {
            text_mode,
            violations: Vec::new(),
            has_reached_rules: false,
        }
    }

    fn add(&mut self, kind: ViolationKind, message: String) {
        self.violations.push(Violation::new(kind, message));
    }

    /// Runs `check` on a part of a value, and puts `step` before the paths of what it finds.
    /// Paths are built on the way back from a violation, so a valid value needs none.
    fn within(&mut self, step: impl Fn() -> Step, check: impl FnOnce(&mut Pass)) {
        let earlier_count = self.violations.len();
        check(self);
        for violation in &mut self.violations[earlier_count..] {
            violation.path.0.insert(0, step());
        }
    }
}

impl Compiled {
    fn new(schema: &Schema) -> Compiled {
        let mut properties = Vec::with_capacity(schema.properties.len());
        for (name, property) in &schema.properties {
            properties.push(Property {
                validator: Validator::new(property.clone()),
                is_required: schema.requires(name),
            });
        }

        let text_mode = schema.text_mode;
        let is_unknown = |value| text_mode.contains_placeholder(value);
        let enum_values = if schema.enum_values().iter().any(is_unknown) {
            Vec::new()
        } else {
            schema.enum_values().to_vec()
        };

        let mut rules = Vec::new();
        for entry in schema.validations() {
            rules.extend(Rule::new(entry, text_mode));
        }

        let mut property_names = schema.property_names();
        Compiled {
            is_int_or_string: schema.is_int_or_string(),
            constraints: Constraints::of(schema),
            enum_values,
            rules,
            properties,
            has_unknown_property_name: property_names.any(|name| text_mode.has_placeholder(name)),
            items: schema.items.clone().map(Validator::new),
            additional: schema.additional_properties.clone().map(Validator::new),
            list_keys: identity::list_keys(schema),
            first_valid_value: OnceLock::new(),
        }
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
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
            compiled: OnceLock::new(),
        }
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Validates a value against everything but transition rules.
    pub fn validate(&self, value: &Value, text_mode: TextMode) -> Vec<Violation> {
        if !self.schema.has_rules() {
            return self.validate_keywords(value, text_mode);
        }

        let first_valid = &self.compiled().first_valid_value;
        if first_valid.get() == Some(value) {
            return Vec::new();
        }
        let violations = self.validate_with_budget(value, text_mode, &mut Budget::default());
        // Files and live objects share this cache, and `${X}` may be valid only in a file.
        if violations.is_empty()
            && first_valid.get().is_none()
            && !placeholder::occurs_within(value)
        {
            first_valid.get_or_init(|| value.clone());
        }
        violations
    }

    /// Fills in the defaults of a value as it is written, and returns the violations for which it
    /// is sure to be rejected. The value is made from the schema, so it has the same mode.
    pub fn validate_with_defaults(&self, written: &Value, budget: &mut Budget) -> Vec<Violation> {
        let mut value = written.clone();
        self.schema.apply_defaults(&mut value);
        let mut violations = self.validate_with_budget(&value, self.schema.text_mode, budget);
        violations.retain(|violation| violation.kind != ViolationKind::NotChecked);
        violations
    }

    /// Runs only the transition rules, which compare a value with the one that it replaces.
    pub fn validate_update(&self, old: &Value, new: &Value, text_mode: TextMode) -> Vec<Violation> {
        let mut pass = Pass::new(text_mode);
        self.run_rules(new, Some(old), &mut Budget::default(), &mut pass);
        pass.violations
    }

    /// Validates a value against everything but CEL rules.
    pub(super) fn validate_keywords(&self, value: &Value, text_mode: TextMode) -> Vec<Violation> {
        let mut pass = Pass::new(text_mode);
        self.check(value, UnknownFields::AsSchemaSays, &mut pass);
        pass.violations
    }

    fn validate_with_budget(
        &self,
        value: &Value,
        text_mode: TextMode,
        budget: &mut Budget,
    ) -> Vec<Violation> {
        let mut pass = Pass::new(text_mode);
        self.check(value, UnknownFields::AsSchemaSays, &mut pass);
        if pass.has_reached_rules && pass.violations.is_empty() {
            self.run_rules(value, None, budget, &mut pass);
        }
        pass.violations
    }

    fn compiled(&self) -> &Compiled {
        self.compiled
            .get_or_init(|| Box::new(Compiled::new(&self.schema)))
    }

    fn declared(&self, name: &str) -> Option<&Property> {
        let index = self.schema.property_index(name)?;
        self.compiled().properties.get(index)
    }

    pub(super) fn property(&self, name: &str) -> Option<&Validator> {
        Some(&self.declared(name)?.validator)
    }

    pub(super) fn items(&self) -> Option<&Validator> {
        self.compiled().items.as_ref()
    }

    pub(super) fn additional(&self) -> Option<&Validator> {
        self.compiled().additional.as_ref()
    }

    /// The validator for the value under a key, whether it is declared or an entry of a map.
    pub(super) fn field(&self, key: &str) -> Option<&Validator> {
        self.property(key).or(self.additional())
    }
}

/// The first pass, over types, fields and keywords.
impl Validator {
    fn check(&self, value: &Value, mut unknown_fields: UnknownFields, pass: &mut Pass) {
        let compiled = self.compiled();
        pass.has_reached_rules |= !compiled.rules.is_empty();

        // Nearly all values are valid, and for those the search for placeholders is skipped.
        let violated_constraints = || {
            let constraints = compiled.constraints.as_ref()?;
            (!constraints.accept(value)).then_some(constraints)
        };
        let is_plainly_valid = self.is_of_declared_type(value)
            && compiled.enum_values.is_empty()
            && violated_constraints().is_none();
        if !is_plainly_valid {
            if pass.text_mode.is_placeholder(value)
                || (value.is_null() && self.schema.is_nullable())
            {
                return;
            }
            if let Some(violation) = self.type_or_enum_violation(value, pass.text_mode) {
                pass.violations.push(violation);
                return;
            }
            if let Some(constraints) = violated_constraints() {
                pass.violations
                    .extend(constraints.violations(value, pass.text_mode));
            }
        }

        if self.schema.keeps_unknown_fields {
            unknown_fields = UnknownFields::Kept;
        }
        match value {
            Value::List(items) => self.check_items(items, unknown_fields, pass),
            Value::Map(map) => self.check_fields(map, unknown_fields, pass),
            _ => {}
        }
    }

    fn is_of_declared_type(&self, value: &Value) -> bool {
        self.schema.kind != SchemaType::Unknown && self.schema.kind.accepts(value)
    }

    /// Returns the type that the value should have, as a noun, if it has another one.
    fn missed_type(&self, value: &Value) -> Option<&'static str> {
        if self.is_of_declared_type(value) {
            return None;
        }
        if self.compiled().is_int_or_string {
            let is_either = SchemaType::Integer.accepts(value) || SchemaType::String.accepts(value);
            return (!is_either).then_some("an integer or a string");
        }
        match self.schema.kind {
            SchemaType::Unknown => None,
            kind => Some(kind.noun()),
        }
    }

    fn type_or_enum_violation(&self, value: &Value, text_mode: TextMode) -> Option<Violation> {
        if let Some(expected) = self.missed_type(value) {
            let message = wrong_type(expected, value);
            return Some(Violation::new(ViolationKind::Type, message));
        }

        let allowed = &self.compiled().enum_values;
        if allowed.is_empty() || allowed.contains(value) || text_mode.contains_placeholder(value) {
            return None;
        }
        let message = not_in_enum(allowed, value);
        Some(Violation::new(ViolationKind::Enum, message))
    }

    fn check_items(&self, items: &[Value], unknown_fields: UnknownFields, pass: &mut Pass) {
        let compiled = self.compiled();
        let keys_to_compare = match &compiled.list_keys {
            Some(keys) if !identity::are_plainly_distinct(items, keys) => Some(keys),
            _ => None,
        };

        let mut seen = FxHashSet::default();
        for (index, item) in items.iter().enumerate() {
            let check_item = |pass: &mut Pass| {
                if let Some(validator) = &compiled.items {
                    validator.check(item, unknown_fields, pass);
                }
                let Some(keys) = keys_to_compare else {
                    return;
                };
                let identity = ItemIdentity { item, keys };
                if !seen.insert(identity)
                    && !pass.text_mode.contains_placeholder(&identity.to_value())
                {
                    let message =
                        format!("is a duplicate of {}", identity.to_value().to_short_json());
                    pass.add(ViolationKind::Constraint, message);
                }
            };
            pass.within(|| Step::Index(index), check_item);
        }
    }

    fn check_fields(&self, map: &Map, unknown_fields: UnknownFields, pass: &mut Pass) {
        let compiled = self.compiled();
        let earlier_count = pass.violations.len();
        let mut required_count = 0;

        for (key, value) in map.iter() {
            let validator = match self.declared(key) {
                Some(property) => {
                    required_count += usize::from(property.is_required);
                    Some(&property.validator)
                }
                None => compiled.additional.as_ref(),
            };
            let check_field = |pass: &mut Pass| match validator {
                // A resource's schema may declare a part of `metadata`, and the rest is kept.
                Some(validator) if key == "metadata" && self.schema.is_embedded_resource() => {
                    validator.check(value, UnknownFields::Kept, pass);
                }
                Some(validator) => validator.check(value, UnknownFields::AsSchemaSays, pass),
                None if unknown_fields == UnknownFields::Kept
                    || self.may_be_known(key, pass.text_mode) => {}
                None => pass.add(ViolationKind::UnknownField, format!("has no field `{key}`")),
            };
            pass.within(|| Step::Key(key.clone()), check_field);
        }

        // Missing fields are reported before the problems inside the fields that are present.
        if required_count < self.schema.required.len() {
            let missing = self.missing_fields(map, pass.text_mode);
            let position = earlier_count..earlier_count;
            pass.violations.splice(position, missing);
        }
    }

    /// Whether a key that the schema does not declare may be a valid field all the same.
    fn may_be_known(&self, key: &str, text_mode: TextMode) -> bool {
        (is_resource_field(key) && self.schema.is_embedded_resource())
            || text_mode.has_placeholder(key)
            || self.compiled().has_unknown_property_name
    }

    fn missing_fields(&self, map: &Map, text_mode: TextMode) -> Vec<Violation> {
        let placeholder_keys: Vec<&Text> = map
            .keys()
            .filter(|key| text_mode.has_placeholder(key))
            .collect();

        let mut violations = Vec::new();
        for name in &self.schema.required {
            let may_be_present = map.contains(name)
                || self.schema.text_mode.has_placeholder(name)
                || placeholder_keys
                    .iter()
                    .any(|key| text_mode.may_equal(key, name));
            if !may_be_present {
                violations.push(Violation {
                    missing_field: Some(name.clone()),
                    ..Violation::new(ViolationKind::Required, missing_field(name))
                });
            }
        }
        violations
    }
}

/// The second pass, over CEL rules.
///
/// With `old` it runs only the transition rules, and without it only the others. `old` is null
/// where nothing in the old value corresponds to the new one.
impl Validator {
    fn run_rules(&self, value: &Value, old: Option<&Value>, budget: &mut Budget, pass: &mut Pass) {
        if !self.schema.has_rules() || value.is_null() || pass.text_mode.is_placeholder(value) {
            return;
        }
        let own_rules = &self.compiled().rules;
        let violations = rules::run(own_rules, &self.schema, value, old, pass.text_mode, budget);
        pass.violations.extend(violations);

        // A string in the place of an old list or object is a placeholder, whose parts are unknown.
        if matches!(old, Some(Value::Str(_))) {
            return;
        }
        match value {
            Value::Map(map) => self.run_rules_on_fields(map, old, budget, pass),
            Value::List(items) => self.run_rules_on_items(items, old, budget, pass),
            _ => {}
        }
    }

    fn run_rules_on_fields(
        &self,
        map: &Map,
        old: Option<&Value>,
        budget: &mut Budget,
        pass: &mut Pass,
    ) {
        for (key, field) in map.iter() {
            let Some(validator) = self.field(key) else {
                continue;
            };
            let old_field = old.map(|old| old.get(key).unwrap_or(&Value::Null));
            pass.within(
                || Step::Key(key.clone()),
                |pass| validator.run_rules(field, old_field, budget, pass),
            );
        }
    }

    fn run_rules_on_items(
        &self,
        items: &[Value],
        old: Option<&Value>,
        budget: &mut Budget,
        pass: &mut Pass,
    ) {
        let Some(validator) = self.items() else {
            return;
        };
        // Old and new items can be paired only by their keys, in a list of the type `map`.
        let keys = self.compiled().list_keys.as_deref().unwrap_or_default();
        if old.is_some() && keys.is_empty() {
            return;
        }

        let mut old_items = FxHashMap::default();
        for item in old.and_then(Value::as_list).unwrap_or_default() {
            old_items.insert(ItemIdentity { item, keys }, item);
        }

        for (index, item) in items.iter().enumerate() {
            let mut old_item = None;
            if old.is_some() {
                let paired = old_items.get(&ItemIdentity { item, keys }).copied();
                old_item = Some(paired.unwrap_or(&Value::Null));
            }
            pass.within(
                || Step::Index(index),
                |pass| validator.run_rules(item, old_item, budget, pass),
            );
        }
    }
}
