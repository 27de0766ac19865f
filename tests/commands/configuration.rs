//! `varscope.yaml` and ignore comments.
//!
//! `testdata/released/configured` uses every feature of both that the first release has.

use crate::support::{Scratch, edited, example, in_repository};
use pretty_assertions::assert_eq;

#[allow(clippy::unwrap_used)]
fn released() -> Scratch {
    let scratch = Scratch::new();
    for name in [
        "varscope.yaml",
        "class.yaml",
        "stores/one.yaml",
        "old/kept.yaml",
        "old/dropped.yaml",
    ] {
        scratch.write(
            name,
            std::fs::read(in_repository("testdata/released/configured").join(name)).unwrap(),
        );
    }
    scratch
}

/// Each finding as `file:line:column: severity[rule`.
fn findings(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let out = scratch
        .run(&format!("check --format short {arguments}"))
        .out;
    out.lines()
        .filter_map(|line| Some(format!("{}]", line.split_once("]: ")?.0)))
        .collect()
}

fn fits_schema(text: &str) -> bool {
    let schema = serde_json::from_str(
        &std::fs::read_to_string(in_repository("schemas/config.json")).unwrap_or_default(),
    );
    let parsed = schema
        .ok()
        .zip(serde_yaml::from_str::<serde_json::Value>(text).ok());
    parsed.is_some_and(|(schema, config)| jsonschema::is_valid(&schema, &config))
}

#[test]
fn the_released_configuration_and_comments_mean_what_they_did() {
    assert_eq!(
        findings(&released(), "class.yaml stores old"),
        [
            "class.yaml:17:11: warning[scope-missing]",
            "old/kept.yaml:5:31: warning[class-missing]",
            "stores/one.yaml:9:27: note[value-invalid]",
            "stores/one.yaml:14:18: warning[override-out-of-scope]",
            "stores/one.yaml:15:18: error[override-no-effect]",
        ]
    );
    assert!(fits_schema(&released().read("varscope.yaml")));
}

#[test]
fn flags_override_the_configuration() {
    let flags = "--disable scope-missing,override-no-effect --enable templates-missing \
                 --set SITE=oslo --annotation-key a/b";
    let found = findings(
        &released(),
        &format!("{flags} class.yaml stores old/dropped.yaml"),
    );
    let rules: Vec<&str> = found
        .iter()
        .filter_map(|finding| finding.rsplit(' ').next())
        .collect();
    assert_eq!(
        rules,
        ["note[templates-missing]", "warning[class-missing]"],
        "{found:?}"
    );

    // Both Clusters lack the same class, which is one finding.
    let ran = released().run("check --format json --no-config old");
    assert_eq!(ran.json()["coverage"]["partial"], 2);
}

#[cfg(unix)]
#[test]
fn the_file_is_found_from_a_subdirectory_but_not_from_another_repository() {
    let scratch = released();
    // The configuration excludes one of the two Clusters in `old`.
    let count = |script: &str| {
        let ran = scratch.shell(&format!("{script} --format json 2>/dev/null"));
        ran.json()["coverage"]["partial"].clone()
    };
    assert_eq!(count("cd old; varscope check"), 1);
    assert_eq!(count("cd stores; varscope check ../old"), 1);
    assert_eq!(count("cd old; mkdir .git; varscope check"), 2);
    assert_eq!(count("cd old; varscope check --config ../varscope.yaml"), 1);
}

#[test]
fn a_broken_configuration_stops_the_run_with_its_line_and_fails_the_schema() {
    let cases = [
        (
            "# a\nexcludes: []",
            "2:1: there is no key `excludes`; did you mean `exclude`?",
        ),
        (
            "rules:\n  variable-unused: loud",
            "2:20: the level of `variable-unused` must be",
        ),
        (
            "rules:\n  Variable-unused: off",
            "2:3: there is no rule `Variable-unused`; did you mean `variable-unused`?",
        ),
        ("exclude: old", "1:10: `exclude` must be a list"),
        (
            "placeholders:\n  A: [b]",
            "2:6: the value of a placeholder must be a string",
        ),
        ("annotationKey: a b", "1:16: `a b` is not an annotation key"),
        (
            "rules: {}\n---\nrules: {}",
            "3:1: the configuration must be one document",
        ),
        ("- rules", "1:1: the configuration must be a mapping"),
        ("rules: {}\nexclude: [a", "2:"),
    ];
    for (text, expected) in cases {
        let ran = Scratch::new()
            .write("varscope.yaml", text)
            .run("check examples/shop");
        assert!(
            ran.err
                .starts_with(&format!("error: varscope.yaml:{expected}")),
            "{text}\n{}",
            ran.err
        );
        assert_eq!(
            (ran.code, &*ran.out, fits_schema(text)),
            (2, "", false),
            "{text}"
        );
    }
    assert_eq!(
        Scratch::new()
            .run("check --config absent.yaml examples/shop")
            .code,
        2
    );
}

#[test]
fn an_empty_configuration_or_one_saved_another_way_is_fine() {
    for (text, code) in [
        ("", 1),
        ("# none\nrules:\n", 1),
        ("\u{feff}rules:\r\n  override-out-of-scope: off\r\n", 0),
        (r#"{"exclude": ["*-2.yaml"]}"#, 0),
    ] {
        assert_eq!(
            Scratch::new()
                .write("varscope.yaml", text)
                .run("check examples/shop")
                .code,
            code,
            "{text}"
        );
    }
}

#[test]
fn a_comment_hides_its_own_line_only_and_a_stale_or_broken_one_is_reported() {
    let with_comment = |comment: &str| {
        let scratch = Scratch::new();
        let cluster = edited(
            &example("shop/store-2.yaml"),
            "value: porto}",
            &format!("value: porto}} {comment}"),
        );
        let found = findings(
            scratch.write("c.yaml", cluster.replace('\n', "\r\n")),
            "examples/shop/class.yaml c.yaml",
        );
        assert_eq!(
            found.last().unwrap(),
            "c.yaml:18:20: warning[override-no-effect]"
        );
        found[..found.len() - 1].join(" ").replace("c.yaml:17:", "")
    };
    assert_eq!(
        with_comment("# varscope: ignore[override-out-of-scope] moving"),
        ""
    );
    assert_eq!(
        with_comment("# varscope: ignore[override-out-of-scope, override-no-effect]"),
        "82: warning[ignore-unused]"
    );
    assert_eq!(
        with_comment("# varscope: ignore[typo]"),
        "20: error[override-out-of-scope] 59: error[ignore-invalid]"
    );
    assert_eq!(
        with_comment("# varscope: ignore"),
        "20: error[override-out-of-scope] 52: error[ignore-invalid]"
    );
}
