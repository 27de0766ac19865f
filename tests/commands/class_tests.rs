//! `varscope test` passes only what it rendered, and stays within the repository.

use crate::support::{Scratch, example};

const SNAPSHOT: &str = "r/a.varscope-test.snap";

/// A git repository `r` with the example class and one test.
fn repository(subject: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("r/class.yaml", example("shop/class.yaml"));
    let test = format!("version: 1\ntests: [{{name: a, {subject}, expect: [{{snapshot: true}}]}}]");
    scratch.write("r/a.varscope-test.yaml", test);
    assert_eq!(scratch.shell("git init -q r").code, 0);
    scratch
}

#[test]
fn a_test_without_its_templates_fails_and_keeps_its_snapshot() {
    let scratch = repository("values: {site: oslo}");
    assert_eq!(scratch.run("test --update r").code, 0);
    let snapshot = scratch.read(SNAPSHOT);

    let class = example("shop/class.yaml");
    scratch.write("r/class.yaml", class.split("\n---").next().unwrap());
    let ran = scratch.run("test --update r");
    assert!(
        ran.code == 1 && ran.out.contains("the inputs lack"),
        "{}",
        ran.out
    );
    assert_eq!(scratch.read(SNAPSHOT), snapshot);
}

#[test]
fn a_report_never_replaces_a_manifest() {
    let scratch = repository("values: {site: oslo}");
    assert_eq!(scratch.run("test --update r --junit r/class.yaml").code, 2);
    assert_eq!(scratch.read("r/class.yaml"), example("shop/class.yaml"));

    for _ in 0..2 {
        assert_eq!(scratch.run("test --update r --junit r/report.xml").code, 0);
    }
}

#[test]
fn nothing_outside_the_repository_is_read_or_written() {
    let scratch = repository("cluster: ../examples/shop/store-1.yaml");
    let ran = scratch.run("test --update r");
    assert!(
        ran.code == 2 && ran.err.contains("outside the repository"),
        "{}",
        ran.err
    );

    for link in [SNAPSHOT, "r/report.xml"] {
        let scratch = repository("values: {site: oslo}");
        scratch.shell(&format!("ln -s ../outside {link}"));
        assert_eq!(scratch.run("test --update r --junit r/report.xml").code, 2);
        assert!(!scratch.path("outside").exists());
    }
}
