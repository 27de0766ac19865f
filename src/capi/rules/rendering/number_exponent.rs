use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "number-exponent",
    on_by_default: true,
    summary: "A large number is printed into text as `2e+06`.",
    explanation: "
Numbers reach templates as float64, which Go prints with an exponent from one million on. A number that is a whole
value reads back rightly, but not one inside a string. Reported only when a given value, default, enum or bound is
that large. A warning.
",
    example: "
 variables:
 - name: bytes
   required: false
   schema: {openAPIV3Schema: {type: integer, default: 2000000}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'reserve {{ .bytes }}'}
+      valueFrom: {template: 'reserve {{ .bytes | int64 }}'}
",
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Exponent(word) = &failure.problem.fault else {
        return None;
    };
    let message = failure.says(class, format!("prints a number as `{word}`"));
    Some(
        RULE.warning(failure.location(class), message)
            .with_help("pass it through `int64`"),
    )
}
