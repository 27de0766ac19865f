use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::model::Target;

pub const RULE: Rule = Rule {
    id: "kro-input-undefined",
    on_by_default: true,
    summary: "An expression reads a field that the instance does not have.",
    explanation: "\
        kro refuses the definition, so this is an error, also under `has` or `.?`. `schema` has `apiVersion`, \
        `kind`, `metadata` and the `spec` that the definition declares, but no `status`. Fields are followed through \
        custom types, `forEach` variables and the variables of macros.",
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

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    for &reference in context
        .reads
        .iter()
        .filter(|reference| reference.target == Target::Instance)
    {
        let Some((step, finding)) = context.missing_field(&RULE, reference, || true) else {
            continue;
        };
        found.push(match (step, reference.read.path[step].key()) {
            (1, Some("status")) => {
                finding.with_help("read the resource that the status field comes from")
            }
            (1, Some(name)) if context.definition.inputs.property(name).is_some() => {
                finding.with_help(format!("did you mean `schema.spec.{name}`?"))
            }
            (2, Some("namespace")) if reference.read.path[1].key() == Some("metadata") => {
                finding.with_help("an instance has no namespace under `scope: Cluster`")
            }
            _ => finding,
        });
    }
}
