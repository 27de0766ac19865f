use crate::capi::api::Version;
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "version-old",
    on_by_default: false,
    summary: "A class, a Cluster or a kubeadm template is still on v1beta1.",
    explanation: "
Cluster API plans to stop serving v1beta1 in April 2027. `varscope migrate` moves such objects, and reports under this id
those that it has to leave. A warning.
",
    example: "
 ---
-apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
+apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfigTemplate
 metadata: {name: demo}
 spec: {template: {spec: {preKubeadmCommands: [sync]}}}
",
};

pub const CHECK: Check = Check::of(&RULE).written(check);

fn check(
    Written {
        document, version, ..
    }: &Written,
    found: &mut Findings,
) {
    if let Some(node) = document
        .root
        .get("apiVersion")
        .filter(|_| *version == Some(Version::V1beta1))
    {
        let finding = RULE.warning(
            document.locate(node.span),
            format!("this {} is on v1beta1", document.kind()),
        );
        found.push(finding.with_help("`varscope migrate` moves it to v1beta2"));
    }
}
