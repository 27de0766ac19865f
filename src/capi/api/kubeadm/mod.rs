//! How the server stores the kubeadm kinds, and what their webhooks refuse.

mod storage;
mod webhook;

pub use storage::{default_control_plane, normal_form, stored};
pub use webhook::objections;

use super::Version;

/// The version of an object of a kubeadm kind, and `None` for any other.
pub fn version_of(api_version: &str, kind: &str) -> Option<Version> {
    let is_ours = kind.starts_with("Kubeadm")
        && super::tables::KINDS.contains(&(kind, api_version.split('/').next()?));
    Version::of(api_version).filter(|_| is_ours)
}

/// The keys that lead to the part of the `spec` that is the kind's own.
pub fn spec_of(kind: &str) -> &'static [&'static str] {
    if kind.ends_with("Template") {
        &["spec", "template", "spec"]
    } else {
        &["spec"]
    }
}

/// The keys that lead to the configuration of the machines.
pub fn config_of(kind: &str) -> &'static [&'static str] {
    match (is_control_plane(kind), kind.ends_with("Template")) {
        (true, true) => &["spec", "template", "spec", "kubeadmConfigSpec"],
        (true, false) => &["spec", "kubeadmConfigSpec"],
        (false, _) => spec_of(kind),
    }
}

pub fn is_control_plane(kind: &str) -> bool {
    kind.starts_with("KubeadmControlPlane")
}
