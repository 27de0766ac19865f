//! What we know of API groups and kinds without a CRD among the inputs.

use crate::input::{Document, Index};

/// The API group of XRDs, Compositions and the cluster-scoped EnvironmentConfig.
pub const GROUP: &str = "apiextensions.crossplane.io";
/// The API group of the EnvironmentConfig that lives in a namespace.
pub const NAMESPACED_CONFIG_GROUP: &str = "environmentconfigs.crossplane.io";

pub const COMPOSITION: &str = "Composition";
pub const XRD: &str = "CompositeResourceDefinition";
pub const ENVIRONMENT_CONFIG: &str = "EnvironmentConfig";

/// Returns the inputs that have this kind in [`GROUP`].
pub fn documents_of_kind<'a>(index: &'a Index, kind: &str) -> Vec<&'a Document> {
    let documents = index.documents.iter();
    documents
        .filter(|document| document.kind() == kind && document.group() == GROUP)
        .collect()
}

/// Returns the group and the version of an `apiVersion`. The core group is empty.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

pub fn group_of(api_version: &str) -> &str {
    let (group, _) = split_api_version(api_version);
    group
}

/// Returns the cluster-scoped kinds in an API group of Kubernetes or of Crossplane itself.
pub fn cluster_scoped_kinds(group: &str) -> &'static [&'static str] {
    match group {
        "" => &["Namespace", "Node", "PersistentVolume"],
        "admissionregistration.k8s.io" => &[
            "MutatingAdmissionPolicy",
            "MutatingAdmissionPolicyBinding",
            "MutatingWebhookConfiguration",
            "ValidatingAdmissionPolicy",
            "ValidatingAdmissionPolicyBinding",
            "ValidatingWebhookConfiguration",
        ],
        "apiextensions.k8s.io" => &["CustomResourceDefinition"],
        "apiregistration.k8s.io" => &["APIService"],
        "certificates.k8s.io" => &["CertificateSigningRequest", "ClusterTrustBundle"],
        "flowcontrol.apiserver.k8s.io" => &["FlowSchema", "PriorityLevelConfiguration"],
        "networking.k8s.io" => &["IPAddress", "IngressClass", "ServiceCIDR"],
        "node.k8s.io" => &["RuntimeClass"],
        "rbac.authorization.k8s.io" => &["ClusterRole", "ClusterRoleBinding"],
        "resource.k8s.io" => &["DeviceClass", "ResourceSlice"],
        "scheduling.k8s.io" => &["PriorityClass"],
        "storage.k8s.io" => &[
            "CSIDriver",
            "CSINode",
            "StorageClass",
            "VolumeAttachment",
            "VolumeAttributesClass",
        ],
        GROUP => &[
            XRD,
            COMPOSITION,
            "CompositionRevision",
            ENVIRONMENT_CONFIG,
            "Usage",
        ],
        "pkg.crossplane.io" => &[
            "Configuration",
            "DeploymentRuntimeConfig",
            "Function",
            "ImageConfig",
            "Provider",
        ],
        "protection.crossplane.io" => &["ClusterUsage"],
        _ => &[],
    }
}
