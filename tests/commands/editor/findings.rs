//! Findings, and how they follow edits, the disk and the configuration.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::client::Editor;
use super::{CLASS, CLUSTER, assert_contains, with};
use crate::support::{KRO, Scratch, edited, example};

/// The findings that `store-2.yaml` has as it is on disk.
const OF_STORE_2: [&str; 2] = ["override-out-of-scope site", "override-no-effect gpuDriver"];

#[test]
fn files_that_are_not_open_have_findings_with_their_causes() {
    let mut editor = Editor::new();
    editor.expect("store-2.yaml", &OF_STORE_2);
    let findings = editor.findings("store-2.yaml");
    assert_eq!([&findings[0]["severity"], &findings[1]["severity"]], [1, 2]);

    let cause = &findings[0]["relatedInformation"][0]["location"];
    assert!(cause["uri"].as_str().unwrap().ends_with("/class.yaml"));
}

#[test]
fn a_finding_comes_and_goes_with_unsaved_edits() {
    let mut editor = Editor::new();
    editor.open(CLUSTER);
    editor.expect(CLUSTER, &[]);
    editor.replace(CLUSTER, "value: 32", "value: 1");
    editor.expect(CLUSTER, &["value-invalid 1"]);
    editor.replace(CLUSTER, "value: 1", "value: 16");
    editor.expect(CLUSTER, &[]);
}

#[test]
fn an_edit_to_a_class_reaches_its_clusters_until_it_is_discarded() {
    let mut editor = Editor::new();
    editor.show(CLASS, &with(CLASS, "minimum: 2", "maximum: 16"));
    editor.expect(CLUSTER, &["value-invalid 32"]);
    editor.close(CLASS);
    editor.expect(CLUSTER, &[]);
}

#[test]
fn a_file_that_is_opened_again_gets_its_findings_again() {
    let mut editor = Editor::new();
    for _ in 0..5 {
        editor.open("store-2.yaml");
        editor.expect("store-2.yaml", &OF_STORE_2);
        editor.close("store-2.yaml");
    }
}

#[test]
fn a_change_on_disk_reaches_an_open_file() {
    let mut editor = Editor::new();
    editor.open(CLUSTER);
    editor.expect(CLUSTER, &[]);
    editor.write(CLASS, &with(CLASS, "minimum: 2", "maximum: 16"));
    editor.expect(CLUSTER, &["value-invalid 32"]);
}

#[test]
fn a_large_workspace_ends_with_the_same_findings() {
    let scratch = Scratch::new();
    for number in 0..40 {
        scratch.write(
            &format!("examples/shop/fleet/{number}.yaml"),
            with(CLUSTER, "store-1", &format!("s{number}")),
        );
    }
    let mut editor = Editor::on(scratch);
    editor.expect("store-2.yaml", &OF_STORE_2);
    editor.show(CLUSTER, &with(CLUSTER, "value: 32", "value: 1"));
    assert_eq!(editor.rules(CLUSTER), ["value-invalid"]);
    editor.show(CLASS, &with(CLASS, "minimum: 2", "maximum: 16"));
    editor.expect(CLUSTER, &[]);
    editor.expect("fleet/39.yaml", &["value-invalid 32"]);
}

#[test]
fn a_half_typed_class_is_one_finding_and_its_clusters_are_not_blamed() {
    let mut editor = Editor::new();
    editor.expect("store-2.yaml", &OF_STORE_2);
    editor.show(CLASS, &with(CLASS, "[oslo, porto]", "[oslo, \"por"));
    assert_eq!(editor.rules(CLASS), ["yaml-invalid"]);
    editor.expect("store-2.yaml", &[]);
    editor.replace(CLASS, "\"por", "porto]");
    editor.expect("store-2.yaml", &OF_STORE_2);
}

#[test]
fn positions_count_utf16_units_in_both_directions() {
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let text = with(
            CLASS,
            "install-driver {{ .gpuDriver }}",
            "é😀😀 {{ .gpuDriver }} {{ .sight }}",
        );
        let mut editor = Editor::new();
        editor.show(CLASS, &format!("{mark}{}", text.replace('\n', line_end)));
        let range =
            json!({"start": {"line": 84, "character": 47}, "end": {"line": 84, "character": 53}});
        assert_eq!(editor.findings(CLASS)[0]["range"], range);
        editor.replace(CLASS, "sight", "site");
        editor.expect(CLASS, &[]);
    }
}

