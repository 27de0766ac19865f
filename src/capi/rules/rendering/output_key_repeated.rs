//! Reports template output that has the same key twice in one mapping.

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "output-key-repeated",
    on_by_default: true,
    summary: "The output of a template has the same key twice in one mapping.",
    explanation: "
Cluster API keeps the last value and reports nothing. The usual causes are a line that has slipped
into the next list item, and a list item that lacks its `-`. It is a warning.
",
    example: "
 patches:
 - name: files
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/files
       valueFrom:
         template: |
           - path: /etc/hostname
             content: '{{ .builtin.cluster.name }}'
-            path: /etc/motd
+          - path: /etc/motd
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::RepeatedKey(key) = &failure.problem.kind else {
        return None;
    };

    let predicate = format!("prints the key `{key}` twice in one mapping, so one value is lost");
    let finding = RULE.warning(failure.location(class), failure.message(class, predicate));
    Some(finding.with_help("check the indentation, and that each list item starts with `-`"))
}
