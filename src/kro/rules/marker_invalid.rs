//! Reports the errors in the markers of a SimpleSchema.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::simple_schema::{ErrorKind, MARKER_KEYS, MarkerError};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-marker-invalid",
    on_by_default: true,
    summary: "A marker of an input is unknown, malformed or not valid for the input's type.",
    explanation: "\
        kro cannot generate a CRD from the schema, so this is an error. Markers follow a single \
        `|`, have the form `key=value` and are separated by spaces. A value that contains \
        spaces needs double quotes.\n\n\
        It is also an error when kro accepts a marker and the API server then rejects the CRD: \
        a default that is not valid for its field, a `validation` that does not type-check or \
        exceeds the cost limit, or a list type that is not valid for the items.",
    example: example!(
        r#"
     spec:
-      title: string | default=Front page
+      title: string | default="Front page"
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
           title: ${schema.spec.title}
"#
    ),
};

const SYNTAX_HELP: &str =
    "write `TYPE | key=value key=\"two words\"`, with one `|` and no space after `=`";

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for schema_error in &definition.input_errors {
        let ErrorKind::Marker(error) = &schema_error.kind else {
            continue;
        };
        let finding = RULE.error(definition.locate_error(schema_error), error.to_string());
        findings.push(match error {
            MarkerError::Syntax(_) => finding.with_help(SYNTAX_HELP),
            MarkerError::Unknown { key } => finding.with_nearest(key, MARKER_KEYS),
            _ => finding,
        });
    }
}
