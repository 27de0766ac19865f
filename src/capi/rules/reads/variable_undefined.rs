//! Reports reads of variables that the class does not define.

use crate::capi::model::{ExpressionKind, builtins};
use crate::capi::rules::check::{Check, Predicts};
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "variable-undefined",
    on_by_default: true,
    summary: "A patch reads a variable that the class does not define.",
    explanation: "
In `valueFrom.variable`, Cluster API rejects this. In a template it is admitted, and the read prints
`<no value>` or counts as false.

This is an error if no `if`, `with` or `range` in the template encloses the read. It is a warning if
the value is only tested, has a `default`, is read under a condition, or is read in an `enabledIf`.
",
    example: "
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
-      valueFrom: {template: 'join {{ .zoen }}'}
+      valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .predicts(Predicts::AnyFailure)
    .on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    // The definition may be in the part of the class that could not be read.
    if class.is_incomplete {
        return;
    }

    let mut groups = FindingGroups::new();
    for (expression, read) in analyzed.usage.unmodified_reads(class) {
        let Some(name) = read.path.first_key() else {
            continue;
        };
        if class.root_schema(name).is_some() {
            continue;
        }

        let location = class.locate_in(expression, read.step_span(0));
        let message = format!("the class has no variable `{name}`");
        let finding = RULE.error_if(expression.always_needs(read), location, message);
        let mut finding = if class.variable(name).is_some() {
            finding
                .with_help("an extension defines it, but inline patches see only `spec.variables`")
        } else {
            finding.with_nearest(name, class.variable_names().chain([builtins::NAME]))
        };
        // The webhook looks up the name in `valueFrom.variable`, but only parses a template.
        finding.detail_mut().is_refusal = matches!(expression.kind, ExpressionKind::Variable(_));
        groups.add((expression.patch, name), finding);
    }
    groups.report(findings);
}
