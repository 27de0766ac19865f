//! `diff --base` reads the old side from git, and never guesses at what it could not read.

use serde_json::{Value, json};

use super::{SITE, add_chart, overlays, repository, store};
use crate::support::{GIT, Ran, Scratch, edited};

fn diff(scratch: &Scratch, options: &str) -> Ran {
    scratch.run(format!("diff --base main --format json r {options}").trim())
}

/// The names under `notCompared`. Nothing may be called added, removed or deleted.
fn not_compared(ran: &Ran) -> Vec<String> {
    let report = ran.json();
    assert_eq!(report["rollouts"], json!([]));
    assert_eq!(report["notes"], json!([]));
    let name = |entry: &Value| entry["cluster"].as_str().unwrap().to_owned();
    report["notCompared"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect()
}

fn downgraded(cluster: &str) -> String {
    edited(cluster, "version: v1.3", "version: v1.2")
}

#[test]
fn a_typo_breaks_a_file_and_deletes_nothing() {
    let scratch = repository();
    scratch.write("r/store.yaml", store("oslo")).commit();
    scratch.write("r/store.yaml", store("oslo}"));
    let ran = diff(&scratch, "");
    assert_eq!(not_compared(&ran), ["store-1", "r/store.yaml"]);
    assert!(ran.code == 1 && ran.json()["breaks"] == true);

    // Repairing it breaks nothing, but nobody can say which machines roll.
    scratch.commit().write("r/store.yaml", store("oslo"));
    let ran = diff(&scratch, "");
    assert_eq!(not_compared(&ran), ["store-1", "r/store.yaml"]);
    assert_eq!(ran.code, 0);
    assert_eq!(diff(&scratch, "--deny-rolls").code, 1);
}

#[test]
#[ignore = "needs kustomize"]
fn a_build_that_stops_working_is_a_break_and_no_deletion() {
    let scratch = overlays(SITE);
    scratch.commit();
    scratch.write(
        "r/a/kustomization.yaml",
        SITE.replace("/topology/", "/typo/"),
    );
    let ran = diff(&scratch, "");
    assert_eq!(not_compared(&ran), ["a-store-1", "r/a"]);
    assert!(ran.code == 1 && ran.json()["breaks"] == true);

    scratch.shell("rm -r r/a");
    assert_eq!(
        diff(&scratch, "").json()["rollouts"][0]["clusters"],
        json!(["a-store-1"])
    );
}

#[test]
fn a_build_that_is_declined_fails_deny_rolls_only_if_its_inputs_changed() {
    let scratch = overlays("resources: [../base, 'https://127.0.0.1:9/remote']\n");
    scratch.commit();
    assert_eq!(not_compared(&diff(&scratch, "")), ["r/a", "r/b"]);
    assert_eq!(diff(&scratch, "--deny-rolls").code, 0);
    assert_eq!(diff(&scratch, "--deny-unchecked").code, 1);

    scratch.write("r/base/store.yaml", store("porto"));
    assert_eq!(diff(&scratch, "").code, 0);
    assert_eq!(diff(&scratch, "--deny-rolls").code, 1);
}

#[test]
#[ignore = "needs helm"]
fn each_side_is_built_with_its_own_configuration() {
    let scratch = repository();
    add_chart(&scratch, "r/c", "oslo");
    scratch.write("r/far.yaml", "site: porto");
    scratch
        .write("varscope.yaml", "builds: [{path: r/c}]")
        .commit();
    scratch.write(
        "varscope.yaml",
        "builds: [{path: r/c, values: [r/far.yaml]}]",
    );
    assert!(diff(&scratch, "").out.contains("porto"));
}

#[test]
fn the_clusters_of_a_submodule_are_compared() {
    let scratch = repository();
    scratch.write("examples/fleet/store.yaml", store("oslo"));
    let setup = format!(
        "(cd examples/fleet && git init -q && git add -A && {GIT} commit -qm fleet) && \
         git init -q -b main && {GIT} submodule add -q \"$PWD/examples/fleet\" r/fleet"
    );
    assert_eq!(scratch.shell(&setup).code, 0);
    scratch
        .commit()
        .write("r/fleet/store.yaml", downgraded(&store("oslo")));
    let ran = diff(&scratch, "");
    assert!(ran.code == 1 && ran.json()["compared"] == 1, "{}", ran.out);

    // Without its history, the submodule's old Clusters are unknown.
    scratch.shell("rm r/fleet/.git && git init -q r/fleet");
    assert_eq!(not_compared(&diff(&scratch, "")), ["store-1", "r/fleet"]);
    assert_eq!(diff(&scratch, "--deny-rolls").code, 1);
}

#[test]
fn a_link_in_the_old_revision_is_followed() {
    let scratch = repository();
    scratch.write("fleet/store.yaml", store("oslo"));
    scratch.shell("ln -s ../fleet r/fleet && ln -s . r/loop");
    scratch
        .commit()
        .write("fleet/store.yaml", downgraded(&store("oslo")));
    let ran = diff(&scratch, "");
    assert!(ran.code == 1 && ran.json()["compared"] == 1, "{}", ran.out);
}

#[test]
fn what_the_base_branch_gained_later_is_not_part_of_the_change() {
    let scratch = repository();
    scratch.write("r/store.yaml", store("oslo")).commit();
    scratch.shell("git branch topic");
    scratch.write("r/store.yaml", store("porto")).commit();
    scratch.shell("git switch -q topic");
    let ran = scratch.run("diff --base main --deny-rolls r");
    assert!(
        ran.code == 0 && ran.out.starts_with("no changes"),
        "{}",
        ran.out
    );
}
