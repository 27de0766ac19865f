//! Checks the calls of `runtime.newCondition` and `runtime.condition` in `status.conditions`.

use rustc_hash::FxHashMap;
use thiserror::Error;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::Section;
use crate::lang::cel::{CONDITION_FIELDS, Expr, ExprKind};
use crate::text::{Span, wording};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-status-condition-invalid",
    on_by_default: true,
    summary: "\
        An entry of `status.conditions` creates or reads a condition in a way that kro rejects.",
    explanation: "\
        kro rejects the definition, so this is an error. `runtime.newCondition` accepts a map \
        with the unquoted keys `type` and `status`, and optionally `reason` and `message`. Two \
        entries cannot create a condition of the same type. On the instance, \
        `runtime.condition` can read only the conditions that kro itself sets.",
    example: example!(
        r#"
     status:
       conditions:
-        - '${runtime.newCondition({type: "Served", status: "true"})}'
+        - '${runtime.newCondition({type: "Served", status: "True"})}'
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
"#
    ),
};

/// The conditions that kro itself sets on an instance.
const BUILT_IN_CONDITIONS: [&str; 4] = [
    "InstanceManaged",
    "GraphResolved",
    "ResourcesReady",
    "Ready",
];

/// The reason why kro rejects a call.
#[derive(Debug, Error)]
enum CallError<'a> {
    #[error("the argument of `newCondition` must be a map literal")]
    NotMapLiteral,
    #[error(
        "a condition can have only the keys {}, without quotes",
        wording::list(CONDITION_FIELDS)
    )]
    UnknownKey,
    #[error("the condition has `{key}` twice")]
    RepeatedKey { key: &'a str },
    #[error("the condition needs a `{key}`")]
    MissingKey { key: &'a str },
    #[error("the type of a condition cannot be empty")]
    EmptyType,
    #[error("the status of a condition must be `True`, `False` or `Unknown`")]
    InvalidStatus,
    #[error("an earlier entry already creates the condition `{name}`")]
    RepeatedType { name: &'a str },
    #[error(
        "only the conditions {} can be read from the instance",
        wording::list(BUILT_IN_CONDITIONS)
    )]
    NotBuiltIn,
}

/// The result of a check. An error comes with its span in the expression.
type CallResult<'a> = Result<(), (Span, CallError<'a>)>;

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    // For each type of condition, the position of the first field that creates it.
    let mut creators = FxHashMap::default();

    for (position, field) in definition.fields.iter().enumerate() {
        if field.section != Section::Condition {
            continue;
        }
        let Some(expression) = field.expressions.first() else {
            continue;
        };

        let mut pending: Vec<&Expr> = field.trees().take(1).collect();
        while let Some(node) = pending.pop() {
            pending.extend(node.children());
            if let Err((span, error)) = check_call(node, position, &mut creators) {
                let location = definition.locate_within(field, expression, span);
                findings.push(RULE.error(location, error.to_string()));
            }
        }
    }
}

/// Checks an expression, which is in the field at `position`, if it calls a method of `runtime`.
fn check_call<'a>(
    node: &'a Expr,
    position: usize,
    creators: &mut FxHashMap<&'a str, usize>,
) -> CallResult<'a> {
    let ExprKind::Call {
        target: Some(target),
        name,
        arguments,
    } = &node.kind
    else {
        return Ok(());
    };
    if !is_name(target, "runtime") {
        return Ok(());
    }

    match (name.as_str(), &arguments[..]) {
        ("newCondition", [fields]) => {
            check_keys(fields)?;
            check_values(fields)?;
            // One entry may create a type several times, as in the two branches of `?:`.
            if let Some((span, name)) = string_literal(fields, "type")
                && *creators.entry(name).or_insert(position) != position
            {
                return Err((span, CallError::RepeatedType { name }));
            }
        }
        ("condition", [object, condition_type]) if is_name(object, "schema") => {
            if let Some(name) = condition_type.as_string()
                && !BUILT_IN_CONDITIONS.contains(&name.as_str())
            {
                return Err((condition_type.span, CallError::NotBuiltIn));
            }
        }
        _ => {}
    }
    Ok(())
}

/// Checks the keys of the argument of `newCondition`.
fn check_keys(fields: &Expr) -> CallResult<'_> {
    let ExprKind::Map(entries) = &fields.kind else {
        return Err((fields.span, CallError::NotMapLiteral));
    };

    let mut seen = Vec::new();
    for (key_node, _) in entries {
        let key = key_node.as_name().map_or("", |name| name.as_str());
        if !CONDITION_FIELDS.contains(&key) {
            return Err((key_node.span, CallError::UnknownKey));
        }
        if seen.contains(&key) {
            return Err((key_node.span, CallError::RepeatedKey { key }));
        }
        seen.push(key);
    }

    for key in ["type", "status"] {
        if !seen.contains(&key) {
            return Err((fields.span, CallError::MissingKey { key }));
        }
    }
    Ok(())
}

/// Checks the values of the argument of `newCondition` that are literals.
fn check_values(fields: &Expr) -> CallResult<'_> {
    if let Some((span, "")) = string_literal(fields, "type") {
        return Err((span, CallError::EmptyType));
    }
    if let Some((span, status)) = string_literal(fields, "status")
        && !matches!(status, "True" | "False" | "Unknown")
    {
        return Err((span, CallError::InvalidStatus));
    }
    Ok(())
}

/// Returns the value of `key` in a map literal, with its span, if the value is a string literal.
fn string_literal<'a>(fields: &'a Expr, key: &str) -> Option<(Span, &'a str)> {
    let ExprKind::Map(entries) = &fields.kind else {
        return None;
    };
    let (_, entry) = entries.iter().find(|(name, _)| is_name(name, key))?;
    Some((entry.value.span, entry.value.as_string()?))
}

fn is_name(expression: &Expr, expected: &str) -> bool {
    expression.as_name().is_some_and(|name| name == expected)
}
