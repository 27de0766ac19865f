//! When a finding counts as new, for baselines, `diff` and SARIF.

use pretty_assertions::assert_eq;

use crate::support::{Scratch, edited, example};

/// A directory `r` with a class and a Cluster, and a baseline of their findings.
fn recorded(class: &str, store: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("r/class.yaml", class)
        .write("r/store.yaml", store);
    assert_eq!(scratch.run("check --write-baseline known r").code, 0);
    assert_eq!(new_rules(&scratch, "r"), [""; 0]);
    scratch
}

/// The rules of the findings that the baseline does not hide.
fn new_rules(scratch: &Scratch, paths: &str) -> Vec<String> {
    let ran = scratch.run(&format!("check --format json --baseline known {paths}"));
    let rule = |finding: &String| finding.rsplit(' ').next().unwrap().to_owned();
    ran.findings().iter().map(rule).collect()
}

/// A Cluster that gives the class only these variables.
fn cluster(name: &str, variables: &str) -> String {
    format!(
        "apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {{name: {name}}}
spec:
  topology:
    classRef: {{name: shop}}
    version: v1.34.0
    variables: [{variables}]
"
    )
}

#[test]
fn each_cluster_that_runs_into_a_recorded_problem_is_new() {
    let class = edited(&example("shop/class.yaml"), "        default: 4\n", "");
    let site = "{name: site, value: oslo}";
    let scratch = recorded(
        &class,
        &cluster("a", &format!("{site}, {{name: cores, value: 2}}")),
    );

    // The recorded warning becomes an error.
    scratch.write("r/b.yaml", cluster("b", site));
    assert_eq!(new_rules(&scratch, "r"), ["value-absent"]);

    scratch.run("check --write-baseline known r");
    assert_eq!(new_rules(&scratch, "r"), [""; 0]);
    assert_eq!(new_rules(&scratch, "r/class.yaml"), [""; 0]);
    scratch.write("r/c.yaml", cluster("c", site));
    assert_eq!(new_rules(&scratch, "r"), ["value-absent"]);
}

#[test]
fn another_variable_is_a_new_finding() {
    let class = edited(&example("shop/class.yaml"), "        default: 4\n", "");
    let class = edited(
        &class,
        "cores\n    required: false",
        "cores\n    required: true",
    );
    let scratch = recorded(&class, &cluster("a", "{name: site, value: oslo}"));
    scratch.write("r/store.yaml", cluster("a", "{name: cores, value: 2}"));
    assert_eq!(new_rules(&scratch, "r"), ["value-required"]);

    let reading = |name: &str| edited(&example("shop/class.yaml"), "{{ .site }}/", name);
    let scratch = recorded(&reading("{{ .first }}/"), "");
    scratch.write("r/class.yaml", reading("{{ .second }}/"));
    assert_eq!(new_rules(&scratch, "r"), ["variable-undefined"]);
}

#[test]
fn the_spelling_of_a_path_does_not_matter() {
    let broken = format!(
        "{}---\nkind: Cluster\napiVersion: cluster.x-k8s.io/v1beta2\n[",
        example("shop/store-2.yaml")
    );
    let scratch = recorded(&example("shop/class.yaml"), &broken);
    for paths in ["./r/", "r/../r", &scratch.path("r").to_string_lossy()] {
        assert_eq!(new_rules(&scratch, paths), [""; 0], "{paths}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_entry_of_one_overlay_does_not_hide_another() {
    let overlay = "resources: [../base]\ncommonAnnotations: {team: a}\n";
    let scratch = Scratch::new();
    scratch
        .write("r/class.yaml", example("shop/class.yaml"))
        .write(
            "r/base/store.yaml",
            cluster("a", "{name: site, value: lisbon}"),
        )
        .write("r/base/kustomization.yaml", "resources: [store.yaml]\n")
        .write("r/east/kustomization.yaml", overlay)
        .run("check --write-baseline known r");
    assert_eq!(new_rules(&scratch, "r"), [""; 0]);

    scratch.write("r/west/kustomization.yaml", overlay);
    assert_eq!(new_rules(&scratch, "r"), ["value-invalid"]);
    assert_eq!(
        new_rules(&scratch, "r/class.yaml r/west"),
        ["value-invalid"]
    );
}

#[test]
fn diff_tells_a_new_error_from_an_old_one_that_reads_the_same() {
    let old = example("shop/store-2.yaml");
    let group = &old[old.find("      - name: web").unwrap()..];
    let breaks = |new: String| {
        let scratch = Scratch::new();
        scratch.write("old.yaml", &old).write("new.yaml", new);
        scratch
            .run("diff old.yaml new.yaml --with examples/shop/class.yaml")
            .code
    };
    assert_eq!(breaks(format!("# moved\n{old}")), 0);
    assert_eq!(breaks(format!("{old}{}", group.replace("web", "api"))), 1);
}

#[test]
fn sarif_has_the_fingerprints_of_the_baseline() {
    let scratch = recorded(&example("shop/class.yaml"), &example("shop/store-2.yaml"));
    let sarif = scratch.run("check --format sarif r").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.len(), 2);
    for result in results {
        let fingerprint = result["partialFingerprints"]["varscope/v2"]
            .as_str()
            .unwrap();
        assert!(scratch.read("known").contains(fingerprint));
    }
}
