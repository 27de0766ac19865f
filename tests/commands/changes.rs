//! What holds for every command that edits files: `check --fix`, `tag` and `migrate`.

use pretty_assertions::assert_eq;

use crate::support::{Scratch, edited, example};

const OLD_CLUSTER: &str = "apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: hill}
spec:
  topology:
    class: shop
    version: v1.34.0
    variables: [{name: site, value: oslo}]
";
const SIGNATURE: &str = "sops: {mac: 'ENC[AES256_GCM,data:AA==,type:str]', version: 3.9.0}\n";

/// The example Cluster with a label that needs quotes.
fn store_with_number_label() -> String {
    let store = example("shop/store-1.yaml");
    edited(
        &store,
        "metadata:\n",
        "metadata:\n  labels: {release: 1.10}\n",
    )
}

/// A repository with the example class, a base of one file, and an overlay `west` of that base.
fn repository(base: &str, overlay: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("r/class.yaml", example("shop/class.yaml"))
        .write("r/base/object.yaml", base)
        .write("r/base/kustomization.yaml", "resources: [object.yaml]\n")
        .write(
            "r/west/kustomization.yaml",
            format!("resources: [../base]\n{overlay}"),
        );
    scratch
}

fn json_patch(target: &str, operation: &str) -> String {
    format!("patches:\n- target: {target}\n  patch: |\n    - {operation}\n")
}

#[test]
fn a_signed_file_is_never_edited() {
    let signed_secret = format!("---\nkind: Secret\n{SIGNATURE}");
    for (text, command) in [
        (OLD_CLUSTER.to_owned() + SIGNATURE, "migrate --write"),
        (OLD_CLUSTER.to_owned() + &signed_secret, "migrate --write"),
        (example("shop/class.yaml") + &signed_secret, "tag --write"),
        (store_with_number_label() + SIGNATURE, "check --fix"),
    ] {
        let scratch = Scratch::new();
        let ran = scratch
            .write("a.yaml", &text)
            .run(&format!("{command} a.yaml"));
        assert_eq!(scratch.read("a.yaml"), text);
        assert!(ran.err.contains("signed with SOPS"), "{}", ran.err);
    }
}

#[test]
fn json_stays_json() {
    let as_json = |yaml: &str| {
        format!(
            "{:#}\n",
            serde_yaml::from_str::<serde_json::Value>(yaml).unwrap()
        )
    };
    let class = example("shop/class.yaml");
    let class = class.split("---\n").next().unwrap();

    let scratch = Scratch::new();
    scratch
        .write(
            "class.json",
            as_json(&class.replace("    required: false\n", "")),
        )
        .write("cluster.json", as_json(OLD_CLUSTER));
    scratch.run("check --fix class.json");
    scratch.run("migrate --write cluster.json");

    let read = |name| serde_json::from_str::<serde_json::Value>(&scratch.read(name)).unwrap();
    assert_eq!(
        read("class.json")["spec"]["variables"][1]["required"],
        false
    );
    assert_eq!(
        read("cluster.json")["spec"]["topology"]["classRef"]["name"],
        "shop"
    );
}

#[test]
fn a_removed_field_takes_its_empty_parent_and_leaves_its_comments() {
    let with_lines = |lines: &str| {
        let group = "        class: general\n";
        edited(
            &example("shop/store-1.yaml"),
            group,
            &format!("{group}{lines}"),
        )
    };
    let scratch = Scratch::new();
    let broken =
        with_lines("        rollout:\n          # Later.\n          strategy: {} # Soon.\n");
    let ran = scratch
        .write("a.yaml", broken)
        .run("check --fix a.yaml examples/shop/class.yaml");
    assert_eq!(ran.code, 0, "{}", ran.out);
    assert_eq!(
        scratch.read("a.yaml"),
        with_lines("        # Later.\n        # Soon.\n")
    );
}

