//! Builds with kustomize and Helm.
//!
//! Tests that need the real programs are ignored by default, so that `cargo test` passes without
//! them. `.ci/run` installs both and runs these tests too.

mod cache;
mod confinement;
mod deployments;
mod finding;
mod mistakes;
mod noise;
mod unread;

use crate::support::{Ran, Scratch, edited, example};

const CHART: &str = "{apiVersion: v2, name: c, version: 1.0.0}";

/// The example Cluster, with another value for its variable `site`.
fn store(site: &str) -> String {
    edited(
        &example("shop/store-1.yaml"),
        "value: oslo",
        &format!("value: {site}"),
    )
}

/// The position and rule of each finding of `check` on some paths.
fn findings(scratch: &Scratch, paths: &str) -> Vec<String> {
    let ran = scratch.run(&format!("check --format json {paths}"));
    ran.findings()
}

fn assert_mentions(ran: &Ran, phrases: &[&str]) {
    for phrase in phrases {
        assert!(ran.out.contains(phrase), "no {phrase:?} in {}", ran.out);
    }
}

/// A directory `r` with the example class.
fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "/.cache\n/examples\n");
    scratch.write("r/class.yaml", example("shop/class.yaml"));
    scratch
}

/// A base whose Cluster is not valid by itself, and the overlays `a` and `b` with this text.
fn overlays(kustomization: &str) -> Scratch {
    let scratch = repository();
    scratch.write("r/base/store.yaml", store("SET-ME"));
    scratch.write("r/base/kustomization.yaml", "resources: [store.yaml]\n");
    for name in ["a", "b"] {
        let text = format!("namePrefix: {name}-\n{kustomization}");
        scratch.write(&format!("r/{name}/kustomization.yaml"), text);
    }
    scratch
}

/// The text of an overlay that makes the base valid.
const SITE: &str = "resources: [../base]
patches:
- target: {kind: Cluster}
  patch: |
    - {op: replace, path: /spec/topology/variables/0/value, value: porto}
";

/// A chart in `directory` whose Cluster takes its site from the values.
fn add_chart(scratch: &Scratch, directory: &str, site: &str) {
    scratch.write(&format!("{directory}/Chart.yaml"), CHART);
    scratch.write(&format!("{directory}/values.yaml"), format!("site: {site}"));
    scratch.write(
        &format!("{directory}/templates/s.yaml"),
        store("{{ .Values.site }}"),
    );
}

/// Puts a script in `bin`, which the tests that use it place first on the `PATH`.
fn add_program(scratch: &Scratch, name: &str, body: &str) {
    scratch.write(
        &format!("bin/{name}"),
        format!("#!/usr/bin/env bash\n{body}\n"),
    );
    assert_eq!(scratch.shell(&format!("chmod +x bin/{name}")).code, 0);
}

/// The path of an installed program.
fn installed(scratch: &Scratch, name: &str) -> String {
    let ran = scratch.shell(&format!("command -v {name}"));
    assert_eq!(ran.code, 0, "{name} is not installed");
    ran.out.trim().to_owned()
}
