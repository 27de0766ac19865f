//! Reports flags that a Kubernetes component does not have in the Cluster's version.

use super::warnings;
use crate::capi::api::nodes::{NodeProblem, flags};
use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "flag-unknown",
    on_by_default: true,
    summary: "A Kubernetes component gets a flag that does not exist in the Cluster's version.",
    explanation: "
kube-apiserver, kube-controller-manager, kube-scheduler and the kubelet exit on an unknown flag, so
the node never starts. The usual cause is an upgrade past the version that removed the flag. Move
the flag to a patch whose `enabledIf` compares the version.

varscope knows the flags of v1.27 to v1.34, and reports nothing for other versions. This is a
warning, because distributions differ.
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
-          - {name: container-runtime, value: remote}
           - {name: max-pods, value: '60'}
 ---
 topology:
   workers: {machineDeployments: [{name: web, class: general}]}
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Node(problem @ NodeProblem::UnknownFlag { program, name }, _) =
        &failure.problem.kind
    else {
        return None;
    };

    let mut finding = warnings::after_patching(&RULE, problem, class, failure)?;
    if let Some(similar) = flags::nearest(program, name) {
        finding.detail_mut().message += &format!("; did you mean `{similar}`?");
    }
    Some(finding)
}
