//! Whether a schema's own defaults, examples and enum values fit it.

use super::{FaultKind, Faults, Owner, Position, head};
use crate::schema::{Schema, Validator, Violation, ViolationKind, rules};
use crate::text::Span;
use crate::value::Step;
use crate::yaml::Node;

impl Faults {
    pub(super) fn check_values(&mut self, node: &Node, validator: &Validator, position: Position) {
        if let Some(default) = node.get("default") {
            let is_refused = |violation: &Violation| {
                !position.in_map && !is_of_int_or_string(validator, violation)
            };
            self.check_value(default, "the default", validator, is_refused);
            // A default is checked as its own old value too.
            let value = default.to_value();
            for violation in validator
                .validate_update(&value, &value)
                .iter()
                .filter(|it| it.kind == ViolationKind::Rule)
            {
                self.add(
                    FaultKind::Value,
                    !position.in_map,
                    violation.span_in(default),
                    violation.sentence("the default"),
                );
            }
        }
        // In a CRD, nothing checks examples and enum values.
        if self.owner == Owner::Crd {
            return;
        }
        // Cluster API lets these have unknown fields, and runs rules on them only if this very schema has some.
        let is_refused = |violation: &Violation| match violation.kind {
            ViolationKind::UnknownField => false,
            ViolationKind::Rule => !node.items_at(&[rules::KEYWORD]).is_empty(),
            _ => true,
        };
        if let Some(example) = node.get("example") {
            self.check_value(example, "the example", validator, is_refused);
        }
        for choice in node
            .items_at(&["enum"])
            .iter()
            .filter(|choice| !choice.is_null())
        {
            self.check_value(choice, "the enum value", validator, is_refused);
        }
    }

    fn check_value(
        &mut self,
        node: &Node,
        what: &str,
        validator: &Validator,
        is_refused: impl Fn(&Violation) -> bool,
    ) {
        for violation in validator.validate(&node.to_value()) {
            let (kind, certain) = match violation.kind {
                ViolationKind::NotChecked => (FaultKind::NotChecked, false),
                _ => (FaultKind::Value, is_refused(&violation)),
            };
            self.add(
                kind,
                certain,
                violation.span_in(node),
                violation.sentence(what),
            );
        }
    }
}

/// Kubernetes leaves this type unchecked in a default, and refuses only the objects that take that default.
fn is_of_int_or_string(validator: &Validator, violation: &Violation) -> bool {
    let schema = validator.schema().resolve(&violation.path).ok().flatten();
    violation.kind == ViolationKind::Type && schema.is_some_and(Schema::is_int_or_string)
}

impl Violation {
    /// Where the fault is in the node whose value was validated: on a scalar, or on the key of anything larger.
    pub fn span_in(&self, mut node: &Node) -> Span {
        let mut key = None;
        for step in self.path.iter() {
            let next = match step {
                Step::Key(name) => node
                    .entry(name)
                    .map(|entry| (Some(entry.key_span), &entry.value)),
                Step::Index(index) => node.items().get(*index).map(|item| (None, item)),
                Step::Any => None,
            };
            let Some(next) = next else { break };
            (key, node) = next;
        }
        let is_on_key =
            self.kind == ViolationKind::UnknownField || node.scalar().is_none() || node.is_null();
        key.filter(|_| is_on_key).unwrap_or_else(|| head(node))
    }
}
