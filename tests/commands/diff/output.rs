//! The output formats, and `--base`.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::{CLASS, CLUSTER, assert_prints, diff, diff_classes};
use crate::support::{GIT, Scratch, edited, in_repository};

/// The class, with a long command for each number in front of those of a template.
fn with_commands(numbers: impl Iterator<Item = usize>) -> String {
    let start = "preKubeadmCommands: [";
    let mut list = start.to_owned();
    for number in numbers {
        list += &format!("'{number:0>900}', ");
    }
    edited(CLASS, start, &list)
}

#[test]
fn an_inserted_item_is_one_field() {
    let report = diff_classes(&with_commands(1..3), &with_commands(0..3)).json();
    assert_eq!(
        report["changes"][0]["fields"].as_array().map(Vec::len),
        Some(1)
    );
}

#[test]
fn markdown_fits_into_a_comment() {
    let ran = diff(CLASS, &with_commands(0..900), CLUSTER, "--format markdown");
    assert!(ran.out.len() < 65_000, "{}", ran.out.len());
    assert!(ran.out.contains("more lines"));
}

#[test]
fn a_breaking_change_is_an_error_annotation() {
    let downgraded = edited(CLUSTER, "v1.34.0", "v1.33.9");
    let ran = diff(CLUSTER, &downgraded, CLASS, "--format github");
    let expected = "::error title=varscope diff,file=new.yaml";
    assert!(ran.out.starts_with(expected), "{}", ran.out);
}

/// A repository with two commits, and a shallow clone of it in `copy`.
fn shallow_clone() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("fleet/shop/class.yaml", CLASS);
    scratch.write("fleet/shop/cluster.yaml", CLUSTER);
    scratch.commit();

    let ran = scratch.shell(&format!(
        "{GIT} commit -q --allow-empty -m two && git clone -q --depth 1 file://$PWD copy"
    ));
    assert_eq!(ran.code, 0, "{}", ran.out);
    scratch
}

#[test]
fn a_base_that_cannot_be_read_is_named() {
    let ran = Scratch::new().shell("varscope diff --base HEAD");
    assert_prints(&ran, 2, "needs a git repository");

    let scratch = shallow_clone();
    let ran = scratch.shell("varscope diff --base nowhere");
    assert_prints(&ran, 2, "revision `nowhere` was not found");
    let ran = scratch.shell("cd copy; varscope diff --base HEAD~1");
    assert_prints(&ran, 2, "shallow clone");
}

#[test]
fn the_action_writes_a_deletion_to_the_job_summary() {
    let scratch = shallow_clone();
    let ran = scratch.shell(&format!(
        "cd copy/fleet; rm shop/cluster.yaml
         export PATHS=shop ARGUMENTS=--deny-rolls BASE=HEAD GITHUB_STEP_SUMMARY=../../summary
         bash {}",
        in_repository("scripts/action/diff.sh").display()
    ));

    assert_eq!(ran.code, 1, "{}", ran.out);
    let summary = scratch.read("summary");
    assert!(
        summary.contains("Cluster `store-1`: deletes `controlPlane`"),
        "{summary}"
    );
}

#[test]
fn groups_that_share_their_templates_are_each_listed() {
    let web = "      - name: web\n";
    let more = "      - {name: api, class: general}\n      - {name: mail, class: general}\n";
    let cluster = edited(CLUSTER, web, &format!("{more}{web}"));
    let of_workers = "{spec: {preKubeadmCommands: [";
    let new_class = edited(CLASS, of_workers, &format!("{of_workers}date, "));

    let report = diff(CLASS, &new_class, &cluster, "--format json").json();
    let without_reuse = diff(CLASS, &new_class, &cluster, "--format json --no-reuse").json();
    assert_eq!(report, without_reuse);
    for group in ["api", "mail", "web"] {
        let rolls = report["rollouts"][0]["rolls"].as_array().unwrap();
        assert!(rolls.contains(&format!("machineDeployment/{group}").into()));
    }
}

#[test]
fn a_cluster_that_runs_into_a_problem_twice_is_listed_once() {
    let flag = "{nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: aws}]}}";
    let patch = format!(
        "  patches:
  - name: cloud
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {{controlPlane: true}}
      jsonPatches:
      - {{op: add, path: /spec/template/spec/kubeadmConfigSpec/initConfiguration, value: {flag}}}
      - {{op: add, path: /spec/template/spec/kubeadmConfigSpec/joinConfiguration, value: {flag}}}
"
    );
    let report = diff_classes(CLASS, &edited(CLASS, "  patches:\n", &patch)).json();

    let [problem] = &report["problems"].as_array().unwrap()[..] else {
        panic!("{report:#}");
    };
    assert_eq!(problem["clusters"], json!(["store-1", "store-9"]));
}
