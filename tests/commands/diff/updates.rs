//! Changes that are valid on both sides, and still cannot be applied.

use pretty_assertions::assert_eq;

use super::{CLASS, CLUSTER, assert_prints, diff, with_on_web};
use crate::support::{Ran, edited};

const NO_ORDER: &str = "cannot be applied in any order";

/// Compares two states that each have a class and a Cluster.
fn diff_both(old_class: &str, old_cluster: &str, new_class: &str, new_cluster: &str) -> Ran {
    let old = format!("{old_class}---\n{old_cluster}");
    diff(&old, &format!("{new_class}---\n{new_cluster}"), "", "")
}

fn class_with_versions(versions: &str) -> String {
    let list = format!("\nspec:\n  kubernetesVersions: [{versions}]\n");
    edited(CLASS, "\nspec:\n", &list)
}

fn cluster_at(version: &str) -> String {
    edited(CLUSTER, "v1.34.0", version)
}

/// The class with a first patch that adds one field to each template of a kubeadm kind.
fn class_with_patch(selector: &str, path: &str, value: &str) -> String {
    let patch = format!(
        "  patches:
  - name: extra
    definitions:
    - selector: {selector}
      jsonPatches: [{{op: add, path: /spec/template/spec/{path}, value: {value}}}]
"
    );
    edited(CLASS, "  patches:\n", &patch)
}

fn class_with_cluster_configuration(value: &str) -> String {
    let selector = "{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, \
                    kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}";
    class_with_patch(selector, "kubeadmConfigSpec/clusterConfiguration", value)
}

#[test]
fn a_listed_version_cannot_be_swapped_in_one_step() {
    let old_class = class_with_versions("v1.34.0");
    let upgraded = cluster_at("v1.34.1");
    let diff_to = |versions| {
        diff_both(
            &old_class,
            CLUSTER,
            &class_with_versions(versions),
            &upgraded,
        )
    };

    assert_prints(&diff_to("v1.34.1"), 1, NO_ORDER);
    assert_eq!(diff_to("v1.34.0, v1.34.1").code, 0);
}

#[test]
fn a_version_can_be_dropped_if_the_cluster_can_leave_it_first() {
    let old_class = class_with_versions("v1.34.0, v1.34.1");
    let new_class = class_with_versions("v1.34.1");
    let ran = diff_both(&old_class, CLUSTER, &new_class, &cluster_at("v1.34.1"));
    assert_eq!(ran.code, 0, "{}", ran.out);
}

#[test]
fn a_health_check_cannot_be_dropped_by_a_cluster_that_needs_the_new_class() {
    let general = "    - class: general\n";
    let check =
        format!("{general}      healthCheck: {{checks: {{nodeStartupTimeoutSeconds: 60}}}}\n");
    let old_class = edited(CLASS, general, &check);
    let old_cluster = with_on_web(CLUSTER, "healthCheck: {enabled: true}");
    let new_class = edited(CLASS, "[oslo, porto]", "[oslo, porto, rome]");

    let in_rome = edited(CLUSTER, "oslo", "rome");
    assert_prints(
        &diff_both(&old_class, &old_cluster, &new_class, &in_rome),
        1,
        NO_ORDER,
    );
    assert_eq!(
        diff_both(&old_class, &old_cluster, &new_class, CLUSTER).code,
        0
    );
}

#[test]
fn the_controller_rejects_the_steps_that_an_annotation_gets_past_the_webhook() {
    let annotated = "metadata:
  annotations: {unsafe.topology.cluster.x-k8s.io/disable-update-version-check: ''}\n";
    let diff_to = |version| {
        let new = edited(&cluster_at(version), "metadata:\n", annotated);
        diff(CLUSTER, &new, CLASS, "")
    };

    assert_prints(&diff_to("v1.36.0"), 1, "the controller then fails");
    assert_prints(&diff_to("v1.33.0"), 1, "the controller then fails");
    assert_eq!(diff_to("v1.35.0").code, 0);
}

#[test]
fn a_release_cannot_go_back_to_its_prerelease() {
    let ran = diff(CLUSTER, &cluster_at("v1.34.0-rc.1"), CLASS, "");
    assert_prints(&ran, 1, "cannot be decreased");
}

#[test]
fn a_new_class_must_list_each_minor_version_on_the_way() {
    let diff_to = |versions| {
        let next = edited(
            &class_with_versions(versions),
            "  name: shop\n",
            "  name: next\n",
        );
        let moved = edited(&cluster_at("v1.36.0"), "name: shop", "name: next");
        diff_both(CLASS, CLUSTER, &next, &moved)
    };

    assert_prints(&diff_to("v1.36.0"), 1, "no v1.35 in `kubernetesVersions`");
    assert_eq!(diff_to("v1.35.2, v1.36.0").code, 0);
}

#[test]
fn the_control_plane_rejects_an_older_coredns_and_the_removal_of_a_section() {
    let with_dns = |tag| class_with_cluster_configuration(&format!("{{dns: {{imageTag: {tag}}}}}"));
    let diff_to = |new: &str| diff(&with_dns("v1.11.3"), new, CLUSTER, "--deny-rolls");

    assert_prints(&diff_to(&with_dns("v1.10.1")), 1, "CoreDNS");
    assert_prints(
        &diff_to(CLASS),
        1,
        "`clusterConfiguration` cannot be removed",
    );
    assert_eq!(diff_to(&with_dns("v1.12.0")).code, 0);
}

#[test]
fn a_class_that_newly_fails_for_every_cluster_breaks_without_any() {
    let selector = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, \
                    matchResources: {machineDeploymentClass: {names: [general]}}}";
    let failing = class_with_patch(selector, "postKubeadmCommands/-", "reboot");
    assert_prints(&diff(CLASS, &failing, "", ""), 1, "1 breaking change");

    let still_failing = edited(&failing, "minimum: 2", "minimum: 1");
    assert_eq!(diff(&failing, &still_failing, "", "").code, 0);
}
