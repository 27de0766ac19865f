use crate::capi::rules::prelude::*;
use crate::schema::{self, FaultKind};

pub static RULE: Rule = Rule {
    id: "schema-invalid",
    on_by_default: true,
    summary: "A variable's schema, or a default, example or enum value in it, is refused.",
    explanation: "
Cluster API takes only structural schemas, and checks each default, example and enum value against its schema. An
error, or a warning for a keyword that the API server would only drop.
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

pub const CHECK: Check = Check::of(&RULE).refusing().class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    for variable in &class.variables {
        for fault in variable.schema_node().map(schema::lint).unwrap_or_default() {
            let (location, message) = (
                class.locate(fault.span),
                format!("in variable `{}`, {}", variable.name, fault.message),
            );
            found.push(match fault.kind {
                FaultKind::NotChecked => {
                    crate::capi::rules::coverage::not_checked::RULE.note(location, message)
                }
                _ => RULE.error_if(fault.certain, location, message),
            });
        }
    }
}
