//! Validates a schema's own defaults, examples and enum values against it.

use super::linter::{Linter, Owner, SchemaProblem, SchemaProblemKind};
use super::position::Position;
use crate::schema::keywords::VALIDATIONS;
use crate::schema::model::Schema;
use crate::schema::validate::Validator;
use crate::schema::violation::{Violation, ViolationKind};
use crate::yaml::Node;

impl Linter {
    /// Validates the values in one level of a schema.
    pub(super) fn check_values(&mut self, node: &Node, validator: &Validator, position: Position) {
        if let Some(default) = node.get("default") {
            self.check_default(default, validator, position);
        }
        // In a CRD, nothing validates examples and enum values.
        if self.owner == Owner::Variable {
            self.check_example_and_enum(node, validator);
        }
    }

    fn check_default(&mut self, default: &Node, validator: &Validator, position: Position) {
        let value = default.to_value();
        let mut violations = validator.validate(&value, default.text_mode);

        // Kubernetes also runs the transition rules, with the default as its own old value.
        for violation in validator.validate_update(&value, &value, default.text_mode) {
            if violation.kind == ViolationKind::Rule {
                violations.push(violation);
            }
        }

        let is_rejected = |violation: &Violation| {
            !position.is_in_map && !is_int_or_string_mismatch(validator.schema(), violation)
        };
        self.report_violations(violations, default, "the default", is_rejected);
    }

    fn check_example_and_enum(&mut self, node: &Node, validator: &Validator) {
        // Cluster API lets these values have unknown fields. It runs rules on them only if this
        // very level of the schema has some.
        let is_rejected = |violation: &Violation| match violation.kind {
            ViolationKind::UnknownField => false,
            ViolationKind::Rule => !node.items_at(&[VALIDATIONS]).is_empty(),
            _ => true,
        };

        if let Some(example) = node.get("example") {
            let violations = validator.validate(&example.to_value(), example.text_mode);
            self.report_violations(violations, example, "the example", is_rejected);
        }
        for enum_value in node.items_at(&["enum"]) {
            if !enum_value.is_null() {
                let violations = validator.validate(&enum_value.to_value(), enum_value.text_mode);
                self.report_violations(violations, enum_value, "the enum value", is_rejected);
            }
        }
    }

    /// Reports the violations of the value in `node`. `is_rejected` says whether the schema is sure
    /// to be rejected because of one.
    fn report_violations(
        &mut self,
        violations: Vec<Violation>,
        node: &Node,
        value_name: &str,
        is_rejected: impl Fn(&Violation) -> bool,
    ) {
        for violation in violations {
            let span = violation.span_in(node);
            let message = violation.full_message(value_name);
            if violation.kind == ViolationKind::NotChecked {
                self.skip(span, message);
                continue;
            }
            self.problems.push(SchemaProblem {
                span,
                message,
                kind: SchemaProblemKind::Value,
                causes_rejection: is_rejected(&violation),
            });
        }
    }
}

/// Whether a value has the wrong type for an int-or-string. Kubernetes does not check that in a
/// default, and rejects only the objects that get the default.
fn is_int_or_string_mismatch(schema: &Schema, violation: &Violation) -> bool {
    violation.kind == ViolationKind::Type
        && matches!(schema.resolve(&violation.path), Ok(Some(field)) if field.is_int_or_string())
}
