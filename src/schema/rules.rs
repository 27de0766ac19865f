//! Runs the CEL rules under `x-kubernetes-validations` on one value.
//!
//! A transition rule is one that reads `oldSelf`. It runs only on an update.

use super::cel_values::to_cel;
use super::keywords;
use super::model::Schema;
use super::violation::{Violation, ViolationKind};
use crate::lang::cel::{self, Budget, CelValue, EvalError, Expr, SyntaxError};
use crate::value::{Path, Step, Text, TextMode, Value};

/// The most characters of a rule or of its message that are printed.
const MAX_PRINTED_LENGTH: usize = 512;

/// One parsed entry of `x-kubernetes-validations`.
pub(super) struct Rule {
    /// The source of the rule on one line, for messages.
    text: String,
    expression: Result<Expr, SyntaxError>,
    message: Option<String>,
    message_expression: Option<Expr>,
    /// The field that a violation is reported on, relative to the value.
    field_path: Path,
    is_transition: bool,
    /// Whether `oldSelf` is an optional, so that the rule also runs without an old value.
    optional_old_self: bool,
}

/// Runs the transition rules if `old` is given, and otherwise all the others. `old` is null if
/// there was no value before the update.
pub(super) fn run(
    rules: &[Rule],
    schema: &Schema,
    value: &Value,
    old: Option<&Value>,
    text_mode: TextMode,
    budget: &mut Budget,
) -> Vec<Violation> {
    // Converting the value is the costly part, so it waits until a rule needs it.
    if !rules.iter().any(|rule| rule.applies(old)) {
        return Vec::new();
    }
    let new_self = to_cel(value, Some(schema), text_mode);
    let old_self = match old {
        None | Some(Value::Null) => None,
        Some(old) => Some(to_cel(old, Some(schema), text_mode)),
    };

    let mut violations = Vec::new();
    for rule in rules.iter().filter(|rule| rule.applies(old)) {
        let old_self = if rule.optional_old_self {
            CelValue::optional(old_self.clone())
        } else {
            old_self.clone().unwrap_or(CelValue::Null)
        };
        let variables = [
            (Text::from_static_str("self"), new_self.clone()),
            (Text::from_static_str("oldSelf"), old_self),
        ];
        if let Some(violation) = rule.evaluate(&variables, budget) {
            violations.push(violation);
        }
    }
    violations
}

impl Rule {
    /// Parses an entry. Returns `None` if it has no rule, or a placeholder makes the rule unknown.
    pub fn new(entry: &Value, text_mode: TextMode) -> Option<Rule> {
        let field = |key: &str| keywords::text(entry, key).filter(|text| !text.trim().is_empty());
        let source = field("rule")?;
        if text_mode.has_placeholder(source) {
            return None;
        }

        let expression = cel::parse(source);
        let is_old_self = |part: &Expr| part.as_name().is_some_and(|name| name == "oldSelf");
        let is_transition = expression.as_ref().is_ok_and(|tree| tree.any(&is_old_self));
        let field_path = field("fieldPath").and_then(parse_field_path);
        Some(Rule {
            text: on_one_line(source),
            expression,
            message: field("message").map(on_one_line),
            message_expression: field("messageExpression").and_then(|text| cel::parse(text).ok()),
            field_path: field_path.unwrap_or_default(),
            is_transition,
            optional_old_self: keywords::is_true(entry, "optionalOldSelf"),
        })
    }

    fn applies(&self, old: Option<&Value>) -> bool {
        match old {
            Some(old) => self.is_transition && (self.optional_old_self || !old.is_null()),
            None => !self.is_transition,
        }
    }

    fn evaluate(&self, variables: &[(Text, CelValue)], budget: &mut Budget) -> Option<Violation> {
        let expression = match &self.expression {
            Ok(expression) => expression,
            Err(error) => return Some(self.not_checked(&error.to_string())),
        };

        match cel::evaluate(expression, variables, budget) {
            // A rule that depends on a placeholder may hold once that is filled in.
            Ok(CelValue::Bool(true)) | Err(EvalError::Unknown) => None,
            Ok(CelValue::Bool(false)) => Some(Violation {
                path: self.field_path.clone(),
                message: self.violation_message(variables, budget),
                kind: ViolationKind::Rule,
                missing_field: None,
            }),
            Ok(_) => Some(self.not_checked("the rule does not return a boolean")),
            Err(EvalError::Failed(failure)) => {
                let message = format!("causes an error in the rule `{}`: {failure}", self.text);
                Some(Violation::new(ViolationKind::Rule, message))
            }
            Err(stop @ (EvalError::Unsupported(_) | EvalError::TooCostly)) => {
                Some(self.not_checked(&stop.to_string()))
            }
        }
    }

    fn not_checked(&self, reason: &str) -> Violation {
        let message = format!("is not checked against `{}`: {reason}", self.text);
        Violation::new(ViolationKind::NotChecked, message)
    }

    /// As in Kubernetes, `messageExpression` comes first, then `message`, and then the rule itself.
    fn violation_message(&self, variables: &[(Text, CelValue)], budget: &mut Budget) -> String {
        let mut computed = None;
        if let Some(expression) = &self.message_expression
            && let Ok(CelValue::Str(text)) = cel::evaluate(expression, variables, budget)
            && !text.trim().is_empty()
        {
            computed = Some(on_one_line(&text));
        }

        match computed.as_ref().or(self.message.as_ref()) {
            Some(message) => format!("fails a validation rule: {}", message.trim_end_matches('.')),
            None => format!("fails the validation rule `{}`", self.text),
        }
    }
}

/// Collapses white space, and shortens a text that is too long for a message.
fn on_one_line(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let line = words.join(" ");
    if line.chars().count() > MAX_PRINTED_LENGTH {
        format!("{line:.MAX_PRINTED_LENGTH$}...")
    } else {
        line
    }
}

/// Parses a `fieldPath`, such as `.a.b['c.d']`.
pub(super) fn parse_field_path(text: &str) -> Option<Path> {
    let mut path = Path::default();
    let mut rest = text;
    while !rest.is_empty() {
        let (key, after_key) = match rest.strip_prefix('.') {
            Some(field) => field.split_at(field.find(['.', '[']).unwrap_or(field.len())),
            None => rest.strip_prefix("['")?.split_once("']")?,
        };
        path.0.push(Step::Key(key.replace("\\'", "'").into()));
        rest = after_key;
    }
    Some(path)
}
