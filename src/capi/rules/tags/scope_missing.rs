use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "scope-missing",
    on_by_default: false,
    summary: "A variable has no scope tag.",
    explanation: "
An untagged variable may be overridden anywhere, and goes to every template of an external patcher. Turn this on
with `--enable scope-missing` once a class is tagged, to keep it so. `varscope tag --write` adds the tags. A
warning.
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

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    for (variable, usage) in class.variables.iter().zip(&usage.variables) {
        if variable.spellings.is_empty() && !usage.is_unused() {
            let finding = RULE.warning(
                class.locate(variable.name.span),
                format!("variable `{}` has no scope", variable.name),
            );
            found.push(
                match usage.inferred.as_ref().filter(|tags| !tags.is_empty()) {
                    Some(tags) => finding.with_help(format!(
                        "its reads call for {}; `varscope tag --write` adds that",
                        wording::list(tags)
                    )),
                    None => finding,
                },
            );
        }
    }
}
