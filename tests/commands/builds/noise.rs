//! What is never applied is skipped, and what exists twice is reported once.

use super::{CHART, SITE, assert_mentions, findings, overlays, repository, store};
use crate::support::{KRO, Scratch, edited, example};

const NONE: [&str; 0] = [];
const BAD_TILL: &str =
    "apiVersion: kro.run/v1alpha1\nkind: Till\nmetadata: {name: a}\nspec: {currency: 3}\n";

#[test]
fn of_a_chainsaw_test_only_the_file_that_creates_an_object_is_checked() {
    let scratch = Scratch::new();
    scratch.write("r/kro.yaml", KRO);
    for name in ["create", "update", "patch", "ready"] {
        let text = edited(BAD_TILL, "3", &format!("[{name}]"));
        scratch.write(&format!("r/t/{name}.yaml"), text);
    }
    scratch.write(
        "r/t/test.yaml",
        "apiVersion: chainsaw.kyverno.io/v1alpha1\nkind: Test\nspec:\n  steps:\n  - try:\n    \
         - apply: {file: create.yaml}\n    - assert: {file: create.yaml}\n    \
         - apply: {file: update.yaml}\n    - patch: {file: patch.yaml}\n    \
         - assert: {file: 'read*.yaml'}\n",
    );

    let found = findings(&scratch, "r");
    assert_eq!(found.len(), 1);
    assert!(found[0].starts_with("r/t/create.yaml"), "{found:?}");
}

#[test]
fn assertions_skeletons_and_overlays_are_skipped() {
    let scratch = repository();
    scratch.write("r/t/00-install.yaml", store("oslo"));
    scratch.write("r/t/00-assert.yaml", store("any"));
    scratch.write("r/t/01-update.yaml", store("other"));
    scratch.write("r/portal/store.yaml", store("'${{ values.site }}'"));
    let overlay = format!("#@overlay/match by=overlay.all\n---\n{}", store("nuuk"));
    scratch.write("r/ytt.yaml", overlay);
    scratch.write("r/patch.yaml", store("{$patch: delete}"));
    let library = edited(CHART, "name: c", "name: c, type: library");
    scratch.write("r/lib/Chart.yaml", library);
    scratch.write("r/lib/templates/_s.yaml", store("{{ .site }}"));

    let ran = scratch.run("check --format json r");
    assert_eq!(ran.findings(), NONE);
    assert_eq!(ran.json()["coverage"]["full"], 2);
}

#[test]
fn a_patch_that_no_kustomization_lists_is_skipped() {
    let scratch = repository();
    scratch.write("r/site/kustomization.yaml", "resources: [store.yaml]");
    scratch.write("r/site/store.yaml", store("oslo"));
    scratch.write(
        "r/site/old.yaml",
        "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: store-1}\n",
    );
    scratch.write("r/site/whole.yaml", store("lisbon"));

    let expected = [
        "r/site/old.yaml:1:1 input-templated",
        "r/site/whole.yaml:10:27 value-invalid",
    ];
    assert_eq!(findings(&scratch, "r"), expected);
}

#[test]
#[ignore = "needs kustomize"]
fn a_class_that_an_overlay_renames_is_still_the_class_of_its_clusters() {
    let scratch = repository();
    scratch.write("r/store.yaml", store("oslo"));
    scratch.write(
        "r/lite/kustomization.yaml",
        "resources: [../class.yaml]\npatches:\n- target: {kind: ClusterClass}\n  patch: |\n    \
         - {op: replace, path: /metadata/name, value: lite}\n",
    );
    assert_eq!(findings(&scratch, "r"), NONE);
}

#[test]
#[ignore = "needs kustomize"]
fn a_cluster_that_two_builds_produce_is_one_cluster() {
    let scratch = overlays(SITE);
    for name in ["a", "b"] {
        scratch.write(&format!("r/{name}/kustomization.yaml"), SITE);
    }
    let ran = scratch.run("check --format json r");
    assert_eq!(ran.json()["coverage"]["full"], 2);
}

#[test]
fn copies_of_a_file_give_one_finding() {
    let scratch = repository();
    scratch.write("r/a.yaml", store("lisbon"));
    scratch.write("r/copy.yaml", store("lisbon"));
    scratch.write("r/other.yaml", edited(&store("lisbon"), "store-1", "b"));

    let ran = scratch.run("check --format json r");
    let expected = [
        "r/a.yaml:10:27 value-invalid",
        "r/other.yaml:10:27 value-invalid",
    ];
    assert_eq!(ran.findings(), expected);
    assert_mentions(&ran, &["(and at 1 other location)"]);
}

#[test]
fn a_large_file_is_not_searched_for_copies() {
    let scratch = repository();
    let padding = "# padding\n".repeat(110_000);
    scratch.write("r/a.yaml", store("lisbon"));
    scratch.write("r/fleet.yaml", store("lisbon") + "---\n" + &padding);

    let ran = scratch.run("check --format json r");
    let expected = [
        "r/a.yaml:10:27 value-invalid",
        "r/fleet.yaml:10:27 value-invalid",
    ];
    assert_eq!(ran.findings(), expected);
}

#[test]
fn a_missing_class_is_one_finding_for_all_of_its_clusters() {
    let scratch = Scratch::new();
    scratch.write("r/a.yaml", example("shop/store-1.yaml"));
    scratch.write("r/b.yaml", example("shop/store-2.yaml"));

    let ran = scratch.run("check --format json r");
    assert_eq!(ran.findings(), ["r/a.yaml:7:22 class-missing"]);
    assert_eq!(ran.json()["coverage"]["partial"], 2);
}
