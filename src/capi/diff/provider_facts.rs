//! What the webhooks and controllers of the common providers do with an update.
//!
//! A CRD does not tell, so these facts were read from each provider's source. They apply whether or
//! not the CRD is among the inputs. A change that a webhook rejects only in some states of the
//! running Cluster is left out, because a false error is worse than a missed one.

use super::field_rules::Check::{
    Always, IfBothSet, InAnyOrder, Never, OnceSet, ToOrFrom, UnlessSibling, WithDefault,
};
use super::field_rules::FieldRule;

const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
const VMWARE: &str = "vmware.infrastructure.cluster.x-k8s.io";
const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io";
const BOOTSTRAP: &str = "bootstrap.cluster.x-k8s.io";

/// What a control plane runs on.
#[derive(Clone, Copy)]
pub enum ControlPlane {
    /// Pods or a cloud service, so that it has no machines to replace.
    Hosted,
    /// Machines, which are replaced when the version, their template or these fields change.
    RollsFor(&'static [FieldRule]),
}

/// Returns `None` for a kind that is not known.
pub fn control_plane(api_version: &str, kind: &str) -> Option<ControlPlane> {
    let (group, _) = api_version.split_once('/')?;
    let behavior = match (group, kind) {
        (
            CONTROL_PLANE,
            "AWSManagedControlPlane" | "K0smotronControlPlane" | "KamajiControlPlane",
        ) => ControlPlane::Hosted,
        (
            INFRASTRUCTURE,
            "AzureASOManagedControlPlane"
            | "AzureManagedControlPlane"
            | "GCPManagedControlPlane"
            | "OCIManagedControlPlane",
        ) => ControlPlane::Hosted,
        // k3s v0.3.1, `pkg/machinefilters/machine_filters.go`.
        (CONTROL_PLANE, "KThreesControlPlane") => {
            ControlPlane::RollsFor(&[("kthreesConfigSpec", Always)])
        }
        (CONTROL_PLANE, "RKE2ControlPlane") => ControlPlane::RollsFor(RKE2_MACHINES),
        // Talos v0.5.12, `controllers/controlplane.go`.
        (CONTROL_PLANE, "TalosControlPlane") => {
            ControlPlane::RollsFor(&[("controlPlaneConfig.controlplane", Always)])
        }
        _ => return None,
    };
    Some(behavior)
}

/// The fields that an update cannot change. Their paths start at `spec`, or for a template at
/// `spec.template.spec`.
pub fn immutable_fields(api_version: &str, kind: &str) -> &'static [FieldRule] {
    let (group, version) = api_version.split_once('/').unwrap_or_default();
    match (group, kind) {
        (INFRASTRUCTURE, "AWSCluster") => AWS_CLUSTER,
        (INFRASTRUCTURE, "AWSClusterTemplate") => AWS_CLUSTER_TEMPLATE,
        (INFRASTRUCTURE, "AWSMachineTemplate") => AWS_MACHINE_TEMPLATE,
        (CONTROL_PLANE, "AWSManagedControlPlane") => EKS_CONTROL_PLANE,
        (INFRASTRUCTURE, "AzureCluster") => AZURE_CLUSTER,
        (INFRASTRUCTURE, "AzureClusterTemplate") => AZURE_CLUSTER_TEMPLATE,
        (INFRASTRUCTURE, "AzureMachineTemplate") => AZURE_MACHINE_TEMPLATE,
        (INFRASTRUCTURE, "AzureManagedControlPlane") => AKS_CONTROL_PLANE,
        (INFRASTRUCTURE, "GCPCluster") => GCP_CLUSTER,
        (INFRASTRUCTURE, "HetznerCluster") => HETZNER_CLUSTER,
        (INFRASTRUCTURE, "OpenStackCluster") => OPENSTACK_CLUSTER,
        (VMWARE, "VSphereCluster") => &[("network.nsxVPC.createSubnetSet", Always)],
        (CONTROL_PLANE, "KamajiControlPlane" | "KamajiControlPlaneTemplate") => KAMAJI,
        (CONTROL_PLANE, "RKE2ControlPlane" | "RKE2ControlPlaneTemplate") => {
            &[("registrationMethod", OnceSet)]
        }

        (
            INFRASTRUCTURE,
            "DockerClusterTemplate"
            | "DockerMachineTemplate"
            | "GCPClusterTemplate"
            | "GCPMachineTemplate"
            | "HCloudMachineTemplate"
            | "HetznerClusterTemplate"
            | "KubevirtClusterTemplate"
            | "OpenStackClusterTemplate"
            | "OpenStackMachineTemplate"
            | "VSphereClusterTemplate"
            | "VSphereMachineTemplate",
        )
        | (VMWARE, "VSphereMachineTemplate")
        | (BOOTSTRAP, "TalosConfigTemplate") => EVERYTHING,
        // The kind in v1beta1 belongs to another provider for Proxmox.
        (INFRASTRUCTURE, "ProxmoxMachineTemplate") if version != "v1beta1" => EVERYTHING,
        _ => &[],
    }
}

