//! kustomize and Helm. What needs the real programs runs only where they are, as they are in CI.

use std::net::TcpListener;

use crate::support::{BINARY, Scratch, edited, example};

fn has(program: &str) -> bool {
    std::process::Command::new(program)
        .arg("version")
        .output()
        .is_ok()
}

fn overlays(kustomization: &str) -> Scratch {
    let scratch = Scratch::new();
    let base = edited(
        &example("shop/store-1.yaml"),
        "value: oslo",
        "value: SET-ME",
    );
    scratch
        .write("r/class.yaml", example("shop/class.yaml"))
        .write("r/base/store.yaml", base);
    scratch.write("r/base/kustomization.yaml", "resources: [store.yaml]\n");
    for name in ["a", "b"] {
        scratch.write(
            &format!("r/{name}/kustomization.yaml"),
            format!("namePrefix: {name}-\n{kustomization}"),
        );
    }
    scratch
}

const SITE: &str = "resources: [../base]
patches:
- target: {kind: Cluster}
  patch: |
    - {op: replace, path: /spec/topology/variables/0/value, value: porto}
";

#[test]
fn a_base_is_judged_through_its_overlays_and_at_the_line_to_change() {
    if !has("kustomize") {
        return;
    }
    assert_eq!(overlays(SITE).run("check --deny-unchecked r").code, 0);
    let found = overlays(&SITE.replace("porto", "lisbon"))
        .run("check --format json r")
        .findings();
    assert_eq!(
        found,
        [
            "r/a/kustomization.yaml:6:68 value-invalid",
            "r/b/kustomization.yaml:6:68 value-invalid"
        ]
    );
    let scratch = overlays("resources: [../base]\n");
    let ran = scratch.run("check --format json r");
    assert_eq!(ran.findings(), ["r/base/store.yaml:10:27 value-invalid"]);
    assert!(
        ran.out.contains("(as built from `r/a` and `r/b`)"),
        "{}",
        ran.out
    );
    scratch.write(
        "r/base/store.yaml",
        edited(
            &scratch.read("r/base/store.yaml"),
            "SET-ME}",
            "SET-ME} # varscope: ignore[value-invalid]",
        ),
    );
    assert_eq!(scratch.run("check --format json r").findings(), [""; 0]);
}

#[test]
fn a_chart_is_built_with_each_set_of_values() {
    if !has("helm") {
        return;
    }
    let scratch = Scratch::new();
    scratch
        .write("r/class.yaml", example("shop/class.yaml"))
        .write(
            "r/c/Chart.yaml",
            "{apiVersion: v2, name: c, version: 1.0.0}",
        );
    scratch.write(
        "r/c/templates/s.yaml",
        edited(
            &example("shop/store-1.yaml"),
            "value: oslo",
            "value: {{ .Values.site }}",
        ),
    );
    scratch
        .write("r/c/values.yaml", "site: oslo")
        .write("r/far.yaml", "site: lisbon");
    assert_eq!(scratch.run("check --deny-unchecked r").code, 0);
    scratch.write(
        "varscope.yaml",
        "builds: [{path: r/c}, {path: r/c, values: [r/far.yaml]}]",
    );
    let ran = scratch.run("check --format json r");
    assert!(
        ran.findings() == ["r/c/templates/s.yaml:10:5 value-invalid"]
            && ran.out.contains("r/c + far.yaml"),
        "{}",
        ran.out
    );
}

#[test]
fn without_the_program_nothing_is_checked_and_nothing_is_an_error() {
    let ran = overlays(SITE).shell(&format!("PATH= {BINARY} check --format short r"));
    assert!(
        ran.code == 0
            && ran
                .out
                .contains("warning[build-failed]: `r/a` is not built")
            && ran.out.contains("2 not at all"),
        "{}",
        ran.out
    );
    assert_eq!(overlays(SITE).run("check --no-build r").code, 1);
}

#[test]
fn a_build_reaches_nothing_remote() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/x.yaml", listener.local_addr().unwrap());
    let base = "resources: [../base]\n";
    for kustomization in [
        format!("resources: [../base, '{url}']"),
        format!("{base}Components: ['{url}']"),
        format!("{base}patches: [{{path: '{url}'}}]"),
        format!("{base}openapi: {{path: '{url}'}}"),
        format!("{base}configMapGenerator: [{{name: a, files: ['k={url}']}}]"),
        format!(
            "{base}transformers: [\"apiVersion: builtin\\nkind: PatchTransformer\\nmetadata: {{name: a}}\\npath: {url}\"]"
        ),
        format!(
            "{base}configMapGenerator: [{{name: a, files: ['{}']}}]",
            env!("CARGO_MANIFEST_PATH")
        ),
    ] {
        let ran = overlays(&kustomization).run("check --format short r");
        assert!(
            ran.out.contains("is remote") || ran.out.contains("is outside the repository"),
            "{kustomization}: {}",
            ran.out
        );
    }
    let scratch = overlays(base);
    scratch
        .write(
            "r/c/Chart.yaml",
            "{apiVersion: v2, name: c, version: 1.0.0}",
        )
        .write("r/c/templates/s.yaml", example("shop/store-1.yaml"));
    scratch
        .write("r/c/values.schema.json", format!(r#"{{"$ref": "{url}"}}"#))
        .run("check r");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}
