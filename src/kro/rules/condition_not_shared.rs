//! Finds resources that are dropped only because a resource that they read is dropped.

use rustc_hash::FxHashSet;

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::Definition;
use crate::kro::dependencies::Dependency;
use crate::kro::expression::Field;
use crate::lang::cel::{CelValue, Expr, ExprKind, Operator};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-condition-not-shared",
    on_by_default: true,
    summary: "A resource reads a conditional resource without having the same condition.",
    explanation: "\
        When an `includeWhen` is false, kro skips that resource and every resource that reads \
        it, even if the read is in a branch that is not taken. This is a warning. If the \
        reading resource should be skipped too, repeat the condition on it. If it should always \
        exist, compute the value from the inputs instead of reading the conditional resource.",
    example: example!(
        r#"
     spec:
       greet: boolean | default=false
   resources:
     - id: greeting
       includeWhen: ["${schema.spec.greet}"]
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: greeting}
     - id: page
+      includeWhen: ["${schema.spec.greet}"]
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
           greeting: ${greeting.metadata.name}
"#
    ),
};

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for reader in 0..definition.resources.len() {
        let Some(facts) = facts_of(definition, reader) else {
            continue;
        };
        for dependency in context.dependencies.of(reader) {
            if dependency.target == reader {
                continue;
            }
            let unshared = definition
                .conditions_of(dependency.target)
                .find(|condition| {
                    parsed(condition).is_some_and(|(text, tree)| !follows_from(text, tree, &facts))
                });
            if let Some(condition) = unshared {
                findings.push(report(definition, dependency, condition));
            }
        }
    }
}

fn report(definition: &Definition, dependency: Dependency, condition: &Field) -> Diagnostic {
    let reader = definition.resources[dependency.reader].id;
    let target = definition.resources[dependency.target].id;
    let message = format!("`{reader}` reads `{target}`, so it is skipped whenever `{target}` is");
    let label = format!("`{target}` has this condition");

    RULE.warning(definition.locate_read(dependency.reference), message)
        .with_label(definition.locate(condition.node), label)
        .with_help(format!(
            "repeat the condition on `{reader}`, or do not read `{target}`"
        ))
}

/// Returns what is true whenever a resource is included, in [`canonical`] form. Returns `None` if
/// one of its conditions is invalid.
fn facts_of(definition: &Definition, resource: usize) -> Option<FxHashSet<String>> {
    let mut facts = FxHashSet::default();
    for condition in definition.conditions_of(resource) {
        let (text, tree) = parsed(condition)?;
        add_facts(text, tree, &mut facts);
    }
    Some(facts)
}

/// Returns the text and the tree of a condition that is exactly one valid expression.
fn parsed<'a>(condition: &'a Field) -> Option<(&'a str, &'a Expr)> {
    if !condition.is_bare() {
        return None;
    }
    let expression = condition.expressions.first()?;
    Some((expression.text, expression.tree.as_ref().ok()?))
}

/// Adds each operand of a chain of `&&`.
fn add_facts(text: &str, tree: &Expr, facts: &mut FxHashSet<String>) {
    if let ExprKind::Binary(Operator::And, left, right) = &tree.kind {
        add_facts(text, left, facts);
        add_facts(text, right, facts);
    } else {
        facts.insert(canonical(text, tree));
    }
}

/// Returns whether a condition must be true when all the facts are.
fn follows_from(text: &str, tree: &Expr, facts: &FxHashSet<String>) -> bool {
    if facts.contains(&canonical(text, tree)) {
        return true;
    }
    match &tree.kind {
        ExprKind::Literal(CelValue::Bool(value)) => *value,
        ExprKind::Binary(Operator::And, left, right) => {
            follows_from(text, left, facts) && follows_from(text, right, facts)
        }
        ExprKind::Binary(Operator::Or, left, right) => {
            follows_from(text, left, facts) || follows_from(text, right, facts)
        }
        _ => false,
    }
}

/// Returns the text of a condition without the differences that change nothing: spaces,
/// parentheses, the kind of quotes, `== true`, and the order of the operands of `==`.
fn canonical(text: &str, tree: &Expr) -> String {
    match &tree.kind {
        ExprKind::Not(operand) => format!("!{}", canonical(text, operand)),
        ExprKind::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right) => {
            let is_equal = *operator == Operator::Equal;
            let left = canonical(text, left);

            if let ExprKind::Literal(CelValue::Bool(value)) = right.kind {
                let negation = if value == is_equal { "" } else { "!" };
                return format!("{negation}{left}");
            }
            let mut operands = [left, canonical(text, right)];
            operands.sort();
            let negation = if is_equal { "" } else { "!" };
            format!("{negation}{}", operands.join("=="))
        }
        _ => text[tree.span.range()]
            .replace(char::is_whitespace, "")
            .replace(['(', ')'], "")
            .replace('\'', "\""),
    }
}
