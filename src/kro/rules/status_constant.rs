use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::expression::Slot;
use crate::kro::model::Target;

pub const RULE: Rule = Rule {
    id: "kro-status-constant",
    on_by_default: true,
    summary: "A field of the status reads nothing.",
    explanation: "\
        kro works out the type of each status field from its expression, and refuses a field that has none or whose \
        expression reads neither the instance nor a resource. This is an error.",
    example: example!(
        r#"
     status:
-      page: string
+      page: ${page.metadata.name}
   resources:
     - id: page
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
        .filter(|field| field.slot == Slot::Status && !field.is_broken())
    {
        if definition
            .references_in(std::slice::from_ref(field))
            .all(|reference| reference.target == Target::Other)
        {
            let finding = RULE.error(
                definition.locate(field.node),
                "this status field reads nothing",
            );
            found
                .push(finding.with_help("give it an expression that reads `schema` or a resource"));
        }
    }
}
