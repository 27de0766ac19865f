//! The faults of CEL rules that show without a value.

use super::keywords::Form;
use super::{FaultKind, Faults, Position, cost, head};
use std::sync::Arc;

use crate::lang::cel;
use crate::schema::rules::{KEYWORD, field_path};
use crate::schema::{Schema, Type};

use crate::yaml::Node;

const FIELDS: &[(&str, Form)] = &[
    ("fieldPath", Form::Text(512)),
    ("message", Form::Text(512)),
    ("messageExpression", Form::Text(1024)),
    ("reason", Form::Text(usize::MAX)),
    ("rule", Form::Text(4096)),
];

const REASONS: [&str; 4] = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

impl Faults {
    pub(super) fn check_rules(&mut self, node: &Node, schema: &Arc<Schema>, position: Position) {
        for rule in node.items_at(&[KEYWORD]).iter().filter(|rule| !rule.is_unknown()) {
            self.check_fields(rule, FIELDS, "a variable's rule", position.is_root);
            let known = |key: &str| rule.get(key).filter(|it| !it.is_unknown()).and_then(|it| Some((it, it.as_str()?)));
            if rule.get("rule").is_none() {
                self.refuse(head(rule), "a validation needs a `rule`");
            }
            if let Some((written, text)) = known("rule") {
                self.check_expression(written, ("the rule", "bool"), schema, position);
                if position.is_root && schema.kind == Type::Array {
                    self.refuse(written.span, "Cluster API takes no rule directly on a variable that is a list; put it on `items`, or the list in an object");
                }
                if text.trim().contains(['\n', '\r']) && rule.get("message").is_none() {
                    self.refuse(written.span, "a rule of several lines needs a `message`");
                }
            }
            if let Some((written, _)) = known("messageExpression").filter(|(_, text)| !text.is_empty()) {
                self.check_expression(
                    written,
                    ("the message expression", "string"),
                    schema,
                    Position { repeats: (1, 0), ..Position::default() },
                );
            }
            if let Some((written, _)) = known("message").filter(|(_, text)| text.trim().contains(['\n', '\r'])) {
                self.refuse(written.span, "the message of a rule must be one line");
            }
            if let Some((written, text)) = known("reason").filter(|(_, text)| !REASONS.contains(text)) {
                self.refuse(written.span, format!("`{text}` is not a reason that Kubernetes has"));
            }
            if let Some((written, text)) = known("fieldPath")
                && field_path(text).is_none_or(|path| schema.resolve(&path).is_err())
            {
                self.refuse(written.span, format!("`{text}` is not the path of a field of this schema"));
            }
        }
    }

    fn check_expression(
        &mut self,
        written: &Node,
        (what, wanted): (&str, &str),
        schema: &Arc<Schema>,
        position: Position,
    ) {
        let expression = match cel::parse(written.as_str().unwrap_or_default()) {
            Ok(expression) => expression,
            Err(error) if error.too_large => {
                let message = format!("{what} is not checked: {}", error.message);
                self.add(FaultKind::NotChecked, false, written.span, message);
                return;
            }
            Err(error) => {
                self.refuse(written.span, format!("{what} does not parse: {}", error.message));
                return;
            }
        };
        match judge(&expression, wanted, schema, position) {
            Err(fault) => self.refuse(written.span, format!("{what} {fault}")),
            Ok(estimate) => self.costs.push((estimate, written.span)),
        }
    }
}

/// Why Kubernetes refuses a rule on a value of this schema, wherever that value stands. It is a predicate.
pub fn rule_fault(rule: &cel::Expr, schema: &Arc<Schema>) -> Option<String> {
    judge(rule, "bool", schema, Position { repeats: (1, 0), ..Position::default() }).err()
}

/// The estimate of its cost, or else its fault.
fn judge(expression: &cel::Expr, wanted: &str, schema: &Arc<Schema>, position: Position) -> Result<u64, String> {
    let checked = cost::checked(expression, schema, None);
    let estimate = cost::estimate(checked.cost, schema, position);
    let reads_old = || expression.any(&|part| part.as_name().is_some_and(|name| name == "oldSelf"));
    match checked.fault {
        Some((_, message)) => Err(message),
        None if !checked.result.may_be(wanted) => Err(format!("gives `{}`, not `{wanted}`", checked.result)),
        None if is_int_or_string(expression, schema) => Err(format!("gives an integer or a string, not `{wanted}`")),
        None if position.in_list && reads_old() => Err("reads `oldSelf`, which the items of a list do not have".into()),
        None => cost::fault(expression, estimate, schema, position).map_or(Ok(estimate), Err),
    }
}

/// The checker takes such a field for any type, but Kubernetes wants the type of a whole expression to be certain.
fn is_int_or_string(expression: &cel::Expr, schema: &Schema) -> bool {
    let reads = cel::Bindings::default().reads(expression);
    let whole = reads.iter().find(|read| read.span == expression.span);
    whole.and_then(|read| schema.resolve(read.path.get(1..)?).ok()?).is_some_and(|it| it.is_int_or_string())
}
