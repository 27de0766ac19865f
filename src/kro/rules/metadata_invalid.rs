use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "kro-metadata-invalid",
    on_by_default: true,
    summary: "A resource has a label that kro reserves, or a namespace that does not suit its scope.",
    explanation: "\
kro refuses the definition, so this is an error. Labels and annotations under `kro.run/` are kro's own. With `scope: \
Cluster`, a namespaced resource must name its namespace, and a cluster-scoped one never has one. A kind's scope is known \
for the common ones of Kubernetes, and from a CRD among the inputs.",
    example: example!(
        r#"
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata:
           name: page
-          labels: {kro.run/tier: front}
+          labels: {example.com/tier: front}
"#
    ),
};

const NAMESPACED: &str = "ConfigMap Secret Service ServiceAccount Pod PersistentVolumeClaim ResourceQuota LimitRange \
    Deployment StatefulSet DaemonSet Job CronJob Ingress NetworkPolicy Role RoleBinding PodDisruptionBudget HorizontalPodAutoscaler";
const CLUSTER_SCOPED: &str = "Namespace Node PersistentVolume ClusterRole ClusterRoleBinding StorageClass CustomResourceDefinition";

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for (resource, declared) in definition.resources.iter().zip(&context.kinds) {
        let Some(metadata) = resource
            .body
            .and_then(|body| body.entry("metadata"))
            .filter(|it| it.value.is_map())
        else {
            continue;
        };
        let mut refuse = |span, message: String| {
            found.push(RULE.error(definition.document.locate(span), message))
        };
        let keys = ["labels", "annotations"]
            .into_iter()
            .flat_map(|map| metadata.value.get(map).map_or(&[][..], Node::entries));
        for entry in keys.filter(|it| {
            !resource.is_external
                && (it.key.starts_with("kro.run/") || it.key.starts_with("internal.kro.run/"))
        }) {
            refuse(
                entry.key_span,
                format!("`{}` has a prefix that kro reserves", entry.key),
            );
        }
        let (group, kind) = (
            resource
                .literal(&["apiVersion"])
                .map(|it| it.rsplit_once('/').unwrap_or_default().0),
            resource.literal(&["kind"]),
        );
        let is_built_in = group.is_some_and(|group| {
            !group.contains('.')
                || group.ends_with(".k8s.io")
                    && group.matches('.').count() <= 3
                    && !group.contains("x-k8s")
        });
        let is_among =
            |kinds: &str| is_built_in && kinds.split_whitespace().any(|known| Some(known) == kind);
        let scope = declared.and_then(|it| it.document.root.str_at(&["spec", "scope"]));
        match metadata.value.entry("namespace") {
            Some(entry) if is_among(CLUSTER_SCOPED) || scope == Some("Cluster") => {
                refuse(
                    entry.key_span,
                    format!(
                        "`{}` is cluster-scoped, so it has no namespace",
                        resource.id
                    ),
                );
            }
            None if definition.is_cluster_scoped()
                && !(resource.is_external && resource.is_list)
                && (is_among(NAMESPACED) || scope == Some("Namespaced")) =>
            {
                refuse(
                    metadata.key_span,
                    format!(
                        "`{}` needs a namespace, since its instance has none",
                        resource.id
                    ),
                );
            }
            _ => {}
        }
    }
}
