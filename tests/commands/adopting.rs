//! Baselines, fixes, rule levels for a path, variables from a file, and tests of a class.

use pretty_assertions::assert_eq;

use crate::support::{Ran, Scratch, edited, example};

#[track_caller]
fn assert_fails(ran: &Ran, code: i32, message: &str) {
    assert_eq!(ran.code, code, "{}", ran.err);
    assert!(ran.err.contains(message), "{}", ran.err);
}

#[test]
fn a_baseline_survives_moved_lines_and_shows_what_is_new_or_gone() {
    let scratch = Scratch::new();
    scratch.write("varscope.yaml", "baseline: known\n");
    scratch.run("check --write-baseline known examples/shop");

    let store = example("shop/store-2.yaml");
    let check = |text: String| {
        scratch.write("examples/shop/store-2.yaml", text);
        scratch.run("check --format json examples/shop")
    };
    assert_eq!(check(format!("# moved\n\n{store}")).findings(), [""; 0]);

    let ran = check(edited(&store, "name: gpuDriver", "name: gpuDrivers"));
    assert_fails(&ran, 1, "known:2: this entry for `override-no-effect`");
}

#[test]
fn a_damaged_baseline_is_an_error_and_another_file_is_not_overwritten() {
    let scratch = Scratch::new();
    scratch
        .write("varscope.yaml", "baseline: known\n")
        .write("known", "# varscope baseline, version 2\n<<<<<<<\n");
    assert_fails(
        &scratch.run("check examples/shop"),
        2,
        "known:2: expected a file",
    );

    let ran = scratch.run("check --no-config --write-baseline varscope.yaml examples/shop");
    assert_fails(&ran, 2, "it is not a baseline");
}

#[test]
fn a_path_has_its_own_levels_and_can_be_left_out() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch
            .run("check --exclude store-2.yaml examples/shop")
            .code,
        0
    );

    for (pattern, code) in [("store-2.yaml", 0), ("store-1.yaml", 1)] {
        let rules = "{override-out-of-scope: warning}";
        scratch.write(
            "varscope.yaml",
            format!("paths: [{{match: [{pattern}], rules: {rules}}}]"),
        );
        assert_eq!(scratch.run("check examples/shop").code, code);
    }
}

/// The example Cluster with more lines in its first group.
fn store_with(lines: &str) -> String {
    let class = "        class: general\n";
    edited(
        &example("shop/store-1.yaml"),
        class,
        &format!("{class}{lines}"),
    )
}

/// Also asserts that `--diff` changes no file, and shows the edit only if it is safe.
#[track_caller]
fn assert_fixed(flag: &str, broken: &str, meant: &str) {
    let scratch = Scratch::new();
    scratch
        .write("r/class.yaml", example("shop/class.yaml"))
        .write("r/store.yaml", broken);

    let diff = scratch.run("check --fix --diff r").out;
    assert_eq!(diff.is_empty(), flag == "--unsafe-fixes");
    assert_eq!(scratch.read("r/store.yaml"), broken);

    assert_eq!(scratch.run(&format!("check {flag} r")).code, 0);
    assert_eq!(scratch.read("r/store.yaml"), meant);
}

#[test]
fn a_safe_fix_gives_back_the_file_that_was_meant() {
    let quoted = store_with("        metadata: {labels: {a: \"1.30\"}} # kept\n");
    for meant in [quoted.clone(), quoted.replace('\n', "\r\n")] {
        assert_fixed("--fix", &edited(&meant, "\"1.30\"", "1.30"), &meant);
    }
    assert_fixed(
        "--fix",
        &store_with("        metadata: {}\n"),
        &store_with(""),
    );
}

#[test]
fn a_guess_is_applied_only_on_request() {
    let store = store_with("");
    assert_fixed(
        "--unsafe-fixes",
        &edited(&store, "class: general", "class: genral"),
        &store,
    );
    assert_fixed(
        "--unsafe-fixes",
        &store_with("        # Kept.\n        order: Oldest\n"),
        &store_with("        deletion:\n          # Kept.\n          order: Oldest\n"),
    );
}