#[test]
fn positions_count_utf16_units_in_a_closed_file_with_an_odd_name() {
    let mut editor = Editor::new();
    for (name, count) in [("zürich 1.yaml", 1), ("zürich 2.yaml", 900)] {
        let line = format!("{{value: {}, name: colour}}", "😀".repeat(count));
        editor.write(name, &with(CLUSTER, "{name: cores, value: 32}", &line));
        editor.expect(name, &["value-undefined colour"]);
    }
}

#[test]
fn ignore_comments_hide_findings_and_stale_ones_are_reported() {
    let mut editor = Editor::new();
    let ignored = "value: 1} # varscope: ignore[value-invalid] a trial";
    editor.show(CLUSTER, &with(CLUSTER, "value: 32}", ignored));
    editor.expect(CLUSTER, &[]);
    editor.replace(CLUSTER, "value: 1}", "value: 8}");
    editor.expect(CLUSTER, &["ignore-unused value-invalid"]);
}

#[test]
fn the_configuration_is_followed_as_it_changes() {
    let mut editor = Editor::new();
    editor.expect("store-2.yaml", &OF_STORE_2);
    editor.write("varscope.yaml", "rules: {override-no-effect: off}\n");
    editor.expect("store-2.yaml", &OF_STORE_2[..1]);

    editor.write("varscope.yaml", "\nrulez: {}\n");
    let message = editor.message("window/showMessage");
    assert_contains(&message, "varscope.yaml:2:1: there is no key `rulez`");
    editor.open("store-2.yaml");
    editor.expect("store-2.yaml", &OF_STORE_2[..1]);

    editor.write("varscope.yaml", "exclude: [store-2.yaml]\n");
    editor.expect("store-2.yaml", &[]);
    editor.close("store-2.yaml");
    editor.show(CLASS, &with(CLASS, "minimum: 2", "maximum: 16"));
    editor.expect(CLUSTER, &["value-invalid 32"]);
    editor.expect("store-2.yaml", &[]);
}

#[test]
fn flags_fill_in_placeholders() {
    let mut editor = Editor::uninitialized(Scratch::new(), &["--stdio", "--set", "CORES=1"]);
    editor.initialize();
    editor.show(CLUSTER, &with(CLUSTER, "32", "${CORES}"));
    editor.expect(CLUSTER, &["value-invalid ${CORES}"]);
}

#[test]
fn without_a_directory_the_open_files_are_the_workspace() {
    let mut editor = Editor::uninitialized(Scratch::new(), &[]);
    editor.initialize_with_root(None);
    editor.open("store-2.yaml");
    editor.expect("store-2.yaml", &["class-missing shop"]);
    editor.open(CLASS);
    editor.expect("store-2.yaml", &OF_STORE_2);
}

#[test]
fn a_kro_definition_has_findings() {
    let mut editor = Editor::new();
    editor.show("till.yaml", KRO);
    editor.expect("till.yaml", &[]);
    editor.show(
        "till.yaml",
        &edited(KRO, "spec.currency}", "spec.currency + schema.spec.rate}"),
    );
    editor.expect("till.yaml", &["kro-input-undefined rate"]);
}

#[test]
fn a_composition_is_checked_against_an_xrd_that_is_not_open() {
    let scratch = Scratch::new();
    scratch.write("examples/shop/xrd.yaml", example("site/definition.yaml"));
    let mut editor = Editor::on(scratch);

    let composition = example("site/composition.yaml");
    editor.show(
        "site.yaml",
        &edited(&composition, "spec.title", "spec.titel"),
    );
    editor.expect("site.yaml", &["crossplane-field-undefined .titel"]);
    editor.show("site.yaml", &composition);
    editor.expect("site.yaml", &[]);
}

#[test]
fn the_baseline_hides_its_findings_in_the_editor_too() {
    let scratch = Scratch::new();
    scratch.write("examples/shop/varscope.yaml", "baseline: known\n");
    scratch.shell("cd examples/shop && varscope check --write-baseline known");

    let mut editor = Editor::on(scratch);
    editor.show("store-2.yaml", &with("store-2.yaml", "oslo", "lisbon"));
    editor.expect("store-2.yaml", &["value-invalid lisbon"]);
}
