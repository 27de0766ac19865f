//! Reports template output that does not parse as YAML.

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "output-not-yaml",
    on_by_default: true,
    summary: "The output of a template is not valid YAML.",
    explanation: "
Cluster API parses the output to get the value, so the patch fails. Use `quote` or `toJson` on
anything that may contain YAML punctuation.

This is an error if it happens for all values or for a Cluster in the inputs. Otherwise it is a
warning with a witness.
",
    example: r#"
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: '[ -d /{{ .zone }} ] || exit'}
+      valueFrom: {template: '{{ printf "[ -d /%s ] || exit" .zone | quote }}'}
"#,
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::NotYaml { message, output } = &failure.problem.kind else {
        return None;
    };

    let predicate = format!("fails because this template's output is not valid YAML: {message}");
    let message = failure.message(class, predicate);
    let help =
        format!("the error is at `{output}`; `quote` and `toJson` always produce valid YAML");
    let finding = RULE.error_if(failure.is_certain, failure.location(class), message);
    Some(finding.with_help(help))
}
