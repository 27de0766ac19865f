//! Reports strings and lists that are longer than the ClusterClass CRD allows.

use super::violation::{exceeds_class_limit, to_finding};
use crate::capi::model::ValidatedObject;
use crate::capi::rules::check::Check;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "limit-exceeded",
    on_by_default: true,
    summary: "A class passes one of the limits of the ClusterClass CRD.",
    explanation: "
A class holds at most 1,000 variables and 1,000 patches, and 100 worker classes of a kind, \
definitions in a patch,
or operations in a definition. A template has at most 10,240 characters, an `enabledIf` 256 and a \
path 512. Always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
-  enabledIf: '{{/* This remark is long enough to pass the limit. This remark is long enough to \
pass the limit.
-    This remark is long enough to pass the limit. This remark is long enough to pass the limit.
-    This remark is long enough to pass the limit. This remark is long enough to pass the limit. \
*/}}true'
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
