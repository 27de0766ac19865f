//! A repository with a kustomize base and overlays.

use pretty_assertions::assert_eq;

use super::client::{Editor, WORKSPACE};
use super::{CLASS, CLUSTER, assert_contains, with};
use crate::support::{Scratch, edited};

const BASE: &str = "base/class.yaml";
const STORE: &str = "prod/store-1.yaml";
const KUSTOMIZATION: &str = "prod/kustomization.yaml";
/// A strategic merge patch of the Cluster.
const SITE_PATCH: &str = "prod/site.yaml";
/// A JSON patch of the class, which adds the variable `rack` and limits `cores`.
const CLASS_PATCH: &str = "prod/variables.yaml";

const OVERLAY: &str = "namespace: prod
resources: [../base, store-1.yaml]
patches:
- path: site.yaml
- path: variables.yaml
  target: {kind: ClusterClass, name: sh.*}
- target: {kind: Cluster}
  patch: |-
    - op: add
      path: /spec/topology/variables/-
      value: {name: cores, value: 8}
";

const SITE: &str = "apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: store-1}
spec:
  topology:
    variables:
    - {name: site, value: porto}
";

const VARIABLES: &str = "- op: add
  path: /spec/variables/-
  value:
    name: rack
    required: false
    schema: {openAPIV3Schema: {type: string, default: a1}}
- op: add
  path: /spec/variables/1/schema/openAPIV3Schema/maximum
  value: 64
- op: replace
  path: /spec/patches/2/definitions/0/jsonPatches/0/valueFrom/template
  value: install-driver {{ .gpuDriver }} {{ .rack }}
";

/// Moves the example class to `base`, and its first Cluster to the overlay `prod`.
fn repository() -> Scratch {
    let scratch = Scratch::new();
    let moved = scratch.shell(&format!(
        "cd {WORKSPACE} && mkdir base prod && mv {CLASS} base && mv {CLUSTER} prod && rm *.yaml"
    ));
    assert_eq!(moved.code, 0, "{}", moved.out);

    for (name, text) in [
        ("base/kustomization.yaml", "resources: [class.yaml]\n"),
        (KUSTOMIZATION, OVERLAY),
        (SITE_PATCH, SITE),
        (CLASS_PATCH, VARIABLES),
    ] {
        scratch.write(&format!("{WORKSPACE}/{name}"), text);
    }
    scratch
}

