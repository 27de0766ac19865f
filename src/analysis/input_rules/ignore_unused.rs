//! The finding for an ignore comment that hides nothing.

use crate::finding::{Diagnostic, Rule};
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "ignore-unused",
    on_by_default: true,
    summary: "An ignore comment hides nothing.",
    explanation: "
The problem was fixed or has moved, and the comment would hide the next problem on that line. A
comment is not reported if its rule is off, or if its document was only partly checked, such as a
Cluster without its class.

This is a warning.
",
    example: "
 variables:
-# varscope: ignore[variable-unused] nothing reads it yet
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
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub fn finding(location: Location, rule: &str) -> Diagnostic {
    RULE.warning(
        location,
        format!("there is no `{rule}` finding here to ignore"),
    )
    .with_help("remove the rule from the comment, or move the comment to the line of the finding")
}
