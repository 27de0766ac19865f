//! Completion.

use pretty_assertions::assert_eq;

use super::client::Editor;
use super::{CLASS, CLUSTER, assert_contains, class_with_template, with};
use crate::support::edited;

/// The fields of dot at the top of a template.
const ROOT: &[&str] = &["builtin", "cores", "disks", "gpuDriver", "site"];
/// The fields of an item of `disks`.
const DISK: &[&str] = &["size", "tier"];

#[test]
fn a_template_is_offered_the_fields_of_dot() {
    let block = "|
            {{- range $i, $disk := .disks }}
            - {{ $disk.s‸
            {{- end }}";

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
        (block, DISK),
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
fn builtins_are_those_of_the_places_that_the_patch_selects() {
    let offered = Editor::new().complete(CLASS, &class_with_template("'{{ .builtin.‸ }}'"));
    assert_eq!(offered, ["cluster", "machineDeployment"]);
}

#[test]
fn a_variable_path_and_a_condition_are_completed() {
    let mut editor = Editor::new();
    let class = class_with_template("x");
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
            "    controlPlane:
      variables:
        overrides:
        - name: ‸
    workers:",
            &["cores"],
        ),
    ] {
        assert_eq!(
            editor.complete(CLUSTER, &with(CLUSTER, from, to)),
            expected,
            "{to}"
        );
    }

    let scoped = "- name: cores\n    scope: cluster\n";
    editor.show(CLASS, &with(CLASS, "- name: cores\n", scoped));
    let offered = editor.complete(CLUSTER, &with(CLUSTER, "name: cores", "name: ‸"));
    assert_eq!(offered, ["gpuDriver"]);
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
fn an_item_has_a_type_and_replaces_the_word_at_the_cursor() {
    let mut editor = Editor::new();
    let marked = class_with_template("'😀 {{ .gp‸x }}'");
    let completed = editor.accept_completion(CLASS, &marked, "gpuDriver");
    assert_eq!(completed, class_with_template("'😀 {{ .gpuDriver }}'"));

    let params = editor.show(CLASS, &marked);
    let items = editor.request("textDocument/completion", params);
    assert_eq!(items[0]["label"], "site");
    assert_eq!(items[0]["detail"], "string");
}

#[test]
fn the_fields_of_a_kind_are_completed_and_explained() {
    let cluster = "apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
spec:
  topology:
    workers:
      ‸
";
    let mut editor = Editor::new();
    let offered = editor.complete("c.yaml", cluster);
    assert_eq!(offered, ["machineDeployments", "machinePools"]);

    let on_key = edited(cluster, "workers:\n      ‸", "ver‸sion: v1.34.0");
    let text = editor.hover("c.yaml", &on_key);
    assert_contains(&text, "string, required");
    assert_contains(&text, "The version of Kubernetes");
}
