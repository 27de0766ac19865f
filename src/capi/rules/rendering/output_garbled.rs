use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "output-garbled",
    on_by_default: true,
    summary: "A template writes Go's own notation into a value.",
    explanation: r#"
`printf "%d"` of a variable writes `%!d(float64=3)`, and printing an object writes `map[key:value]`. Nothing fails
until a machine tries to use it.

A formatting error is an error once a given Cluster meets it. All else is a warning.
"#,
    example: r#"
 variables:
 - name: disks
   required: false
   schema: {openAPIV3Schema: {type: integer, default: 1}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'mount {{ printf "%d" .disks }}'}
+      valueFrom: {template: 'mount {{ printf "%d" (int .disks) }}'}
"#,
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Garbled(word) = &failure.problem.fault else {
        return None;
    };
    let is_format = word.starts_with("%!");
    let help = if is_format {
        "match the verb to the type; numbers from variables are float64"
    } else {
        "pass the object through `toJson`"
    };
    let message = failure.says(class, format!("prints `{word}`"));
    Some(
        RULE.error_if(
            failure.certain && is_format,
            failure.location(class),
            message,
        )
        .with_help(help),
    )
}
