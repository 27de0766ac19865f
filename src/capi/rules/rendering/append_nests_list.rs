//! Reports an `add` that puts a list inside a list.

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "append-nests-list",
    on_by_default: true,
    summary: "A patch appends a list as a single item of another list.",
    explanation: "
`add` at `/-` inserts exactly one item, so the result is a nested list, which the API server
rejects. Use one operation for each item. This is a warning.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      value: [reboot]
+      value: reboot
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::NestedList = failure.problem.kind else {
        return None;
    };

    let message = failure.message(class, "inserts a whole list as one item of this list");
    let finding = RULE.warning(failure.location(class), message);
    Some(finding.with_help("use one operation for each item, or write the whole list"))
}
