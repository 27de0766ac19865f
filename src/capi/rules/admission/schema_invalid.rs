//! Reports what `schema::lint` finds in the schemas of a class's variables.

use crate::capi::rules::check::{Check, SameLine};
use crate::capi::rules::coverage::not_checked;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::schema::{self, SchemaProblemKind};

pub static RULE: Rule = Rule {
    id: "schema-invalid",
    on_by_default: true,
    summary: "A variable's schema is invalid, or a default, example or enum value violates it.",
    explanation: "
Cluster API accepts only structural schemas, and validates each default, example and enum value
against its schema. This is an error. A keyword that the API server would only drop is a warning.
",
    example: "
 variables:
 - name: disks
   required: false
   schema:
     openAPIV3Schema:
       type: integer
       minimum: 1
-      default: 0
+      default: 1
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'mount {{ .disks }}'}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .blocks_admission()
    .same_line(SameLine::Absorb)
    .on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for variable in &class.variables {
        let Some(schema_node) = variable.schema_node() else {
            continue;
        };

        for problem in schema::lint(schema_node) {
            let location = class.locate(problem.span);
            let message = format!("in variable `{}`, {}", variable.name, problem.message);
            if problem.kind == SchemaProblemKind::NotChecked {
                findings.push(not_checked::RULE.note(location, message));
            } else {
                findings.push(RULE.error_if(problem.causes_rejection, location, message));
            }
        }
    }
}
