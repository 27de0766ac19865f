//! Reports numbers that Go prints with an exponent inside a string.

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "number-exponent",
    on_by_default: true,
    summary: "A large number is printed inside a string as `2e+06`.",
    explanation: "
Numbers reach templates as float64, which Go prints with an exponent from one million upwards. A
number on its own is parsed back correctly, but a number inside a string is not. This is reported
only if a Cluster's value, a default, an enum value or a bound is that large. It is a warning.
",
    example: "
 variables:
 - name: bytes
   required: false
   schema: {openAPIV3Schema: {type: integer, default: 2000000}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'reserve {{ .bytes }}'}
+      valueFrom: {template: 'reserve {{ .bytes | int64 }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Exponent(printed) = &failure.problem.kind else {
        return None;
    };

    let message = failure.message(class, format!("prints a number as `{printed}`"));
    let finding = RULE.warning(failure.location(class), message);
    Some(finding.with_help("convert the number with `int64`"))
}
