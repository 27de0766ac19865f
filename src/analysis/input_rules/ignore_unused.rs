use crate::finding::{Diagnostic, Rule};
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "ignore-unused",
    on_by_default: true,
    summary: "An ignore comment hides nothing.",
    explanation: "
The fault is repaired or has moved, and the comment would hide the next one. It is not reported for a rule that is off,
or in a document that was checked only in part, such as a Cluster without its class. A warning.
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
