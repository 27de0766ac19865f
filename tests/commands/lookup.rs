//! Finding a class, a template or a CRD among objects with the same name, and what each command
//! does with the choice.

use crate::support::{KRO, Scratch, edited, example};

/// The shop's class. `gpuDriver` may be overridden on any worker, or only where it is read.
fn class(is_lenient: bool) -> String {
    let class = example("shop/class.yaml");
    let scope = if is_lenient {
        "workers"
    } else {
        "machineDeployment:gpu"
    };
    edited(
        &class,
        "  - name: gpuDriver\n",
        &format!("  - name: gpuDriver\n    scope: {scope}\n"),
    )
}

/// With an override that only the lenient class allows.
fn store() -> String {
    edited(
        &example("shop/store-2.yaml"),
        "          - {name: site, value: porto}\n",
        "",
    )
}

/// Checks some files in both orders, and returns the rules that report on the store.
fn rules(files: &[(&str, String)]) -> Vec<String> {
    let scratch = Scratch::new();
    let mut names = Vec::new();
    for (name, text) in files {
        scratch.write(name, text);
        names.push(*name);
    }
    let check = |names: &[&str]| {
        let line = format!("check --format json {}", names.join(" "));
        scratch.run(&line).findings()
    };

    let findings = check(&names);
    names.reverse();
    assert_eq!(check(&names), findings);

    let on_store = findings.iter().filter(|finding| finding.contains("store"));
    on_store
        .map(|finding| finding.split(' ').nth(1).unwrap().to_owned())
        .collect()
}

#[test]
fn equal_copies_are_one_class_for_the_commands_that_take_one() {
    let scratch = Scratch::new();
    scratch
        .write("a.yaml", class(false))
        .write("b.yaml", class(false) + "# a copy\n")
        .write("other.yaml", class(true));

    for command in ["schema", "init-cluster", "schema --class shop"] {
        let with_copy = scratch.run(&format!("{command} a.yaml b.yaml"));
        assert_eq!(with_copy.code, 0, "{}", with_copy.err);
        assert_eq!(with_copy.out, scratch.run(&format!("{command} a.yaml")).out);

        let with_other = scratch.run(&format!("{command} a.yaml other.yaml"));
        assert_eq!(with_other.code, 2);
        assert!(with_other.err.contains("and they differ"));
    }
}

#[test]
fn the_longest_shared_path_wins() {
    let files = |at: &'static str| {
        [
            ("v1/classes/a.yaml", class(false)),
            ("./v2/classes/a.yaml", class(true)),
            (at, store()),
        ]
    };
    assert_eq!(
        rules(&files("v1/clusters/store.yaml")),
        ["override-out-of-scope"]
    );
    assert_eq!(
        rules(&files("v2/clusters/store.yaml")),
        ["override-no-effect"]
    );
}

#[test]
fn on_a_tie_only_a_problem_under_every_candidate_is_an_error() {
    let tie = |other: String| {
        rules(&[
            ("a/class.yaml", class(false)),
            ("b/class.yaml", other),
            ("store.yaml", store()),
        ])
    };
    assert_eq!(tie(class(false) + "# a copy\n"), ["override-out-of-scope"]);
    assert_eq!(tie(class(true)), ["class-missing", "override-no-effect"]);
    assert_eq!(
        tie(class(false).replace("gpuDriver", "driver")),
        ["class-missing", "override-out-of-scope"]
    );
}

#[test]
fn of_classes_that_a_placeholder_names_the_only_one_that_admits_a_cluster_is_its_class() {
    let unnamed = |text: String| text.replacen("name: shop", "name: '${CLASS}'", 1);
    let tie = |other| {
        rules(&[
            ("a.yaml", unnamed(class(true))),
            ("b.yaml", unnamed(other)),
            ("store.yaml", unnamed(store())),
        ])
    };
    assert_eq!(
        tie(class(true).replace("gpuDriver", "driver")),
        ["override-no-effect"]
    );
    assert_eq!(tie(class(false)), ["class-missing", "override-no-effect"]);
}

/// Writes a CRD for `BoxTemplate` whose template has two string fields.
fn box_crd(first: &str, second: &str) -> String {
    let object = |fields: String| format!("{{type: object, properties: {{{fields}}}}}");
    let mut schema = object(format!(
        "{first}: {{type: string}}, {second}: {{type: string}}"
    ));
    for key in ["spec", "template", "spec"] {
        schema = object(format!("{key}: {schema}"));
    }
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {{kind: BoxTemplate}}
  versions: [{{name: v1, schema: {{openAPIV3Schema: {schema}}}}}]
"
    )
}

