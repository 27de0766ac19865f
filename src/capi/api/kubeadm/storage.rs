//! How an object of a kubeadm kind changes when the API server stores it.
//!
//! Objects are stored as v1beta2. One that is written or read as v1beta1 passes through Go's types
//! on the way, which drop empty values and add some empty sections. Patches apply to that changed
//! object, so the parent of a patch's path can exist in the file and not on the server, or the
//! other way round.

use super::kinds::{config_keys, is_control_plane, spec_keys};
use crate::capi::api::{Version, conversion};
use crate::value::{Map, Value};

/// The sections that v1beta1 always prints if their parent exists. Paths are relative to the
/// `KubeadmConfigSpec`.
const ALWAYS_PRINTED: [&[&str]; 11] = [
    &["clusterConfiguration", "apiServer"],
    &["clusterConfiguration", "controllerManager"],
    &["clusterConfiguration", "dns"],
    &["clusterConfiguration", "etcd"],
    &["clusterConfiguration", "networking"],
    &["clusterConfiguration", "scheduler"],
    &["initConfiguration", "localAPIEndpoint"],
    &["initConfiguration", "nodeRegistration"],
    &["joinConfiguration", "discovery"],
    &["joinConfiguration", "nodeRegistration"],
    &["joinConfiguration", "controlPlane", "localAPIEndpoint"],
];

/// The fields whose keys are the user's own. Go keeps their empty values.
const USER_MAPS: [&str; 6] = [
    "labels",
    "annotations",
    "featureGates",
    "config",
    "extraArgs",
    "kubeletExtraArgs",
];

/// The booleans that Go omits when they are false.
const OMITTED_WHEN_FALSE: [&str; 6] = [
    "append",
    "readOnly",
    "strict",
    "unsafeSkipCAVerification",
    "insecureSkipTLSVerify",
    "provideClusterInfo",
];

/// Returns what a client gets when it asks for an object in version `read`, after the object was
/// applied in version `written`.
pub fn after_storage(kind: &str, object: &Value, written: Version, read: Version) -> Value {
    let mut object = object.clone();
    if written == Version::V1beta1 {
        write_from_v1beta1(kind, &mut object);
    }
    if written == Version::V1beta1 || read == Version::V1beta1 {
        omit_empty_from_spec(&mut object);
    }
    if read == Version::V1beta1 {
        read_as_v1beta1(kind, &mut object);
    }
    object
}

fn write_from_v1beta1(kind: &str, object: &mut Value) {
    if is_control_plane(kind) {
        let strategy_keys = [spec_keys(kind), &["rolloutStrategy"]].concat();
        if object.at(&strategy_keys).is_none() {
            let default = Value::map([
                ("type", "RollingUpdate".into()),
                ("rollingUpdate", Value::map([("maxSurge", Value::Int(1))])),
            ]);
            object.set_at(&strategy_keys, default);
        }
    }

    conversion::convert(kind, object, Version::V1beta2);

    // The one `timeoutForControlPlane` of v1beta1 becomes two fields. Conversion sets the first.
    let timeout_keys = |section| {
        let timeout = "controlPlaneComponentHealthCheckSeconds";
        [config_keys(kind), &[section, "timeouts", timeout]].concat()
    };
    if let Some(seconds) = object.at(&timeout_keys("initConfiguration")).cloned() {
        object.set_at(&timeout_keys("joinConfiguration"), seconds);
    }
}

fn read_as_v1beta1(kind: &str, object: &mut Value) {
    let config = config_keys(kind);
    conversion::convert(kind, object, Version::V1beta1);

    // v1beta1 has no field for the timeouts that conversion leaves behind.
    for section in ["initConfiguration", "joinConfiguration"] {
        object.take_at(&[config, &[section, "timeouts"]].concat());
    }
    omit_empty_from_spec(object);

    if object.at(config).is_none() {
        object.set_at(config, Map::new().into());
    }
    add_empty_section(object, &["spec", "template", "metadata"]);
    add_empty_section(
        object,
        &[spec_keys(kind), &["machineTemplate", "metadata"]].concat(),
    );
    for section in ALWAYS_PRINTED {
        add_empty_section(object, &[config, section].concat());
    }
}

/// Adds an empty object at `keys`, if nothing is there and the parent is an object.
fn add_empty_section(object: &mut Value, keys: &[&str]) {
    if let Some((name, parent_keys)) = keys.split_last()
        && let Some(parent) = object.at(parent_keys)
        && parent.as_map().is_some()
        && parent.get(name).is_none()
    {
        object.set_at(keys, Map::new().into());
    }
}

/// Removes from `spec` what Go omits when it prints one.
fn omit_empty_from_spec(object: &mut Value) {
    if let Some(map) = object.as_map_mut()
        && let Some(spec) = map.get_mut("spec")
    {
        omit_empty(spec, "spec");
    }
}

/// `name` is the key under which `value` stands, or empty for an item of a list.
fn omit_empty(value: &mut Value, name: &str) {
    // Look first, because writing to a shared map copies it.
    if !has_omitted_field(value, name) {
        return;
    }

    if let Some(items) = value.as_list_mut() {
        for item in items {
            omit_empty(item, "");
        }
    } else if let Some(map) = value.as_map_mut() {
        map.retain(|key, field| {
            omit_empty(field, key);
            is_printed(name, key, field)
        });
    }
}

fn has_omitted_field(value: &Value, name: &str) -> bool {
    match value {
        Value::List(_) | Value::Map(_) if USER_MAPS.contains(&name) => false,
        Value::List(items) => items.iter().any(|item| has_omitted_field(item, "")),
        Value::Map(map) => map
            .iter()
            .any(|(key, field)| !is_printed(name, key, field) || has_omitted_field(field, key)),
        _ => false,
    }
}

fn is_printed(parent_key: &str, key: &str, value: &Value) -> bool {
    match (key, value) {
        // Here an empty list means "no taints", and an absent one means the default taints.
        ("taints", Value::List(_)) if parent_key == "nodeRegistration" => true,
        // Even when empty, this makes the node join the control plane.
        ("controlPlane", Value::Map(_)) => true,
        (_, Value::Bool(false)) => !OMITTED_WHEN_FALSE.contains(&key),
        (_, Value::Int(0)) => key != "bindPort" && !key.ends_with("Days"),
        _ => value.is_truthy(),
    }
}

/// Fills in the rollout strategy, as the KubeadmControlPlane webhook does before the schema is
/// checked.
pub fn default_control_plane(spec: &mut Value, version: Version) {
    let strategy: &[&str] = match version {
        Version::V1beta1 => &["rolloutStrategy"],
        Version::V1beta2 => &["rollout", "strategy"],
    };
    let type_keys = [strategy, &["type"]].concat();
    let surge_keys = [strategy, &["rollingUpdate", "maxSurge"]].concat();

    // Setting a default would overwrite a parent of the wrong type, and hide that error.
    for depth in 0..surge_keys.len() {
        if let Some(parent) = spec.at(&surge_keys[..depth])
            && parent.as_map().is_none()
        {
            return;
        }
    }

    if !spec.at(&type_keys).is_some_and(Value::is_truthy) {
        spec.set_at(&type_keys, "RollingUpdate".into());
    }
    if spec.at(&surge_keys).is_none() {
        spec.set_at(&surge_keys, Value::Int(1));
    }
}

/// Returns a form in which two objects are equal if the controllers treat them as the same.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub fn normal_form(kind: &str, object: &Value, version: Version) -> Value {
    let mut object = after_storage(kind, object, version, Version::V1beta2);
    omit_empty_from_spec(&mut object);
    object
}
