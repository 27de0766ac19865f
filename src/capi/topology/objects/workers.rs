//! Builds the MachineDeployment or MachinePool of a worker group.

use super::builder::{Builder, CORE_API_VERSION, reference_to, set_default, set_if_some};
use super::group_settings::DELETION_TIMEOUTS;
use crate::capi::api::Version;
use crate::capi::api::webhooks::{AUTOSCALER_MAX_SIZE, AUTOSCALER_MIN_SIZE};
use crate::capi::model::{PlaceKind, TemplateRole};
use crate::capi::topology::metadata::{CLUSTER_NAME_LABEL, OWNED_LABEL, group_label_key};
use crate::value::Value;

pub fn build(builder: &Builder) -> Value {
    let settings = builder.settings;
    let metadata = builder.builtin.get("metadata").cloned().unwrap_or_default();
    let replicas = match settings.in_cluster.get("replicas") {
        Some(replicas) => replicas.clone(),
        None => Value::Int(default_replicas(&metadata)),
    };

    let mut spec = Value::map([
        ("clusterName", builder.cluster.name().into()),
        ("replicas", replicas),
    ]);
    spec.set_at(&["template", "metadata"], metadata.clone());
    spec.set_at(&["template", "spec"], machine_spec(builder));
    set_if_some(
        &mut spec,
        &["failureDomains"],
        settings.get(&["failureDomains"]),
    );
    if builder.place.kind == PlaceKind::MachineDeployment {
        add_deployment_fields(builder, &mut spec);
    }

    let kind = builder.place.kind.title();
    builder.object(
        CORE_API_VERSION,
        kind,
        builder.group_object_name(),
        metadata,
        spec,
    )
}

/// The webhook defaults the replicas to the autoscaler's minimum size if it has both sizes, or else
/// to 1.
fn default_replicas(metadata: &Value) -> i64 {
    if metadata.at(&["annotations", AUTOSCALER_MAX_SIZE]).is_none() {
        return 1;
    }
    let min_size = metadata.at(&["annotations", AUTOSCALER_MIN_SIZE]);
    min_size
        .and_then(|size| size.as_str()?.parse().ok())
        .unwrap_or(1)
}

/// The spec of the group's Machines.
fn machine_spec(builder: &Builder) -> Value {
    let settings = builder.settings;
    let mut spec = Value::map([
        ("clusterName", builder.cluster.name().into()),
        ("version", builder.builtins.version.clone()),
    ]);
    set_if_some(
        &mut spec,
        &["bootstrap", "configRef"],
        reference(builder, TemplateRole::Bootstrap),
    );
    set_if_some(
        &mut spec,
        &["infrastructureRef"],
        reference(builder, TemplateRole::Infrastructure),
    );

    for key in [
        "minReadySeconds",
        "failureDomain",
        "readinessGates",
        "taints",
    ] {
        set_if_some(&mut spec, &[key], settings.get(&[key]));
    }
    for timeout in DELETION_TIMEOUTS {
        let keys = ["deletion", timeout];
        set_if_some(&mut spec, &keys, settings.get(&keys));
    }
    if builder.place.kind == PlaceKind::MachinePool {
        let keys = ["deletion", "nodeDeletionTimeoutSeconds"];
        set_default(&mut spec, &keys, Value::Int(10));
    }
    spec
}

/// The reference to the group's bootstrap or infrastructure object.
fn reference(builder: &Builder, part: TemplateRole) -> Option<Value> {
    let templates = &builder.class.templates[builder.place.templates.clone()];
    let template = templates.iter().find(|template| template.role == part)?;

    let mut reference = reference_to(template, Version::V1beta2);
    reference.set_at(&["kind"], builder.created_kind(template).into());
    reference.set_at(&["name"], builder.worker_template_name()?);
    Some(reference)
}

/// Adds the fields that a MachineDeployment has and a MachinePool does not.
fn add_deployment_fields(builder: &Builder, spec: &mut Value) {
    let settings = builder.settings;

    let mut labels = Value::map([
        (CLUSTER_NAME_LABEL, builder.cluster.name().into()),
        (OWNED_LABEL, "".into()),
    ]);
    if let Some(key) = group_label_key(builder.place.kind) {
        set_if_some(&mut labels, &[key], settings.name().map(Value::from));
    }
    spec.set_at(&["selector", "matchLabels"], labels);

    let deletion_order = settings.get(&["deletion", "order"]);
    set_if_some(spec, &["deletion", "order"], deletion_order);
    let max_in_flight = settings.get(&["healthCheck", "remediation", "maxInFlight"]);
    set_if_some(spec, &["remediation", "maxInFlight"], max_in_flight);

    let mut rollout = settings.get(&["rollout"]).unwrap_or_default();
    set_default(&mut rollout, &["strategy", "type"], "RollingUpdate".into());
    if rollout.at(&["strategy", "type"]).and_then(Value::as_str) == Some("RollingUpdate") {
        for (key, default) in [("maxSurge", 1), ("maxUnavailable", 0)] {
            let keys = ["strategy", "rollingUpdate", key];
            set_default(&mut rollout, &keys, Value::Int(default));
        }
    }
    spec.set_at(&["rollout"], rollout);
}