#[test]
#[ignore = "needs kustomize and helm"]
fn findings_follow_unsaved_text_in_a_base_a_patch_and_a_kustomization() {
    let mut editor = Editor::on(repository());
    for (name, right, wrong, finding) in [
        (BASE, "minimum: 2", "minimum: 5", "schema-invalid 4"),
        (SITE_PATCH, "porto", "lisbon", "value-invalid lisbon"),
        (KUSTOMIZATION, "value: 8", "value: 1", "value-invalid 1"),
    ] {
        editor.open(name);
        editor.expect(name, &[]);
        editor.replace(name, right, wrong);
        editor.expect(name, &[finding]);
        editor.replace(name, wrong, right);
        editor.expect(name, &[]);
    }

    editor.open(CLASS_PATCH);
    editor.replace(CLASS_PATCH, "64", "16");
    editor.expect(STORE, &["value-invalid 32"]);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn the_first_findings_on_a_base_need_no_build() {
    let mut editor = Editor::on(repository());
    editor.open(BASE);
    editor.expect(BASE, &[]);

    editor.replace(BASE, "variable: cores", "variable: cors");
    let first = editor.findings(BASE);
    assert_eq!(first[0]["code"], "variable-undefined");
    assert!(!first[0]["message"].to_string().contains("as built"));
}

#[test]
#[ignore = "needs kustomize and helm"]
fn an_error_that_the_overlay_fixes_does_not_flicker() {
    let mut editor = Editor::on(repository());
    // Only the overlay defines `rack`.
    editor.show(
        BASE,
        &with(CLASS, "{{ .site }}/", "{{ .site }}{{ .rack }}/"),
    );
    editor.expect(BASE, &[]);

    editor.replace(
        BASE,
        "kind: ClusterClass",
        "# A comment.\nkind: ClusterClass",
    );
    assert_eq!(editor.rules(BASE), [""; 0]);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn an_error_that_the_overlay_causes_moves_with_its_line() {
    let scratch = repository();
    let lower_limit = edited(VARIABLES, "64", "16");
    scratch.write(&format!("{WORKSPACE}/{CLASS_PATCH}"), lower_limit);

    let mut editor = Editor::on(scratch);
    editor.show(BASE, &with(CLASS, "default: 4", "default: 20"));
    editor.expect(BASE, &["schema-invalid 20"]);

    editor.replace(
        BASE,
        "kind: ClusterClass",
        "# A comment.\nkind: ClusterClass",
    );
    assert_eq!(editor.rules(BASE), ["schema-invalid"]);
    editor.expect(BASE, &["schema-invalid 20"]);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn references_from_a_base_reach_its_overlays() {
    let mut editor = Editor::on(repository());
    assert_eq!(
        editor.references(BASE, &with(CLASS, "- name: cores", "- name: c‸ores")),
        [
            "base/class.yaml:69 cores",
            "prod/kustomization.yaml:11 cores",
            "prod/store-1.yaml:19 cores",
        ]
    );
    assert_eq!(
        editor.references(BASE, &with(CLASS, ".gpuDriver", ".gpu‸Driver")),
        [
            "base/class.yaml:85 .gpuDriver",
            "prod/variables.yaml:12 .gpuDriver",
        ]
    );
}

#[test]
#[ignore = "needs kustomize and helm"]
fn references_reach_the_clusters_of_a_renamed_class() {
    let mut editor = Editor::on(repository());
    let renaming = "namePrefix: test-\nresources: [../base]\n";
    editor.write("test/kustomization.yaml", renaming);
    editor.write("lab.yaml", &with(CLUSTER, "name: shop", "name: test-shop"));

    let found = editor.references(BASE, &with(CLASS, "- class: gpu", "- class: g‸pu"));
    assert!(found.contains(&"lab.yaml:16 gpu".to_owned()), "{found:?}");
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_cluster_in_an_overlay_knows_the_variables_that_the_overlay_adds() {
    let mut editor = Editor::on(repository());
    let marked = with(CLUSTER, "oslo}\n", "oslo}\n    - {name: ra‸ck, value: b}\n");
    assert_contains(&editor.hover(STORE, &marked), "`rack`: string");
    assert_eq!(
        editor.definitions(STORE, &marked),
        ["prod/variables.yaml:4 rack"]
    );
}

#[test]
fn a_merge_patch_is_read_with_its_target() {
    let mut editor = Editor::on(repository());
    let on_name = edited(SITE, "name: site", "name: si‸te");
    assert_contains(&editor.hover(SITE_PATCH, &on_name), "The data centre");
    assert_eq!(
        editor.definitions(SITE_PATCH, &on_name),
        ["base/class.yaml:22 site"]
    );

    let on_value = edited(SITE, "porto}", "‸");
    assert_eq!(editor.complete(SITE_PATCH, &on_value), ["oslo", "porto"]);

    // The target has a version, which the patch may well replace.
    let on_key = edited(SITE, "    variables:", "    ‸\n    variables:");
    let offered = editor.complete(SITE_PATCH, &on_key);
    assert!(offered.contains(&"version".to_owned()), "{offered:?}");
}

#[test]
fn a_json_patch_of_a_class_knows_the_variables_of_both() {
    let mut editor = Editor::on(repository());
    assert_eq!(
        editor.complete(CLASS_PATCH, &edited(VARIABLES, ".rack }}", ".‸")),
        ["builtin", "cores", "gpuDriver", "rack", "site"]
    );

    for (from, to, declaration) in [
        (".gpuDriver", ".gpu‸Driver", "base/class.yaml:40 gpuDriver"),
        (".rack", ".ra‸ck", "prod/variables.yaml:4 rack"),
    ] {
        let marked = edited(VARIABLES, from, to);
        assert_eq!(editor.definitions(CLASS_PATCH, &marked), [declaration]);
        assert_contains(&editor.hover(CLASS_PATCH, &marked), "patch `gpu`");
    }
}

#[test]
fn a_patch_within_a_kustomization_has_hover_and_completion() {
    let mut editor = Editor::on(repository());
    let on_name = edited(OVERLAY, "cores", "co‸res");
    assert_contains(&editor.hover(KUSTOMIZATION, &on_name), "`cores`: integer");

    let on_path = edited(OVERLAY, "topology/variables", "topology/vari‸ables");
    assert_contains(&editor.hover(KUSTOMIZATION, &on_path), "`variables`: ");

    let half_typed = edited(OVERLAY, "topology/variables", "topology/va‸");
    let completed = editor.accept_completion(KUSTOMIZATION, &half_typed, "variables");
    assert_eq!(completed, OVERLAY);
}

#[test]
fn no_damaged_patch_stops_the_server() {
    let mut editor = Editor::on(repository());
    let mut random = fastrand::Rng::with_seed(3);
    for (name, text) in [
        (SITE_PATCH, SITE),
        (CLASS_PATCH, VARIABLES),
        (KUSTOMIZATION, OVERLAY),
    ] {
        for _ in 0..30 {
            let start = random.usize(..text.len());
            let end = text.len().min(start + random.usize(..12));
            let marked = format!("{}é‸{}", &text[..start], &text[end..]);
            editor.hover(name, &marked);
            editor.complete(name, &marked);
        }
        editor.close(name);
    }

    let marked = with(CLASS, "- name: cores", "- name: c‸ores");
    assert_contains(&editor.hover(BASE, &marked), "`cores`: integer");
}
