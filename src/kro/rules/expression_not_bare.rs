use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::Slot;

pub const RULE: Rule = Rule {
    id: "kro-expression-not-bare",
    on_by_default: true,
    summary: "A condition or a `forEach` entry is not exactly one expression.",
    explanation: "\
        kro refuses the definition, so this is an error. Each entry of `includeWhen`, `readyWhen`, `forEach` and \
        `status.conditions` is one `${...}` with nothing around it. The line break that ends a block scalar counts \
        as text: use `|-` or `>-`.",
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

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for field in definition
        .fields
        .iter()
        .filter(|field| !field.is_bare() && !field.is_broken())
    {
        if matches!(
            field.slot,
            Slot::IncludeWhen | Slot::ReadyWhen | Slot::ForEach | Slot::Condition
        ) {
            let message = format!(
                "an entry of `{}` must be one expression and nothing else",
                field.slot.key()
            );
            let help = match field.node.as_str() {
                Some(text) if text.ends_with("}\n") => {
                    "drop the final line break with `|-` or `>-`"
                }
                _ => "put all of it inside one `${...}`",
            };
            found.push(
                RULE.error(definition.locate(field.node), message)
                    .with_help(help),
            );
        }
    }
}
