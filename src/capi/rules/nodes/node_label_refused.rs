//! Reports labels that the kubelet may not set on its own node.

use super::warnings;
use crate::capi::api::nodes::NodeProblem;
use crate::capi::model::{Class, ValidatedObject};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "node-label-refused",
    on_by_default: true,
    summary: "`node-labels` contains a label that the kubelet is not allowed to set.",
    explanation: "
The kubelet accepts only a few labels under `kubernetes.io` and `k8s.io`, and exits on any other,
such as a role label. Put the label in the `metadata` of the machine group instead. Cluster API
copies role labels from there to the Node. This is a warning.
",
    example: "
 workers:
   machineDeployments:
   - class: general
     infrastructure: *machine
     bootstrap:
       templateRef:
         apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
         kind: KubeadmConfigTemplate
         name: demo
 ---
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfigTemplate
 metadata: {name: demo}
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: node-labels, value: node-role.kubernetes.io/edge=true}
+          - {name: node-labels, value: example.com/edge=true}
",
};

pub const CHECK: Check = Check::new(&RULE).on_written(check).on_failure(describe);

const HELP: &str = "set the label in the `metadata` of the machine group instead";

fn check(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    for finding in warnings::in_manifest(&RULE, &NodeProblem::Label, written) {
        findings.push(finding.with_help(HELP));
    }
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let finding = warnings::after_patching(&RULE, &NodeProblem::Label, class, failure)?;
    Some(finding.with_help(HELP))
}
