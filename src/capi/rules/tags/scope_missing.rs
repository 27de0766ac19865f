//! Reports variables that are read but declare no scope.

use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "scope-missing",
    on_by_default: false,
    summary: "A variable has no scope tag.",
    explanation: "
A variable without a tag can be overridden anywhere, and is sent to an external patcher for every
template. Once a class is tagged, use `--enable scope-missing` to keep it that way. `varscope tag
--write` adds the tags. This is a warning.
",
    example: "
 variables:
 - name: zone
   required: false
+  scope: machineDeployment
   schema: {openAPIV3Schema: {type: string, default: a}}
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

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for (variable, usage) in class.variables.iter().zip(&analyzed.usage.variables) {
        if !variable.scope_declarations.is_empty() || usage.is_unused() {
            continue;
        }

        let message = format!("variable `{}` has no scope", variable.name);
        let mut finding = RULE.warning(class.locate(variable.name.span), message);
        if let Some(tags) = &usage.inferred
            && !tags.is_empty()
        {
            let tags = wording::list(tags);
            finding = finding.with_help(format!(
                "the inferred scope is {tags}; `varscope tag --write` adds it"
            ));
        }
        findings.push(finding);
    }
}
