//! Reports Go templates that fail when they run.

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "template-fails",
    on_by_default: true,
    summary: "A template fails when it runs.",
    explanation: "
A function rejects its argument, the template calls `fail`, or the template exceeds the limit of 16
MiB of output or 10 million steps. The Cluster is admitted and then never reconciles.

This is an error if it happens for all values or for a Cluster in the inputs. Otherwise it is a
warning with a witness. A call to `fail` is reported only for a Cluster in the inputs.
",
    example: r#"
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom:
         template: >-
-          run {{ if semverCompare "over 1.30" .builtin.cluster.topology.version }}new{{ end }}
+          run {{ if semverCompare "> 1.30" .builtin.cluster.topology.version }}new{{ end }}
"#,
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Template(error) = &failure.problem.kind else {
        return None;
    };

    let message = failure.message(class, format!("fails: {}", error.message));
    Some(RULE.error_if(failure.is_certain, failure.location(class), message))
}
