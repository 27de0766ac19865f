use crate::finding::{Diagnostic, Rule};
use crate::text::{Location, wording};

pub static RULE: Rule = Rule {
    id: "input-templated",
    on_by_default: true,
    summary: "A file is a Helm or ytt template or a kustomize patch, and was skipped.",
    explanation: "
A template is not a manifest until its own tool has run. varscope builds a chart or a kustomization that is among its
inputs, unless `--no-build` is given. Pass its folder, or pipe that tool's output into `varscope check -`. A warning, or a note for a patch.

A patch is a file that a kustomization lists under `patches` or `patchesStrategicMerge`. Kustomizations are looked for
in the folder of each input file, and in the folder above.
",
    example: "
 variables:
 - name: zone
   required: false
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
    RULE.warning(location, "skipped this Helm template")
        .with_help("check its output: helm template CHART | varscope check -")
}

/// Makes one note for all patches, because a repository of overlays has hundreds.
pub fn kustomize(patches: &[Location]) -> Option<Diagnostic> {
    let (first, others) = patches.split_first()?;
    let mut message = "skipped this kustomize patch".to_owned();
    if !others.is_empty() {
        message += &format!(" and {}", wording::count(others.len(), "other"));
    }

    let mut note = RULE.note(first.clone(), message);
    for other in others {
        note = note.with_label(other.clone(), "skipped too");
    }
    Some(note.with_help("check the result: kustomize build FOLDER | varscope check -"))
}

pub fn ytt(location: Location) -> Diagnostic {
    RULE.warning(location, "skipped this ytt template")
        .with_help("check its output: ytt -f FOLDER | varscope check -")
}
