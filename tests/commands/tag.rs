//! `varscope tag`, from the command line to the bytes on disk. The tests of `analysis::tagging`
//! cover the layouts.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{Scratch, edited, example};

fn untagged() -> String {
    example("shop/class.yaml")
}

fn tagged() -> String {
    let with_tag = |text: &str, last_line: &str, tag: &str| {
        let annotation = format!("annotations:\n            varscope/scope: \"{tag}\"\n");
        let lines = format!("{last_line}        x-metadata:\n          {annotation}");
        edited(text, last_line, &lines)
    };
    let text = with_tag(
        &untagged(),
        "minimum: 2\n",
        "controlPlane, machineDeployment",
    );
    with_tag(&text, "default: r550\n", "machineDeployment:gpu")
}

/// A scratch directory with this class in `k.yaml`.
fn with_class(content: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.yaml", content);
    scratch
}

#[test]
fn only_write_changes_the_file_and_check_tells_whether_it_would() {
    let scratch = with_class(untagged());
    let shown = scratch.run("tag k.yaml");
    assert_eq!(shown.code, 0);
    assert!(
        shown
            .out
            .starts_with("--- a/k.yaml\n+++ b/k.yaml\n@@ -37,6 +37,9 @@\n")
    );

    let checked = scratch.run("tag --check k.yaml");
    assert_eq!(checked.code, 1);
    assert_eq!(checked.out, shown.out);
    assert_eq!(scratch.read("k.yaml"), untagged());

    let written = scratch.run("tag --write k.yaml");
    assert_eq!(written.code, 0);
    assert_eq!(written.out, "");
    assert_eq!(written.err, "tagged 2 variables in 1 file\n");
    assert_eq!(scratch.read("k.yaml"), tagged());

    let again = scratch.run("tag --check k.yaml");
    assert_eq!(again.code, 0);
    assert_eq!(again.out, "");
    assert_eq!(again.err, "nothing to tag in 1 ClusterClass\n");
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn the_encoding_line_endings_and_other_documents_stay() {
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(&format!("# é 😀\n{text}"), u16::to_be_bytes),
        |text| format!("kind: Secret\n---\n{}", text.trim_end()).into(),
        |text| format!("{text}---\n{}", text.replace("name: shop", "name: mall")).into(),
    ];
    for encode in encodings {
        let scratch = with_class(encode(&untagged()));
        assert_eq!(scratch.run("tag --write k.yaml").code, 0);
        assert_eq!(fs::read(scratch.path("k.yaml")).unwrap(), encode(&tagged()));
    }
}

#[test]
fn placeholders_stay_though_the_configuration_has_values_for_them() {
    let with_placeholder = |text: String| edited(&text, "default: 4", "default: ${CORES:=4}");
    let scratch = with_class(with_placeholder(untagged()));
    scratch.write("varscope.yaml", "placeholders: {CORES: 1024}");
    assert_eq!(scratch.run("tag --write k.yaml").code, 0);
    assert_eq!(scratch.read("k.yaml"), with_placeholder(tagged()));
}

#[test]
fn the_tag_of_an_author_changes_only_on_request() {
    let chosen = edited(&tagged(), "\"machineDeployment:gpu\"", "workers");
    let scratch = with_class(&chosen);
    assert_eq!(scratch.run("tag --write k.yaml").code, 0);
    assert_eq!(scratch.read("k.yaml"), chosen);

    let ran = scratch.run("tag --write --overwrite --variable gpuDriver k.yaml");
    assert_eq!(ran.code, 0);
    assert_eq!(scratch.read("k.yaml"), tagged());
}

#[test]
fn a_misspelt_variable_is_an_error() {
    assert_eq!(
        with_class(untagged())
            .run("tag --variable gpuDrver k.yaml")
            .err,
        "error: there is no variable `gpuDrver`; did you mean `gpuDriver`?\n"
    );
}

#[test]
fn a_schema_behind_an_alias_is_named_and_left_alone() {
    let schema = "\n      openAPIV3Schema:\n        type: integer";
    let anchored = edited(&untagged(), schema, &format!(" &count{schema}"));
    let alias = "  - {name: disks, required: false, schema: *count}\n  patches:\n";
    let scratch = with_class(edited(&anchored, "  patches:\n", alias));

    let ran = scratch.run("tag --write k.yaml");
    assert_eq!(ran.code, 0);
    assert!(
        ran.err
            .starts_with("warning: k.yaml:32:11: `cores` is not tagged")
    );
    assert!(
        ran.err.contains("shared through a YAML alias"),
        "{}",
        ran.err
    );
    assert_eq!(scratch.read("k.yaml").matches("varscope/scope").count(), 2);
    assert_eq!(scratch.run("tag --check k.yaml").code, 0);
}

#[test]
fn a_broken_file_is_reported_and_kept_and_the_others_are_tagged() {
    let broken = edited(&untagged(), "[oslo, porto]", "[oslo, porto");
    let scratch = Scratch::new();
    scratch
        .write("k/a.yaml", &broken)
        .write("k/b.yaml", untagged());

    let ran = scratch.run("tag --write k");
    assert_eq!(ran.code, 1);
    assert!(ran.err.contains("error[yaml-invalid]"), "{}", ran.err);
    assert_eq!(scratch.read("k/a.yaml"), broken);
    assert_eq!(scratch.read("k/b.yaml"), tagged());
}

