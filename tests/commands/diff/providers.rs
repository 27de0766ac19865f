//! What the webhooks and controllers of providers do with a change, with no CRD in the inputs.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::{assert_prints, diff};
use crate::support::{Ran, edited};

const CLUSTER: &str = "apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: one}
spec: {topology: {classRef: {name: cloud}, version: v1.34.0, controlPlane: {replicas: 3}}}
";

/// The API version and the kind of a template.
struct Kind(&'static str, &'static str);

const INFRASTRUCTURE_V1: &str = "infrastructure.cluster.x-k8s.io/v1beta1";
const INFRASTRUCTURE_V2: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
const CONTROL_PLANE_V2: &str = "controlplane.cluster.x-k8s.io/v1beta2";

const AWS: Kind = Kind(INFRASTRUCTURE_V2, "AWSClusterTemplate");
const AWS_MACHINE: Kind = Kind(INFRASTRUCTURE_V2, "AWSMachineTemplate");
const OPENSTACK: Kind = Kind(INFRASTRUCTURE_V1, "OpenStackClusterTemplate");
const RKE2: Kind = Kind(CONTROL_PLANE_V2, "RKE2ControlPlaneTemplate");
const KAMAJI: Kind = Kind(
    "controlplane.cluster.x-k8s.io/v1alpha2",
    "KamajiControlPlaneTemplate",
);

fn template(kind: &Kind, name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": kind.0,
        "kind": kind.1,
        "metadata": {"name": name},
        "spec": {"template": {"spec": spec}},
    })
}

/// A class with one given template, and templates of an unknown provider for the other roles.
fn class_with(given: Value) -> String {
    let given_kind = given["kind"].as_str().unwrap();
    let choose = |suffix: &str, other: Kind| {
        if given_kind.ends_with(suffix) {
            given.clone()
        } else {
            template(&other, "other", json!({}))
        }
    };
    let cluster = choose(
        "ClusterTemplate",
        Kind(INFRASTRUCTURE_V2, "MetalClusterTemplate"),
    );
    let machine = choose(
        "MachineTemplate",
        Kind(INFRASTRUCTURE_V2, "MetalMachineTemplate"),
    );
    let plane = choose(
        "PlaneTemplate",
        Kind(CONTROL_PLANE_V2, "MetalControlPlaneTemplate"),
    );

    let reference = |template: &Value| {
        json!({"templateRef": {
            "apiVersion": template["apiVersion"],
            "kind": template["kind"],
            "name": template["metadata"]["name"],
        }})
    };
    let mut class = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "ClusterClass",
        "metadata": {"name": "cloud"},
        "spec": {"infrastructure": reference(&cluster), "controlPlane": reference(&plane)},
    });
    class["spec"]["controlPlane"]["machineInfrastructure"] = reference(&machine);
    format!("{class}\n---\n{cluster}\n---\n{machine}\n---\n{plane}\n")
}

/// Replaces a template with one of another name, under `--deny-rolls`.
fn replace(kind: &Kind, old: Value, new: Value) -> Ran {
    let old = class_with(template(kind, "first", old));
    let new = class_with(template(kind, "second", new));
    diff(&old, &new, CLUSTER, "--deny-rolls")
}

/// Edits a template under its name.
fn edit(kind: &Kind, old: Value, new: Value) -> Ran {
    let old = class_with(template(kind, "first", old));
    let new = class_with(template(kind, "first", new));
    diff(&old, &new, CLUSTER, "")
}

