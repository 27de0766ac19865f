use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::simple_schema::{BUILT_IN, FaultKind};

pub const RULE: Rule = Rule {
    id: "kro-type-invalid",
    on_by_default: true,
    summary: "An input has a type that is unknown, malformed or cyclic.",
    explanation: "\
        kro cannot make a CRD from the schema, so this is an error. A field is a nested mapping, or one of `string`, \
        `integer`, `boolean`, `float`, `object`, `[]TYPE`, `map[string]TYPE` and the names under \
        `spec.schema.types`. No custom type may contain itself.",
    example: example!(
        r#"
     spec:
-      size: int | default=1
+      size: integer | default=1
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
           size: ${string(schema.spec.size)}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let known = || {
        BUILT_IN.into_iter().chain(
            definition
                .custom_types()
                .iter()
                .map(|entry| entry.key.as_str()),
        )
    };
    for fault in &definition.input_faults {
        let error = || RULE.error(context.locate_fault(fault), &fault.message);
        match &fault.kind {
            FaultKind::Type => found.push(error()),
            FaultKind::UnknownType(name) => {
                found.push(error().with_nearest(name, context.candidates(known())))
            }
            _ => {}
        }
    }
}
