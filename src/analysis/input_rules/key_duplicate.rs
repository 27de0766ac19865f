//! The findings for a key that is written twice in one mapping.

use crate::finding::{Diagnostic, Rule};
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "key-duplicate",
    on_by_default: true,
    summary: "A key is written twice in one mapping.",
    explanation: "
Kubernetes keeps the last value and silently drops the first. Stricter tools reject the file.

This is a warning.
",
    example: "
 variables:
 - name: zone
   required: false
   schema:
     openAPIV3Schema:
       type: string
-      default: a
       default: b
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

pub fn finding(overridden: Location, winner: Location) -> Diagnostic {
    let message = format!(
        "the key `{}` is written again below, so this value is lost",
        overridden.underlined_text()
    );
    RULE.warning(overridden, message)
        .with_label(winner, "this value is used instead")
}

pub fn merged(first: Location, second: Location) -> Diagnostic {
    RULE.warning(
        first,
        "the keys of this object are written again below, so the object is lost",
    )
    .with_label(second, "only this object is read")
    .with_help("add a `---` line between the two objects")
}
