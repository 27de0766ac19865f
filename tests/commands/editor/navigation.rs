use pretty_assertions::assert_eq;

use super::client::Editor;
use super::{CLASS, CLUSTER, KRO, class_with_template, with};
use crate::support::edited;

#[test]
fn hover_gives_type_scope_and_readers_wherever_a_variable_is_named() {
    let mut editor = Editor::new();
    let text = editor.hover(CLUSTER, &with(CLUSTER, "name: site", "name: si‸te"));
    for part in [
        "`site`: string, required",
        "The data centre",
        "Scope: `cluster`",
        "patch `site`",
        "patch `machines`",
    ] {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
    for (from, to) in [
        ("- name: site", "- name: ‸site"),
        ("variable: site", "variable: site‸"),
        (".site", ".s‸ite"),
    ] {
        assert_eq!(editor.hover(CLASS, &with(CLASS, from, to)), text);
    }
    assert_eq!(
        editor.hover(CLASS, &with(CLASS, "required: true", "required: tr‸ue")),
        ""
    );
}

#[test]
fn hover_knows_inferred_scopes_fields_builtins_and_places() {
    let mut editor = Editor::new();
    for (name, marked, part) in [
        (
            CLASS,
            with(CLASS, ".gpuDriver", ".gpu‸Driver"),
            "its reads call for `machineDeployment:gpu`",
        ),
        (
            CLASS,
            class_with_template("'😀😀😀😀 {{ range .disks }}{{ .si‸ze }}{{ end }}'"),
            "size`: integer",
        ),
        (
            CLASS,
            with(CLASS, "topology.version", "topology.ver‸sion"),
            "Cluster API supplies it",
        ),
        (
            CLUSTER,
            with(CLUSTER, "class: gpu", "class: g‸pu"),
            "takes overrides of: `cores` and `gpuDriver`",
        ),
    ] {
        let text = editor.hover(name, &marked);
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn a_description_stays_text() {
    let class = with(
        CLASS,
        "Cores for each machine.",
        r##""# <b>x</b> | [a](b)\n\n- `c`""##,
    );
    let text = Editor::new().hover(CLASS, &edited(&class, "name: cores", "name: c‸ores"));
    assert!(
        text.contains(r"\# \<b\>x\</b\> \| \[a\](b) - \`c\`"),
        "{text}"
    );
}

#[test]
fn hover_works_beside_and_inside_half_typed_text() {
    let mut editor = Editor::new();
    let marked = with(CLASS, "variable: cores", "variable: co‸res");
    for (name, marked) in [
        (CLASS, edited(&marked, "[oslo, porto]", "[oslo, \"por")),
        (
            CLASS,
            edited(
                &marked,
                "        minimum: 2\n",
                "        minimum: 2\n        maxi\n",
            ),
        ),
        (CLASS, class_with_template("\"{{ if .co‸res }}{{ print (")),
        (CLUSTER, with(CLUSTER, "cores, value: 32}", "co‸res, val")),
    ] {
        assert!(
            editor.hover(name, &marked).starts_with("`cores`: integer"),
            "{marked}"
        );
    }
}

#[test]
fn definitions_lead_from_clusters_and_patches_to_the_class_and_its_templates() {
    let mut editor = Editor::new();
    for (name, from, to, expected) in [
        (
            CLUSTER,
            "name: cores",
            "name: c‸ores",
            "class.yaml:32 cores",
        ),
        (CLUSTER, "name: shop", "name: s‸hop", "class.yaml:4 shop"),
        (CLUSTER, "class: gpu", "class: g‸pu", "class.yaml:18 gpu"),
        (
            CLASS,
            ".gpuDriver",
            ".gpu‸Driver",
            "class.yaml:40 gpuDriver",
        ),
        (CLASS, "names: [gpu]", "names: [g‸pu]", "class.yaml:18 gpu"),
        (
            CLASS,
            "MetalClusterTemplate, name: shop",
            "MetalClusterTemplate, name: s‸hop",
            "class.yaml:89 shop",
        ),
        (
            CLASS,
            "kind: MetalMachineTemplate\n",
            "kind: Metal‸MachineTemplate\n",
            "class.yaml:99 shop",
        ),
    ] {
        assert_eq!(
            editor.locate("definition", name, &with(name, from, to)),
            [expected],
            "{to}"
        );
    }
    let field = class_with_template("'{{ range $d := .disks }}{{ $d.ti‸er }}{{ end }}'");
    assert_eq!(
        editor.locate("definition", CLASS, &field),
        ["class.yaml:55 tier"]
    );
}

#[test]
fn references_span_patches_and_clusters_on_disk() {
    let mut editor = Editor::new();
    assert_eq!(
        editor.locate(
            "references",
            CLASS,
            &with(CLASS, "- name: site", "- name: s‸ite")
        ),
        [
            "class.yaml:57 site",
            "class.yaml:73 .site",
            "store-1.yaml:10 site",
            "store-2.yaml:10 site",
            "store-2.yaml:17 site"
        ]
    );
    assert_eq!(
        editor.locate(
            "references",
            CLASS,
            &with(CLASS, "name: shop", "name: s‸hop")
        ),
        ["store-1.yaml:7 shop", "store-2.yaml:7 shop"]
    );
}

#[test]
fn a_kro_input_has_a_hover_and_a_definition() {
    let (mut editor, marked) = (
        Editor::new(),
        edited(KRO, "spec.currency", "spec.curr‸ency"),
    );
    let text = editor.hover("till.yaml", &marked);
    assert!(
        text.contains("`currency`: string") && text.contains("`settings`"),
        "{text}"
    );
    assert_eq!(
        editor.locate("definition", "till.yaml", &marked),
        ["till.yaml:9 currency"]
    );
}
