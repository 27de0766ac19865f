//! Reports the errors in the types of a SimpleSchema.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::simple_schema::{BUILT_IN_TYPES, ErrorKind, TypeError};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-type-invalid",
    on_by_default: true,
    summary: "An input has a type that is unknown, malformed or recursive.",
    explanation: "\
        kro cannot generate a CRD from the schema, so this is an error. A field is either a \
        nested mapping or a type: `string`, `integer`, `boolean`, `float`, `object`, `[]TYPE`, \
        `map[string]TYPE` or a name under `spec.schema.types`. A custom type must not contain \
        itself.",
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

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for schema_error in &definition.input_errors {
        let ErrorKind::Type(error) = &schema_error.kind else {
            continue;
        };

        let mut finding = RULE.error(definition.locate_error(schema_error), error.to_string());
        if let TypeError::Unknown { name } = error {
            let custom_types = definition.schema_entries("types").iter();
            let custom_names = custom_types.map(|entry| entry.key.as_str());
            let known_names = BUILT_IN_TYPES.into_iter().chain(custom_names);
            finding = finding.with_nearest(name, context.candidates(known_names));
        }
        findings.push(finding);
    }
}
