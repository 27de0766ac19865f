//! The finding for a kustomize patch that changes nothing.

use crate::finding::{Diagnostic, Rule};
use crate::input::build::Mismatch;
use crate::text::{Location, wording};

pub static RULE: Rule = Rule {
    id: "patch-target-unmatched",
    on_by_default: true,
    summary: "The `target` of a kustomize patch selects no object.",
    explanation: "
kustomize silently drops such a patch. It often happens when an object is renamed or moves to
another API version, and the target is left as it was.

A patch is reported if its target names a kind that varscope checks, and matches nothing in any
build that uses it. This includes the patches of Flux and Argo CD objects.

This is a warning.
",
    example: "
 # kustomization.yaml
 resources: [../base]
 patches:
 - path: zone.yaml
-  target: {group: cluster.x-k8s.io, version: v1beta1, kind: Cluster}
+  target: {group: cluster.x-k8s.io, kind: Cluster}
",
};

pub fn finding(location: Location, mismatch: &Mismatch) -> Diagnostic {
    let message = format!("this patch has no effect, because {mismatch}");
    let help = match mismatch {
        Mismatch::Field { actual, .. } if !actual.is_empty() => {
            format!("the build has {}", wording::list(actual))
        }
        _ => "correct the target, or remove the patch".to_owned(),
    };
    RULE.warning(location, message).with_help(help)
}
