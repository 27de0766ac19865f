//! The finding for a document that does not parse.

use crate::finding::{Diagnostic, Rule};
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "yaml-invalid",
    on_by_default: true,
    summary: "A document of a supported kind is not valid YAML, or exceeds a limit.",
    explanation: "
kubectl rejects the document too. varscope still checks the other documents of the file, and skips
invalid documents of other kinds.

This is always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom:
-        template: {{ .zone }}
+        template: '{{ .zone }}'
",
};

pub fn finding(location: Location, message: &str) -> Diagnostic {
    RULE.error(location, format!("cannot read this document: {message}"))
}
