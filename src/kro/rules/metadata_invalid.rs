//! Checks the labels, the annotations and the namespace of each resource.

use super::context::{Check, Context};
use super::example::example;
use crate::finding::{Diagnostic, Rule};
use crate::kro::definition::Definition;
use crate::kro::resource::Resource;
use crate::yaml::{Entry, Node};

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-metadata-invalid",
    on_by_default: true,
    summary: "\
        A resource has a label that kro reserves, or a namespace that does not match its scope.",
    explanation: "\
        kro rejects the definition, so this is an error. Labels and annotations with the prefix \
        `kro.run/` are reserved for kro. In a definition with `scope: Cluster`, a namespaced \
        resource must set its namespace. A cluster-scoped resource must never set one. varscope \
        knows the scope of the common Kubernetes kinds, and of kinds whose CRD is among the \
        inputs.",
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

/// The prefixes of the labels and annotations that only kro may set.
const RESERVED_PREFIXES: [&str; 2] = ["kro.run/", "internal.kro.run/"];

/// The common namespaced kinds of Kubernetes.
const NAMESPACED_KINDS: &str = "\
    ConfigMap Secret Service ServiceAccount Pod PersistentVolumeClaim ResourceQuota LimitRange \
    Deployment StatefulSet DaemonSet Job CronJob Ingress NetworkPolicy Role RoleBinding \
    PodDisruptionBudget HorizontalPodAutoscaler";
/// The common cluster-scoped kinds of Kubernetes.
const CLUSTER_SCOPED_KINDS: &str = "\
    Namespace Node PersistentVolume ClusterRole ClusterRoleBinding StorageClass \
    CustomResourceDefinition";

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    for (resource, resource_type) in definition.resources.iter().zip(&context.resource_types) {
        let metadata = resource.body.and_then(|body| body.entry("metadata"));
        let Some(metadata) = metadata.filter(|metadata| metadata.value.is_map()) else {
            continue;
        };

        if !resource.is_external {
            check_reserved_keys(definition, &metadata.value, findings);
        }

        let crd = resource_type.declared().map(|kind| &kind.document.root);
        let crd_scope = crd.and_then(|crd| crd.str_at(&["spec", "scope"]));
        findings.extend(check_namespace(definition, resource, metadata, crd_scope));
    }
}

fn check_reserved_keys(definition: &Definition, metadata: &Node, findings: &mut Vec<Diagnostic>) {
    for section in ["labels", "annotations"] {
        for entry in metadata.get(section).map(Node::entries).unwrap_or_default() {
            if RESERVED_PREFIXES
                .iter()
                .any(|prefix| entry.key.starts_with(prefix))
            {
                let message = format!("`{}` has a prefix that kro reserves", entry.key);
                findings.push(RULE.error(definition.locate_key(entry), message));
            }
        }
    }
}

fn check_namespace(
    definition: &Definition,
    resource: &Resource,
    metadata: &Entry,
    crd_scope: Option<&str>,
) -> Option<Diagnostic> {
    let id = resource.id;

    if let Some(namespace) = metadata.value.entry("namespace") {
        if crd_scope != Some("Cluster") && !is_built_in(resource, CLUSTER_SCOPED_KINDS) {
            return None;
        }
        let message = format!("`{id}` is cluster-scoped, so it cannot have a namespace");
        return Some(RULE.error(definition.locate_key(namespace), message));
    }

    // An external reference with a selector needs no namespace.
    let has_selector = resource.is_external && resource.is_list;
    let is_namespaced = crd_scope == Some("Namespaced") || is_built_in(resource, NAMESPACED_KINDS);
    if !definition.is_cluster_scoped() || has_selector || !is_namespaced {
        return None;
    }
    let message = format!("`{id}` needs a namespace, because the instance is cluster-scoped");
    Some(RULE.error(definition.locate_key(metadata), message))
}

/// Returns whether a resource has one of `kinds`, in an API group of Kubernetes itself.
fn is_built_in(resource: &Resource, kinds: &str) -> bool {
    let Some(api_version) = resource.literal(&["apiVersion"]) else {
        return false;
    };
    let (group, _) = api_version.rsplit_once('/').unwrap_or_default();

    // The core group is empty, and older groups such as `apps` have no domain.
    let is_built_in_group = !group.contains('.')
        || (group.ends_with(".k8s.io")
            && group.matches('.').count() <= 3
            && !group.contains("x-k8s"));
    let kind = resource.literal(&["kind"]);
    is_built_in_group && kinds.split_whitespace().any(|known| Some(known) == kind)
}
