//! Finds the status fields that do not depend on the instance or on a resource.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::Target;
use crate::kro::expression::Section;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-status-constant",
    on_by_default: true,
    summary: "A status field does not read the instance or any resource.",
    explanation: "\
        kro infers the type of each status field from its expression. It rejects a field that \
        has no expression, or whose expression reads neither the instance nor a resource. This \
        is an error.",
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

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for field in &definition.fields {
        if field.section != Section::Status || field.has_syntax_error() {
            continue;
        }
        let mut references = definition.references_in(field);
        if references.all(|reference| reference.target == Target::Local) {
            let finding = RULE
                .error(
                    definition.locate(field.node),
                    "this status field does not read the instance or any resource",
                )
                .with_help("give it an expression that reads `schema` or a resource");
            findings.push(finding);
        }
    }
}