#[test]
fn fixes_that_fail_are_named_and_stop_no_others() {
    let scratch = Scratch::new();
    scratch.write("r/class.yaml", example("shop/class.yaml"));
    for number in 0..100 {
        let mut store = store_with_number_label().replace("store-1", &format!("store-{number}"));
        // In quotes, this is still not one of the sites.
        if number % 4 == 0 {
            store = edited(&store, "value: oslo", "value: 7");
        }
        scratch.write(&format!("r/{number}.yaml"), store);
    }

    let ran = scratch.run("check --fix r");
    assert!(
        ran.err.contains("fixed 100 findings in 100 files"),
        "{}",
        ran.err
    );
    assert_eq!(
        ran.err
            .matches("the edit does not remove the finding")
            .count(),
        25
    );
    assert!(
        scratch
            .run("check --fix r")
            .err
            .contains("fixed 0 findings")
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_base_is_migrated_when_its_overlays_still_work() {
    let upgrade = "{op: replace, path: /spec/topology/version, value: v1.35.0}";
    let overlay = format!(
        "namespace: west\n{}",
        json_patch("{kind: Cluster}", upgrade)
    );
    let scratch = repository(OLD_CLUSTER, &overlay);

    let ran = scratch.run("migrate --write r");
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert!(scratch.read("r/base/object.yaml").contains("v1beta2"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_base_stays_when_an_overlay_would_stop_working_even_one_that_is_not_named() {
    let label = "{op: add, path: /metadata/labels, value: {region: west}}";
    let class = "{op: test, path: /spec/topology/class, value: shop}";
    for (overlay, cause) in [
        (
            json_patch("{kind: Cluster, version: v1beta1}", label),
            "would also change",
        ),
        (
            json_patch("{kind: Cluster}", class),
            "would break the build",
        ),
        (
            "components: [https://example.com/part]\n".to_owned(),
            "cannot be built",
        ),
    ] {
        for paths in ["r", "r/base r/class.yaml"] {
            let scratch = repository(OLD_CLUSTER, &overlay);
            let ran = scratch.run(&format!("migrate --write {paths}"));
            assert_eq!(scratch.read("r/base/object.yaml"), OLD_CLUSTER);
            assert!(ran.code == 1 && ran.err.contains(cause), "{}", ran.err);
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_fix_reaches_a_base_unless_an_overlay_needs_the_old_text() {
    let store = example("shop/store-1.yaml");
    let base = edited(
        &store,
        "class: general\n",
        "class: general\n        metadata: {}\n",
    );
    let scratch = repository(&base, "namePrefix: west-\n");
    scratch.run("check --fix r");
    assert_eq!(scratch.read("r/base/object.yaml"), store);

    let path = "/spec/topology/workers/machineDeployments/0/metadata/labels";
    let operation = format!("{{op: add, path: {path}, value: {{a: b}}}}");
    let scratch = repository(&base, &json_patch("{kind: Cluster}", &operation));
    let ran = scratch.run("check --fix r/base r/class.yaml");
    assert_eq!(scratch.read("r/base/object.yaml"), base);
    assert!(ran.err.contains("would break the build"), "{}", ran.err);
}

#[test]
#[ignore = "needs kustomize"]
fn a_tag_covers_what_an_overlay_reads() {
    let names =
        "/spec/patches/2/definitions/0/selector/matchResources/machineDeploymentClass/names";
    let operation = format!("{{op: add, path: {names}/-, value: general}}");
    let overlay = json_patch("{kind: ClusterClass}", &operation);
    let scratch = repository(&example("shop/class.yaml"), &overlay);

    let ran = scratch.run("tag --write --variable gpuDriver r/base r/west");
    let class = scratch.read("r/base/object.yaml");
    assert!(
        class.contains("varscope/scope: machineDeployment\n"),
        "{}",
        ran.err
    );
    assert_eq!(scratch.run("check --deny-warnings r/west").code, 0);
}

#[test]
fn a_tag_that_would_add_an_error_is_dropped_with_its_reason() {
    let scratch = Scratch::new();
    let ran = scratch.run("tag --write examples/shop");
    assert!(
        ran.err.contains("`gpuDriver` is not tagged") && ran.err.contains("store-2.yaml:18:20"),
        "{}",
        ran.err
    );
    assert!(ran.err.ends_with("tagged 1 variable in 1 file\n"));
}

#[test]
fn migrate_names_each_object_that_stays_and_moves_the_others() {
    let header = |group: &str, kind: &str| {
        format!(
            "apiVersion: {group}cluster.x-k8s.io/v1beta1\nkind: {kind}\nmetadata: {{name: a}}\n"
        )
    };
    let scratch = Scratch::new();
    scratch
        .write("r/hill.yaml", OLD_CLUSTER)
        .write("r/fragment.yaml", header("", "Cluster"))
        .write(
            "r/plane.yaml",
            header("controlplane.", "KubeadmControlPlane"),
        )
        .write("r/provider.yaml", header("infrastructure.", "MetalCluster"));

    let ran = scratch.run("migrate --write r");
    assert!(
        scratch.read("r/hill.yaml").contains("v1beta2"),
        "{}",
        ran.err
    );
    assert_eq!(ran.code, 1);
    let is_named =
        ["fragment", "plane", "provider"].map(|name| ran.err.contains(&format!("{name}.yaml")));
    assert_eq!(is_named, [true, true, false], "{}", ran.err);
}
