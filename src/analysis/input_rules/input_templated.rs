//! The findings for files that are not manifests until another tool has run.

use crate::finding::{Diagnostic, Rule};
use crate::text::{Location, wording};

pub static RULE: Rule = Rule {
    id: "input-templated",
    on_by_default: true,
    summary: "A file was skipped, because it is a Helm or ytt template or a kustomize patch.",
    explanation: "
A template is not a manifest until its tool has run. varscope builds the charts and kustomizations
among its inputs, unless you pass `--no-build`. Pass the whole directory, or pipe the tool's output
into `varscope check -`.

A patch is a file that a kustomization lists under `patches` or `patchesStrategicMerge`. varscope
looks for kustomizations in the directory of each input file and in the directory above it. A
partial object beside a kustomization that no kustomization lists is a patch too.

This is a warning for a template, and a note for a patch.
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
    Some(note.with_help("check the result: kustomize build DIRECTORY | varscope check -"))
}

pub fn ytt(location: Location) -> Diagnostic {
    RULE.warning(location, "skipped this ytt template")
        .with_help("check its output: ytt -f DIRECTORY | varscope check -")
}
