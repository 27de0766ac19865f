//! Changes to a class.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::{
    ALL_GROUPS, CLASS, assert_prints, breaking, cluster_named, diff, diff_class_edit, diff_classes,
};
use crate::support::edited;

const GPU_PATCH: &str = "  - name: gpu\n";

#[test]
fn a_changed_default_may_roll_every_machine() {
    let image = "{{ .gpuDriver }}/{{ .builtin.cluster.name }}";
    let old = edited(CLASS, "{{ .site }}/node", image);
    let ran = diff_classes(&old, &edited(&old, "default: r550", "default: r570"));
    let report = ran.json();

    assert_eq!(ran.code, 0);
    assert_eq!(
        report["classes"][0]["message"],
        "`gpuDriver` changes its default from \"r550\" to \"r570\""
    );
    let rollout = json!({
        "clusters": ["store-1", "store-9"],
        "rolls": [],
        "mayRoll": ALL_GROUPS,
        "deletes": [],
        "scalesDown": [],
        "mayScaleDown": [],
    });
    assert_eq!(report["rollouts"], json!([rollout]));

    let change = &report["changes"][0];
    let field = json!({
        "path": "/spec/template/spec/image",
        "old": "r550/<cluster>-v1.34.0",
        "new": "r570/<cluster>-v1.34.0",
        "patch": "machines",
        "file": "new.yaml",
        "line": 71,
    });
    assert_eq!(change["fields"], json!([field]));
    assert_eq!(change["clusters"][1]["name"], "store-9");
}

#[test]
fn a_new_enabled_if_removes_a_field() {
    let conditional = format!("{GPU_PATCH}    enabledIf: '{{{{ eq .site \"porto\" }}}}'\n");
    let ran = diff_class_edit(GPU_PATCH, &conditional);
    let report = ran.json();

    let field = json!({
        "path": "/spec/template/spec/preKubeadmCommands/1",
        "old": "install-driver r550",
        "patch": "gpu",
        "file": "old.yaml",
        "line": 83,
    });
    assert_eq!(ran.code, 0);
    assert_eq!(report["changes"][0]["fields"], json!([field]));
    assert_eq!(
        report["rollouts"][0]["rolls"],
        json!(["machineDeployment/train"])
    );
}

#[test]
fn a_narrowed_scope_breaks_an_override() {
    let ran = diff_class_edit("  - name: cores\n", "  - name: cores\n    scope: cluster\n");
    let report = ran.json();

    assert_eq!(ran.code, 1);
    assert_eq!(
        breaking(&report["problems"]),
        ["MachineDeployment `train` overrides `cores` outside its scope"]
    );
    assert_eq!(
        report["problems"][0]["clusters"],
        json!(["store-1", "store-9"])
    );
    let message = breaking(&report["classes"])[0];
    assert!(message.contains("can no longer be overridden on `controlPlane`"));
}

#[test]
fn reordered_variables_and_documents_change_nothing() {
    let start = CLASS.find("  - name: site\n    required").unwrap();
    let end = CLASS.find("  - name: cores").unwrap();
    let site = &CLASS[start..end];
    let without_site = edited(CLASS, site, "");
    let moved = edited(
        &without_site,
        "  patches:\n",
        &format!("{site}  patches:\n"),
    );
    let reversed: Vec<&str> = moved.rsplit("---\n").collect();

    let ran = diff_classes(CLASS, &reversed.join("---\n"));
    let report = ran.json();
    assert_eq!(ran.code, 0);
    assert_eq!(report["compared"], 2);
    for key in [
        "classes",
        "problems",
        "changes",
        "rollouts",
        "notCompared",
        "notes",
    ] {
        assert_eq!(report[key], json!([]), "{key}");
    }
}

#[test]
fn an_inferred_scope_and_a_looser_bound_break_nothing() {
    let variable = "  - name: gpuDriver\n";
    let tagged = format!("{variable}    scope: machineDeployment:gpu\n");
    assert_eq!(diff_class_edit(variable, &tagged).code, 0);
    assert_eq!(diff_class_edit("minimum: 2", "minimum: 1").code, 0);
}

#[test]
fn breaking_changes_to_the_class_are_listed() {
    let assert_breaks = |from: &str, to: &str, expected: &str| {
        let ran = diff_class_edit(from, to);
        let report = ran.json();
        let messages = breaking(&report["classes"]);
        let is_listed = messages.iter().any(|message| message.starts_with(expected));
        assert!(ran.code == 1 && is_listed, "{expected}: {report}");
    };

    assert_breaks(
        "[oslo, porto]",
        "[oslo]",
        "`site` no longer accepts \"porto\"",
    );
    assert_breaks("minimum: 2", "minimum: 3", "`cores` now has `minimum: 3`");
    assert_breaks(
        "type: string\n        description: The driver",
        "type: boolean\n        description: The driver",
        "`gpuDriver` changes its type from string to boolean",
    );
    assert_breaks(
        "  patches:\n",
        "  - {name: rack, required: true, schema: {openAPIV3Schema: {type: string}}}\n  patches:\n",
        "variable `rack` is added, and every Cluster must set it",
    );
    assert_breaks(
        "- name: gpuDriver\n",
        "- name: driver\n",
        "variable `gpuDriver` is removed",
    );
    assert_breaks(
        "- class: general",
        "- class: plain",
        "worker class `machineDeployment:general` is removed",
    );
    assert_breaks(
        "kind: KubeadmControlPlaneTemplate, name",
        "kind: OtherTemplate, name",
        "`controlPlane` cannot change its template from",
    );
}

