use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "output-not-yaml",
    on_by_default: true,
    summary: "The output of a template is not YAML.",
    explanation: "
Cluster API parses the output to get the value, and the patch fails. Quote what may hold YAML's punctuation, with
`quote` or `toJson`.

An error if it happens for any values or for a given Cluster, and otherwise a warning with a witness.
",
    example: r#"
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
-      valueFrom: {template: '[ -d /{{ .zone }} ] || exit'}
+      valueFrom: {template: '{{ printf "[ -d /%s ] || exit" .zone | quote }}'}
"#,
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::NotYaml { message, output } = &failure.problem.fault else {
        return None;
    };
    let message = failure.says(
        class,
        format!("fails, because the output of this template is not YAML: {message}"),
    );
    let help =
        format!("the output goes wrong at `{output}`; `quote` and `toJson` always give valid YAML");
    Some(
        RULE.error_if(failure.certain, failure.location(class), message)
            .with_help(help),
    )
}
