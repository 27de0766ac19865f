//! Reports template output that contains Go's own notation.

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "output-garbled",
    on_by_default: true,
    summary: "A template writes Go's internal notation into a value.",
    explanation: r#"
`printf "%d"` with a variable writes `%!d(float64=3)`, and printing an object writes
`map[key:value]`. Nothing fails until a machine tries to use the value.

A formatting error is an error if a Cluster in the inputs is affected. Everything else is a warning.
"#,
    example: r#"
 variables:
 - name: disks
   required: false
   schema: {openAPIV3Schema: {type: integer, default: 1}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'mount {{ printf "%d" .disks }}'}
+      valueFrom: {template: 'mount {{ printf "%d" (int .disks) }}'}
"#,
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Garbled(printed) = &failure.problem.kind else {
        return None;
    };

    // Go's `fmt` starts every formatting error with `%!`.
    let is_format_error = printed.starts_with("%!");
    let help = if is_format_error {
        "match the verb to the type; numbers from variables are float64"
    } else {
        "convert the object with `toJson`"
    };
    let message = failure.message(class, format!("prints `{printed}`"));
    let is_error = failure.is_certain && is_format_error;
    let finding = RULE.error_if(is_error, failure.location(class), message);
    Some(finding.with_help(help))
}