/// A YAML document with a CRD in which one field of `spec` is immutable.
fn crd_with_immutable_field(kind: &str, field: &str) -> String {
    let rule = json!({"rule": "self == oldSelf", "message": "it is immutable"});
    let spec = json!({
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": true,
        "properties": {field: {"type": "string", "x-kubernetes-validations": [rule]}},
    });
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "spec": {
            "group": "infrastructure.cluster.x-k8s.io",
            "names": {"kind": kind},
            "versions": [{"name": "v1beta2", "schema": {"openAPIV3Schema": schema}}],
        },
    });
    format!("---\n{crd}\n")
}

#[test]
fn an_immutable_field_breaks_only_an_object_that_is_updated_in_place() {
    let old = CLASS.to_owned()
        + &crd_with_immutable_field("MetalCluster", "loadBalancer")
        + &crd_with_immutable_field("MetalMachine", "secureBoot");

    let public = edited(&old, "loadBalancer: internal", "loadBalancer: public");
    let ran = diff_classes(&old, &public);
    let report = ran.json();
    let expected = "`infrastructureCluster` is updated in place, but `spec.loadBalancer` fails \
                    a validation rule: it is immutable";
    assert_eq!(ran.code, 1);
    assert_eq!(breaking(&report["problems"]), [expected]);
    assert_eq!(report["rollouts"], json!([]));

    let insecure = edited(&old, "secureBoot: \"on\"", "secureBoot: \"off\"");
    assert_eq!(diff_classes(&old, &insecure).code, 0);
}

#[test]
fn a_patch_that_newly_fails_breaks_its_clusters() {
    let ran = diff_class_edit("        default: r550\n", "");
    let expected = "for Cluster `store-1` and 1 other, patch `gpu` prints `<no value>` instead of \
                    `gpuDriver`";
    assert_eq!(ran.code, 1);
    assert_eq!(breaking(&ran.json()["problems"]), [expected]);
}

#[test]
fn a_change_to_a_template_skips_a_cluster_that_sets_the_field_itself() {
    let with_timeout = |seconds: u32| {
        let deletion = json!({"spec": {"deletion": {"nodeDrainTimeoutSeconds": seconds}}});
        let fields = format!("{{machineTemplate: {deletion}, kubeadmConfigSpec:");
        edited(CLASS, "{kubeadmConfigSpec:", &fields)
    };
    let own_timeout = "    controlPlane: {deletion: {nodeDrainTimeoutSeconds: 5}}\n    workers:";
    let fleet = [
        cluster_named("a"),
        edited(&cluster_named("b"), "    workers:", own_timeout),
        cluster_named("c"),
    ]
    .join("---\n");

    let report = diff(
        &with_timeout(10),
        &with_timeout(20),
        &fleet,
        "--format json",
    )
    .json();
    let affected = json!([
        {"name": "a", "targets": ["controlPlane"]},
        {"name": "c", "targets": ["controlPlane"]},
    ]);
    assert_eq!(report["changes"].as_array().map(Vec::len), Some(1));
    assert_eq!(report["changes"][0]["clusters"], affected);
}

#[test]
fn a_class_without_clusters_names_what_rolls_and_shows_a_cluster() {
    let conditional = format!("{GPU_PATCH}    enabledIf: '{{{{ eq .site \"oslo\" }}}}'\n");
    let ran = diff(
        CLASS,
        &edited(CLASS, GPU_PATCH, &conditional),
        "",
        "--deny-rolls",
    );

    assert_prints(
        &ran,
        1,
        "patch `gpu`, which applies to `machineDeployment:gpu`, has changed",
    );
    assert_prints(&ran, 1, "roll with `site` = \"porto\"");
    assert_prints(&ran, 1, "# kind: Cluster");
}

#[test]
fn an_invalid_ignore_comment_breaks_only_when_it_is_new() {
    let commented = edited(
        CLASS,
        "  patches:\n",
        "  # varscope: ignore[nope] why\n  patches:\n",
    );
    assert_prints(&diff_classes(CLASS, &commented), 1, "`nope`");

    let ran = diff_classes(&commented, &edited(&commented, "minimum: 2", "minimum: 1"));
    assert_eq!(ran.code, 0, "{}", ran.out);
}