const EVERYTHING: &[FieldRule] = &[("", Always)];

/// AWS v2.11.1, `webhooks/awscluster_webhook.go`. It also forbids removing `identityRef`, but the
/// defaulting webhook puts that back first.
const AWS_CLUSTER: &[FieldRule] = &[
    ("region", Always),
    ("controlPlaneEndpoint", OnceSet),
    ("network.vpc.id", OnceSet),
    ("controlPlaneLoadBalancer.name", Always),
    (
        "controlPlaneLoadBalancer.scheme",
        WithDefault("internet-facing"),
    ),
    ("controlPlaneLoadBalancer.targetGroupIPType", Always),
    (
        "controlPlaneLoadBalancer.loadBalancerType",
        ToOrFrom("disabled"),
    ),
    (
        "controlPlaneLoadBalancer.healthCheckProtocol",
        UnlessSibling {
            name: "loadBalancerType",
            value: "classic",
        },
    ),
    // A second load balancer can be added later.
    ("secondaryControlPlaneLoadBalancer.name", IfBothSet),
    ("secondaryControlPlaneLoadBalancer.scheme", IfBothSet),
    (
        "secondaryControlPlaneLoadBalancer.targetGroupIPType",
        IfBothSet,
    ),
    (
        "secondaryControlPlaneLoadBalancer.healthCheckProtocol",
        IfBothSet,
    ),
];

/// `webhooks/awsclustertemplate_webhook.go`, with the defaults of `api/v1beta2/defaults.go`.
const AWS_CLUSTER_TEMPLATE: &[FieldRule] = &[
    ("", Always),
    ("bastion.allowedCIDRBlocks", IfBothSet),
    (
        "controlPlaneLoadBalancer.scheme",
        WithDefault("internet-facing"),
    ),
    (
        "controlPlaneLoadBalancer.loadBalancerType",
        WithDefault("classic"),
    ),
    (
        "identityRef.kind",
        WithDefault("AWSClusterControllerIdentity"),
    ),
    ("identityRef.name", WithDefault("default")),
    ("network.cni", IfBothSet),
    (
        "network.vpc.availabilityZoneSelection",
        WithDefault("Ordered"),
    ),
    ("network.vpc.availabilityZoneUsageLimit", WithDefault("3")),
    ("network.vpc.subnetSchema", WithDefault("PreferPrivate")),
];

/// `webhooks/awsmachinetemplate_webhook.go`.
const AWS_MACHINE_TEMPLATE: &[FieldRule] = &[("", Always), ("instanceMetadataOptions", OnceSet)];

/// `webhooks/awsmanagedcontrolplane_webhook.go`.
const EKS_CONTROL_PLANE: &[FieldRule] = &[
    ("region", Always),
    // The defaulting webhook derives a name from that of the object.
    ("eksClusterName", IfBothSet),
    ("encryptionConfig.provider", OnceSet),
];

/// Azure v1.26.0, `internal/webhooks/azurecluster_webhook.go` and `azurecluster_validation.go`.
const AZURE_CLUSTER: &[FieldRule] = &[
    ("location", Always),
    ("resourceGroup", IfBothSet),
    ("subscriptionID", Always),
    ("azureEnvironment", WithDefault("AzurePublicCloud")),
    ("controlPlaneEndpoint", OnceSet),
    ("bastionSpec.azureBastion", IfBothSet),
    ("networkSpec.privateDNSZone", IfBothSet),
    ("networkSpec.privateDNSZoneName", Always),
    ("networkSpec.privateDNSZoneResourceGroup", Always),
    ("networkSpec.controlPlaneOutboundLB", IfBothSet),
    ("networkSpec.apiServerLB.name", IfBothSet),
    ("networkSpec.apiServerLB.sku", WithDefault("Standard")),
    ("networkSpec.apiServerLB.type", WithDefault("Public")),
    ("networkSpec.apiServerLB.availabilityZones", InAnyOrder),
];

