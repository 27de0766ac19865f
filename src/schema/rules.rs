//! The CEL rules under `x-kubernetes-validations`.

use std::sync::Arc;

use super::{Schema, Type, Violation, ViolationKind, formats};
use crate::lang::cel::library::time;
use crate::lang::cel::{self, Budget, Expr, Key, Stop, SyntaxError, Val};
use crate::value::{Path, Step, Text, Value, placeholder};

pub(super) const KEYWORD: &str = "x-kubernetes-validations";

pub(super) struct Rule {
    /// On one line, for messages.
    text: String,
    expression: Result<Expr, SyntaxError>,
    message: Option<String>,
    message_expression: Option<Expr>,
    field_path: Path,
    is_transition: bool,
    /// Whether it also runs when there is no old value.
    optional_old: bool,
}

/// A rule with a placeholder in it is unknown, and is left out.
pub(super) fn of(schema: &Schema) -> Vec<Rule> {
    let rule = |written: &Value| {
        let text = |key: &str| {
            written
                .get(key)
                .and_then(Value::as_str)
                .filter(|text| !text.trim().is_empty())
        };
        let source = text("rule").filter(|rule| !placeholder::occurs_in(rule))?;
        let expression = cel::parse(source);
        let is_old = |part: &Expr| part.as_name().is_some_and(|name| name == "oldSelf");
        Some(Rule {
            text: one_line(source),
            is_transition: expression
                .as_ref()
                .is_ok_and(|expression| expression.any(&is_old)),
            expression,
            message: text("message").map(one_line),
            message_expression: text("messageExpression").and_then(|text| cel::parse(text).ok()),
            field_path: text("fieldPath").and_then(field_path).unwrap_or_default(),
            optional_old: written.get("optionalOldSelf") == Some(&Value::Bool(true)),
        })
    };
    schema
        .keyword(KEYWORD)
        .and_then(Value::as_list)
        .unwrap_or_default()
        .iter()
        .filter_map(rule)
        .collect()
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() > 512 {
        format!("{line:.512}...")
    } else {
        line
    }
}

/// Parses `.a.b['c.d']`.
pub(super) fn field_path(mut text: &str) -> Option<Path> {
    let mut path = Path::default();
    while !text.is_empty() {
        let (key, rest) = match text.strip_prefix('.') {
            Some(rest) => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
            None => text.strip_prefix("['")?.split_once("']")?,
        };
        path.0.push(Step::Key(key.replace("\\'", "'").into()));
        text = rest;
    }
    Some(path)
}

/// With `old`, which is null where there was no value, it runs the transition rules, and otherwise the others.
pub(super) fn check(
    rules: &[Rule],
    schema: &Schema,
    value: &Value,
    old: Option<&Value>,
    budget: &mut Budget,
) -> Vec<Violation> {
    let applies = |rule: &&Rule| match old {
        Some(old) => rule.is_transition && (rule.optional_old || !old.is_null()),
        None => !rule.is_transition,
    };
    let mut rules = rules.iter().filter(applies).peekable();
    if rules.peek().is_none() {
        return Vec::new();
    }
    let (new_value, old_value) = (
        typed(value, Some(schema)),
        old.map(|old| typed(old, Some(schema))),
    );
    let violation = |rule: &Rule| {
        let old_value = match old_value.clone().filter(|old| !matches!(old, Val::Null)) {
            old if rule.optional_old => Val::optional(old),
            old => old.unwrap_or(Val::Null),
        };
        rule.check(
            &[
                (Text::from_static_str("self"), new_value.clone()),
                (Text::from_static_str("oldSelf"), old_value),
            ],
            budget,
        )
    };
    rules.filter_map(violation).collect()
}

