//! What `--deny-rolls` promises, and the numbers of machines.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::{ALL_GROUPS, CLASS, CLUSTER, assert_prints, cluster_named, diff, with_on_web};
use crate::support::{Ran, edited};

const WEB: &str = "machineDeployment/web";

/// Compares two Clusters of the class as JSON, with `--deny-rolls`.
fn gate(old: &str, new: &str) -> Ran {
    diff(old, new, CLASS, "--deny-rolls --format json")
}

fn gate_without_class(old: &str, new: &str) -> Ran {
    diff(old, new, "", "--deny-rolls --format json")
}

/// Asserts that the gate is closed, and that one list of the rollout has exactly these groups.
#[track_caller]
fn assert_denied(ran: &Ran, list: &str, groups: &[&str]) {
    let report = ran.json();
    assert_eq!(report["rollouts"][0][list], json!(groups), "{report}");
    assert_eq!(report["breaks"], false, "{report}");
    assert_eq!(ran.code, 1);
}

#[track_caller]
fn assert_allowed(ran: &Ran) {
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

fn machines(ran: &Ran) -> Value {
    ran.json()["machines"].clone()
}

fn with_replicas(count: &str) -> String {
    with_on_web(CLUSTER, &format!("replicas: {count}"))
}

fn with_annotations(annotations: Value) -> String {
    let metadata = json!({"annotations": annotations});
    with_on_web(CLUSTER, &format!("metadata: {metadata}"))
}

fn autoscaled(min: &str, max: &str) -> String {
    with_annotations(json!({
        "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size": min,
        "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size": max,
    }))
}

fn paused(cluster: &str) -> String {
    edited(cluster, "spec:\n", "spec:\n  paused: true\n")
}

fn upgraded(cluster: &str) -> String {
    edited(cluster, "v1.34.0", "v1.35.0")
}

#[test]
fn fewer_replicas_are_denied_and_more_are_not() {
    let fewer = gate(&with_replicas("5"), &with_replicas("2"));
    assert_denied(&fewer, "scalesDown", &[WEB]);
    assert_eq!(machines(&fewer)["removed"], 3);

    let more = gate(&with_replicas("2"), &with_replicas("5"));
    assert_allowed(&more);
    assert_eq!(machines(&more)["added"], 3);
}

#[test]
fn removing_replicas_scales_to_one() {
    let three = edited(
        CLUSTER,
        "    workers:",
        "    controlPlane: {replicas: 3}\n    workers:",
    );
    let ran = gate(&three, CLUSTER);
    assert_denied(&ran, "scalesDown", &["controlPlane"]);
    assert_eq!(
        ran.json()["changes"][0]["fields"],
        json!([{"path": "/spec/replicas", "old": 3, "new": 1}])
    );

    assert_allowed(&gate(&with_replicas("1"), CLUSTER));
}

#[test]
fn the_autoscaler_keeps_a_size_that_is_within_its_bounds() {
    assert_allowed(&gate(&with_replicas("4"), &autoscaled("1", "5")));
    assert_allowed(&gate(&autoscaled("1", "5"), &autoscaled("1", "9")));
    assert_allowed(&gate(&autoscaled("1", "5"), &with_replicas("5")));

    let limited = gate(&with_replicas("9"), &autoscaled("1", "5"));
    assert_denied(&limited, "scalesDown", &[WEB]);
    assert_eq!(machines(&limited)["removed"], 4);
}

#[test]
fn a_group_of_unknown_size_may_be_scaled_down() {
    for (old, new) in [
        (autoscaled("1", "5"), with_replicas("3")),
        (autoscaled("1", "5"), autoscaled("1", "4")),
        (with_replicas("3"), with_replicas("${COUNT}")),
    ] {
        let ran = gate(&old, &new);
        assert_denied(&ran, "mayScaleDown", &[WEB]);
        assert_eq!(machines(&ran)["isLowerBound"], true);
    }
    assert_allowed(&gate(
        &with_replicas("${COUNT}"),
        &with_replicas("${COUNT}"),
    ));
}

#[test]
fn machines_are_counted_over_all_clusters() {
    let old = format!("{}---\n{}", with_replicas("5"), cluster_named("gone"));
    let new = upgraded(&with_replicas("7"));
    let ran = diff(&old, &new, CLASS, "");
    assert_prints(&ran, 0, "in total: 7 replaced, 2 added, 3 removed\n");

    let ran = gate(CLUSTER, &format!("{CLUSTER}---\n{}", cluster_named("new")));
    assert_allowed(&ran);
    assert_eq!(machines(&ran)["added"], 3);
}

#[test]
fn lifting_a_pause_may_roll() {
    assert_denied(&gate(&paused(CLUSTER), CLUSTER), "mayRoll", &ALL_GROUPS);
    assert_prints(&gate(CLUSTER, &paused(CLUSTER)), 0, "/spec/paused");

    let paused_group = with_annotations(json!({"cluster.x-k8s.io/paused": ""}));
    assert_denied(&gate(&paused_group, CLUSTER), "mayRoll", &[WEB]);

    let annotation = "metadata:\n  annotations: {cluster.x-k8s.io/paused: ''}\n  name: shop";
    let paused_class = edited(CLASS, "metadata:\n  name: shop", annotation);
    let ran = diff(&paused_class, CLASS, CLUSTER, "--deny-rolls --format json");
    assert_denied(&ran, "mayRoll", &ALL_GROUPS);
}

#[test]
fn a_change_to_a_paused_cluster_only_may_roll() {
    let ran = gate(&paused(CLUSTER), &upgraded(&paused(CLUSTER)));
    assert_denied(&ran, "mayRoll", &ALL_GROUPS);
}

#[test]
fn lifting_on_delete_or_a_deferral_may_roll() {
    let on_delete = with_on_web(CLUSTER, "rollout: {strategy: {type: OnDelete}}");
    let deferred = with_annotations(json!({"topology.cluster.x-k8s.io/defer-upgrade": ""}));
    for held in [on_delete, deferred] {
        assert_denied(&gate(&held, CLUSTER), "mayRoll", &[WEB]);
        assert_allowed(&gate(CLUSTER, &held));
    }
}

#[test]
fn a_cluster_is_compared_without_its_class() {
    let assert_has = |new: &str, list: &str, groups: &[&str]| {
        assert_denied(&gate_without_class(CLUSTER, new), list, groups);
    };
    assert_has(&upgraded(CLUSTER), "rolls", &ALL_GROUPS);
    assert_has(
        &edited(CLUSTER, "name: web", "name: shelf"),
        "deletes",
        &[WEB],
    );
    assert_has(&with_replicas("0"), "scalesDown", &[WEB]);
    assert_has(
        &with_on_web(CLUSTER, "failureDomain: north"),
        "mayRoll",
        &[WEB],
    );
    assert_has(
        &edited(CLUSTER, "value: 32", "value: 8"),
        "mayRoll",
        &["machineDeployment/train"],
    );

    assert_allowed(&gate_without_class(CLUSTER, CLUSTER));
}

#[test]
fn a_changed_cluster_that_is_not_fully_compared_is_denied() {
    let external = "  patches:\n  - {name: remote, external: {generatePatchesExtension: a.b}}\n";
    let class = edited(CLASS, "  patches:\n", external);
    let changed_class = edited(
        &class,
        "generatePatchesExtension: a.b",
        "generatePatchesExtension: a.c",
    );
    let labelled = edited(
        CLUSTER,
        "metadata:\n",
        "metadata:\n  labels: {tier: gold}\n",
    );

    let reason = "the inputs have changed";
    assert_prints(&diff(CLUSTER, &labelled, &class, "--deny-rolls"), 1, reason);
    assert_prints(
        &diff(&class, &changed_class, CLUSTER, "--deny-rolls"),
        1,
        reason,
    );
    assert_prints(
        &diff(&class, &changed_class, "", "--deny-rolls"),
        1,
        "`remote`",
    );
    assert_allowed(&diff(CLUSTER, CLUSTER, &class, "--deny-rolls"));
}

#[test]
fn groups_behind_a_placeholder_are_not_deleted() {
    let workers = &CLUSTER[CLUSTER.find("    workers:").unwrap()..];
    let ran = gate(
        CLUSTER,
        &edited(CLUSTER, workers, "    workers: ${WORKERS}\n"),
    );
    let report = ran.json();
    assert_eq!(report["rollouts"], json!([]));
    assert_eq!(report["notCompared"][0]["mayHideChange"], true);
    assert_eq!(ran.code, 1);
}

#[test]
fn a_class_without_clusters_is_denied_if_it_may_roll() {
    let ran = diff(
        CLASS,
        &edited(CLASS, "default: 4", "default: 8"),
        "",
        "--deny-rolls",
    );
    assert_prints(&ran, 1, "may roll");
}

#[test]
fn a_template_that_only_the_new_side_has_is_not_compared() {
    let (without_last_template, _) = CLASS.rsplit_once("---\n").unwrap();

    let ran = diff(without_last_template, CLASS, "", "--deny-rolls");
    assert_prints(&ran, 1, "`KubeadmConfigTemplate/shop`");

    let ran = diff(
        without_last_template,
        CLASS,
        CLUSTER,
        "--deny-rolls --format json",
    );
    assert_eq!(ran.json()["changes"], json!([]));
    assert_eq!(ran.code, 1);
}
