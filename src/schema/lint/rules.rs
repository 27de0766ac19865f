//! Finds the problems of CEL rules that show without running them on a value.

use std::sync::Arc;

use thiserror::Error;

use super::cost::{self, CostError};
use super::keyword_tables::RULE_FIELDS;
use super::linter::{ExpressionCost, Linter, Owner};
use super::position::Position;
use super::rule_scope::RuleScope;
use crate::lang::cel::types::Type as CelType;
use crate::lang::cel::{self, Bindings, Expr};
use crate::schema::keywords::VALIDATIONS;
use crate::schema::model::Schema;
use crate::schema::rules::parse_field_path;
use crate::schema::spans::first_key_span;
use crate::schema::value_type::SchemaType;
use crate::text::Span;
use crate::yaml::Node;

/// The values that `reason` may have.
const REASONS: [&str; 4] = [
    "FieldValueInvalid",
    "FieldValueForbidden",
    "FieldValueRequired",
    "FieldValueDuplicate",
];

/// What an expression is used for.
#[derive(Clone, Copy)]
enum Role {
    Rule,
    Message,
}

impl Role {
    fn noun(self) -> &'static str {
        match self {
            Role::Rule => "the rule",
            Role::Message => "the message expression",
        }
    }

    /// The type that the expression must have.
    fn result_type(self) -> &'static str {
        match self {
            Role::Rule => "bool",
            Role::Message => "string",
        }
    }
}

/// Why Kubernetes rejects an expression that parses. Each message follows [`Role::noun`].
#[derive(Debug, Error)]
enum ExpressionError {
    #[error("{message}")]
    TypeCheck { message: String },
    #[error("must return `{expected}`, but returns `{found}`")]
    WrongResult {
        found: CelType,
        expected: &'static str,
    },
    #[error("must return `{expected}`, but returns an integer or a string")]
    IntOrStringResult { expected: &'static str },
    #[error("reads `oldSelf`, which is not available for the items of a list")]
    OldSelfInList,
    #[error(transparent)]
    TooCostly(#[from] CostError),
}

/// A string field of a rule that has no placeholder.
#[derive(Clone, Copy)]
struct TextField<'a> {
    text: &'a str,
    span: Span,
}

impl<'a> TextField<'a> {
    fn of(entry: &'a Node, key: &str) -> Option<TextField<'a>> {
        let node = entry.get(key)?;
        if node.is_unknown() {
            return None;
        }
        Some(TextField {
            text: node.as_str()?,
            span: node.span,
        })
    }

    fn is_multiline(self) -> bool {
        self.text.trim().contains(['\n', '\r'])
    }
}

impl Linter {
    /// Checks the entries under `x-kubernetes-validations` of one level of a schema.
    pub(super) fn check_rules(&mut self, node: &Node, schema: &Arc<Schema>, position: Position) {
        let entries = node.items_at(&[VALIDATIONS]);
        if entries.is_empty() {
            return;
        }

        // Cluster API types a variable as if it were a whole resource.
        let self_schema = if position.is_variable_root {
            Arc::new(Schema::clone(schema).into_resource())
        } else {
            schema.clone()
        };

        for entry in entries.iter().filter(|entry| !entry.is_unknown()) {
            for field in entry.entries() {
                self.check_field(field, &RULE_FIELDS, position);
            }
            let scope = RuleScope {
                schema: &self_schema,
                optional_old_self: self.optional_old_self(entry).and_then(Node::as_bool)
                    == Some(true),
            };
            self.check_rule(entry, scope, position);
            self.check_messages(entry, scope);
            self.check_reason_and_field_path(entry, schema);
        }
    }

    /// Returns the field `optionalOldSelf`, which has an effect only in a CRD.
    fn optional_old_self<'a>(&self, entry: &'a Node) -> Option<&'a Node> {
        match self.owner {
            Owner::Crd => entry.get("optionalOldSelf"),
            Owner::Variable => None,
        }
    }

    fn check_rule(&mut self, entry: &Node, scope: RuleScope, position: Position) {
        if entry.get("rule").is_none() {
            self.reject(first_key_span(entry), "a validation needs a `rule`");
        }
        let Some(rule) = TextField::of(entry, "rule") else {
            return;
        };

        let expression = self.check_expression(rule, Role::Rule, scope, position);
        let reads_old_self = expression.as_ref().map(reads_old_self);
        if reads_old_self == Some(false)
            && let Some(flag) = self.optional_old_self(entry)
        {
            let message = "`optionalOldSelf` is allowed only on a rule that reads `oldSelf`";
            self.reject(flag.span, message);
        }

        if self.owner == Owner::Variable && scope.schema.kind == SchemaType::Array {
            if position.is_variable_root {
                let message = "Cluster API does not allow rules directly on a list variable; \
                               move the rule to `items`, or wrap the list in an object";
                self.reject(rule.span, message);
            } else if reads_old_self == Some(true) && !position.is_in_unkeyed_list {
                let message =
                    "Cluster API has no `oldSelf` for a list; move the rule to the parent object";
                self.reject(rule.span, message);
            }
        }

        // Without a message, Kubernetes would print the rule, and its messages are one line.
        if rule.is_multiline() && entry.get("message").is_none() {
            self.reject(rule.span, "a multi-line rule needs a `message`");
        }
    }