#[test]
fn a_crd_gives_an_error_only_where_its_copies_agree() {
    let violation_count = |field_of_a: &str, field_of_b: &str| {
        let scratch = Scratch::new();
        scratch
            .write("r/a/crd.yaml", box_crd(field_of_a, "otherA"))
            .write("r/b/crd.yaml", box_crd(field_of_b, "otherB"))
            .write("r/c/class.yaml", BOX);
        let mut findings = scratch.run("check --format json r").findings();
        findings.retain(|finding| finding.ends_with("crd-violation"));
        findings.len()
    };
    assert_eq!(violation_count("size", "zone"), 0);
    assert_eq!(violation_count("zone", "size"), 0);
    assert_eq!(violation_count("zone", "zone"), 1);
}

const BOX: &str = "apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: box}
spec:
  infrastructure: &box {templateRef: {apiVersion: example.com/v1, kind: BoxTemplate, name: box}}
  controlPlane: *box
  patches:
  - name: size
    definitions:
    - selector:
        apiVersion: example.com/v1
        kind: BoxTemplate
        matchResources: {controlPlane: true}
      jsonPatches: [{op: add, path: /spec/template/spec/size, value: large}]
---
apiVersion: example.com/v1
kind: BoxTemplate
metadata: {name: box}
spec: {template: {spec: {}}}
";

#[test]
fn a_class_behind_a_placeholder_gives_warnings_in_every_command() {
    let scratch = Scratch::new();
    let store = edited(
        &example("shop/store-1.yaml"),
        "{name: shop}",
        "{name: '${CLASS}'}",
    );
    scratch
        .write("r/class.yaml", class(false))
        .write("r/store.yaml", edited(&store, "value: oslo", "value: rome"));
    let [checked, rendered] = ["check r", "render r"].map(|line| scratch.run(line));
    assert!(
        checked.out.contains("warning[value-invalid]"),
        "{}",
        checked.out
    );
    assert_eq!(
        (checked.code, rendered.code, rendered.out.contains("rome")),
        (0, 0, true)
    );
}

#[test]
fn an_ignored_rejection_stops_no_command() {
    let scratch = Scratch::new();
    let store = example("shop/store-1.yaml");
    scratch
        .write("old/class.yaml", class(false))
        .write("old/store.yaml", &store)
        .write("new/class.yaml", class(false));
    scratch.write(
        "new/store.yaml",
        edited(
            &store,
            "value: oslo}",
            "value: rome} # varscope: ignore[value-invalid]",
        ),
    );
    assert_eq!(
        ["check new", "render new", "diff old new"].map(|line| scratch.run(line).code),
        [0, 0, 0]
    );
    assert!(scratch.run("diff old new").out.contains("rome"));
}

#[test]
fn a_limit_is_blamed_only_on_the_clusters_that_exceed_it() {
    let variable = "  variables:
  - {name: count, required: true, schema: {openAPIV3Schema: {type: integer}}}
  patches:";
    let template =
        r#"valueFrom: {template: '{{ .builtin.cluster.name }}{{ repeat (int .count) "x" }}'}"#;
    let mut text = edited(
        &edited(BOX, "  patches:", variable),
        "value: large",
        template,
    );
    for (name, count) in [("a", 99_000_000), ("b", 3), ("c", 99_000_000)] {
        text += &format!(
            "---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {{name: {name}}}
spec:
  topology:
    classRef: {{name: box}}
    version: v1.34.0
    variables: [{{name: count, value: {count}}}]
"
        );
    }
    let scratch = Scratch::new();
    let rendered = scratch.write("all.yaml", text).run("render all.yaml");
    assert!(rendered.out.contains("size: bxxx\n") && rendered.code == 1);
    assert!(
        rendered.err.contains("for Cluster `a` and 1 other"),
        "{}",
        rendered.err
    );
    assert!(
        rendered
            .err
            .ends_with("error: did not render the Clusters `a` and `c`\n")
    );
}

#[test]
fn the_crd_of_another_test_gives_only_a_warning() {
    let definition = edited(
        &edited(KRO, "apiVersion: v1\n", "apiVersion: example.org/v1\n"),
        "ConfigMap",
        "Drawer",
    );
    let crd = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: drawers.example.org}
spec:
  group: example.org
  names: {kind: Drawer, plural: drawers}
  versions:
  - name: v1
    schema: {openAPIV3Schema: {type: object, properties: {data: {type: object}}}}
";
    for (own, other, code) in [
        ("apis", "crds", 1),
        ("apis", "test/crds", 0),
        ("test/apis", "test/crds", 1),
    ] {
        let scratch = Scratch::new();
        scratch
            .write(&format!("{own}/till.yaml"), &definition)
            .write(&format!("{other}/drawer.yaml"), crd);
        let ran = scratch.run(&format!("check {own} {other}"));
        assert!(
            ran.code == code && ran.out.contains("has no field `currency`"),
            "{own} {other}: {}",
            ran.out
        );
    }
}
