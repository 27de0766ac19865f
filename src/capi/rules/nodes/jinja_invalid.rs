use crate::capi::api::nodes::Hazard;
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "jinja-invalid",
    on_by_default: true,
    summary: "A command or a file has text that cloud-init's Jinja cannot parse.",
    explanation: "
Cluster API marks the whole cloud-config as a Jinja template. If Jinja cannot parse one part, cloud-init runs none of it.
The usual causes are a Go template for a tool on the node, and `${#array}` in a script. A warning.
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
       preKubeadmCommands:
-      - docker inspect -f '{{.State}}' etcd
+      - docker inspect -f '{% raw %}{{.State}}{% endraw %}' etcd
",
};

pub const CHECK: Check = Check::of(&RULE).written(check).problem(describe);

const HELP: &str = "put it between `{% raw %}` and `{% endraw %}`";

fn check(written: &Written, found: &mut Findings) {
    found.extend(
        super::as_written(&RULE, Hazard::Jinja, written)
            .into_iter()
            .map(|finding| finding.with_help(HELP)),
    );
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    Some(super::as_patched(&RULE, Hazard::Jinja, class, failure)?.with_help(HELP))
}
