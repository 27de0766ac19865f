//! What the webhooks demand of a class and of a Cluster, beyond their CRDs and their variables. It follows
//! `internal/webhooks/{cluster,clusterclass}.go`, and takes objects with the fields of v1beta2.

use std::net::IpAddr;

use super::names::{self, check_metadata};
use super::{Field, Objection};
use crate::value::{Value, placeholder};

const AUTOSCALER: [&str; 2] = [
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size",
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size",
];

pub fn of_class(class: Field) -> Vec<Objection> {
    let (spec, mut found) = (class.at("spec"), Vec::new());
    names::check_object(&class, &mut found);
    groups(&spec)
        .iter()
        .for_each(|group| check_group(group, &mut found));
    // Only the CRD of v1beta2 demands these.
    let parts = [
        "templateRef",
        "machineInfrastructure.templateRef",
        "bootstrap.templateRef",
        "infrastructure.templateRef",
    ];
    for holder in groups(&spec).iter().chain([&spec]) {
        for reference in parts
            .iter()
            .map(|part| holder.at(part))
            .filter(|it| it.value.as_map().is_some())
        {
            let lacking = ["apiVersion", "kind", "name"]
                .into_iter()
                .find(|key| !reference.at(key).is_set());
            found.extend(
                lacking
                    .map(|key| reference.objection(format!("a template reference needs `{key}`"))),
            );
        }
    }
    for part in ["infrastructure.templateRef", "controlPlane.templateRef"]
        .into_iter()
        .filter(|part| !spec.at(part).is_set() && !placeholder::occurs_within(spec.value))
    {
        found.push(spec.objection(format!(
            "a class needs a template under `{}`",
            part.split('.').next().unwrap_or(part)
        )));
    }
    let health = spec.at("controlPlane.healthCheck");
    if defines_health_check(health.value) && !spec.at("controlPlane.machineInfrastructure").is_set()
    {
        found.push(health.objection(NEEDS_MACHINES));
    }
    let mut earlier: Option<(&str, [u64; 3])> = None;
    for listed in spec.at("kubernetesVersions").items() {
        let version = listed
            .text()
            .and_then(|text| Some((text, names::kubernetes_version(text)?)));
        match (earlier, version) {
            (_, None) => found.extend(
                listed
                    .text()
                    .map(|text| listed.objection(not_a_version(text))),
            ),
            (Some((before, old)), Some((text, new))) if new < old || before == text => {
                found.push(listed.objection(format!(
                    "versions must be listed oldest first, each once, but `{text}` follows `{before}`"
                )));
            }
            (Some((before, old)), Some((text, new))) if new[1] > old[1].saturating_add(1) => {
                found.push(listed.objection(format!(
                    "a minor version is left out between `{before}` and `{text}`"
                )));
            }
            _ => {}
        }
        earlier = version;
    }
    for variable in spec.at("variables").items() {
        check_metadata(&variable.at("deprecatedV1Beta1Metadata"), &mut found);
        check_schema_metadata(&variable.at("schema.openAPIV3Schema"), &mut found);
    }
    found
}

pub fn of_cluster(root: Field) -> Vec<Objection> {
    let mut found = Vec::new();
    let (spec, name) = (root.at("spec"), root.at("metadata.name"));
    names::check_object(&root, &mut found);
    if name.text().is_some_and(|text| text.len() > 63) {
        found.push(name.objection(
            "the name of a Cluster becomes the value of a label, so it has at most 63 characters",
        ));
    }
    let is_given = |key| spec.value.get(key).is_some_and(Value::is_truthy);
    if spec.value.as_str().is_none()
        && !["topology", "controlPlaneRef", "infrastructureRef"]
            .into_iter()
            .any(is_given)
    {
        found.push(
            spec.objection("a Cluster needs `topology`, `controlPlaneRef` or `infrastructureRef`"),
        );
    }
    let networks = [
        "clusterNetwork.pods.cidrBlocks",
        "clusterNetwork.services.cidrBlocks",
    ];
    for block in networks.iter().flat_map(|list| spec.at(list).items()) {
        if let Some(text) = block.text().filter(|text| !is_cidr(text)) {
            found.push(block.objection(format!("`{text}` is not a CIDR such as `10.0.0.0/16`")));
        }
    }
    let topology = spec.at("topology");
    let mut annotations = root.at("metadata.annotations").entries();
    annotations.retain(|(key, _)| {
        topology.is_set() && *key == "topology.cluster.x-k8s.io/upgrade-concurrency"
    });
    for (_, count) in annotations {
        if count
            .text()
            .is_some_and(|text| !text.parse::<i64>().is_ok_and(|count| count >= 1))
        {
            found.push(count.objection(
                "the number of groups that upgrade at once must be a whole number from 1",
            ));
        }
    }
    for group in topology.at("workers.machineDeployments").items() {
        found.extend(replicas_beside_autoscaler(
            &group,
            group.value,
            "its annotations",
        ));
    }
    groups(&topology)
        .iter()
        .for_each(|group| check_group(group, &mut found));
    found
}

