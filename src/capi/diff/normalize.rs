//! Removes from objects the differences that make no difference to the controllers.

use crate::capi::api::kubeadm;
use crate::value::{Map, Value};

/// The fields that only say which template an object came from, and in which version.
const ORIGIN_FIELDS: [&[&str]; 5] = [
    &["apiVersion"],
    &["metadata", "name"],
    &["metadata", "namespace"],
    &[
        "metadata",
        "annotations",
        "cluster.x-k8s.io/cloned-from-name",
    ],
    &["spec", "machineTemplate", "infrastructureRef", "apiVersion"],
];

/// The kind, `spec`, labels and annotations of an object. A kubeadm kind is converted to v1beta2.
pub fn comparable(object: &Value) -> Value {
    let kind = string_field(object, "kind");
    let mut object = match kubeadm::version_of(string_field(object, "apiVersion"), kind) {
        Some(version) => kubeadm::normal_form(kind, object, version),
        None => object.clone(),
    };
    for keys in ORIGIN_FIELDS {
        object.take_at(keys);
    }
    object
}

/// Adds the defaults that earlier releases wrote into a kubeadm configuration. The controllers add
/// them to both sides before they compare.
pub fn with_kubeadm_defaults(config: Option<&Value>) -> Value {
    let mut config = config.cloned().unwrap_or_else(|| Map::new().into());
    let mut set_default = |keys: &[&str], default: &str| {
        if config.at(keys).is_none() {
            config.set_at(keys, default.into());
        }
    };

    set_default(&["format"], "cloud-config");
    for section in ["initConfiguration", "joinConfiguration"] {
        let keys = [section, "nodeRegistration", "imagePullPolicy"];
        set_default(&keys, "IfNotPresent");
    }
    config
}

/// A top-level string of an object. It is empty if the object lacks it.
pub fn string_field<'a>(object: &'a Value, key: &str) -> &'a str {
    object.get(key).and_then(Value::as_str).unwrap_or_default()
}

pub fn api_group(api_version: &str) -> &str {
    api_version.split('/').next().unwrap_or_default()
}
