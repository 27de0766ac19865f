//! `varscope tag`, from the command line to the bytes on disk. How each layout is edited is tested beside the editor.

use crate::support::{Scratch, edited, example};
use pretty_assertions::assert_eq;

fn untagged() -> String {
    example("shop/class.yaml")
}

fn tagged() -> String {
    let with_tag = |text: &str, after: &str, tag: &str| {
        let lines = format!(
            "        x-metadata:\n          annotations:\n            varscope/scope: \"{tag}\"\n"
        );
        edited(text, after, &format!("{after}{lines}"))
    };
    let text = with_tag(
        &untagged(),
        "minimum: 2\n",
        "controlPlane, machineDeployment",
    );
    with_tag(&text, "default: r550\n", "machineDeployment:gpu")
}

#[test]
fn only_write_changes_the_file_and_check_tells_whether_it_would() {
    let scratch = Scratch::new();
    scratch.write("k.yaml", untagged());
    let (shown, checked) = (scratch.run("tag k.yaml"), scratch.run("tag --check k.yaml"));
    assert_eq!(
        (
            shown.code,
            checked.code,
            &checked.out,
            scratch.read("k.yaml")
        ),
        (0, 1, &shown.out, untagged())
    );
    assert!(
        shown
            .out
            .starts_with("--- a/k.yaml\n+++ b/k.yaml\n@@ -37,6 +37,9 @@\n"),
        "{}",
        shown.out
    );

    let written = scratch.run("tag --write k.yaml");
    assert_eq!(
        (written.code, &*written.out, &*written.err),
        (0, "", "tagged 2 variables in 1 file\n")
    );
    assert_eq!(scratch.read("k.yaml"), tagged());
    let again = scratch.run("tag --check k.yaml");
    assert_eq!(
        (again.code, &*again.out, &*again.err),
        (0, "", "nothing to tag in 1 ClusterClass\n")
    );
}

#[test]
fn the_encoding_line_endings_and_other_documents_stay() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}# é 😀\n{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
        |text| format!("kind: Secret\n---\n{}", text.trim_end()).into(),
        |text| format!("{text}---\n{}", text.replace("name: shop", "name: mall")).into(),
    ];
    for way in ways {
        let scratch = Scratch::new();
        assert_eq!(
            scratch
                .write("k.yaml", way(&untagged()))
                .run("tag --write k.yaml")
                .code,
            0
        );
        assert_eq!(
            std::fs::read(scratch.path("k.yaml")).unwrap(),
            way(&tagged())
        );
    }
}

#[test]
fn placeholders_stay_though_the_configuration_has_values_for_them() {
    let with_placeholder = |text: String| edited(&text, "default: 4", "default: ${CORES:=4}");
    let scratch = Scratch::new();
    scratch
        .write("varscope.yaml", "placeholders: {CORES: 1024}")
        .write("k.yaml", with_placeholder(untagged()));
    assert_eq!(scratch.run("tag --write k.yaml").code, 0);
    assert_eq!(scratch.read("k.yaml"), with_placeholder(tagged()));
}

#[test]
fn the_tag_of_an_author_changes_only_on_request() {
    let (scratch, chosen) = (
        Scratch::new(),
        edited(&tagged(), "\"machineDeployment:gpu\"", "workers"),
    );
    assert_eq!(
        scratch
            .write("k.yaml", &chosen)
            .run("tag --write k.yaml")
            .code,
        0
    );
    assert_eq!(scratch.read("k.yaml"), chosen);
    assert_eq!(
        scratch
            .run("tag --write --overwrite --variable gpuDriver k.yaml")
            .code,
        0
    );
    assert_eq!(scratch.read("k.yaml"), tagged());
    assert_eq!(
        scratch.run("tag --variable gpuDrver k.yaml").err,
        "error: there is no variable `gpuDrver`; did you mean `gpuDriver`?\n"
    );
}

