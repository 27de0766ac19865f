use rustc_hash::FxHashMap;

use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::Slot;
use crate::lang::cel::{CONDITION_FIELDS, Expr, Kind};
use crate::text::{Span, wording};

pub const RULE: Rule = Rule {
    id: "kro-status-condition-invalid",
    on_by_default: true,
    summary: "An entry of `status.conditions` makes or reads a condition in a way that kro does not take.",
    explanation: "\
        kro refuses the definition, so this is an error. `runtime.newCondition` takes a map with the bare keys `type` \
        and `status`, and perhaps `reason` and `message`. Two entries cannot make the same type. Of the instance's \
        conditions, `runtime.condition` can read only kro's own.",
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

const BUILT_IN: [&str; 4] = [
    "InstanceManaged",
    "GraphResolved",
    "ResourcesReady",
    "Ready",
];

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    // For each type, the first entry that makes it.
    let mut made = FxHashMap::default();
    for (number, field) in definition
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| field.slot == Slot::Condition)
    {
        let Some(expression) = field.expressions.first() else {
            continue;
        };
        let mut pending: Vec<&Expr> = field.trees().take(1).collect();
        while let Some(part) = pending.pop() {
            pending.extend(part.children());
            let Kind::Call {
                target: Some(target),
                name,
                arguments,
            } = &part.kind
            else {
                continue;
            };
            let fault = match (
                target.as_name().map(|it| it.as_str()),
                name.as_str(),
                &arguments[..],
            ) {
                (Some("runtime"), "newCondition", [fields]) => {
                    fault_of_fields(fields).or_else(|| {
                        let (span, kind) = literal(fields, "type")?;
                        (*made.entry(kind).or_insert(number) != number).then(|| {
                            (
                                span,
                                format!("an earlier entry makes the condition `{kind}` too"),
                            )
                        })
                    })
                }
                (Some("runtime"), "condition", [of, kind])
                    if of.as_name().is_some_and(|it| it == "schema") =>
                {
                    let message = format!(
                        "of the instance's conditions, only {} can be read",
                        wording::list(BUILT_IN)
                    );
                    kind.as_string()
                        .filter(|it| !BUILT_IN.contains(&it.as_str()))
                        .map(|_| (kind.span, message))
                }
                _ => None,
            };
            found.extend(fault.map(|(span, message)| {
                RULE.error(definition.locate_within(field, expression, span), message)
            }));
        }
    }
}

fn fault_of_fields(fields: &Expr) -> Option<(Span, String)> {
    let Kind::Map(entries) = &fields.kind else {
        return Some((
            fields.span,
            "`newCondition` needs a map that is written out".to_owned(),
        ));
    };
    let mut seen = Vec::new();
    for (key, _) in entries {
        match key
            .as_name()
            .map(|name| name.as_str())
            .filter(|name| CONDITION_FIELDS.contains(name))
        {
            Some(name) if seen.contains(&name) => {
                return Some((key.span, format!("the condition has `{name}` twice")));
            }
            Some(name) => seen.push(name),
            None => {
                return Some((
                    key.span,
                    format!(
                        "the keys of a condition are {}, without quotes",
                        wording::list(CONDITION_FIELDS)
                    ),
                ));
            }
        }
    }
    if let Some(name) = ["type", "status"]
        .into_iter()
        .find(|name| !seen.contains(name))
    {
        return Some((fields.span, format!("the condition needs a `{name}`")));
    }
    match (literal(fields, "type"), literal(fields, "status")) {
        (Some((span, "")), _) => Some((span, "the type of a condition cannot be empty".to_owned())),
        (_, Some((span, status))) if !["True", "False", "Unknown"].contains(&status) => Some((
            span,
            "the status of a condition is `True`, `False` or `Unknown`".to_owned(),
        )),
        _ => None,
    }
}

/// The string that is written out for a key.
fn literal<'a>(fields: &'a Expr, key: &str) -> Option<(Span, &'a str)> {
    let Kind::Map(entries) = &fields.kind else {
        return None;
    };
    let (_, entry) = entries
        .iter()
        .find(|(own, _)| own.as_name().is_some_and(|own| own == key))?;
    Some((entry.value.span, entry.value.as_string()?))
}