/// What a group of a Cluster needs of the entry that its class has for it.
pub fn of_group(
    group: &Field,
    in_class: &Value,
    (is_control_plane, is_deployment): (bool, bool),
) -> Vec<Objection> {
    let mut found = Vec::new();
    if is_deployment {
        found.extend(replicas_beside_autoscaler(
            group,
            in_class,
            "the annotations of its class",
        ));
    }
    let health = group.at("healthCheck");
    if !health.is_set() {
        return found;
    }
    let is_defined = defines_health_check(health.value);
    if is_control_plane && is_defined && in_class.get("machineInfrastructure").is_none() {
        found.push(health.objection(NEEDS_MACHINES));
    }
    let enabled = health.at("enabled");
    if *enabled.value == Value::Bool(true)
        && !is_defined
        && !in_class
            .get("healthCheck")
            .is_some_and(defines_health_check)
    {
        found.push(enabled.objection(
            "this health check is enabled, but neither the Cluster nor its class defines it",
        ));
    }
    found
}

const NEEDS_MACHINES: &str =
    "a health check of the control plane needs `machineInfrastructure` in the class";

pub fn not_a_version(text: &str) -> String {
    format!("`{text}` is not a version such as `v1.34.0`")
}

/// `enabled` and `maxInFlight` alone define none.
pub fn defines_health_check(health: &Value) -> bool {
    let parts: [&[&str]; 3] = [
        &["checks"],
        &["remediation", "triggerIf"],
        &["remediation", "templateRef"],
    ];
    health.as_str().is_some()
        || parts
            .iter()
            .any(|keys| health.at(keys).is_some_and(Value::is_truthy))
}

/// The control plane and then the workers, of a class's spec or of a topology.
pub fn groups<'a>(holder: &Field<'a>) -> Vec<Field<'a>> {
    let [deployments, pools] =
        ["workers.machineDeployments", "workers.machinePools"].map(|it| holder.at(it).items());
    [holder.at("controlPlane")]
        .into_iter()
        .chain(deployments)
        .chain(pools)
        .collect()
}

fn replicas_beside_autoscaler(group: &Field, annotated: &Value, whose: &str) -> Option<Objection> {
    let annotations = annotated.at(&["metadata", "annotations"])?;
    AUTOSCALER.iter().find_map(|key| annotations.get(key))?;
    let replicas = Some(group.at("replicas")).filter(|it| it.number().is_some())?;
    Some(replicas.objection(format!(
        "a group cannot set `replicas` while {whose} give it to the autoscaler"
    )))
}

fn check_group(group: &Field, found: &mut Vec<Objection>) {
    check_metadata(&group.at("metadata"), found);
    check_taints(&group.at("taints"), found);
    if group
        .value
        .get("healthCheck")
        .or(group.value.get("rollout"))
        .is_none()
    {
        return;
    }
    let startup = group.at("healthCheck.checks.nodeStartupTimeoutSeconds");
    if startup
        .number()
        .is_some_and(|seconds| seconds != 0.0 && seconds < 30.0)
    {
        found.push(
            startup.objection("a Node must get at least 30 seconds to start, or 0 for no limit"),
        );
    }
    amount(
        &group.at("healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo"),
        found,
    );
    amount(&group.at("healthCheck.remediation.maxInFlight"), found);
    let rolling = group.at("rollout.strategy.rollingUpdate");
    if ["maxSurge", "maxUnavailable"].map(|key| amount(&rolling.at(key), found)) == [Some(0); 2] {
        found.push(
            rolling
                .at("maxSurge")
                .objection("`maxSurge` and `maxUnavailable` cannot both be 0"),
        );
    }
}

/// A count of machines, which it returns, or a percentage of them.
fn amount(field: &Field, found: &mut Vec<Objection>) -> Option<i64> {
    let is_percentage = |text: &str| {
        text.strip_suffix('%')
            .is_some_and(|number| number.parse::<i64>().is_ok())
    };
    if field.value.as_str() == Some("") || field.text().is_some_and(|text| !is_percentage(text)) {
        found.push(field.objection(format!(
            "{} is neither a number without quotes nor a percentage such as `20%`",
            field.value.brief()
        )));
    } else if field
        .number()
        .is_some_and(|number| number.abs() > i32::MAX.into())
    {
        found.push(field.objection("this number is too large"));
    }
    field.number().map(|number| number as i64)
}

pub fn check_taints(taints: &Field, found: &mut Vec<Objection>) {
    for key in taints.items().iter().map(|taint| taint.at("key")) {
        let Some(text) = key.text() else { continue };
        let is_reserved = ["node.kubernetes.io/", "node.cloudprovider.kubernetes.io/"]
            .iter()
            .any(|it| text.starts_with(it))
            || [
                "node.cluster.x-k8s.io/uninitialized",
                "node.cluster.x-k8s.io/outdated-revision",
            ]
            .contains(&text);
        if is_reserved && text != "node.kubernetes.io/out-of-service" {
            found.push(key.objection(format!("the taint `{text}` is reserved")));
        }
    }
}

fn check_schema_metadata(schema: &Field, found: &mut Vec<Objection>) {
    if schema.is_set() {
        check_metadata(&schema.at("x-metadata"), found);
        let fields = schema
            .at("properties")
            .entries()
            .into_iter()
            .map(|(_, field)| field);
        fields
            .chain([schema.at("items"), schema.at("additionalProperties")])
            .for_each(|it| check_schema_metadata(&it, found));
    }
}

fn is_cidr(text: &str) -> bool {
    let Some((address, bits)) = text
        .split_once('/')
        .filter(|(_, bits)| !bits.starts_with('+'))
    else {
        return false;
    };
    let parts = address.parse::<IpAddr>().ok().zip(bits.parse::<u8>().ok());
    parts.is_some_and(|(address, bits)| bits <= if address.is_ipv4() { 32 } else { 128 })
}
