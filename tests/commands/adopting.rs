//! Baselines, fixes, rule levels for a path, variables from a file, and tests of a class.

use crate::support::{Scratch, edited, example};
use pretty_assertions::assert_eq;

#[test]
fn a_baseline_survives_moved_lines_and_shows_what_is_new_or_gone() {
    let (scratch, store) = (Scratch::new(), example("shop/store-2.yaml"));
    scratch
        .write("varscope.yaml", "baseline: known\n")
        .run("check --write-baseline known examples/shop");
    let check = |text: String| {
        scratch
            .write("examples/shop/store-2.yaml", text)
            .run("check --format json examples/shop")
    };
    assert_eq!(check(format!("# moved\n\n{store}")).findings(), [""; 0]);
    let ran = check(edited(&store, "name: gpuDriver", "name: gpuDrivers"));
    assert!(
        ran.code == 1
            && ran
                .err
                .contains("known:2: this entry for `override-no-effect`"),
        "{}",
        ran.err
    );
    let ran = scratch
        .write("known", "# varscope baseline, version 1\n<<<<<<<\n")
        .run("check examples/shop");
    assert!(
        ran.code == 2 && ran.err.contains("known:2: expected a file"),
        "{}",
        ran.err
    );
    assert_eq!(
        scratch
            .run("check --no-config --write-baseline varscope.yaml examples/shop")
            .code,
        2
    );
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
        scratch.write(
            "varscope.yaml",
            format!("paths: [{{match: [{pattern}], rules: {{override-out-of-scope: warning}}}}]"),
        );
        assert_eq!(scratch.run("check examples/shop").code, code);
    }
}

#[test]
fn each_fix_gives_back_the_file_that_was_meant() {
    let (class, store) = (example("shop/class.yaml"), example("shop/store-1.yaml"));
    let quoted = edited(
        &store,
        "  name: store-1\n",
        "  name: store-1\n  labels: {a: \"1.30\"} # kept\n",
    );
    let nested = edited(
        &store,
        "        class: general\n",
        "        class: general\n        deletion:\n          # Kept.\n          order: Oldest\n",
    );
    for (broken, meant, flag) in [
        (edited(&quoted, "\"1.30\"", "1.30"), &quoted, "--fix"),
        (
            edited(&quoted, "\"1.30\"", "1.30").replace('\n', "\r\n"),
            &quoted.replace('\n', "\r\n"),
            "--fix",
        ),
        (
            edited(
                &store,
                "class: general\n",
                "class: general\n        metadata: {}\n",
            ),
            &store,
            "--fix",
        ),
        (
            edited(&store, "class: general", "class: genral"),
            &store,
            "--unsafe-fixes",
        ),
        (
            edited(
                &store,
                "        class: general\n",
                "        class: general\n        # Kept.\n        order: Oldest\n",
            ),
            &nested,
            "--unsafe-fixes",
        ),
    ] {
        let scratch = Scratch::new();
        scratch
            .write("r/class.yaml", &class)
            .write("r/store.yaml", &broken);
        assert_eq!(
            scratch.run("check --fix --diff r").out.is_empty(),
            flag != "--fix"
        );
        assert_eq!(scratch.read("r/store.yaml"), broken);
        assert_eq!(
            (
                scratch.run(&format!("check {flag} r")).code,
                &scratch.read("r/store.yaml")
            ),
            (0, meant)
        );
    }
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
    scratch
        .write("r/class.yaml", &class)
        .write("r/store.yaml", example("shop/store-1.yaml"))
        .run("check --unsafe-fixes r");
    assert_eq!(scratch.read("r/class.yaml"), class);
}

#[test]
fn the_variables_of_an_extension_come_from_a_file() {
    let scratch = Scratch::new();
    let cluster = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: a}\nspec:\n  topology: {classRef: {name: vault}, version: v1.34.0, variables: [{name: etcdKey, value: 7}]}\n";
    scratch.write("c.yaml", cluster).write(
        "answer.json",
        r#"{"variables": [{"name": "etcdKey", "schema": {"openAPIV3Schema": {"type": "string"}}}]}"#,
    );
    scratch.write(
        "crd.yaml",
        "spec: {versions: [{schema: {openAPIV3Schema: {properties: {spec: {type: object}}}}}]}",
    );
    let check =
        |option: &str| scratch.run(&format!("check{option} examples/vault/class.yaml c.yaml"));
    assert_eq!(check("").code, 0);
    assert!(
        check(" --variables discover.secrets=answer.json")
            .out
            .contains("`etcdKey` must be a string")
    );
    assert!(
        check(" --variables discover.other=answer.json")
            .err
            .contains("no patch discovers its variables with `discover.other`")
    );
    scratch.write(
        "varscope.yaml",
        "variables: {discover.secrets: 'crd.yaml#etcdKey'}",
    );
    assert!(check("").out.contains("`etcdKey` must be an object"));
}

#[test]
fn a_test_fails_at_the_line_of_its_expectation() {
    let (scratch, tests) = (Scratch::new(), example("tests/shop.varscope-test.yaml"));
    let schema = serde_json::from_str(include_str!("../../schemas/test.json")).unwrap();
    assert!(jsonschema::is_valid(
        &schema,
        &serde_yaml::from_str(&tests).unwrap()
    ));
    let run = |text: String, options: &str| {
        scratch
            .write("t/a.varscope-test.yaml", text)
            .run(&format!("test{options} examples/shop t"))
    };
    let ran = run(
        edited(&tests, "driver r570", "driver <r550>"),
        " --junit out.xml",
    );
    assert!(
        ran.code == 1
            && ran
                .out
                .starts_with("FAILED t/a.varscope-test.yaml:9:5: a GPU group"),
        "{}",
        ran.out
    );
    assert!(
        ran.out.contains("  + \"install-driver r570\"")
            && scratch.read("out.xml").contains("&lt;r550&gt;")
    );
    let snapshot = "version: 1\ntests:\n- {name: a, cluster: ../examples/shop/store-1.yaml, objects: true, expect: [snapshot: true]}\n";
    assert_eq!(
        ["", " --update", ""].map(|option| run(snapshot.to_owned(), option).code),
        [1, 0, 0]
    );
    assert!(
        run(snapshot.replace("objects: true, ", ""), "")
            .out
            .contains("the snapshot differs")
    );
    let ran = run(
        "version: 1\ntests:\n- {name: a, values: {}}\n".to_owned(),
        "",
    );
    assert!(
        ran.code == 2
            && ran
                .err
                .contains("a.varscope-test.yaml:3:4: this test expects nothing"),
        "{}",
        ran.err
    );
    let refused = "version: 1\ntests: [{name: a, expect: [refused: true]}]".to_owned();
    assert!(
        run(refused, "")
            .err
            .contains("no test switches patch `gpu` on")
    );
}