/// `internal/webhooks/azureclustertemplate_webhook.go`.
const AZURE_CLUSTER_TEMPLATE: &[FieldRule] = &[
    ("", Always),
    ("azureEnvironment", WithDefault("AzurePublicCloud")),
    ("bastionSpec", IfBothSet),
    ("networkSpec", IfBothSet),
];

/// `internal/webhooks/azuremachinetemplate_webhook.go`.
const AZURE_MACHINE_TEMPLATE: &[FieldRule] = &[
    ("", Always),
    ("sshPublicKey", IfBothSet),
    ("osDisk.cachingType", IfBothSet),
    ("dataDisks.cachingType", IfBothSet),
    ("dataDisks.lun", IfBothSet),
    // The defaulting webhook moves the last two into the first.
    ("networkInterfaces", IfBothSet),
    ("subnetName", IfBothSet),
    ("acceleratedNetworking", IfBothSet),
];

/// `internal/webhooks/azuremanagedcontrolplane_webhook.go`.
const AKS_CONTROL_PLANE: &[FieldRule] = &[
    ("location", Always),
    ("subscriptionID", Always),
    ("azureEnvironment", WithDefault("AzurePublicCloud")),
    ("resourceGroupName", IfBothSet),
    ("nodeResourceGroupName", IfBothSet),
    ("networkPlugin", WithDefault("azure")),
    ("networkPolicy", Always),
    ("networkDataplane", Always),
    ("loadBalancerSKU", IfBothSet),
    ("httpProxyConfig", Always),
    ("dnsServiceIP", Always),
    ("dnsPrefix", IfBothSet),
    ("sshPublicKey", IfBothSet),
];

/// GCP v1.12.0, `webhooks/gcpcluster_webhook.go`.
const GCP_CLUSTER: &[FieldRule] = &[
    ("project", Always),
    ("region", Always),
    ("credentialsRef", Always),
    ("loadBalancer", Always),
];

/// Hetzner v1.1.8, `api/v1beta1/hetznercluster_webhook.go`.
const HETZNER_CLUSTER: &[FieldRule] = &[
    ("hcloudNetwork", Always),
    ("hcloudNetwork.cidrBlock", WithDefault("10.0.0.0/16")),
    ("hcloudNetwork.subnetCidrBlock", WithDefault("10.0.0.0/24")),
    ("hcloudNetwork.networkZone", WithDefault("eu-central")),
    ("controlPlaneLoadBalancer.enabled", WithDefault("true")),
    ("controlPlaneLoadBalancer.port", WithDefault("6443")),
    ("controlPlaneLoadBalancer.region", Always),
];

/// OpenStack v0.14.7, `pkg/webhooks/openstackcluster_webhook.go`.
const OPENSTACK_CLUSTER: &[FieldRule] = &[
    ("", Always),
    ("identityRef", Never),
    // This is a rule of the CRD.
    ("identityRef.region", Always),
    ("bastion", Never),
    ("managedSecurityGroups", Never),
    ("managedSubnets.dnsNameservers", Never),
    ("primarySubnet", Never),
    ("controlPlaneAvailabilityZones", Never),
    ("controlPlaneOmitAvailabilityZone", Never),
    ("controlPlaneEndpoint", OnceSet),
    // A filter can be replaced with the id that it resolved to, which only the status shows.
    ("network", IfBothSet),
    ("subnets", IfBothSet),
    // The API server's fields in v1beta1.
    ("apiServerLoadBalancer.allowedCIDRs", Never),
    ("apiServerLoadBalancer.monitor", Never),
    ("apiServerFixedIP", OnceSet),
    ("apiServerFloatingIP", IfBothSet),
    ("apiServerPort", OnceSet),
    // The same in v1beta2.
    ("apiServer.managedLoadBalancer.allowedCIDRs", Never),
    ("apiServer.managedLoadBalancer.monitor", Never),
    ("apiServer.fixedIP", OnceSet),
    ("apiServer.floatingIP", IfBothSet),
    ("apiServer.port", OnceSet),
];

/// Kamaji v0.20.0. These are rules of its CRDs.
const KAMAJI: &[FieldRule] = &[
    ("dataStoreUsername", IfBothSet),
    ("network.loadBalancerConfig.loadBalancerClass", IfBothSet),
];

/// RKE2 v0.25.0, `pkg/rke2/machine_filters.go`.
const RKE2_MACHINES: &[FieldRule] = &[
    ("serverConfig", Always),
    ("agentConfig", Always),
    ("agentConfig.format", WithDefault("cloud-config")),
    ("files", Always),
    ("preRKE2Commands", Always),
    ("postRKE2Commands", Always),
    ("privateRegistriesConfig", Always),
    ("gzipUserData", Always),
];
