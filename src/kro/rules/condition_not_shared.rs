use rustc_hash::FxHashSet;

use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::{Field, Slot};
use crate::kro::model::Definition;
use crate::lang::cel::{Expr, Kind, Operator, Val};

pub const RULE: Rule = Rule {
    id: "kro-condition-not-shared",
    on_by_default: true,
    summary: "A resource reads a conditional one without sharing its condition.",
    explanation: "\
        When an `includeWhen` is false, kro drops that resource and every resource that reads it, even in a branch \
        that is not taken. This is a warning. If the reader should vanish too, repeat the condition on it. If it \
        should stay, do not read the conditional resource: compute the value from the inputs.",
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

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for (reader, dependencies) in context.dependencies.iter().enumerate() {
        if conditions(definition, reader).any(|field| !field.is_bare() || field.is_broken()) {
            continue;
        }
        let mut known = FxHashSet::default();
        conditions(definition, reader)
            .filter_map(parsed)
            .for_each(|(text, tree)| add_conjuncts(text, tree, &mut known));
        for &(read, reference) in dependencies.iter().filter(|(read, _)| *read != reader) {
            let is_unshared = |field: &&Field| {
                parsed(field).is_some_and(|(text, tree)| !follows(text, tree, &known))
            };
            if let Some(condition) = conditions(definition, read).find(is_unshared) {
                let (reader, read) = (
                    definition.resources[reader].id,
                    definition.resources[read].id,
                );
                let message =
                    format!("`{reader}` reads `{read}`, so it is dropped whenever `{read}` is");
                let finding = RULE.warning(definition.locate_read(reference), message);
                let finding = finding.with_label(
                    definition.locate(condition.node),
                    format!("`{read}` needs this condition"),
                );
                found.push(finding.with_help(format!(
                    "repeat the condition on `{reader}`, or do not read `{read}`"
                )));
            }
        }
    }
}

fn conditions<'a>(
    definition: &'a Definition,
    resource: usize,
) -> impl Iterator<Item = &'a Field<'a>> {
    definition
        .fields_of(resource)
        .iter()
        .take_while(|field| field.slot == Slot::IncludeWhen)
}

fn parsed<'a>(field: &'a Field) -> Option<(&'a str, &'a Expr)> {
    let expression = field.expressions.first().filter(|_| field.is_bare())?;
    Some((expression.text, expression.tree.as_ref().ok()?))
}

fn add_conjuncts(text: &str, tree: &Expr, known: &mut FxHashSet<String>) {
    match &tree.kind {
        Kind::Binary(Operator::And, left, right) => [left, right]
            .into_iter()
            .for_each(|it| add_conjuncts(text, it, known)),
        _ => known.extend([canonical(text, tree)]),
    }
}

fn follows(text: &str, tree: &Expr, known: &FxHashSet<String>) -> bool {
    known.contains(&canonical(text, tree))
        || match &tree.kind {
            Kind::Literal(Val::Bool(truth)) => *truth,
            Kind::Binary(Operator::And, left, right) => {
                follows(text, left, known) && follows(text, right, known)
            }
            Kind::Binary(Operator::Or, left, right) => {
                follows(text, left, known) || follows(text, right, known)
            }
            _ => false,
        }
}

/// The text without the differences that change nothing: spaces, brackets, quotes, `== true` and the order around `==`.
fn canonical(text: &str, tree: &Expr) -> String {
    match &tree.kind {
        Kind::Not(operand) => format!("!{}", canonical(text, operand)),
        Kind::Binary(operator @ (Operator::Equal | Operator::NotEqual), left, right) => {
            let sign = |holds: bool| {
                if holds == (*operator == Operator::Equal) {
                    ""
                } else {
                    "!"
                }
            };
            match (&right.kind, canonical(text, left), canonical(text, right)) {
                (Kind::Literal(Val::Bool(truth)), left, _) => format!("{}{left}", sign(*truth)),
                (_, left, right) => format!(
                    "{}{}=={}",
                    sign(true),
                    (&left).min(&right),
                    (&left).max(&right)
                ),
            }
        }
        _ => text[tree.span.range()]
            .replace(|c: char| c.is_whitespace() || "()".contains(c), "")
            .replace('\'', "\""),
    }
}
