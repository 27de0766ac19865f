use super::Context;
use crate::finding::{Diagnostic, Rule};

pub const RULE: Rule = Rule {
    id: "kro-expression-invalid",
    on_by_default: true,
    summary: "An expression does not parse.",
    explanation: "\
        kro refuses the definition, so this is an error. Every `${` that closes opens CEL, and there is no escape \
        character: write `${\"${HOME}\"}` for a literal `${HOME}`. Only double quotes hide a brace from kro. `has` \
        takes a field, never a bare name. An expression too large to analyse is a note.",
    example: example!(
        r#"
     spec:
       title: string | default=Home
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          title: ${schema.spec.title + }
+          title: ${schema.spec.title + "!"}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for field in &definition.fields {
        for expression in &field.expressions {
            let Err(error) = &expression.tree else {
                continue;
            };
            let location = definition.locate_within(field, expression, error.span);
            if error.too_large {
                found.push(RULE.note(
                    location,
                    format!("the expression is not checked: {}", error.message),
                ));
                continue;
            }
            let finding = RULE.error(
                location,
                format!("the expression does not parse: {}", error.message),
            );
            found.push(match super::literal_help(expression.text) {
                Some(help) => finding.with_help(help),
                None if expression.text.matches('\'').count() % 2 == 1 => finding
                    .with_help("a `}` within single quotes ends the expression; use double quotes"),
                None => finding,
            });
        }
    }
}
