//! The checks on a machine group that the ClusterClass and Cluster webhooks have in common.
//!
//! A machine group is the control plane, a MachineDeployment or a MachinePool.

use crate::capi::api::names::check_metadata;
use crate::capi::api::{Field, FieldError};
use crate::value::Value;

pub const HEALTH_CHECK_NEEDS_MACHINES: &str =
    "a control plane health check requires `machineInfrastructure` in the class";

/// The annotation with the smallest size to which the cluster autoscaler scales a group.
pub const AUTOSCALER_MIN_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";

/// The annotation with the largest size to which the cluster autoscaler scales a group.
pub const AUTOSCALER_MAX_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

const MIN_NODE_STARTUP_SECONDS: f64 = 30.0;

/// The three kinds of machine group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GroupKind {
    ControlPlane,
    MachineDeployment,
    MachinePool,
}

/// Returns the control plane and then the workers, from a class's `spec` or a Cluster's `topology`.
pub fn machine_groups<'a>(parent: &Field<'a>) -> Vec<Field<'a>> {
    let mut groups = vec![parent.at("controlPlane")];
    groups.extend(parent.at("workers.machineDeployments").items());
    groups.extend(parent.at("workers.machinePools").items());
    groups
}

/// Whether a `healthCheck` defines a MachineHealthCheck. `enabled` alone does not.
pub fn defines_health_check(health_check: &Value) -> bool {
    let is_set = |keys: &[&str]| health_check.at(keys).is_some_and(Value::is_truthy);
    let may_be_placeholder = health_check.as_str().is_some();

    may_be_placeholder || is_set(&["checks"]) || is_set(&["remediation"])
}

pub fn check_group(group: &Field, errors: &mut Vec<FieldError>) {
    check_metadata(&group.at("metadata"), errors);
    check_taints(&group.at("taints"), errors);

    if group.value.get("healthCheck").is_some() {
        check_health_check(&group.at("healthCheck"), errors);
    }
    if group.value.get("rollout").is_some() {
        check_rolling_update(&group.at("rollout.strategy.rollingUpdate"), errors);
    }
}

fn check_health_check(health_check: &Field, errors: &mut Vec<FieldError>) {
    let startup_timeout = health_check.at("checks.nodeStartupTimeoutSeconds");
    if let Some(seconds) = startup_timeout.number()
        && seconds != 0.0
        && seconds < MIN_NODE_STARTUP_SECONDS
    {
        let message = "the node startup timeout must be at least 30 seconds, or 0 to disable it";
        errors.push(startup_timeout.error(message));
    }

    let max_unhealthy = health_check.at("remediation.triggerIf.unhealthyLessThanOrEqualTo");
    check_count_or_percentage(&max_unhealthy, errors);
    check_count_or_percentage(&health_check.at("remediation.maxInFlight"), errors);
}

fn check_rolling_update(rolling_update: &Field, errors: &mut Vec<FieldError>) {
    let surge = rolling_update.at("maxSurge");
    let unavailable = rolling_update.at("maxUnavailable");
    check_count_or_percentage(&surge, errors);
    check_count_or_percentage(&unavailable, errors);

    let is_zero = |field: &Field| field.number().is_some_and(|count| count as i64 == 0);
    if is_zero(&surge) && is_zero(&unavailable) {
        errors.push(surge.error("`maxSurge` and `maxUnavailable` cannot both be 0"));
    }
}

/// Checks an `IntOrString` that gives a number of machines, or a percentage of them.
fn check_count_or_percentage(field: &Field, errors: &mut Vec<FieldError>) {
    if field.value.as_str() == Some("")
        || field.known_text().is_some_and(|text| !is_percentage(text))
    {
        errors.push(field.error(format!(
            "{} is neither an unquoted number nor a percentage such as `20%`",
            field.value.to_short_json()
        )));
    } else if let Some(count) = field.number()
        && count.abs() > f64::from(i32::MAX)
    {
        errors.push(field.error("this number does not fit in a 32-bit integer"));
    }
}

fn is_percentage(text: &str) -> bool {
    text.strip_suffix('%')
        .is_some_and(|number| number.parse::<i64>().is_ok())
}

/// Checks that no taint in a list is one that Kubernetes or Cluster API manages.
pub fn check_taints(taints: &Field, errors: &mut Vec<FieldError>) {
    for taint in taints.items() {
        let key = taint.at("key");
        if let Some(text) = key.known_text()
            && is_reserved_taint(text)
        {
            errors.push(key.error(format!("the taint `{text}` is reserved")));
        }
    }
}

fn is_reserved_taint(key: &str) -> bool {
    match key {
        "node.kubernetes.io/out-of-service" => false,
        "node.cluster.x-k8s.io/uninitialized"
        | "node.cluster.x-k8s.io/outdated-revision"
        | "node-role.kubernetes.io/master" => true,
        _ => {
            key.starts_with("node.kubernetes.io/")
                || key.starts_with("node.cloudprovider.kubernetes.io/")
        }
    }
}
