//! What the KubeadmControlPlane webhook rejects in an update, although it would admit the new
//! object by itself (`ValidateUpdate` in `kubeadmcontrolplane.go`).

use super::storage::normal_form;
use crate::capi::api::names::parse_kubernetes_version;
use crate::capi::api::{Field, FieldError, Version};
use crate::value::{Path, TextMode, Value};

const KIND: &str = "KubeadmControlPlane";

/// The webhook lists the fields inside these sections as changeable, but not the sections.
const SECTIONS: [&str; 3] = [
    "clusterConfiguration",
    "initConfiguration",
    "joinConfiguration",
];

/// The fields of `clusterConfiguration` that the webhook does not list as changeable.
const IMMUTABLE_FIELDS: [&str; 3] = [
    "certificatesDir",
    "caCertificateValidityPeriodDays",
    "controlPlaneEndpoint",
];

/// With this annotation, the control plane leaves CoreDNS alone.
const SKIP_COREDNS: &str = "controlplane.cluster.x-k8s.io/skip-coredns";

/// Returns the errors for an update of a whole KubeadmControlPlane, in either API version.
///
/// Each message starts with a field, as a path below `kubeadmConfigSpec`.
pub fn validate_control_plane_update(old: &Value, new: &Value) -> Vec<FieldError> {
    let old = stored_form(old);
    let new = stored_form(new);
    let old_config = Field::without_path(&old, TextMode::Placeholders).at("spec.kubeadmConfigSpec");
    let new_config = Field::without_path(&new, TextMode::Placeholders).at("spec.kubeadmConfigSpec");

    let mut errors = Vec::new();
    for section in SECTIONS {
        if old_config.at(section).is_set() && !new_config.at(section).is_set() {
            errors.push(error(section, "cannot be removed as a whole"));
        }
    }

    for field in IMMUTABLE_FIELDS {
        let path = format!("clusterConfiguration.{field}");
        if old_config.at(&path).value != new_config.at(&path).value {
            errors.push(error(&path, "cannot change"));
        }
    }

    let external_etcd = "clusterConfiguration.etcd.external";
    if old_config.at(external_etcd).is_set() != new_config.at(external_etcd).is_set() {
        let predicate = "cannot change between local and external";
        errors.push(error("clusterConfiguration.etcd", predicate));
    }

    let dns_tag = "clusterConfiguration.dns.imageTag";
    if let Some(old_version) = coredns_version(&old_config.at(dns_tag))
        && let Some(new_version) = coredns_version(&new_config.at(dns_tag))
        && new_version < old_version
        && new.at(&["metadata", "annotations", SKIP_COREDNS]).is_none()
    {
        errors.push(error(dns_tag, "cannot go down to an older CoreDNS"));
    }
    errors
}

fn stored_form(object: &Value) -> Value {
    let api_version = object.get("apiVersion").and_then(Value::as_str);
    let version = api_version.and_then(Version::from_api_version);
    normal_form(KIND, object, version.unwrap_or(Version::V1beta2))
}

fn coredns_version(tag: &Field) -> Option<[u64; 3]> {
    let text = tag.value.as_str()?;
    if tag.text_mode.has_placeholder(text) {
        return None;
    }
    // An image tag cannot have a `+`, so it has `_` before its build suffix.
    parse_kubernetes_version(&text.replace('_', "+"))
}

fn error(path: &str, predicate: &str) -> FieldError {
    let keys = ["spec", "kubeadmConfigSpec"]
        .into_iter()
        .chain(path.split('.'));
    FieldError {
        path: Path::from_keys(keys),
        message: format!("`{path}` {predicate}"),
    }
}
