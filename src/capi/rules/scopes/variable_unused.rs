//! Reports variables that no patch reads.

use crate::capi::model::builtins;
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "variable-unused",
    on_by_default: true,
    summary: "No patch reads a variable.",
    explanation: "
Setting the variable changes nothing, which misleads the users of the class. Remove it, or add the
missing patch. A variable that an external patch may read is never reported. This is a warning.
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

pub const CHECK: Check = Check::new(&RULE).on_class(check);

const HELP: &str = "the variable changes no template; remove it, or add a patch that reads it";

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for (variable_id, variable) in class.variables.iter_enumerated() {
        if !analyzed.usage.variables[variable_id].is_unused() || variable.inline.is_none() {
            continue;
        }
        // No patch can read a variable with such a name, which `name-invalid` reports.
        let name = &variable.name;
        let is_duplicate = class.variable_id(name) != Some(variable_id);
        if is_duplicate || name.contains('.') || name.text == builtins::NAME {
            continue;
        }

        let message = format!("no patch reads variable `{name}`");
        let finding = RULE.warning(class.locate(name.span), message);
        findings.push(finding.with_help(HELP));
    }
}
