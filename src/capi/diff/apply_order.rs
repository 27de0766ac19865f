//! Finds a change to a class and its Cluster that cannot be applied in either order.
//!
//! The webhook of ClusterClass looks at the Clusters that use the class, and the webhook of Cluster
//! looks at the class. If each needs the other to be updated first, neither is ever updated.

use super::group::{AUTOSCALER_MAX_SIZE, AUTOSCALER_MIN_SIZE, Group, annotation_of};
use super::result::Notice;
use super::sides::Sides;
use super::state::{Reconciled, version_of};
use super::upgrade;
use crate::capi::api::webhooks::defines_health_check;
use crate::capi::model::{Class, Cluster, PlaceKind};
use crate::capi::reconcile::{Reconciler, Verdict};
use crate::capi::usage::AnalyzedClass;
use crate::value::{Value, placeholder};

/// Both sides must be valid by themselves. `old_reconciler` is the one that has `old_class`.
pub fn error<'a>(
    reconciled: Sides<Reconciled>,
    old_class: &'a AnalyzedClass,
    old_reconciler: &mut Reconciler<'a>,
) -> Option<Notice> {
    let clusters = reconciled.map(|side| side.cluster);
    let topologies = clusters.map(|cluster| cluster.validated().v1beta2.at(&["spec", "topology"]));
    // A Cluster that moves to another class does not hold up that class.
    let references = clusters.map(|cluster| (cluster.class_name, cluster.class_namespace));
    if !topologies.differ() || references.differ() {
        return None;
    }

    let obstacle = obstacle_to_class(clusters.old, reconciled.new.class()?)?;
    let verdict = old_reconciler
        .reconcile_with_class(old_class, clusters.new)
        .verdict;
    if verdict != Verdict::Rejected && upgrade::error(clusters, Some(&old_class.class)).is_none() {
        return None;
    }

    let message = format!(
        "this change cannot be applied in any order: the old class rejects the new Cluster, and \
         the new class is rejected while {obstacle}; split the change into two steps"
    );
    let location = clusters.new.document.locate(clusters.new.class_span);
    Some(Notice::breaking(location, message))
}

/// Why the webhook rejects an update to `class` while this Cluster uses it.
///
/// It also rejects the removal of a worker class that is in use, which breaks in any case. It does
/// not look at the Cluster's variables.
fn obstacle_to_class(cluster: &Cluster, class: &Class) -> Option<String> {
    if let Some(version) = version_of(cluster)
        && let Some(listed) = upgrade::listed_versions(class)
        && !listed.is_empty()
        && !placeholder::occurs_in(version)
        && !listed.contains(&format!("v{version}").into())
    {
        return Some(format!(
            "the Cluster has version `v{version}`, which is not in `kubernetesVersions`"
        ));
    }

    for group in Group::all(cluster, Some(class)) {
        let title = group.written.title();
        if needs_health_check(&group) {
            return Some(format!(
                "{title} enables a health check that the class drops"
            ));
        }
        if has_replicas_despite_autoscaler(&group) {
            return Some(format!(
                "{title} sets `replicas` and the class autoscales it"
            ));
        }
    }
    None
}

fn needs_health_check(group: &Group) -> bool {
    let is_defined_in = |settings: &Value| {
        let health_check = settings.get("healthCheck");
        health_check.is_some_and(defines_health_check)
    };
    group.in_cluster.at(&["healthCheck", "enabled"]) == Some(&Value::Bool(true))
        && !is_defined_in(group.in_cluster)
        && !is_defined_in(group.in_class)
}

fn has_replicas_despite_autoscaler(group: &Group) -> bool {
    let is_in_class = |key| annotation_of(group.in_class, key).is_some();
    group.written.kind == PlaceKind::MachineDeployment
        && group.in_cluster.get("replicas").is_some()
        && (is_in_class(AUTOSCALER_MIN_SIZE) || is_in_class(AUTOSCALER_MAX_SIZE))
}
