//! Checks the reads of `schema` against the fields of the instance.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::Target;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-input-undefined",
    on_by_default: true,
    summary: "An expression reads a field that the instance does not have.",
    explanation: "\
        kro rejects the definition, so this is an error, even inside `has` or after `.?`. \
        `schema` has `apiVersion`, `kind`, `metadata` and the `spec` that the definition \
        declares, but no `status`. varscope follows fields through custom types, `forEach` \
        variables and the variables of macros.",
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
-          title: ${schema.spec.titel}
+          title: ${schema.spec.title}
"#
    ),
};

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    for &reference in &context.reads {
        if reference.target != Target::Instance {
            continue;
        }
        let Some(missing) = context.missing_field(reference) else {
            continue;
        };

        let finding = context.report_missing(&RULE, reference, &missing);
        findings.push(match (missing.step, missing.name) {
            (1, "status") => {
                finding.with_help("read the resource that the status field comes from")
            }
            (1, name) if context.definition.inputs.property(name).is_some() => {
                finding.with_help(format!("did you mean `schema.spec.{name}`?"))
            }
            (2, "namespace") if reference.read.path[1].key() == Some("metadata") => {
                finding.with_help("an instance has no namespace under `scope: Cluster`")
            }
            _ => finding,
        });
    }
}
