//! The checks that our schema notation adds to OpenAPI: regular expressions, and discriminators.
//!
//! A *discriminator* is a field such as a transform's `type`, whose value decides which of its
//! sibling fields are used.

use crate::lang::regexp;
use crate::schema::notation::{NEEDS, REGEXP};
use crate::schema::{Schema, Violation, ViolationKind};
use crate::value::{Map, Path, Step, Text, Value, placeholder};

/// Runs the checks on `value`, and removes the fields that its discriminators leave unused.
pub fn check_and_remove_unused(schema: &Schema, value: &mut Value) -> Vec<Violation> {
    let mut checker = Checker::default();
    checker.visit(schema, value);
    checker.violations
}

#[derive(Default)]
struct Checker {
    /// The path of the value that is being visited.
    path: Path,
    violations: Vec<Violation>,
}

impl Checker {
    fn visit(&mut self, schema: &Schema, value: &mut Value) {
        if !schema.has_custom_checks() {
            return;
        }

        if let Some(text) = value.as_str()
            && schema.keyword(REGEXP).is_some()
            && !placeholder::occurs_in(text)
            && let Some(reason) = regexp::rejection_reason(text)
        {
            let message = format!("is not a valid regular expression: {reason}");
            self.report(ViolationKind::Constraint, message, None);
        }

        if let Some(items) = value.as_list_mut()
            && let Some(item_schema) = &schema.items
        {
            for (index, item) in items.iter_mut().enumerate() {
                self.visit_child(Step::Index(index), item_schema, item);
            }
        }

        if let Some(object) = value.as_map_mut() {
            for (key, field_schema) in &schema.properties {
                self.apply_discriminator(key, field_schema, object);
            }
            for (key, field_schema) in &schema.properties {
                if let Some(field) = object.get_mut(key) {
                    self.visit_child(Step::Key(key.clone()), field_schema, field);
                }
            }
        }
    }

    fn visit_child(&mut self, step: Step, schema: &Schema, value: &mut Value) {
        self.path.0.push(step);
        self.visit(schema, value);
        self.path.0.pop();
    }

    /// If the field `key` is a discriminator, requires the fields that its value needs, and removes
    /// those that only other values need.
    fn apply_discriminator(&mut self, key: &str, schema: &Schema, object: &mut Map) {
        let Some(needs_by_value) = schema.keyword(NEEDS).and_then(Value::as_map) else {
            return;
        };
        let Some(Value::Str(chosen)) = object.get(key).cloned() else {
            return;
        };

        let needed = needs_by_value.get(&chosen).and_then(Value::as_list);
        let needed = needed.unwrap_or_default();
        for field in needed.iter().filter_map(Value::as_str) {
            if !object.contains(field) {
                let message = format!("needs `{field}`, because its `{key}` is `{chosen}`");
                self.report(ViolationKind::Required, message, Some(field.into()));
            }
        }

        for field in needs_by_value.values().filter_map(Value::as_list).flatten() {
            if !needed.contains(field)
                && let Some(name) = field.as_str()
            {
                object.remove(name);
            }
        }
    }

    fn report(&mut self, kind: ViolationKind, message: String, missing_field: Option<Text>) {
        self.violations.push(Violation {
            path: self.path.clone(),
            message,
            kind,
            missing_field,
        });
    }
}
