//! `varscope test`: its expectations, its choice of a class, and the files that it may touch.

use pretty_assertions::assert_eq;

use crate::support::{Ran, Scratch, edited, example};

const SNAPSHOT: &str = "r/a.varscope-test.snap";

/// Where the GPU group of a generated Cluster has its commands.
const COMMANDS: &str =
    "target: machineDeployment/gpu/bootstrap, path: /spec/template/spec/preKubeadmCommands";
/// Where it has its kubelet flags, if the class is [`class_with_flags`].
const FLAGS: &str = "target: machineDeployment/gpu/bootstrap, \
    path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs";
const IN_OSLO: &str = "values: {site: oslo}";

/// Returns a git repository `r` with the example class and one snapshot test.
fn repository(subject: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("r/class.yaml", example("shop/class.yaml"));
    write_test(&scratch, "r", subject, "snapshot: true");
    assert_eq!(scratch.shell("git init -q r").code, 0);
    scratch
}

/// Writes a test file with one test, which has one expectation.
fn write_test(scratch: &Scratch, directory: &str, subject: &str, expectation: &str) {
    let text = format!("version: 1\ntests: [{{name: a, {subject}, expect: [{{{expectation}}}]}}]");
    scratch.write(&format!("{directory}/a.varscope-test.yaml"), text);
}

fn run_test(class: &str, subject: &str, expectation: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write("r/class.yaml", class);
    write_test(&scratch, "r", subject, expectation);
    scratch.run("test r")
}

#[track_caller]
fn assert_passes(ran: &Ran) {
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

#[track_caller]
fn assert_fails(ran: &Ran, reason: &str) {
    assert_eq!(ran.code, 1, "{}{}", ran.out, ran.err);
    assert!(ran.out.contains(reason), "{}", ran.out);
}

/// Returns the example class with two kubelet flags in its bootstrap template.
fn class_with_flags() -> String {
    let flags = "[{name: max-pods, value: '50'}, {name: v, value: '2'}]";
    let join = format!("joinConfiguration: {{nodeRegistration: {{kubeletExtraArgs: {flags}}}}}");
    let spec = "{template: {spec: {preKubeadmCommands";
    let with_join = format!("{{template: {{spec: {{{join}, preKubeadmCommands");
    edited(&example("shop/class.yaml"), spec, &with_join)
}

#[test]
fn a_list_is_searched_for_an_item_at_any_position() {
    let class = class_with_flags();
    let run = |field, condition| run_test(&class, IN_OSLO, &format!("{field}, {condition}"));

    assert_passes(&run(COMMANDS, "contains: install-driver r550"));
    assert_passes(&run(FLAGS, "contains: {name: v, value: '2'}"));
    assert_passes(&run(FLAGS, "contains: {name: v}"));
    assert_passes(&run(FLAGS, "notContains: {name: address}"));

    // A part of a string is not an item, and neither are the fields of two different items.
    let part = run(COMMANDS, "contains: install-driver");
    assert_fails(&part, "+ \"install-driver r550\"");
    let mixed = run(FLAGS, "contains: {name: v, value: '50'}");
    assert_fails(&mixed, "has no such item");
    assert_fails(&run(FLAGS, "notContains: {name: v}"), "has such an item");
}

#[test]
fn only_a_list_contains_anything() {
    let class = example("shop/class.yaml");
    let run = |expectation: String| run_test(&class, IN_OSLO, &expectation);

    assert_fails(&run(format!("{FLAGS}, contains: {{name: v}}")), "has no `");
    assert_passes(&run(format!("{FLAGS}, notContains: {{name: v}}")));
    assert_fails(&run(format!("{COMMANDS}/0, contains: a")), "not a list");
    assert_fails(&run(format!("{COMMANDS}/0, notContains: a")), "not a list");
    assert_eq!(run(format!("{COMMANDS}, contains: a, equals: b")).code, 2);
}

#[test]
fn no_findings_fails_on_a_warning_and_on_what_was_not_rendered() {
    let class = example("shop/class.yaml");
    assert_passes(&run_test(&class, IN_OSLO, "noFindings: true"));

    let no_effect = format!("{IN_OSLO}, overrides: {{controlPlane: {{gpuDriver: r570}}}}");
    assert_passes(&run_test(&class, &no_effect, "reconciles: true"));
    let ran = run_test(&class, &no_effect, "noFindings: true");
    assert_fails(&ran, "warning[override-no-effect]");

    let without_templates = class.split("\n---").next().unwrap();
    let ran = run_test(without_templates, IN_OSLO, "noFindings: true");
    assert_fails(&ran, "the inputs lack");
}

#[test]
fn a_test_fails_if_its_class_is_ambiguous() {
    let class = example("shop/class.yaml");
    let expectation = format!("{COMMANDS}, contains: install-driver r570");
    let inline_cluster = "cluster: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, \
        metadata: {name: a}, spec: {topology: {classRef: {name: shop}, version: v1.34.0, \
        variables: [{name: site, value: oslo}], \
        workers: {machineDeployments: [{name: gpu, class: gpu}]}}}}";

    for subject in [IN_OSLO, inline_cluster] {
        let scratch = Scratch::new();
        scratch.write("r/a/class.yaml", &class);
        scratch.write("r/b/class.yaml", edited(&class, "r550", "r570"));

        write_test(&scratch, "r/tests", subject, &expectation);
        let ran = scratch.run("test r");
        assert_fails(&ran, "class `shop` is ambiguous");
        assert_fails(&ran, "r/b/class.yaml:4:9");

        // The nearest class is not ambiguous.
        write_test(&scratch, "r/b", subject, &expectation);
        assert_passes(&scratch.run("test r/a r/b"));

        // Neither are equal copies.
        scratch.write("r/a/class.yaml", scratch.read("r/b/class.yaml"));
        assert_passes(&scratch.run("test r"));
    }
}

#[test]
fn a_test_without_its_templates_fails_and_keeps_its_snapshot() {
    let scratch = repository(IN_OSLO);
    assert_eq!(scratch.run("test --update r").code, 0);
    let snapshot = scratch.read(SNAPSHOT);

    let class = example("shop/class.yaml");
    scratch.write("r/class.yaml", class.split("\n---").next().unwrap());
    let ran = scratch.run("test --update r");
    assert_fails(&ran, "the inputs lack");
    assert_eq!(scratch.read(SNAPSHOT), snapshot);
}

#[test]
fn a_report_never_replaces_a_manifest() {
    let scratch = repository(IN_OSLO);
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
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("outside the repository"), "{}", ran.err);

    for link in [SNAPSHOT, "r/report.xml"] {
        let scratch = repository(IN_OSLO);
        scratch.shell(&format!("ln -s ../outside {link}"));
        assert_eq!(scratch.run("test --update r --junit r/report.xml").code, 2);
        assert!(!scratch.path("outside").exists());
    }
}
