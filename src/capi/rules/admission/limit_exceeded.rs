use crate::capi::rules::prelude::*;
use crate::schema::ViolationKind;

pub static RULE: Rule = Rule {
    id: "limit-exceeded",
    on_by_default: true,
    summary: "A class passes one of the limits of the ClusterClass CRD.",
    explanation: "
A class holds at most 1,000 variables and 1,000 patches, and 100 worker classes of a kind, definitions in a patch,
or operations in a definition. A template has at most 10,240 characters, an `enabledIf` 256 and a path 512. Always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
-  enabledIf: '{{/* This remark is long enough to pass the limit. This remark is long enough to pass the limit.
-    This remark is long enough to pass the limit. This remark is long enough to pass the limit.
-    This remark is long enough to pass the limit. This remark is long enough to pass the limit. */}}true'
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).refusing().written(check);

fn check(written: &Written, found: &mut Findings) {
    if written.document.kind() == "ClusterClass" {
        let passed = written
            .violations
            .iter()
            .filter(|violation| violation.kind == ViolationKind::TooLong);
        found.extend(
            passed.map(|violation| super::field_invalid::describe(&RULE, written, violation)),
        );
    }
}
