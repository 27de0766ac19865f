//! What `--release` changes.

use pretty_assertions::assert_eq;

use crate::support::{Ran, Scratch, edited, example};

/// Runs a command on a class and a Cluster.
fn run(command: &str, class: &str, cluster: &str) -> Ran {
    Scratch::new()
        .write("class.yaml", class)
        .write("cluster.yaml", cluster)
        .run(&format!("{command} class.yaml cluster.yaml"))
}

/// The example Cluster with one more line under `topology.controlPlane`.
fn with_control_plane_line(line: &str) -> String {
    let cluster = example("shop/store-1.yaml");
    let workers = "    workers:\n";
    let control_plane = format!("    controlPlane:\n      {line}\n");
    edited(&cluster, workers, &(control_plane + workers))
}

/// The example class with a first patch that adds a value to the control plane's template.
fn with_control_plane_patch(path: &str, value: &str) -> String {
    let patches = format!(
        "  patches:
  - name: label
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {{controlPlane: true}}
      jsonPatches: [{{op: add, path: {path}, value: {value}}}]
"
    );
    edited(&example("shop/class.yaml"), "  patches:\n", &patches)
}

/// The exit code of `check` for the example class and a Cluster, under each of some releases.
fn exit_codes<const N: usize>(cluster: &str, releases: [&str; N]) -> [i32; N] {
    let class = example("shop/class.yaml");
    releases.map(|release| run(&format!("check --release {release}"), &class, cluster).code)
}

#[test]
fn a_release_may_have_a_patch_version_and_may_not_be_too_old() {
    let cluster = example("shop/store-1.yaml");
    let releases = ["v1.14.2", "1.13", "v1.12", "v1.20", "v1.11", "latest"];
    assert_eq!(exit_codes(&cluster, releases), [0, 0, 0, 0, 2, 2]);
}

#[test]
fn v1_12_has_no_taints() {
    let taints = "taints: [{key: edge, effect: NoSchedule, propagation: Always}]";
    let cluster = with_control_plane_line(taints);
    assert_eq!(exit_codes(&cluster, ["v1.12", "v1.13"]), [1, 0]);
}

#[test]
fn a_newer_release_may_have_any_field() {
    let cluster = with_control_plane_line("hibernate: true");
    let releases = ["v1.14", "v1.15", "v1.15 --deny-warnings"];
    assert_eq!(exit_codes(&cluster, releases), [1, 0, 1]);
}

#[test]
fn the_release_applies_to_a_cluster_without_its_class() {
    let taints = "taints: [{key: edge, effect: NoSchedule, propagation: Always}]";
    let cluster = with_control_plane_line(taints);
    let exit_code = |release| run(&format!("check --release {release}"), "", &cluster).code;
    assert_eq!(exit_code("v1.12"), 1);
    assert_eq!(exit_code("v1.13"), 0);
}

#[test]
fn v1_14_needs_strict_semver() {
    let cluster = edited(&example("shop/store-1.yaml"), "v1.34.0", "v1.34.0-rc.01");
    assert_eq!(exit_codes(&cluster, ["v1.13", "v1.14"]), [0, 1]);
}

#[test]
fn v1_14_lets_a_patch_add_to_the_labels_of_the_topology() {
    let class = with_control_plane_patch("/spec/template/metadata/labels/tier", "edge");
    let cluster = with_control_plane_line("metadata: {labels: {team: shop}}");

    let checked = run("check --release v1.14 --deny-warnings", &class, &cluster);
    assert_eq!(checked.code, 0, "{}", checked.out);

    let command = "render --release v1.14 --objects --format json --target controlPlane";
    let report = run(command, &class, &cluster).json();
    let labels = &report["clusters"][0]["objects"][0]["object"]["metadata"]["labels"];
    assert_eq!(labels["tier"], "edge");
    assert_eq!(labels["team"], "shop");
}

#[test]
fn v1_14_lets_a_patch_discard_the_labels_of_the_topology() {
    let class = with_control_plane_patch("/spec/template/metadata", "{labels: {tier: edge}}");
    let check = |cluster: &str| run("check --release v1.14 --format json", &class, cluster);

    let labeled = check(&with_control_plane_line("metadata: {labels: {team: shop}}"));
    assert!(labeled.out.contains("patch-overwrites"), "{}", labeled.out);
    let unlabeled = check(&example("shop/store-1.yaml"));
    assert!(!unlabeled.out.contains("patch-overwrites"));
}