#[test]
fn a_fix_that_brings_an_error_is_dropped() {
    let class = edited(&example("shop/class.yaml"), "        default: 4\n", "");
    let scratch = Scratch::new();
    scratch
        .write("r/class.yaml", &class)
        .run("check --unsafe-fixes r");
    assert!(
        scratch
            .read("r/class.yaml")
            .contains("name: cores\n    required: true")
    );

    // This Cluster has no top-level value for the variable.
    scratch
        .write("r/class.yaml", &class)
        .write("r/store.yaml", example("shop/store-1.yaml"));
    let ran = scratch.run("check --unsafe-fixes r");
    assert_eq!(scratch.read("r/class.yaml"), class);
    assert!(
        ran.err.contains("would add a finding: r/store.yaml"),
        "{}",
        ran.err
    );
}

#[test]
fn the_variables_of_an_extension_come_from_a_file() {
    let cluster = "apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: a}
spec:
  topology: {classRef: {name: vault}, version: v1.34.0, variables: [{name: etcdKey, value: 7}]}
";
    let answer = serde_json::json!({
        "variables": [{"name": "etcdKey", "schema": {"openAPIV3Schema": {"type": "string"}}}],
    });
    let crd =
        "spec: {versions: [{schema: {openAPIV3Schema: {properties: {spec: {type: object}}}}}]}";
    let scratch = Scratch::new();
    scratch
        .write("c.yaml", cluster)
        .write("answer.json", answer.to_string())
        .write("crd.yaml", crd);

    let check =
        |option: &str| scratch.run(&format!("check{option} examples/vault/class.yaml c.yaml"));
    assert_eq!(check("").code, 0);

    let ran = check(" --variables discover.secrets=answer.json");
    assert!(ran.out.contains("`etcdKey` must be a string"));

    let ran = check(" --variables discover.other=answer.json");
    assert!(
        ran.err
            .contains("no patch discovers its variables with `discover.other`")
    );

    scratch.write(
        "varscope.yaml",
        "variables: {discover.secrets: 'crd.yaml#etcdKey'}",
    );
    assert!(check("").out.contains("`etcdKey` must be an object"));
}

/// Runs one test file against the example class.
fn run_tests(scratch: &Scratch, text: &str, options: &str) -> Ran {
    scratch.write("t/a.varscope-test.yaml", text);
    scratch.run(&format!("test{options} examples/shop t"))
}

#[test]
fn a_test_fails_at_the_line_of_its_expectation() {
    let tests = example("tests/shop.varscope-test.yaml");
    let schema = serde_json::from_str(include_str!("../../schemas/test.json")).unwrap();
    assert!(jsonschema::is_valid(
        &schema,
        &serde_yaml::from_str(&tests).unwrap()
    ));

    let scratch = Scratch::new();
    let failing = edited(&tests, "driver r570", "driver <r550>");
    let ran = run_tests(&scratch, &failing, " --junit out.xml");
    assert_eq!(ran.code, 1);
    assert!(
        ran.out
            .starts_with("FAILED t/a.varscope-test.yaml:9:5: a GPU group"),
        "{}",
        ran.out
    );
    assert!(ran.out.contains("  + \"install-driver r570\""));
    assert!(scratch.read("out.xml").contains("&lt;r550&gt;"));
}

#[test]
fn a_snapshot_passes_once_it_is_written_and_until_the_output_changes() {
    let tests = "version: 1
tests:
- {name: a, cluster: ../examples/shop/store-1.yaml, objects: true, expect: [snapshot: true]}
";
    let scratch = Scratch::new();
    assert_eq!(run_tests(&scratch, tests, "").code, 1);
    assert_eq!(run_tests(&scratch, tests, " --update").code, 0);
    assert_eq!(run_tests(&scratch, tests, "").code, 0);

    let ran = run_tests(&scratch, &tests.replace("objects: true, ", ""), "");
    assert!(ran.out.contains("the snapshot differs"));
}

#[test]
fn tests_that_leave_something_untested_are_pointed_out() {
    let scratch = Scratch::new();
    let ran = run_tests(
        &scratch,
        "version: 1\ntests:\n- {name: a, values: {}}\n",
        "",
    );
    assert_fails(
        &ran,
        2,
        "a.varscope-test.yaml:3:4: this test expects nothing",
    );

    let ran = run_tests(
        &scratch,
        "version: 1\ntests: [{name: a, expect: [refused: true]}]",
        "",
    );
    assert!(ran.err.contains("no test switches patch `gpu` on"));
}