#[test]
fn a_schema_behind_an_alias_is_named_and_left_alone() {
    let shared = edited(
        &untagged(),
        "schema:\n      openAPIV3Schema:\n        type: integer",
        "schema: &count\n      openAPIV3Schema:\n        type: integer",
    );
    let shared = edited(
        &shared,
        "  patches:\n",
        "  - {name: disks, required: false, schema: *count}\n  patches:\n",
    );
    let scratch = Scratch::new();
    let ran = scratch.write("k.yaml", shared).run("tag --write k.yaml");
    assert!(
        ran.err
            .starts_with("warning: k.yaml:32:11: `cores` is left alone: its text is shared"),
        "{}",
        ran.err
    );
    assert_eq!(
        (
            ran.code,
            scratch.read("k.yaml").matches("varscope/scope").count()
        ),
        (0, 2)
    );
    assert_eq!(scratch.run("tag --check k.yaml").code, 0);
}

#[test]
fn a_broken_file_is_reported_and_kept_and_the_others_are_tagged() {
    let (scratch, broken) = (
        Scratch::new(),
        edited(&untagged(), "[oslo, porto]", "[oslo, porto"),
    );
    let ran = scratch
        .write("k/a.yaml", &broken)
        .write("k/b.yaml", untagged())
        .run("tag --write k");
    assert!(
        ran.code == 1 && ran.err.contains("error[yaml-invalid]"),
        "{}",
        ran.err
    );
    assert_eq!(
        (scratch.read("k/a.yaml"), scratch.read("k/b.yaml")),
        (broken, tagged())
    );
}

#[test]
fn a_pipe_gets_a_diff_and_cannot_be_written() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .pipe("tag -", &untagged())
            .out
            .contains("\n+            varscope/scope: \"machineDeployment:gpu\"\n")
    );
    let ran = scratch.pipe("tag --write -", &untagged());
    assert_eq!(
        (ran.code, &*ran.err),
        (
            2,
            "error: cannot tag <stdin>: `--write` needs a file, not a pipe\n"
        )
    );
}

#[cfg(unix)]
#[test]
fn the_diff_applies_with_git() {
    // The edit falls on a last line that has no line break.
    let (head, rest) = untagged()
        .split_once("  variables:\n")
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    let (variables, rest) = rest.split_once("  patches:\n").unwrap();
    let patches = rest.split("---\n").next().unwrap();
    let text = format!(
        "\u{feff}{head}  patches:\n{patches}  variables:\n{}",
        variables.trim_end()
    )
    .replace('\n', "\r\n");
    let scratch = Scratch::new();
    scratch
        .write("my classes/k.yaml", &text)
        .write("copy.yaml", &text)
        .run("tag --write copy.yaml");
    let ran = scratch.shell("varscope tag './my classes' | git apply --whitespace=nowarn");
    assert_eq!(
        (ran.code, scratch.read("my classes/k.yaml")),
        (0, scratch.read("copy.yaml")),
        "{}",
        ran.out
    );
    assert_ne!(scratch.read("copy.yaml"), text);
}

#[cfg(unix)]
#[test]
fn a_link_and_the_mode_stay() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    scratch
        .write("real/k.yaml", untagged())
        .shell("chmod 750 real/k.yaml; mkdir l; ln -s ../real/k.yaml l/k.yaml");
    assert_eq!(
        scratch.run("tag --write l real").err,
        "tagged 2 variables in 1 file\n"
    );
    assert!(scratch.path("l/k.yaml").is_symlink());
    let mode = std::fs::metadata(scratch.path("real/k.yaml"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(
        (mode & 0o777, scratch.read("real/k.yaml")),
        (0o750, tagged())
    );
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::new();
    let ran = scratch
        .write("k/k.yaml", untagged())
        .shell("trap '' XFSZ; ulimit -f 1; varscope tag --write k");
    assert!(
        ran.code == 2 && ran.out.starts_with("error: cannot write k/k.yaml: "),
        "{}",
        ran.out
    );
    assert_eq!(
        (
            scratch.read("k/k.yaml"),
            std::fs::read_dir(scratch.path("k")).unwrap().count()
        ),
        (untagged(), 1)
    );
}