#[test]
fn a_pipe_gets_a_diff_and_cannot_be_written() {
    let scratch = Scratch::new();
    let diff = scratch.pipe("tag -", &untagged()).out;
    assert!(diff.contains("\n+            varscope/scope: \"machineDeployment:gpu\"\n"));

    let ran = scratch.pipe("tag --write -", &untagged());
    assert_eq!(ran.code, 2);
    assert_eq!(
        ran.err,
        "error: cannot tag <stdin>: `--write` needs a file, not a pipe\n"
    );
}

#[cfg(unix)]
#[test]
fn the_diff_applies_with_git() {
    // With the variables last, the edit falls on a line that has no line break.
    let class = untagged();
    let (head, rest) = class.split_once("  variables:\n").unwrap();
    let (variables, rest) = rest.split_once("  patches:\n").unwrap();
    let (patches, _) = rest.split_once("---\n").unwrap();
    let variables = variables.trim_end();
    let text = format!("\u{feff}{head}  patches:\n{patches}  variables:\n{variables}");
    let text = text.replace('\n', "\r\n");

    let scratch = with_class(&text);
    scratch.run("tag --write k.yaml");
    assert_ne!(scratch.read("k.yaml"), text);

    scratch.write("my classes/k.yaml", &text);
    let ran = scratch.shell("varscope tag './my classes' | git apply --whitespace=nowarn");
    assert_eq!(ran.code, 0, "{}", ran.out);
    assert_eq!(scratch.read("my classes/k.yaml"), scratch.read("k.yaml"));
}

#[cfg(unix)]
#[test]
fn a_link_and_the_mode_stay() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    scratch.write("real/k.yaml", untagged());
    scratch.shell("chmod 750 real/k.yaml; mkdir l; ln -s ../real/k.yaml l/k.yaml");
    assert_eq!(
        scratch.run("tag --write l real").err,
        "tagged 2 variables in 1 file\n"
    );

    let permissions = fs::metadata(scratch.path("real/k.yaml"))
        .unwrap()
        .permissions();
    assert!(scratch.path("l/k.yaml").is_symlink());
    assert_eq!(permissions.mode() & 0o777, 0o750);
    assert_eq!(scratch.read("real/k.yaml"), tagged());
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.write("k/k.yaml", untagged());

    let ran = scratch.shell("trap '' XFSZ; ulimit -f 1; varscope tag --write k");
    assert_eq!(ran.code, 2);
    assert!(
        ran.out.starts_with("error: cannot write k/k.yaml: "),
        "{}",
        ran.out
    );
    assert_eq!(scratch.read("k/k.yaml"), untagged());
    assert_eq!(fs::read_dir(scratch.path("k")).unwrap().count(), 1);
}

#[test]
fn the_pattern_of_a_selector_stays_in_the_tag() {
    let scratch = with_class(edited(&untagged(), "names: [gpu]", "names: ['*pu']"));
    assert_eq!(scratch.run("tag --write k.yaml").code, 0);
    assert!(scratch.read("k.yaml").contains("machineDeployment:*pu\""));
}

#[test]
fn a_variable_that_a_validation_hook_gets_is_not_narrowed() {
    let validator = "  patches:
  - name: audit
    external: {generatePatchesExtension: a.b, validateTopologyExtension: c.b}
";
    let class = edited(&untagged(), "  patches:\n", validator);
    let scratch = with_class(&class);

    let ran = scratch.run("tag --write k.yaml");
    assert!(
        ran.err
            .contains("`cores` gets no tag: a ValidateTopology hook")
    );
    assert_eq!(scratch.read("k.yaml"), class);
}

#[test]
fn a_line_outside_the_scopes_annotation_stops_tag_and_filter() {
    let annotations = "  name: shop
  annotations:
    varscope/scopes: |
      cores: workers, controlPlane
    gpuDriver: workers
";
    let class = untagged().replacen("  name: shop\n", annotations, 1);
    let external = "  patches:\n  - {name: outside, external: {generatePatchesExtension: a.b}}\n";
    let scratch = with_class(edited(&class, "  patches:\n", external));
    let cause = "this line is outside `varscope/scopes`";

    assert!(scratch.run("tag k.yaml").err.contains(cause));
    let request = r#"{"kind": "GeneratePatchesRequest", "items": []}"#;
    let filtered = scratch.pipe("filter --patch outside k.yaml", request);
    assert_eq!(filtered.code, 2);
    assert!(filtered.err.contains(cause), "{}", filtered.err);
}

#[test]
fn a_pattern_may_cover_a_worker_class_that_a_placeholder_names() {
    let class = edited(&tagged(), "machineDeployment:gpu", "machineDeployment:gpu*");
    let scratch = with_class(edited(&class, "class: general", "class: ${POOL}"));
    let store = example("shop/store-2.yaml").replace("class: general", "class: ${POOL}");
    scratch.write("store.yaml", store);

    let checked = scratch.run("check --format short k.yaml store.yaml");
    assert!(
        checked.out.contains("overrides `site` outside"),
        "{}",
        checked.out
    );
    assert!(!checked.out.contains("overrides `gpuDriver` outside"));
}