#[track_caller]
fn assert_harmless(ran: &Ran) {
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

#[test]
fn an_immutable_field_of_the_infrastructure_cluster_breaks() {
    let region = |name| json!({"region": name});
    let ran = replace(&AWS, region("eu-west-1"), region("us-east-1"));
    assert_prints(
        &ran,
        1,
        "`spec.region` of an existing AWSCluster cannot be changed",
    );

    assert_harmless(&replace(&AWS, region("eu-west-1"), region("${REGION}")));
    assert_harmless(&replace(&AWS, json!({}), json!({"sshKeyName": "ops"})));
}

#[test]
fn a_field_can_be_set_to_its_default_or_for_the_first_time() {
    let scheme = |scheme| json!({"controlPlaneLoadBalancer": {"scheme": scheme}});
    assert_harmless(&replace(&AWS, json!({}), scheme("internet-facing")));
    assert_prints(
        &replace(&AWS, json!({}), scheme("internal")),
        1,
        "scheme` of an existing",
    );

    let vpc = |id| json!({"network": {"vpc": {"id": id}}});
    assert_harmless(&replace(&AWS, json!({}), vpc("vpc-1")));
    assert_prints(
        &replace(&AWS, vpc("vpc-1"), vpc("vpc-2")),
        1,
        "id` of an existing",
    );
}

#[test]
fn a_field_can_be_immutable_for_only_some_values() {
    let balancer = |kind, protocol| {
        let fields = json!({"loadBalancerType": kind, "healthCheckProtocol": protocol});
        json!({"controlPlaneLoadBalancer": fields})
    };
    let code = |old, new| replace(&AWS, old, new).code;

    assert_eq!(code(balancer("classic", "SSL"), balancer("nlb", "TCP")), 0);
    assert_eq!(code(balancer("nlb", "HTTPS"), balancer("nlb", "TCP")), 1);
    assert_eq!(code(balancer("nlb", "TCP"), balancer("disabled", "TCP")), 1);
}

#[test]
fn most_of_an_openstack_cluster_is_immutable() {
    let spec = |cidr, server| {
        json!({
            "identityRef": {"name": "cloud", "cloudName": "main"},
            "managedSubnets": [{"cidr": cidr, "dnsNameservers": [server]}],
        })
    };
    let old = spec("10.0.0.0/24", "10.1.0.1");

    assert_harmless(&replace(
        &OPENSTACK,
        old.clone(),
        spec("10.0.0.0/24", "10.1.0.2"),
    ));
    let ran = replace(&OPENSTACK, old, spec("10.0.1.0/24", "10.1.0.1"));
    assert_prints(&ran, 1, "`spec.managedSubnets.cidr`");
}

#[test]
fn a_machine_template_needs_a_new_name() {
    let size = |size| json!({"instanceType": size});
    let ran = edit(&AWS_MACHINE, size("t3.small"), size("t3.large"));
    assert_prints(&ran, 1, "give the edited template a new name");

    let ran = replace(&AWS_MACHINE, size("t3.small"), size("t3.large"));
    assert_prints(
        &ran,
        1,
        "0 breaking changes; machines roll in 1 of 1 Cluster",
    );
}

#[test]
fn writing_out_a_default_of_a_machine_template_changes_nothing() {
    let options = |options| json!({"instanceType": "t3.small", "instanceMetadataOptions": options});
    let explicit = options(json!({"httpEndpoint": "enabled"}));
    assert_harmless(&edit(&AWS_MACHINE, options(json!({})), explicit.clone()));
    assert_harmless(&replace(&AWS_MACHINE, options(json!({})), explicit));
}

#[test]
fn an_rke2_control_plane_rolls_for_the_fields_that_it_compares() {
    let ran = replace(&RKE2, json!({}), json!({"serverConfig": {"cni": "cilium"}}));
    assert_prints(&ran, 1, ": rolls `controlPlane`");

    assert_harmless(&replace(
        &RKE2,
        json!({}),
        json!({"remediationStrategy": {"maxRetry": 2}}),
    ));
    assert_harmless(&replace(
        &RKE2,
        json!({}),
        json!({"agentConfig": {"format": "cloud-config"}}),
    ));
}

#[test]
fn a_hosted_control_plane_has_no_machines() {
    let class = class_with(template(&KAMAJI, "first", json!({})));
    let upgraded = edited(CLUSTER, "v1.34.0", "v1.35.0");
    let smaller = edited(&upgraded, "replicas: 3", "replicas: 2");

    let ran = diff(CLUSTER, &smaller, &class, "--deny-rolls");
    assert_prints(&ran, 0, "updated in place");
    assert!(!ran.out.contains("in total"), "{}", ran.out);
}
