//! Finds text around an expression in the fields that must be exactly one expression.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::Section;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-expression-not-bare",
    on_by_default: true,
    summary: "A condition or a `forEach` entry is not exactly one expression.",
    explanation: "\
        kro rejects the definition, so this is an error. Each entry of `includeWhen`, \
        `readyWhen`, `forEach` and `status.conditions` must be a single `${...}` with no text \
        around it. The line break at the end of a block scalar counts as text, so use `|-` or \
        `>-`.",
    example: example!(
        r#"
     spec:
       size: integer | default=1
   resources:
     - id: page
       includeWhen:
-        - ${schema.spec.size} > 0
+        - ${schema.spec.size > 0}
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
"#
    ),
};

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for field in &definition.fields {
        let must_be_bare = matches!(
            field.section,
            Section::IncludeWhen | Section::ReadyWhen | Section::ForEach | Section::Condition
        );
        if !must_be_bare || field.is_bare() || field.has_syntax_error() {
            continue;
        }

        let key = field.section.key();
        let message = format!("an entry of `{key}` must be exactly one expression");
        let help = if field
            .node
            .as_str()
            .is_some_and(|text| text.ends_with("}\n"))
        {
            "remove the final line break by using `|-` or `>-`"
        } else {
            "put the whole value inside one `${...}`"
        };
        findings.push(
            RULE.error(definition.locate(field.node), message)
                .with_help(help),
        );
    }
}
