//! Builds the MachineHealthCheck of a machine group.

use super::builder::{Builder, CORE_API_VERSION, set_default};
use super::group_settings::GroupSettings;
use crate::capi::api::webhooks;
use crate::capi::model::PlaceKind;
use crate::capi::topology::metadata::{Metadata, OWNED_LABEL, group_label_key};
use crate::value::Value;

/// The label that all Machines of the control plane have.
const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";

/// The webhook's default for `nodeStartupTimeoutSeconds`.
const DEFAULT_STARTUP_TIMEOUT: i64 = 600;

/// Returns `None` if the group has no Machines, or its health check is undefined or disabled.
pub fn build(builder: &Builder) -> Option<Value> {
    let GroupSettings {
        in_cluster,
        in_class,
    } = builder.settings;
    let kind = builder.place.kind;
    let has_machines =
        kind != PlaceKind::ControlPlane || in_class.get("machineInfrastructure").is_some();
    let is_disabled = in_cluster.at(&["healthCheck", "enabled"]) == Some(&Value::Bool(false));
    if !has_machines || is_disabled {
        return None;
    }

    // A health check in the Cluster replaces the class's as a whole.
    let mut spec = defined_health_check(in_cluster)
        .or_else(|| defined_health_check(in_class))?
        .clone();
    spec.take_at(&["enabled"]);
    // This field goes into the MachineDeployment instead.
    spec.take_at(&["remediation", "maxInFlight"]);
    if spec
        .get("remediation")
        .is_some_and(|rest| !rest.is_truthy())
    {
        spec.take_at(&["remediation"]);
    }
    set_default(
        &mut spec,
        &["checks", "nodeStartupTimeoutSeconds"],
        Value::Int(DEFAULT_STARTUP_TIMEOUT),
    );
    spec.set_at(&["clusterName"], builder.cluster.name().into());

    let (key, value) = match (group_label_key(kind), builder.settings.name()) {
        (Some(key), Some(group_name)) => (key, group_name),
        _ => (CONTROL_PLANE_LABEL, ""),
    };
    let labels = Value::map([(key, value.into()), (OWNED_LABEL, "".into())]);
    spec.set_at(&["selector", "matchLabels"], labels);

    let name = builder.group_object_name();
    let metadata = Metadata::default().build(builder.cluster.name());
    Some(builder.object(CORE_API_VERSION, "MachineHealthCheck", name, metadata, spec))
}

fn defined_health_check(settings: &Value) -> Option<&Value> {
    settings
        .get("healthCheck")
        .filter(|health_check| webhooks::defines_health_check(health_check))
}
