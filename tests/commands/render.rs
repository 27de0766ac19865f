//! `render`, witnesses and `init-cluster`, and a fleet through `check`.

mod nodes;
mod releases;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Scratch, edited, example};

/// The action in the example class's patch `gpu`.
const DRIVER: &str = "{{ .gpuDriver }}";

/// The finding for the example class once `gpuDriver` has no default.
const DRIVER_IS_ABSENT: &str = "k.yaml:84:40 value-absent";

fn class_with(from: &str, to: &str) -> String {
    edited(&example("shop/class.yaml"), from, to)
}

fn class_without_driver_default() -> String {
    class_with("        default: r550\n", "")
}

#[track_caller]
fn assert_contains(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "`{wanted}` is not in:\n{text}");
}

#[test]
fn a_failed_render_writes_nothing_and_names_the_patch_and_the_target() {
    let endless = "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}";
    let ran = Scratch::new()
        .write("k.yaml", class_with(DRIVER, endless))
        .run("render k.yaml examples/shop/store-1.yaml");

    assert_eq!(ran.code, 1);
    assert_eq!(ran.out, "");
    assert_contains(&ran.err, "for Cluster `store-1`, patch `gpu` fails");
    assert_contains(&ran.err, "`machineDeployment/train/bootstrap`");
    assert_contains(&ran.err, "k.yaml:85:");
}

#[test]
fn a_rejected_cluster_is_not_rendered() {
    let cluster = edited(&example("shop/store-1.yaml"), "value: 32", "value: 1");
    let ran = Scratch::new()
        .write("c.yaml", cluster)
        .run("render examples/shop/class.yaml c.yaml");

    assert_eq!(ran.code, 1);
    assert_eq!(ran.out, "");
    assert_contains(&ran.err, "`cores` must be at least 2");
}

#[test]
fn placeholders_and_strings_that_look_like_booleans_come_out_as_written() {
    let class = class_with(DRIVER, "$$HOME ${FLAGS:=-q} {{ .gpuDriver }}");
    let ran = Scratch::new()
        .write("k.yaml", class)
        .run("render --target machineDeployment/train k.yaml examples/shop/store-1.yaml");

    assert_contains(&ran.out, "- install-driver $$HOME ${FLAGS:=-q} r550\n");
    assert_contains(&ran.out, "secureBoot: 'on'\n");
}

#[test]
fn builtins_have_generated_names_and_merged_metadata() {
    let class = class_with(
        "\"install-driver {{ .gpuDriver }}\"",
        "'{{ toJson .builtin.machineDeployment | quote }}'",
    );
    let worker_class = "    - class: gpu
      metadata: {labels: {a: class, b: class}}
      naming: {template: '{{ .machineDeployment.topologyName }}-{{ .random }}'}
";
    let class = edited(&class, "    - class: gpu\n", worker_class);
    let group = "        class: gpu
        replicas: 2
        metadata: {labels: {b: own}}
";
    let cluster = edited(&example("shop/store-1.yaml"), "        class: gpu\n", group);

    let report = Scratch::new()
        .write("k.yaml", class)
        .write("c.yaml", cluster)
        .run("render --format json --target machineDeployment/train/bootstrap k.yaml c.yaml")
        .json();

    let expected = json!({
        "name": "train-xxxxx",
        "topologyName": "train",
        "class": "gpu",
        "version": "v1.34.0",
        "replicas": 2,
        "bootstrap": {"configRef": {"name": "store-1-train-xxxxx"}},
        "infrastructureRef": {"name": "store-1-train-xxxxx"},
        "metadata": {"labels": {
            "a": "class",
            "b": "own",
            "cluster.x-k8s.io/cluster-name": "store-1",
            "topology.cluster.x-k8s.io/deployment-name": "train",
            "topology.cluster.x-k8s.io/owned": "",
        }},
    });
    let template = &report["clusters"][0]["templates"][0]["object"];
    let commands = &template["spec"]["template"]["spec"]["preKubeadmCommands"];
    assert_eq!(commands[1], expected.to_string());
}

