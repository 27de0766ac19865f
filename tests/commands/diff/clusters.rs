//! Changes to a Cluster, and how old and new Clusters are matched.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::{ALL_GROUPS, CLASS, CLUSTER, assert_prints, cluster_named, diff, with_on_web};
use crate::support::{Scratch, edited};

#[test]
fn a_new_version_rolls_each_group() {
    let upgraded = edited(CLUSTER, "v1.34.0", "v1.35.0");
    let report = diff(CLUSTER, &upgraded, CLASS, "--format json").json();
    assert_eq!(report["rollouts"][0]["rolls"], json!(ALL_GROUPS));
}

#[test]
fn a_version_cannot_go_down_or_skip_a_minor() {
    let diff_to = |version| diff(CLUSTER, &edited(CLUSTER, "v1.34.0", version), CLASS, "");
    assert_prints(&diff_to("v1.33.9"), 1, "the version cannot be decreased");
    assert_prints(&diff_to("v1.36.0-rc.1"), 1, "cannot skip a minor");
}

#[test]
fn a_renamed_group_is_deleted() {
    let ran = diff(
        CLUSTER,
        &edited(CLUSTER, "name: web", "name: shelf"),
        CLASS,
        "",
    );
    assert_prints(&ran, 0, "deletes `machineDeployment/web`");
}

#[test]
fn a_failure_domain_or_a_rollout_time_rolls_its_group() {
    for line in [
        "failureDomain: north",
        "rollout: {after: '2030-01-01T00:00:00Z'}",
    ] {
        let new = with_on_web(CLUSTER, line);
        let ran = diff(CLUSTER, &new, CLASS, "");
        assert_prints(&ran, 0, "rolls `machineDeployment/web`");
        assert_eq!(diff(CLUSTER, &new, CLASS, "--deny-rolls").code, 1);
    }
}

#[test]
fn other_settings_of_a_group_change_in_place() {
    let diff_with = |line| diff(CLUSTER, &with_on_web(CLUSTER, line), CLASS, "--deny-rolls");

    let ran = diff_with("minReadySeconds: 5");
    assert_prints(
        &ran,
        0,
        "0 breaking changes; machines roll in 0 of 1 Cluster\n",
    );
    let ran = diff_with("healthCheck: {checks: {nodeStartupTimeoutSeconds: 60}}");
    assert_prints(&ran, 0, "/healthCheck` of Cluster");
}

#[test]
fn what_was_not_compared_is_never_no_changes() {
    let ran = diff(CLUSTER, CLUSTER, "", "");
    assert_prints(&ran, 0, "its class is not among the inputs");
    assert!(!ran.out.contains("no changes"), "{}", ran.out);
}

#[test]
fn clusters_with_the_same_name_are_matched_by_content() {
    let template = cluster_named("${NAME}");
    let scratch = Scratch::new();
    scratch.write("class.yaml", CLASS);
    scratch.write("old/b.yaml", &template);
    scratch.write("new/b.yaml", &template);
    scratch.write("new/a.yaml", edited(&template, "v1.34.0", "v1.30.0"));

    let report = scratch
        .run("diff --format json old new --with class.yaml")
        .json();
    assert_eq!(report["breaks"], false);
    assert_eq!(report["rollouts"], json!([]));
    assert_eq!(report["compared"], 1);
}

#[test]
fn a_cluster_is_matched_wherever_its_metadata_is() {
    let (header, rest) = CLUSTER.split_at(CLUSTER.find("metadata:").unwrap());
    let (metadata, spec) = rest.split_at(rest.find("spec:").unwrap());

    let ran = diff(&[header, spec, metadata].concat(), CLUSTER, CLASS, "");
    assert_prints(&ran, 0, "no changes; compared 1 Cluster");
}

#[test]
fn a_repaired_cluster_is_neither_added_nor_compared() {
    let broken = format!("{CLUSTER}  broken: [\n");
    let report = diff(&broken, CLUSTER, CLASS, "--format json").json();
    assert_eq!(report["compared"], 0);
    assert_eq!(report["notes"], json!([]));
    assert_eq!(report["rollouts"], json!([]));
}
