//! Reports strings and lists that are longer than the ClusterClass CRD allows.

use super::violation::{exceeds_class_limit, to_finding};
use crate::capi::model::ValidatedObject;
use crate::capi::rules::check::Check;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "limit-exceeded",
    on_by_default: true,
    summary: "A class exceeds a limit of the ClusterClass CRD.",
    explanation: "
A class can have at most 1,000 variables and 1,000 patches. The limit is 100 for worker classes of
one kind, for definitions in a patch, and for operations in a definition. A template can have at
most 10,240 characters, an `enabledIf` 256, and a path 512. This is always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
-  enabledIf: '{{/* This comment is long enough to exceed the limit.
-    This comment is long enough to exceed the limit.
-    This comment is long enough to exceed the limit.
-    This comment is long enough to exceed the limit.
-    This comment is long enough to exceed the limit.
-    This comment is long enough to exceed the limit. */}}true'
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_written(check);

fn check(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    for violation in &written.violations {
        if exceeds_class_limit(written, violation) {
            findings.push(to_finding(&RULE, written, violation));
        }
    }
}
