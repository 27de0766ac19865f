//! Hover, definitions and references.

use pretty_assertions::assert_eq;

use super::client::Editor;
use super::{CLASS, CLUSTER, assert_contains, class_with_template, with};
use crate::support::{KRO, edited};

#[test]
fn hover_gives_type_scope_and_readers_wherever_a_variable_is_named() {
    let mut editor = Editor::new();
    let text = editor.hover(CLUSTER, &with(CLUSTER, "name: site", "name: si‸te"));
    assert_contains(&text, "`site`: string, required");
    assert_contains(&text, "The data centre");
    assert_contains(&text, "Scope: `cluster`");
    assert_contains(&text, "patch `site`");
    assert_contains(&text, "patch `machines`");

    for (from, to) in [
        ("- name: site", "- name: ‸site"),
        ("variable: site", "variable: site‸"),
        (".site", ".s‸ite"),
    ] {
        assert_eq!(editor.hover(CLASS, &with(CLASS, from, to)), text);
    }

    let on_other_text = with(CLASS, "required: true", "required: tr‸ue");
    assert_eq!(editor.hover(CLASS, &on_other_text), "");
}

#[test]
fn hover_knows_inferred_scopes_fields_builtins_and_places() {
    let mut editor = Editor::new();

    let untagged = editor.hover(CLASS, &with(CLASS, ".gpuDriver", ".gpu‸Driver"));
    assert_contains(&untagged, "from the patches: `machineDeployment:gpu`");

    let in_range = class_with_template("'😀😀😀😀 {{ range .disks }}{{ .si‸ze }}{{ end }}'");
    assert_contains(&editor.hover(CLASS, &in_range), "size`: integer");

    let builtin = with(CLASS, "topology.version", "topology.ver‸sion");
    assert_contains(&editor.hover(CLASS, &builtin), "Cluster API supplies it");

    let place = editor.hover(CLUSTER, &with(CLUSTER, "class: gpu", "class: g‸pu"));
    assert_contains(&place, "accepts overrides of: `cores` and `gpuDriver`");
}

#[test]
fn a_description_never_becomes_markup() {
    let description = r##""# <b>x</b> | [a](b)\n\n- `c`""##;
    let class = with(CLASS, "Cores for each machine.", description);
    let text = Editor::new().hover(CLASS, &edited(&class, "name: cores", "name: c‸ores"));
    assert_contains(&text, r"\# \<b\>x\</b\> \| \[a\](b) - \`c\`");
}

#[test]
fn hover_works_beside_and_inside_half_typed_text() {
    let on_read = with(CLASS, "variable: cores", "variable: co‸res");
    let open_quote = edited(&on_read, "[oslo, porto]", "[oslo, \"por");
    let lone_word = edited(&on_read, "minimum: 2\n", "minimum: 2\n        maxi\n");
    let open_template = class_with_template("\"{{ if .co‸res }}{{ print (");
    let open_mapping = with(CLUSTER, "cores, value: 32}", "co‸res, val");

    let mut editor = Editor::new();
    for (name, marked) in [
        (CLASS, open_quote),
        (CLASS, lone_word),
        (CLASS, open_template),
        (CLUSTER, open_mapping),
    ] {
        let text = editor.hover(name, &marked);
        assert!(text.starts_with("`cores`: integer"), "{marked}");
    }
}

#[test]
fn definitions_lead_from_a_cluster_to_its_class() {
    let mut editor = Editor::new();
    for (from, to, expected) in [
        ("name: cores", "name: c‸ores", "class.yaml:32 cores"),
        ("name: shop", "name: s‸hop", "class.yaml:4 shop"),
        ("class: gpu", "class: g‸pu", "class.yaml:18 gpu"),
    ] {
        let found = editor.definitions(CLUSTER, &with(CLUSTER, from, to));
        assert_eq!(found, [expected], "{to}");
    }
}

#[test]
fn definitions_lead_from_patches_to_variables_places_and_templates() {
    let mut editor = Editor::new();
    for (marked, expected) in [
        (".gpu‸Driver", "class.yaml:40 gpuDriver"),
        ("names: [g‸pu]", "class.yaml:18 gpu"),
        ("MetalClusterTemplate, name: s‸hop", "class.yaml:89 shop"),
        ("kind: Metal‸MachineTemplate\n", "class.yaml:99 shop"),
    ] {
        let class = with(CLASS, &marked.replace('‸', ""), marked);
        assert_eq!(editor.definitions(CLASS, &class), [expected], "{marked}");
    }

    let field = class_with_template("'{{ range $d := .disks }}{{ $d.ti‸er }}{{ end }}'");
    assert_eq!(editor.definitions(CLASS, &field), ["class.yaml:55 tier"]);
}

#[test]
fn references_span_patches_and_clusters_on_disk() {
    let mut editor = Editor::new();
    assert_eq!(
        editor.references(CLASS, &with(CLASS, "- name: site", "- name: s‸ite")),
        [
            "class.yaml:57 site",
            "class.yaml:73 .site",
            "store-1.yaml:10 site",
            "store-2.yaml:10 site",
            "store-2.yaml:17 site"
        ]
    );
    assert_eq!(
        editor.references(CLASS, &with(CLASS, "name: shop", "name: s‸hop")),
        ["store-1.yaml:7 shop", "store-2.yaml:7 shop"]
    );
}

#[test]
fn a_kro_input_has_a_hover_a_definition_and_references() {
    let mut editor = Editor::new();
    let marked = edited(KRO, "spec.currency", "spec.curr‸ency");

    let text = editor.hover("till.yaml", &marked);
    assert_contains(&text, "`currency`: string");
    assert_contains(&text, "`settings`");

    let definitions = editor.definitions("till.yaml", &marked);
    assert_eq!(definitions, ["till.yaml:9 currency"]);

    let references = editor.references("till.yaml", &marked);
    assert_eq!(references.len(), 1);
    assert_contains(&references[0], "till.yaml:17 ");
}
