//! Reports files with `contentFormat: Template` that the bootstrap provider cannot render.

use super::warnings;
use crate::capi::api::nodes::NodeProblem;
use crate::capi::model::{Class, ValidatedObject};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::finding::{Diagnostic, Rule, Severity};

pub static RULE: Rule = Rule {
    id: "file-template-invalid",
    on_by_default: true,
    summary: "A file with `contentFormat: Template` cannot be rendered.",
    explanation: "
From Cluster API v1.14, the kubeadm bootstrap provider renders such a file as a Go template. If that
fails, no machine gets its bootstrap data. Unlike a patch, the file has no sprig functions and no
variables. Its only value is `.controlPlane.version`.

It is an error. It is a warning if a patch writes the file only for some values, and no given
Cluster has those values.
",
    example: "
 ---
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfigTemplate
 metadata: {name: demo}
 spec:
   template:
     spec:
       files:
       - path: /etc/version
         contentFormat: Template # varscope: ignore[field-unknown]
-        content: '{{ trimPrefix \"v\" .controlPlane.version }}'
+        content: '{{ slice .controlPlane.version 1 }}'
",
};

pub const CHECK: Check = Check::new(&RULE).on_written(check).on_failure(describe);

const HELP: &str = "use only Go's built-in functions and `.controlPlane.version`";

fn check(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    for mut finding in warnings::in_manifest(&RULE, &NodeProblem::FileTemplate, written) {
        finding.detail_mut().severity = Severity::Error;
        findings.push(finding.with_help(HELP));
    }
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let mut finding = warnings::after_patching(&RULE, &NodeProblem::FileTemplate, class, failure)?;
    if failure.is_certain {
        finding.detail_mut().severity = Severity::Error;
    }
    Some(finding.with_help(HELP))
}
