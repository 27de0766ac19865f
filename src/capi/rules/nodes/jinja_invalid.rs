//! Reports commands and files that cloud-init cannot parse as Jinja.

use super::warnings;
use crate::capi::api::nodes::NodeProblem;
use crate::capi::model::{Class, ValidatedObject};
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "jinja-invalid",
    on_by_default: true,
    summary: "A command or file contains text that cloud-init cannot parse as Jinja.",
    explanation: "
Cluster API marks the whole cloud-config as a Jinja template. If any part does not parse, cloud-init
runs none of it. The usual causes are a Go template meant for a tool on the node, and `${#array}` in
a script. This is a warning.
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
       preKubeadmCommands:
-      - docker inspect -f '{{.State}}' etcd
+      - docker inspect -f '{% raw %}{{.State}}{% endraw %}' etcd
",
};

pub const CHECK: Check = Check::new(&RULE).on_written(check).on_failure(describe);

const HELP: &str = "put the text between `{% raw %}` and `{% endraw %}`";

fn check(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    for finding in warnings::in_manifest(&RULE, &NodeProblem::Jinja, written) {
        findings.push(finding.with_help(HELP));
    }
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let finding = warnings::after_patching(&RULE, &NodeProblem::Jinja, class, failure)?;
    Some(finding.with_help(HELP))
}