    fn check_messages(&mut self, entry: &Node, scope: RuleScope) {
        if let Some(expression) = TextField::of(entry, "messageExpression")
            && !expression.text.is_empty()
        {
            // Kubernetes counts the cost of a message once, however often the rule runs.
            self.check_expression(expression, Role::Message, scope, Position::STANDALONE);
        }

        let Some(message) = TextField::of(entry, "message") else {
            return;
        };
        if message.is_multiline() {
            self.reject(message.span, "the message of a rule must be one line");
        }
        if !message.text.is_empty() && message.text.trim().is_empty() {
            self.reject(message.span, "the message of a rule must not be blank");
        }
    }

    fn check_reason_and_field_path(&mut self, entry: &Node, schema: &Schema) {
        if let Some(TextField { text, span }) = TextField::of(entry, "reason")
            && !REASONS.contains(&text)
        {
            let message = format!("`{text}` is not a reason that Kubernetes has");
            self.reject(span, message);
        }
        if let Some(TextField { text, span }) = TextField::of(entry, "fieldPath")
            && !is_declared_field(schema, text)
        {
            let message = format!("`{text}` is not the path of a field of this schema");
            self.reject(span, message);
        }
    }

    /// Checks a rule or a message expression, and returns its syntax tree if it parses.
    fn check_expression(
        &mut self,
        source: TextField,
        role: Role,
        scope: RuleScope,
        position: Position,
    ) -> Option<Expr> {
        let TextField { text, span } = source;
        let noun = role.noun();
        let expression = match cel::parse(text) {
            Ok(expression) => expression,
            Err(error) if error.exceeds_limits() => {
                self.skip(span, format!("{noun} is not checked: {error}"));
                return None;
            }
            Err(error) => {
                self.reject(span, format!("{noun} does not parse: {error}"));
                return None;
            }
        };

        match compile(&expression, role, scope, position) {
            Ok(cost) => self.costs.push(ExpressionCost { cost, span }),
            Err(error) => self.reject(span, format!("{noun} {error}")),
        }
        Some(expression)
    }
}

/// Says why Kubernetes rejects a rule on a value of this schema, wherever that value is. The
/// message follows the words "the rule".
pub fn rule_error(rule: &Expr, schema: &Arc<Schema>) -> Option<String> {
    let scope = RuleScope {
        schema,
        optional_old_self: false,
    };
    let error = compile(rule, Role::Rule, scope, Position::STANDALONE).err()?;
    Some(error.to_string())
}

/// Checks an expression as Kubernetes does when it compiles it, and returns its cost.
fn compile(
    expression: &Expr,
    role: Role,
    scope: RuleScope,
    position: Position,
) -> Result<u64, ExpressionError> {
    let checked = scope.type_check(expression, None);
    if let Some(error) = checked.error {
        let message = error.to_string();
        return Err(ExpressionError::TypeCheck { message });
    }

    let expected = role.result_type();
    if !checked.result_type.may_be(expected) {
        let found = checked.result_type;
        return Err(ExpressionError::WrongResult { found, expected });
    }
    // The checker lets an int-or-string be any type, but Kubernetes requires the type of a whole
    // expression to be certain.
    if is_int_or_string_field(expression, scope.schema) {
        return Err(ExpressionError::IntOrStringResult { expected });
    }
    if position.is_in_unkeyed_list && reads_old_self(expression) {
        return Err(ExpressionError::OldSelfInList);
    }
    Ok(cost::check_cost(expression, checked.cost, scope, position)?)
}

/// Whether a `fieldPath` leads to a field. One that the schema only preserves does not count.
fn is_declared_field(schema: &Schema, field_path: &str) -> bool {
    let Some(path) = parse_field_path(field_path) else {
        return false;
    };
    match schema.resolve(&path) {
        Ok(Some(_)) => true,
        Ok(None) => schema.contains.unknown_structure,
        Err(_) => false,
    }
}

fn reads_old_self(expression: &Expr) -> bool {
    Bindings::mentions("oldSelf", expression)
}

/// Whether the whole expression is a path to an int-or-string.
fn is_int_or_string_field(expression: &Expr, schema: &Schema) -> bool {
    let Some(read) = Bindings::default().path_of(expression) else {
        return false;
    };
    // The first step of the path is `self` or `oldSelf`.
    let steps = read.path.get(1..).unwrap_or_default();
    matches!(schema.resolve(steps), Ok(Some(field)) if field.is_int_or_string())
}
