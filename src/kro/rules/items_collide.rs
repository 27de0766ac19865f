//! Checks that the objects of a `forEach` get distinct names.

use std::ptr;

use super::context::{Check, Context};
use super::example::example;
use super::id_invalid::is_well_formed;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::{Definition, Target};
use crate::kro::expression::Field;
use crate::lang::cel::Bindings;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-items-collide",
    on_by_default: true,
    summary: "A `forEach` variable is not used in the name or the namespace of its resource.",
    explanation: "\
        Items that differ only in that variable would be the same object, so kro rejects the \
        definition. This is an error.",
    example: example!(
        r#"
   resources:
     - id: page
       forEach:
         - language: ${["en", "de"]}
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata:
-          name: page
+          name: page-${language}
"#
    ),
};

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    for (index, resource) in context.definition.resources.iter().enumerate() {
        if resource.has_for_each() {
            check_collection(context.definition, index, findings);
        }
    }
}

fn check_collection(definition: &Definition, index: usize, findings: &mut Vec<Diagnostic>) {
    let resource = &definition.resources[index];
    let metadata = resource.node.at(&["template", "metadata"]);
    let Some(metadata) = metadata.filter(|metadata| metadata.is_map()) else {
        return;
    };
    let name = metadata.get("name");
    let namespace = metadata.get("namespace");

    // The name and the namespace, where they hold expressions.
    let identity: Vec<&Field> = definition
        .fields_of(index)
        .iter()
        .filter(|field| {
            name.into_iter()
                .chain(namespace)
                .any(|node| ptr::eq(node, field.node))
        })
        .collect();
    // A broken or misspelt expression may well be meant to use the variable.
    if identity.iter().any(|field| is_invalid(definition, field)) {
        return;
    }

    for variable in &resource.variables {
        let mut trees = identity.iter().flat_map(|field| field.trees());
        let is_used = trees.any(|tree| Bindings::mentions(&variable.key, tree));
        if is_used || !is_well_formed(&variable.key) {
            continue;
        }
        let message = format!(
            "the items of `{}` do not have `{}` in their name or namespace",
            resource.id, variable.key
        );
        let finding = RULE
            .error(
                definition.locate(name.unwrap_or(resource.id_node())),
                message,
            )
            .with_label(
                definition.locate_key(variable),
                "the items differ in this variable",
            );
        findings.push(finding);
    }
}

fn is_invalid(definition: &Definition, field: &Field) -> bool {
    let mut references = definition.references_in(field);
    field.has_syntax_error() || references.any(|reference| reference.target == Target::Undefined)
}
