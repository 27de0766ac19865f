use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "variable-unused",
    on_by_default: true,
    summary: "No patch reads a variable.",
    explanation: "
Setting it changes nothing, which misleads the class's users. Remove it, or add the patch that is missing. A
variable that an external patch may read is never reported. A warning.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
-- name: spare
-  required: false
-  schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    for ((index, variable), usage) in class.variables.iter_enumerated().zip(&usage.variables) {
        // No patch can name these, and `name-invalid` says so.
        let is_misnamed = class.variable_id(&variable.name) != Some(index)
            || variable.name.contains('.')
            || variable.name.text == builtins::NAME;
        if usage.is_unused() && variable.inline.is_some() && !is_misnamed {
            let finding = RULE.warning(
                class.locate(variable.name.span),
                format!("no patch reads variable `{}`", variable.name),
            );
            found.push(finding.with_help(
                "setting it changes no template; remove it, or add the patch that should read it",
            ));
        }
    }
}
