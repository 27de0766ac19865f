//! Reports objects that are still on v1beta1.

use crate::capi::api::Version;
use crate::capi::model::ValidatedObject;
use crate::capi::rules::check::Check;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "version-old",
    on_by_default: false,
    summary: "A class, Cluster or kubeadm template still uses v1beta1.",
    explanation: "
Cluster API plans to stop serving v1beta1 in April 2027. `varscope migrate` converts such objects,
and reports the ones that it cannot convert under this rule. This is a warning.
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

pub const CHECK: Check = Check::new(&RULE).on_written(check);

fn check(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    if written.version != Some(Version::V1beta1) {
        return;
    }
    let document = &written.document;
    let Some(api_version) = document.root.get("apiVersion") else {
        return;
    };

    let message = format!("this {} uses v1beta1", document.kind());
    let finding = RULE.warning(document.locate(api_version.span), message);
    findings.push(finding.with_help("`varscope migrate` converts it to v1beta2"));
}
