use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "variable-undefined",
    on_by_default: true,
    summary: "A patch reads a variable that the class does not define.",
    explanation: "
Cluster API refuses this in `valueFrom.variable`. In a template it is admitted, and prints `<no value>` or counts as
false.

An error where the name is used with no `if`, `with` or `range` of the template around it. Tested, defaulted, under
a condition or in an `enabledIf`, it is a warning.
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

pub const CHECK: Check = Check::of(&RULE).predicting().class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut faults = Repeats::default();
    for (expression, read) in usage.pristine_reads(class).filter(|_| !class.incomplete) {
        let Some(name) = read
            .path
            .root()
            .filter(|name| class.root_schema(name).is_none())
        else {
            continue;
        };
        let location = class.locate_in(expression, read.step_span(0));
        let finding = RULE.error_if(
            expression.always_needs(read),
            location,
            format!("the class has no variable `{name}`"),
        );
        let mut finding = match class.variable(name) {
            Some(_) => finding
                .with_help("an extension defines it, and inline patches see only `spec.variables`"),
            None => finding.with_nearest(name, class.variable_names().chain([builtins::NAME])),
        };
        // The webhook looks up the name in a `valueFrom.variable`, but none in a template.
        finding.detail_mut().is_refusal = matches!(expression.form, Form::Variable(_));
        faults.add((expression.patch, name), finding);
    }
    faults.report(found);
}
