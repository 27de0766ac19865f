use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::model::Target;
use crate::lang::cel::Bindings;

pub const RULE: Rule = Rule {
    id: "kro-items-collide",
    on_by_default: true,
    summary: "A `forEach` variable is in neither the name nor the namespace of its resource.",
    explanation: "\
        Items that differ only in that variable would be the same object, so kro refuses the definition. This is an \
        error.",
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

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for (index, resource) in definition
        .resources
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.variables.is_empty())
    {
        let Some(metadata) = resource
            .node
            .at(&["template", "metadata"])
            .filter(|it| it.is_map())
        else {
            continue;
        };
        let identity = [metadata.get("name"), metadata.get("namespace")];
        let is_identity = |node| {
            identity
                .iter()
                .flatten()
                .any(|part| std::ptr::eq(*part, node))
        };
        let fields: Vec<_> = definition
            .fields_of(index)
            .iter()
            .filter(|field| is_identity(field.node))
            .collect();
        let misspells = |field| {
            definition
                .references_in(std::slice::from_ref(field))
                .any(|it| it.target == Target::Undefined)
        };
        if fields
            .iter()
            .any(|field| field.is_broken() || misspells(*field))
        {
            continue;
        }
        for variable in resource
            .variables
            .iter()
            .filter(|variable| super::id_invalid::is_well_formed(&variable.key))
        {
            if !fields
                .iter()
                .flat_map(|field| field.trees())
                .any(|tree| Bindings::mentions(&variable.key, tree))
            {
                let message = format!(
                    "the items of `{}` do not have `{}` in their name or namespace",
                    resource.id, variable.key
                );
                let finding = RULE.error(
                    definition.locate(identity[0].unwrap_or(resource.id_node())),
                    message,
                );
                found.push(finding.with_label(
                    definition.document.locate(variable.key_span),
                    "they differ in this variable",
                ));
            }
        }
    }
}
