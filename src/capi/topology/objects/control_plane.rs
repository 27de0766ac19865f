//! The fields of the control plane that the controller owns, and restores after the patches.

use super::builder::{Builder, reference_to, set_default};
use super::group_settings::{DELETION_TIMEOUTS, GroupSettings};
use crate::capi::api::{Version, conversion, kubeadm};
use crate::capi::model::{Class, TemplateRef};
use crate::capi::topology::metadata::Metadata;
use crate::capi::topology::naming;
use crate::value::{Map, Value};

/// A field of the control plane's `spec` that patches cannot change.
pub struct OwnedField {
    /// The path of the field, in the API version of the control plane.
    pub keys: Vec<&'static str>,
    /// The field's value, as far as it does not depend on the Cluster's name or version.
    value: Value,
}

/// The fields that the controller restores, given a Cluster's `topology.controlPlane`.
pub fn owned_fields(class: &Class, in_cluster: &Value) -> Vec<OwnedField> {
    let templates = &class.templates[class.places[Class::CONTROL_PLANE].templates.clone()];
    let Some(template) = templates.first() else {
        return Vec::new();
    };
    let machine_template = templates.get(1);
    let settings = GroupSettings {
        in_cluster,
        in_class: class.settings_of(Class::CONTROL_PLANE),
    };
    // A provider's CRD says which contract it follows. One that is on v1beta2 follows that one.
    let contract = Version::from_api_version(&template.api_version).unwrap_or(Version::V1beta1);
    let unpatched_spec = template
        .stored
        .as_ref()
        .and_then(|stored| stored.object.at(&["spec", "template", "spec"]));

    let mut fields = Vec::new();
    for (mut keys, mut value) in topology_fields(settings, machine_template, contract) {
        let is_machine_metadata = keys == ["machineTemplate", "metadata"];
        if contract == Version::V1beta1 {
            let (old_keys, change) = conversion::keys_in_v1beta1("KubeadmControlPlane", &keys);
            keys = old_keys;
            value = value.map(|value| conversion::value_to_v1beta1(value, change));
        }

        // A field that the topology does not set is restored if the unpatched template has it.
        value = value.or_else(|| unpatched_spec?.at(&keys).cloned());
        if value.is_none() && is_machine_metadata && machine_template.is_some() {
            value = Some(Map::new().into());
        }
        if let Some(value) = value {
            fields.push(OwnedField { keys, value });
        }
    }
    fields
}

/// The v1beta2 path of each field that the controller can own, with the topology's value for it.
fn topology_fields(
    settings: GroupSettings,
    machine_template: Option<&TemplateRef>,
    contract: Version,
) -> Vec<(Vec<&'static str>, Option<Value>)> {
    let in_cluster = settings.in_cluster;
    let mut fields = vec![
        (vec!["version"], Some(Value::Null)),
        (vec!["replicas"], in_cluster.get("replicas").cloned()),
        (
            vec!["rollout", "after"],
            in_cluster.at(&["rollout", "after"]).cloned(),
        ),
    ];
    if let Some(template) = machine_template {
        let keys = vec!["machineTemplate", "spec", "infrastructureRef"];
        fields.push((keys, Some(reference_to(template, contract))));
    }
    fields.push((vec!["machineTemplate", "metadata"], None));

    for key in ["readinessGates", "taints"] {
        fields.push((vec!["machineTemplate", "spec", key], settings.get(&[key])));
    }
    for timeout in DELETION_TIMEOUTS {
        let keys = vec!["machineTemplate", "spec", "deletion", timeout];
        fields.push((keys, settings.get(&["deletion", timeout])));
    }
    fields
}

/// Restores the owned fields in a patched control plane's `spec`, and applies the webhook's
/// defaults if it is a KubeadmControlPlane.
pub fn complete(builder: &Builder, spec: &mut Value, kubeadm_version: Option<Version>) {
    let cluster_name = builder.cluster.name();
    let in_cluster = builder.settings.in_cluster;

    for OwnedField { keys, mut value } in owned_fields(builder.class, in_cluster) {
        match keys[..] {
            ["version"] => value = builder.builtins.version.clone(),
            [.., "metadata"] => {
                value = Metadata::default()
                    .inherit(Some(&value))
                    .inherit(Some(&builder.place.metadata))
                    .inherit(in_cluster.get("metadata"))
                    .build(cluster_name);
            }
            [.., "infrastructureRef"] => {
                value.set_at(&["name"], naming::for_cluster(cluster_name));
                // Only a v1beta1 reference, which has an `apiVersion`, has a namespace.
                if value.get("apiVersion").is_some() {
                    value.set_at(&["namespace"], builder.namespace());
                }
            }
            _ => {}
        }
        spec.set_at(&keys, value);
    }

    if let Some(version) = kubeadm_version {
        kubeadm::default_control_plane(spec, version);
        set_default(spec, &["replicas"], Value::Int(1));
    }
}