#[test]
fn a_witness_turns_its_warning_into_an_error_and_no_other_file_is_overwritten() {
    let witness = "w/k-84-value-absent.yaml";
    let write_witnesses = "check --witnesses w k.yaml";
    let scratch = Scratch::new();
    scratch.write("k.yaml", class_without_driver_default());
    assert_eq!(scratch.run(write_witnesses).code, 0);

    let proven = scratch.run(&format!("check --format json k.yaml {witness}"));
    assert_eq!(proven.code, 1);
    assert_eq!(proven.findings(), [DRIVER_IS_ABSENT]);

    // An earlier witness is replaced, but a file of the user's is not.
    assert_eq!(scratch.run(write_witnesses).code, 0);
    scratch.write(witness, "mine");
    assert_eq!(scratch.run(write_witnesses).code, 2);
    assert_eq!(scratch.read(witness), "mine");
}

#[test]
fn a_starter_renders_and_so_does_each_line_that_it_offers() {
    let class = edited(
        &class_without_driver_default(),
        "Cores for each machine.",
        "\"one\\nkind: two\"",
    );
    let scratch = Scratch::new();
    scratch.write("k.yaml", class);

    let starter = scratch.run("init-cluster k.yaml").out;
    assert_contains(&starter, "optional, but a patch needs it");
    let uncommented = starter
        .replace("# - {", "- {")
        .replace("# variables:", "variables:")
        .replace("#   ", "  ");

    for cluster in [starter, uncommented] {
        scratch.write("c.yaml", &cluster);
        let checked = scratch.run("check --format json k.yaml c.yaml");
        assert_eq!(checked.findings(), [DRIVER_IS_ABSENT]);
        assert_eq!(scratch.run("render k.yaml c.yaml").code, 0, "{cluster}");
    }
}

/// 1,500 Clusters. A third are in Porto, and every hundredth overrides its site with Oslo.
fn fleet() -> String {
    let original = example("shop/store-1.yaml");
    let mut clusters = Vec::new();
    for number in 0..1500_usize {
        let mut cluster = original
            .replace("store-1", &format!("s{number}"))
            .replace("32", &(2 + number % 7).to_string());
        if number % 3 == 1 {
            cluster = cluster.replace("oslo", "porto");
        }
        if number.is_multiple_of(100) {
            cluster = cluster.replace(
                "name: cores, value: ",
                "name: site, value: oslo}\n          - {name: cores, value: ",
            );
        }
        clusters.push(cluster);
    }
    clusters.join("---\n")
}

#[test]
fn one_problem_in_a_fleet_is_one_finding_whatever_the_threads_and_the_reuse() {
    let fails_in_porto =
        r#"{{ .gpuDriver }} {{ if eq .site \"porto\" }}{{ fail \"no GPUs\" }}{{ end }}"#;
    let scratch = Scratch::new();
    scratch.write("k.yaml", class_with(DRIVER, fails_in_porto));
    scratch.write("fleet.yaml", fleet());

    let check = |flags| scratch.run(&format!("check --format json {flags} k.yaml fleet.yaml"));
    let first = check("--threads 1");
    let report = first.json();
    let failures: Vec<&Value> = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == "template-fails")
        .collect();
    assert_eq!(failures.len(), 1);
    assert_eq!(failures[0]["clusters"], 495);
    assert_eq!(
        failures[0]["message"],
        "for Cluster `s1` and 494 others, patch `gpu` fails: no GPUs"
    );
    for flags in ["--threads 2", "--threads 7 --no-reuse"] {
        assert_eq!(check(flags).out, first.out, "{flags}");
    }

    let render = |flags| {
        let command = format!("render {flags} examples/shop/class.yaml fleet.yaml");
        scratch.run(&command).out
    };
    let rendered = render("--threads 1");
    assert!(rendered.contains("# Cluster s1499: "));
    assert!(rendered == render("--threads 5 --no-reuse"));
}

#[test]
fn a_template_that_only_tests_its_data_finds_it_not_empty() {
    // No patch is left that reads a variable or a builtin.
    let class = class_with(DRIVER, "{{ if . }}some{{ end }}-{{ empty . }}");
    let image = "{{ .site }}/node-{{ .builtin.cluster.topology.version }}";
    let class = edited(&class, image, "image");
    let class = edited(&class, "valueFrom: {variable: cores}", "value: 1");

    let ran = Scratch::new()
        .write("class.yaml", class)
        .run("render class.yaml examples/shop/store-1.yaml");
    assert_contains(&ran.out, "install-driver some-false");
}
