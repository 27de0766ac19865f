//! Recognizes KubeadmConfig, KubeadmControlPlane and their templates, and finds their parts.

use crate::capi::api::Version;
use crate::capi::api::tables::KINDS;

/// Returns the API version of an object of a kubeadm kind, or `None` for any other object.
pub fn version_of(api_version: &str, kind: &str) -> Option<Version> {
    let (group, version) = api_version.split_once('/')?;
    if !kind.starts_with("Kubeadm") || !KINDS.contains(&(kind, group)) {
        return None;
    }
    Version::from_name(version)
}

/// Returns the keys of the `spec` of an object, or of the `spec` that a template gives its objects.
pub fn spec_keys(kind: &str) -> &'static [&'static str] {
    if kind.ends_with("Template") {
        &["spec", "template", "spec"]
    } else {
        &["spec"]
    }
}

/// Returns the keys of the `KubeadmConfigSpec`, which configures the machines.
pub fn config_keys(kind: &str) -> &'static [&'static str] {
    if !is_control_plane(kind) {
        spec_keys(kind)
    } else if kind.ends_with("Template") {
        &["spec", "template", "spec", "kubeadmConfigSpec"]
    } else {
        &["spec", "kubeadmConfigSpec"]
    }
}

/// Whether the kind is KubeadmControlPlane or its template.
pub fn is_control_plane(kind: &str) -> bool {
    kind.starts_with("KubeadmControlPlane")
}
