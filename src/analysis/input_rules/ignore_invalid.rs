//! The findings for an ignore comment that cannot be understood.

use crate::finding::{Diagnostic, Rule};
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "ignore-invalid",
    on_by_default: true,
    summary: "An ignore comment is malformed, or names a rule that does not exist.",
    explanation: "
The comment does not hide the finding that its author had in mind. The correct form is
`# varscope: ignore[rule, rule] reason`, and the reason is optional.

This is always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
-# varscope: ignore variable-unused
+# varscope: ignore[variable-unused] older Clusters still set it
 - name: rack
   required: false
   schema: {openAPIV3Schema: {type: string}}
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

pub fn malformed(location: Location) -> Diagnostic {
    RULE.error(location, "cannot read this ignore comment")
        .with_help("write `# varscope: ignore[rule] reason`")
}

pub fn unknown_rule(
    location: Location,
    name: &str,
    known: impl Iterator<Item = &'static Rule>,
) -> Diagnostic {
    RULE.error(location, format!("there is no rule `{name}`"))
        .with_nearest(name, known.map(|rule| rule.id))
}
