//! Reports a pod network that has fewer subnets than the Cluster has nodes.

use std::net::IpAddr;

use crate::capi::api::nodes::{self, Component, Flag};
use crate::capi::api::{Field, webhooks};
use crate::capi::model::{Class, PlaceKind};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::topology::Rendering;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;
use crate::value::Value;

pub static RULE: Rule = Rule {
    id: "pod-network-too-small",
    on_by_default: true,
    summary: "A Cluster has more nodes than its pod network has subnets.",
    explanation: "
kube-controller-manager gives each node its own subnet of `clusterNetwork.pods`: a /24 for IPv4 and
a /64 for IPv6, unless `--node-cidr-mask-size` says otherwise. So a /24 pod network holds one node.
Use a larger network, or smaller subnets.

The nodes are the replicas of all machine groups, or the autoscaler's maximum. The rule applies to
kubeadm, RKE2, k3s and Kamaji control planes. It is a warning, because some network plugins assign
addresses without these subnets.
",
    example: "
 controlPlane:
   machineInfrastructure: *machine
   templateRef:
     apiVersion: controlplane.cluster.x-k8s.io/v1beta2
     kind: KubeadmControlPlaneTemplate
     name: demo
 ---
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: KubeadmControlPlaneTemplate
 metadata: {name: demo}
 spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [sync]}}}}
 ---
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: shop}
 spec:
   clusterNetwork:
-    pods: {cidrBlocks: [10.244.0.0/24]}
+    pods: {cidrBlocks: [10.244.0.0/16]}
   topology:
     classRef: {name: demo}
     version: v1.34.0
     controlPlane: {replicas: 3}
",
};

pub const CHECK: Check = Check::new(&RULE).on_rendered(check);

/// How the addresses of one IP family are divided among the nodes.
struct Family {
    default_mask: u32,
    /// The flag that sets the mask for this family alone.
    mask_flag: &'static str,
}

const IPV4: Family = Family {
    default_mask: 24,
    mask_flag: "node-cidr-mask-size-ipv4",
};

const IPV6: Family = Family {
    default_mask: 64,
    mask_flag: "node-cidr-mask-size-ipv6",
};

fn check(context: &ClusterContext, rendering: &Rendering, findings: &mut Vec<Diagnostic>) {
    let document = context.cluster.document;
    let keys = ["spec", "clusterNetwork", "pods", "cidrBlocks"];
    let blocks = document.root.items_at(&keys);
    if blocks.is_empty() {
        return;
    }
    let Some(flags) = controller_manager_flags(context.class, rendering) else {
        return;
    };
    if value_of(&flags, "allocate-node-cidrs").is_some_and(|value| value != "true")
        || value_of(&flags, "cluster-cidr").is_some()
    {
        return;
    }

    let node_count = count_nodes(context);
    for block in blocks {
        let Some(cidr) = block.as_str() else {
            continue;
        };
        if let Some(subnets) = Subnets::of(cidr, &flags)
            && subnets.count < node_count
        {
            let message = format!(
                "the pod network `{cidr}` has a /{} subnet for {}, but the Cluster has {}",
                subnets.mask,
                wording::count(subnets.count, "node"),
                wording::count(node_count, "node"),
            );
            let help =
                "use a larger network, or set `node-cidr-mask-size` on kube-controller-manager";
            let finding = RULE.warning(document.locate(block.span), message);
            findings.push(finding.with_help(help));
        }
    }
}

/// The flags of kube-controller-manager, if the control plane's kind and all its patches are known.
fn controller_manager_flags<'a>(class: &Class, rendering: &'a Rendering) -> Option<Vec<Flag<'a>>> {
    let template = class.places[Class::CONTROL_PLANE].templates.start;
    let item = rendering
        .items
        .iter()
        .find(|item| item.template == template)?;
    let kind = &class.templates[template].kind;
    if item.missed_external_patch || nodes::flag_lists(kind).is_empty() {
        return None;
    }

    let template = Field::without_path(item.object.as_ref()?, item.text_mode);
    Some(nodes::flags_of(
        Component::ControllerManager,
        kind,
        &template,
    ))
}

fn value_of<'a>(flags: &[Flag<'a>], name: &str) -> Option<&'a str> {
    let flag = flags.iter().rfind(|flag| flag.is(name))?;
    Some(flag.value)
}

/// The subnets into which one block of the pod network is divided.
struct Subnets {
    mask: u32,
    count: usize,
}

impl Subnets {
    /// Returns `None` if the block or the mask is unknown, or if the subnets are countless.
    fn of(cidr: &str, flags: &[Flag]) -> Option<Subnets> {
        let (address, prefix_length) = cidr.split_once('/')?;
        let prefix_length: u32 = prefix_length.parse().ok()?;
        let family = match address.parse().ok()? {
            IpAddr::V4(_) => IPV4,
            IpAddr::V6(_) => IPV6,
        };

        let given_mask =
            value_of(flags, family.mask_flag).or(value_of(flags, "node-cidr-mask-size"));
        let mask = match given_mask {
            Some(text) => text.parse().ok()?,
            None => family.default_mask,
        };
        let count = match mask.checked_sub(prefix_length) {
            Some(bits) => 2_usize.checked_pow(bits)?,
            None => 0,
        };
        Some(Subnets { mask, count })
    }
}

/// The number of nodes that the Cluster can reach. A group of unknown size counts as one node.
fn count_nodes(context: &ClusterContext) -> usize {
    let class = context.class;
    let mut total: usize = 0;

    let groups = context.cluster.group_settings();
    for (in_cluster, values) in groups.iter().zip(&context.values.groups) {
        let Some(place) = values.place else {
            continue;
        };
        let in_class = class.settings_of(place);
        // A hosted control plane has no nodes.
        if class.places[place].kind == PlaceKind::ControlPlane
            && in_class.get("machineInfrastructure").is_none()
        {
            continue;
        }
        total = total.saturating_add(group_size(in_cluster.value, in_class).unwrap_or(1));
    }
    total
}

fn group_size(in_cluster: &Value, in_class: &Value) -> Option<usize> {
    if let Some(&Value::Int(replicas)) = in_cluster.get("replicas") {
        return replicas.try_into().ok();
    }
    let keys = ["metadata", "annotations", webhooks::AUTOSCALER_MAX_SIZE];
    let max_size = in_cluster.at(&keys).or(in_class.at(&keys))?;
    max_size.as_str()?.parse().ok()
}
