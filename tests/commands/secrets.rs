//! A secret stays masked after a template has transformed it.

use crate::support::{Scratch, edited, example};

const SECRET: &str = "correct-horse-battery";

/// The example class, whose GPU patch writes `pipeline` applied to the driver.
fn class_with(pipeline: &str) -> String {
    let class = example("shop/class.yaml");
    let template = format!("'install-driver {{{{ .gpuDriver | {pipeline} }}}}'");
    edited(&class, r#""install-driver {{ .gpuDriver }}""#, &template)
}

/// The example Cluster, with a driver of its own.
fn store_with(driver: &str) -> String {
    let driver = format!("gpuDriver, value: {driver}");
    edited(&example("shop/store-1.yaml"), "cores, value: 32", &driver)
}

/// The argument that `install-driver` gets in what `render` prints, which is not masked.
fn real_argument(scratch: &Scratch) -> String {
    let rendered = scratch.run("render new --env-file env").out;
    let (_, rest) = rendered.split_once("install-driver ").unwrap();
    rest.split_whitespace().next().unwrap().to_owned()
}

/// Asserts that `diff` shows `mask` in place of what a pipeline computes from the driver.
/// `keyword` is added to the driver's schema.
#[track_caller]
fn assert_masked(pipeline: &str, driver: &str, keyword: &str, mask: &str) {
    let scratch = Scratch::new();
    scratch.write("env", format!("DRIVER={SECRET}"));

    let default = "default: r550\n";
    let with_keyword = format!("{default}        {keyword}\n");
    for (side, pipeline) in [("old", "len"), ("new", pipeline)] {
        let class = edited(&class_with(pipeline), default, &with_keyword);
        scratch.write(&format!("{side}/class.yaml"), class);
        scratch.write(&format!("{side}/store.yaml"), store_with(driver));
    }

    let report = scratch.run("diff old new --env-file env").out;
    assert!(!report.contains(&real_argument(&scratch)), "{report}");
    let masked = format!("install-driver {mask}");
    assert!(report.contains(&masked), "{report}");
}

#[test]
fn what_a_template_computes_from_a_secret_is_masked() {
    for pipeline in [
        r#"printf "user:%s" | b64enc"#,
        "sha256sum",
        "substr 3 15",
        r#"replace "-" "_""#,
    ] {
        assert_masked(pipeline, "'${DRIVER}'", "", "${...}");
        assert_masked(pipeline, SECRET, "format: password", "***");
    }
}

#[test]
fn a_computed_secret_reaches_neither_a_snapshot_nor_a_junit_report() {
    let scratch = Scratch::new();
    scratch.write("env", format!("DRIVER={SECRET}"));
    scratch.write("new/class.yaml", class_with("sha256sum"));
    scratch.write("new/store.yaml", store_with("'${DRIVER}'"));
    let write_test = |expectation: &str| {
        let text = format!(
            "version: 1\ntests: [{{name: a, cluster: store.yaml, expect: [{expectation}]}}]"
        );
        scratch.write("new/a.varscope-test.yaml", text);
    };

    write_test("{target: machineDeployment/train/bootstrap, path: /spec, equals: {}}");
    let ran = scratch.run("test new --env-file env --junit report.xml");
    assert_eq!(ran.code, 1);
    let report = scratch.read("report.xml");
    assert!(report.contains("install-driver"), "{report}");
    assert!(!report.contains(&real_argument(&scratch)), "{report}");

    write_test("{snapshot: true}");
    assert_eq!(scratch.run("test new --env-file env --update").code, 2);
    assert!(!scratch.path("new/a.varscope-test.snap").exists());
}
