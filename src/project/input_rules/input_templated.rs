use crate::diagnostic::{Diagnostic, Location, Rule};

pub static RULE: Rule = Rule {
    id: "input-templated",
    on_by_default: true,
    summary: "A file is a Helm or ytt template or a kustomize patch, and was skipped.",
    explanation: "
A template is not a manifest until its own tool has run. Pipe that tool's output into `varscope check -`. A note.

A patch is a file that a kustomization lists under `patches` or `patchesStrategicMerge`. Kustomizations are looked for
in the folder of each input file, and in the folder above.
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

pub fn kustomize(location: Location) -> Diagnostic {
    RULE.note(location, "skipped this kustomize patch")
        .with_help("check the result: kustomize build FOLDER | varscope check -")
}

pub fn ytt(location: Location) -> Diagnostic {
    RULE.note(location, "skipped this ytt template").with_help("check its output: ytt -f FOLDER | varscope check -")
}
