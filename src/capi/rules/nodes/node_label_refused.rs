use crate::capi::api::nodes::Hazard;
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "node-label-refused",
    on_by_default: true,
    summary: "`node-labels` has a label that the kubelet may not give to its node.",
    explanation: "
Under `kubernetes.io` and `k8s.io` the kubelet takes only a few labels, and exits on any other, such as a role. Put the
label in the `metadata` of the machine group instead, from where Cluster API copies a role to the Node. A warning.
",
    example: "
 workers:
   machineDeployments:
   - class: general
     infrastructure: *machine
     bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: demo}}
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

pub const CHECK: Check = Check::of(&RULE).written(check).problem(describe);

const HELP: &str = "set it in the `metadata` of the machine group instead";

fn check(written: &Written, found: &mut Findings) {
    found.extend(
        super::as_written(&RULE, Hazard::Label, written)
            .into_iter()
            .map(|finding| finding.with_help(HELP)),
    );
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    Some(super::as_patched(&RULE, Hazard::Label, class, failure)?.with_help(HELP))
}
