//! The faults of CEL rules that show without a value.

use std::sync::Arc;

use super::cost::{self, Placed};
use super::keywords::Form;
use super::{FaultKind, Faults, Owner, Position, head};
use crate::lang::cel;
use crate::schema::rules::{KEYWORD, field_path};
use crate::schema::{Schema, Type};
use crate::value::Path;
use crate::yaml::Node;

const FIELDS: &[(&str, Form)] = &[
    ("fieldPath", Form::Text(512)),
    ("message", Form::Text(512)),
    ("messageExpression", Form::Text(1024)),
    ("reason", Form::Text(usize::MAX)),
    ("rule", Form::Text(4096)),
];

const CRD_FIELDS: &[(&str, Form)] = &[("optionalOldSelf", Form::Flag)];

const REASONS: [&str; 4] = [
    "FieldValueInvalid",
    "FieldValueForbidden",
    "FieldValueRequired",
    "FieldValueDuplicate",
];

/// What an expression is called, and the type that it must give.
const RULE: (&str, &str) = ("the rule", "bool");
const MESSAGE: (&str, &str) = ("the message expression", "string");

impl Faults {
    pub(super) fn check_rules(&mut self, node: &Node, schema: &Arc<Schema>, position: Position) {
        let rules = node.items_at(&[KEYWORD]);
        if rules.is_empty() {
            return;
        }
        // Cluster API types a variable as if it were a whole resource.
        let as_resource = position
            .is_variable
            .then(|| Arc::new(Schema::clone(schema).into_resource()));
        let typed = as_resource.as_ref().unwrap_or(schema);
        for rule in rules.iter().filter(|rule| !rule.is_unknown()) {
            self.check_fields(
                rule.entries(),
                [CRD_FIELDS, FIELDS],
                "rule",
                position.is_variable,
            );
            let optional_old = rule
                .get("optionalOldSelf")
                .filter(|_| self.owner == Owner::Crd);
            let is_old_optional = optional_old.is_some_and(|it| it.as_bool() == Some(true));
            let known = |key: &str| {
                rule.get(key)
                    .filter(|it| !it.is_unknown())
                    .and_then(|it| Some((it, it.as_str()?)))
            };
            if rule.get("rule").is_none() {
                self.refuse(head(rule), "a validation needs a `rule`");
            }
            if let Some((written, text)) = known("rule") {
                let parsed =
                    self.check_expression(written, RULE, (typed, is_old_optional), position);
                let is_transition = parsed.as_ref().map(reads_old);
                if let Some(flag) = optional_old.filter(|_| is_transition == Some(false)) {
                    self.refuse(
                        flag.span,
                        "`optionalOldSelf` is only for a rule that reads `oldSelf`",
                    );
                }
                let is_on_list = self.owner == Owner::Variable && schema.kind == Type::Array;
                if is_on_list && position.is_variable {
                    self.refuse(written.span, "Cluster API takes no rule directly on a variable that is a list; put it on `items`, or the list in an object");
                } else if is_on_list && !position.in_list && is_transition == Some(true) {
                    self.refuse(
                        written.span,
                        "Cluster API gives a list no `oldSelf`; put the rule on the object around it",
                    );
                }
                if text.trim().contains(['\n', '\r']) && rule.get("message").is_none() {
                    self.refuse(written.span, "a rule of several lines needs a `message`");
                }
            }
            if let Some((written, _)) =
                known("messageExpression").filter(|(_, text)| !text.is_empty())
            {
                self.check_expression(written, MESSAGE, (typed, is_old_optional), Position::ALONE);
            }
            if let Some((written, _)) =
                known("message").filter(|(_, text)| text.trim().contains(['\n', '\r']))
            {
                self.refuse(written.span, "the message of a rule must be one line");
            }
            if let Some((written, _)) =
                known("message").filter(|(_, text)| !text.is_empty() && text.trim().is_empty())
            {
                self.refuse(written.span, "the message of a rule must not be blank");
            }
            if let Some((written, text)) =
                known("reason").filter(|(_, text)| !REASONS.contains(text))
            {
                self.refuse(
                    written.span,
                    format!("`{text}` is not a reason that Kubernetes has"),
                );
            }
            if let Some((written, text)) = known("fieldPath")
                && field_path(text).is_none_or(|path| !has_field(schema, &path))
            {
                self.refuse(
                    written.span,
                    format!("`{text}` is not the path of a field of this schema"),
                );
            }
        }
    }

    fn check_expression(
        &mut self,
        written: &Node,
        (what, wanted): (&str, &str),
        (schema, is_old_optional): (&Arc<Schema>, bool),
        position: Position,
    ) -> Option<cel::Expr> {
        let expression = match cel::parse(written.as_str().unwrap_or_default()) {
            Ok(expression) => expression,
            Err(error) if error.too_large => {
                let message = format!("{what} is not checked: {}", error.message);
                self.add(FaultKind::NotChecked, false, written.span, message);
                return None;
            }
            Err(error) => {
                self.refuse(
                    written.span,
                    format!("{what} does not parse: {}", error.message),
                );
                return None;
            }
        };
        match judge(
            Placed {
                expression: &expression,
                schema,
                is_old_optional,
            },
            wanted,
            position,
        ) {
            Err(fault) => self.refuse(written.span, format!("{what} {fault}")),
            Ok(estimate) => self.costs.push((estimate, written.span)),
        }
        Some(expression)
    }
}

/// Why Kubernetes refuses a rule on a value of this schema, wherever that value stands. It is a predicate.
pub fn rule_fault(rule: &cel::Expr, schema: &Arc<Schema>) -> Option<String> {
    judge(
        Placed {
            expression: rule,
            schema,
            is_old_optional: false,
        },
        "bool",
        Position::ALONE,
    )
    .err()
}

/// A field that the schema only keeps, and does not declare, does not count.
fn has_field(schema: &Schema, path: &Path) -> bool {
    schema
        .resolve(path)
        .is_ok_and(|field| field.is_some() || schema.has_hidden_part)
}

fn reads_old(expression: &cel::Expr) -> bool {
    cel::Bindings::mentions("oldSelf", expression)
}

/// The estimate of its cost, or else its fault.
fn judge(placed: Placed, wanted: &str, position: Position) -> Result<u64, String> {
    let (
        Placed {
            expression, schema, ..
        },
        checked,
    ) = (placed, placed.checked(None));
    let estimate = cost::estimate(checked.cost, schema, position);
    match checked.fault {
        Some((_, message)) => Err(message),
        None if !checked.result.may_be(wanted) => {
            Err(format!("gives `{}`, not `{wanted}`", checked.result))
        }
        None if is_int_or_string(expression, schema) => {
            Err(format!("gives an integer or a string, not `{wanted}`"))
        }
        None if position.in_list && reads_old(expression) => {
            Err("reads `oldSelf`, which the items of a list do not have".into())
        }
        None => cost::fault(placed, estimate, position).map_or(Ok(estimate), Err),
    }
}

/// The checker takes such a field for any type, but Kubernetes wants the type of a whole expression to be certain.
fn is_int_or_string(expression: &cel::Expr, schema: &Schema) -> bool {
    let reads = cel::Bindings::default().reads(expression);
    let whole = reads.iter().find(|read| read.span == expression.span);
    whole
        .and_then(|read| schema.resolve(read.path.get(1..)?).ok()?)
        .is_some_and(|it| it.is_int_or_string())
}
