use pretty_assertions::assert_eq;

use super::client::{Editor, applied};
use super::{CLASS, CLUSTER, class_with_template, with};
use crate::support::edited;

const ROOT: &[&str] = &["builtin", "cores", "disks", "gpuDriver", "site"];
const DISK: &[&str] = &["size", "tier"];

#[test]
fn a_template_is_offered_the_fields_of_dot() {
    let mut editor = Editor::new();
    for (template, expected) in [
        ("'{{ .‸ }}'", ROOT),
        ("\"{{ .gp‸", ROOT),
        ("'😀😀 {{ if eq .‸", ROOT),
        ("'{{ range .disks }}{{ .‸ }}{{ end }}'", DISK),
        ("'{{ range .disks }}{{ $.‸", ROOT),
        ("'{{ range .disks }}{{ else }}{{ .‸", ROOT),
        ("'{{ range .disks }}{{ end }}{{ .‸", ROOT),
        ("'{{ (index .disks 0).‸ }}'", DISK),
        (
            "|\n            {{- range $i, $disk := .disks }}\n            - {{ $disk.s‸\n            {{- end }}",
            DISK,
        ),
        ("'{{ .site.‸ }}'", &[]),
        ("'see example.‸ {{ .site }}'", &[]),
    ] {
        assert_eq!(
            editor.complete(CLASS, &class_with_template(template)),
            expected,
            "{template}"
        );
    }
}

#[test]
fn builtins_are_those_of_the_places_that_the_patch_lands_on() {
    let offered = Editor::new().complete(CLASS, &class_with_template("'{{ .builtin.‸ }}'"));
    assert_eq!(offered, ["cluster", "machineDeployment"]);
}

#[test]
fn a_variable_path_and_a_condition_are_completed() {
    let (mut editor, class) = (Editor::new(), class_with_template("x"));
    for (from, to, expected) in [
        ("variable: cores}", "variable: ‸", ROOT),
        ("variable: cores}", "variable: 'disks[0].‸'}", DISK),
        (
            "  - name: gpu\n",
            "  - name: gpu\n    enabledIf: '{{ .‸\n",
            ROOT,
        ),
    ] {
        assert_eq!(
            editor.complete(CLASS, &edited(&class, from, to)),
            expected,
            "{to}"
        );
    }
}

#[test]
fn overrides_are_offered_only_what_is_allowed_and_has_an_effect() {
    let mut editor = Editor::new();
    for (from, to, expected) in [
        (
            "{name: cores, value: 32}",
            "name: ‸",
            &["cores", "gpuDriver"][..],
        ),
        (
            "{name: cores, value: 32}",
            "{name: \"g‸",
            &["cores", "gpuDriver"],
        ),
        (
            "value: 32}\n",
            "value: 32}\n          - name: ‸\n",
            &["gpuDriver"],
        ),
        (
            "class: general\n",
            "class: general\n        variables: {overrides: [{name: ‸\n",
            &["cores"],
        ),
        (
            "    workers:",
            "    controlPlane:\n      variables:\n        overrides:\n        - name: ‸\n    workers:",
            &["cores"],
        ),
    ] {
        assert_eq!(
            editor.complete(CLUSTER, &with(CLUSTER, from, to)),
            expected,
            "{to}"
        );
    }
    editor.show(
        CLASS,
        &with(
            CLASS,
            "- name: cores\n",
            "- name: cores\n    scope: cluster\n",
        ),
    );
    assert_eq!(
        editor.complete(CLUSTER, &with(CLUSTER, "name: cores", "name: ‸")),
        ["gpuDriver"]
    );
}

#[test]
fn a_cluster_is_offered_classes_variables_fields_and_choices() {
    let mut editor = Editor::new();
    editor.show(CLASS, &class_with_template("x"));
    for (from, to, expected) in [
        ("name: shop}", "name: ‸}", &["shop"][..]),
        ("class: gpu", "class: ‸", &["general", "gpu"]),
        (
            "oslo}\n",
            "oslo}\n    - name: ‸\n",
            &["cores", "disks", "gpuDriver"],
        ),
        ("oslo}", "‸}", &["oslo", "porto"]),
        (
            "oslo}\n",
            "oslo}\n    - name: disks\n      value:\n      - size: 1\n        ‸\n",
            &["tier"],
        ),
        (
            "oslo}\n",
            "oslo}\n    - {name: disks, value: [{tier: ‸}]}\n",
            &["\"no\"", "fast"],
        ),
    ] {
        assert_eq!(
            editor.complete(CLUSTER, &with(CLUSTER, from, to)),
            expected,
            "{to}"
        );
    }
}

#[test]
fn an_item_replaces_the_word_at_the_cursor() {
    let mut editor = Editor::new();
    let at = editor.show(CLASS, &class_with_template("'😀 {{ .gp‸x }}'"));
    let items = editor.request("textDocument/completion", at);
    let item = items
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["label"] == "gpuDriver")
        .unwrap();
    assert_eq!(item["detail"], "string");
    assert_eq!(
        applied(&editor.text(CLASS), &[item["textEdit"].clone()]),
        class_with_template("'😀 {{ .gpuDriver }}'")
    );
}

#[test]
fn the_fields_of_a_kind_are_completed_and_explained() {
    let mut editor = Editor::new();
    let cluster = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nspec:\n  topology:\n    workers:\n      ‸\n";
    assert_eq!(
        editor.complete("c.yaml", cluster),
        ["machineDeployments", "machinePools"]
    );
    let at = editor.show(
        "c.yaml",
        &edited(cluster, "workers:\n      ‸", "ver‸sion: v1.34.0"),
    );
    let told = editor.request("textDocument/hover", at)["contents"]["value"].to_string();
    assert!(
        told.contains("string, required") && told.contains("The version of Kubernetes"),
        "{told}"
    );
}
