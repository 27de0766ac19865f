use crate::diagnostic::{Diagnostic, Location, Rule};

pub static RULE: Rule = Rule {
    id: "input-templated",
    on_by_default: true,
    summary: "A file is a Helm or ytt template, and was skipped.",
    explanation: "
A template is not a manifest until its own tool has run. Pipe that tool's output into `varscope check -`. A note.
",
    example: "
 variables:
 - name: zone
   schema:
     openAPIV3Schema:
       type: string
-      default: {{ .Values.zone }}
+      default: a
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

pub fn helm(location: Location) -> Diagnostic {
    RULE.note(location, "skipped this Helm template")
        .with_help("check its output: helm template CHART | varscope check -")
}

pub fn ytt(location: Location) -> Diagnostic {
    RULE.note(location, "skipped this ytt template").with_help("check its output: ytt -f FOLDER | varscope check -")
}
