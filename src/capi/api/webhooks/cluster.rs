//! The checks of the Cluster webhook (`internal/webhooks/cluster.go`).

use std::net::IpAddr;

use super::group::{
    AUTOSCALER_MAX_SIZE, AUTOSCALER_MIN_SIZE, GroupKind, HEALTH_CHECK_NEEDS_MACHINES, check_group,
    defines_health_check, machine_groups,
};
use crate::capi::api::names::check_object;
use crate::capi::api::{Field, FieldError};
use crate::value::Value;

const MAX_CLUSTER_NAME_LENGTH: usize = 63;

const UPGRADE_CONCURRENCY: &str = "topology.cluster.x-k8s.io/upgrade-concurrency";

/// Either annotation hands the number of replicas to the cluster autoscaler.
const AUTOSCALER_ANNOTATIONS: [&str; 2] = [AUTOSCALER_MIN_SIZE, AUTOSCALER_MAX_SIZE];

/// Returns the errors that the webhook reports for a Cluster without looking at its class.
pub fn validate_cluster(cluster: Field) -> Vec<FieldError> {
    let mut errors = Vec::new();
    let spec = cluster.at("spec");
    let topology = spec.at("topology");

    check_object(&cluster, &mut errors);
    let name = cluster.at("metadata.name");
    if name
        .known_text()
        .is_some_and(|text| text.len() > MAX_CLUSTER_NAME_LENGTH)
    {
        errors.push(name.error(
            "a Cluster's name is used as a label value, so it must be at most 63 characters",
        ));
    }

    check_spec_is_not_empty(&spec, &mut errors);
    check_cidr_blocks(&spec.at("clusterNetwork.pods.cidrBlocks"), &mut errors);
    check_cidr_blocks(&spec.at("clusterNetwork.services.cidrBlocks"), &mut errors);
    if topology.is_set() {
        check_upgrade_concurrency(&cluster, &mut errors);
    }

    for group in topology.at("workers.machineDeployments").items() {
        check_autoscaled_replicas(&group, group.value, "its annotations", &mut errors);
    }
    for group in machine_groups(&topology) {
        check_group(&group, &mut errors);
    }
    errors
}

fn check_spec_is_not_empty(spec: &Field, errors: &mut Vec<FieldError>) {
    let is_set = |key| spec.value.get(key).is_some_and(Value::is_truthy);
    let may_be_placeholder = spec.value.as_str().is_some();
    if may_be_placeholder
        || is_set("topology")
        || is_set("controlPlaneRef")
        || is_set("infrastructureRef")
    {
        return;
    }
    let message = "a Cluster must set `topology`, `controlPlaneRef` or `infrastructureRef`";
    errors.push(spec.error(message));
}

fn check_cidr_blocks(blocks: &Field, errors: &mut Vec<FieldError>) {
    for block in blocks.items() {
        if let Some(text) = block.known_text()
            && !is_cidr(text)
        {
            errors.push(block.error(format!("`{text}` is not a CIDR such as `10.0.0.0/16`")));
        }
    }
}

fn is_cidr(text: &str) -> bool {
    let Some((address, prefix_length)) = text.split_once('/') else {
        return false;
    };
    // Rust's number parser accepts a plus sign, and Go's CIDR parser does not.
    if prefix_length.starts_with('+') {
        return false;
    }

    let max_length = match address.parse() {
        Ok(IpAddr::V4(_)) => 32,
        Ok(IpAddr::V6(_)) => 128,
        Err(_) => return false,
    };
    prefix_length
        .parse::<u8>()
        .is_ok_and(|length| length <= max_length)
}

fn check_upgrade_concurrency(cluster: &Field, errors: &mut Vec<FieldError>) {
    let annotation = cluster.at_keys(&["metadata", "annotations", UPGRADE_CONCURRENCY]);
    let Some(text) = annotation.known_text() else {
        return;
    };
    if !text.parse::<i64>().is_ok_and(|count| count >= 1) {
        let message = "the upgrade concurrency must be an integer of at least 1";
        errors.push(annotation.error(message));
    }
}

/// Returns the errors that the webhook finds by comparing a machine group of a Cluster with
/// `in_class`, the entry that the class has for that group.
pub fn validate_group_against_class(
    group: &Field,
    in_class: &Value,
    kind: GroupKind,
) -> Vec<FieldError> {
    let mut errors = Vec::new();
    if kind == GroupKind::MachineDeployment {
        check_autoscaled_replicas(group, in_class, "the annotations of its class", &mut errors);
    }

    let health_check = group.at("healthCheck");
    if !health_check.is_set() {
        return errors;
    }

    let cluster_defines_it = defines_health_check(health_check.value);
    if kind == GroupKind::ControlPlane
        && cluster_defines_it
        && in_class.get("machineInfrastructure").is_none()
    {
        errors.push(health_check.error(HEALTH_CHECK_NEEDS_MACHINES));
    }

    let enabled = health_check.at("enabled");
    let class_defines_it = in_class
        .get("healthCheck")
        .is_some_and(defines_health_check);
    if *enabled.value == Value::Bool(true) && !cluster_defines_it && !class_defines_it {
        errors.push(enabled.error(
            "this health check is enabled, but neither the Cluster nor its class defines it",
        ));
    }
    errors
}

/// Checks that a group does not set `replicas` while `annotated` has an autoscaler annotation.
/// `description` names those annotations in the message.
fn check_autoscaled_replicas(
    group: &Field,
    annotated: &Value,
    description: &str,
    errors: &mut Vec<FieldError>,
) {
    let Some(annotations) = annotated.at(&["metadata", "annotations"]) else {
        return;
    };
    let is_autoscaled = AUTOSCALER_ANNOTATIONS
        .iter()
        .any(|key| annotations.get(key).is_some());

    let replicas = group.at("replicas");
    if is_autoscaled && replicas.number().is_some() {
        errors.push(replicas.error(format!(
            "a MachineDeployment cannot set `replicas` when {description} enable autoscaling"
        )));
    }
}