impl Rule {
    fn check(&self, variables: &[(Text, Val)], budget: &mut Budget) -> Option<Violation> {
        let outcome = match &self.expression {
            Ok(expression) => cel::evaluate(expression, variables, budget),
            Err(error) => Err(cel::Unsupported::Syntax(error.clone()).into()),
        };
        let text = &self.text;
        let not_checked = |why: &str| {
            (
                ViolationKind::NotChecked,
                format!("is not checked against `{text}`: {why}"),
            )
        };
        let (kind, message) = match &outcome {
            Ok(Val::Bool(true)) | Err(Stop::Unknown) => return None,
            Ok(Val::Bool(false)) => {
                let (path, message) = (self.field_path.clone(), self.message(variables, budget));
                return Some(Violation {
                    path,
                    message,
                    kind: ViolationKind::Rule,
                });
            }
            Ok(_) => not_checked("it does not give a boolean"),
            Err(Stop::Failed(why)) => (
                ViolationKind::Rule,
                format!("makes the rule `{text}` fail: {why}"),
            ),
            Err(Stop::Unsupported(why)) => not_checked(&why.to_string()),
            Err(Stop::TooCostly) => not_checked("it takes too many steps"),
        };
        Some(Violation {
            path: Path::default(),
            message,
            kind,
        })
    }

    fn message(&self, variables: &[(Text, Val)], budget: &mut Budget) -> String {
        let computed = match self
            .message_expression
            .as_ref()
            .map(|it| cel::evaluate(it, variables, budget))
        {
            Some(Ok(Val::Str(text))) if !text.trim().is_empty() => Some(one_line(&text)),
            _ => None,
        };
        match computed.as_ref().or(self.message.as_ref()) {
            Some(message) => format!("breaks a rule: {}", message.trim_end_matches('.')),
            None => format!("breaks the rule `{}`", self.text),
        }
    }
}

/// The value as CEL sees it. The schema decides between `int` and `double`, and makes some strings into other types.
pub(super) fn typed(value: &Value, schema: Option<&Schema>) -> Val {
    match value {
        Value::Null => Val::Null,
        Value::Bool(flag) => Val::Bool(*flag),
        Value::Int(number) if schema.is_some_and(|it| it.kind == Type::Number) => {
            Val::Double(*number as f64)
        }
        Value::Int(number) => Val::Int(*number),
        Value::Float(number) => match Value::number(*number) {
            whole @ Value::Int(_) => typed(&whole, schema),
            _ => Val::Double(*number),
        },
        Value::Str(text) if placeholder::occurs_in(text) => Val::Unknown,
        Value::Str(text) => match schema
            .and_then(|it| it.keyword("format"))
            .and_then(Value::as_str)
        {
            Some("duration") => time::duration(text).map_or(Val::Unknown, Val::Duration),
            Some("date") => time::date(text).map_or(Val::Unknown, |day| Val::Timestamp(day, 0)),
            Some("date-time") => time::timestamp(text).unwrap_or(Val::Unknown),
            Some("byte") => {
                formats::decode_base64(text).map_or(Val::Unknown, |bytes| Val::Bytes(bytes.into()))
            }
            _ => Val::Str(text.clone()),
        },
        Value::List(items) => {
            let items = items
                .iter()
                .map(|item| typed(item, schema.and_then(|it| it.items.as_deref())))
                .collect();
            if let Some("set" | "map") = schema.and_then(Schema::list_type) {
                Val::Set(items)
            } else {
                Val::List(items)
            }
        }
        Value::Map(map) if map.keys().any(|key| placeholder::occurs_in(key)) => Val::Unknown,
        Value::Map(map) => {
            // A declared field that is null counts as absent.
            let is_absent = |key: &str, field: &Value| {
                field.is_null() && schema.is_some_and(|it| it.property(key).is_some())
            };
            let fields = map.iter().filter(|(key, field)| !is_absent(key, field));
            let entry = |(key, field): (&Text, _)| {
                (
                    Key::Str(key.clone()),
                    typed(field, schema.and_then(|it| it.field(key))),
                )
            };
            Val::Map(Arc::new(fields.map(entry).collect()))
        }
    }
}
