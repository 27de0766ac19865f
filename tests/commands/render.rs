//! `render`, witnesses and `init-cluster`, and a fleet through `check`.

use crate::support::{Scratch, edited, example};
use pretty_assertions::assert_eq;

const DRIVER: &str = "{{ .gpuDriver }}";

#[test]
fn a_failed_render_writes_nothing_and_names_the_patch_and_the_target() {
    let class = edited(
        &example("shop/class.yaml"),
        DRIVER,
        "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}",
    );
    let ran = Scratch::new()
        .write("k.yaml", class)
        .run("render k.yaml examples/shop/store-1.yaml");
    assert_eq!((ran.code, &*ran.out), (1, ""));
    assert!(
        ran.err.contains("for Cluster `store-1`, patch `gpu` fails")
            && ran
                .err
                .contains("on its `machineDeployment/train/bootstrap`"),
        "{}",
        ran.err
    );
    assert!(ran.err.contains("k.yaml:85:"), "{}", ran.err);
}

#[test]
fn a_refused_cluster_is_not_rendered() {
    let cluster = edited(&example("shop/store-1.yaml"), "value: 32", "value: 1");
    let ran = Scratch::new()
        .write("c.yaml", cluster)
        .run("render examples/shop/class.yaml c.yaml");
    assert_eq!((ran.code, &*ran.out), (1, ""));
    assert!(
        ran.err.contains("`cores` must be at least 2"),
        "{}",
        ran.err
    );
}

#[test]
fn placeholders_and_strings_that_look_like_booleans_come_out_as_written() {
    let class = edited(
        &example("shop/class.yaml"),
        DRIVER,
        "$$HOME ${FLAGS:=-q} {{ .gpuDriver }}",
    );
    let ran = Scratch::new()
        .write("k.yaml", class)
        .run("render --target machineDeployment/train k.yaml examples/shop/store-1.yaml");
    assert!(
        ran.out
            .contains("- install-driver $$HOME ${FLAGS:=-q} r550\n")
            && ran.out.contains("secureBoot: 'on'\n"),
        "{}",
        ran.out
    );
}

#[test]
fn builtins_have_generated_names_and_merged_metadata() {
    let class = edited(
        &example("shop/class.yaml"),
        "\"install-driver {{ .gpuDriver }}\"",
        "'{{ toJson .builtin.machineDeployment | quote }}'",
    );
    let class = edited(
        &class,
        "    - class: gpu\n",
        "    - class: gpu\n      metadata: {labels: {a: class, b: class}}\n      naming: {template: '{{ .machineDeployment.topologyName }}-{{ .random }}'}\n",
    );
    let cluster = edited(
        &example("shop/store-1.yaml"),
        "        class: gpu\n",
        "        class: gpu\n        replicas: 2\n        metadata: {labels: {b: own}}\n",
    );
    let ran = Scratch::new()
        .write("k.yaml", class)
        .write("c.yaml", cluster)
        .run("render --format json --target machineDeployment/train/bootstrap k.yaml c.yaml");
    let expected = serde_json::json!({
        "name": "train-xxxxx", "topologyName": "train", "class": "gpu", "version": "v1.34.0", "replicas": 2,
        "bootstrap": {"configRef": {"name": "store-1-train-xxxxx"}}, "infrastructureRef": {"name": "store-1-train-xxxxx"},
        "metadata": {"labels": {
            "a": "class", "b": "own", "cluster.x-k8s.io/cluster-name": "store-1",
            "topology.cluster.x-k8s.io/deployment-name": "train", "topology.cluster.x-k8s.io/owned": "",
        }},
    });
    assert_eq!(
        ran.json()["clusters"][0]["templates"][0]["object"]["spec"]["template"]["spec"]["preKubeadmCommands"]
            [1],
        expected.to_string()
    );
}

#[test]
fn a_witness_turns_its_warning_into_an_error_and_no_other_file_is_overwritten() {
    let scratch = Scratch::new();
    scratch.write(
        "k.yaml",
        edited(&example("shop/class.yaml"), "        default: r550\n", ""),
    );
    assert_eq!(scratch.run("check --witnesses w k.yaml").code, 0);
    let proven = scratch.run("check --format json k.yaml w/k-84-value-absent.yaml");
    assert_eq!(
        (proven.code, proven.findings()),
        (1, vec!["k.yaml:84:40 value-absent".to_owned()])
    );
    assert_eq!(scratch.run("check --witnesses w k.yaml").code, 0);
    assert_eq!(
        scratch
            .write("w/k-84-value-absent.yaml", "mine")
            .run("check --witnesses w k.yaml")
            .code,
        2
    );
    assert_eq!(
        std::fs::read_to_string(scratch.path("w/k-84-value-absent.yaml")).unwrap(),
        "mine"
    );
}

#[test]
fn a_starter_renders_and_so_does_each_line_that_it_offers() {
    let scratch = Scratch::new();
    let class = edited(&example("shop/class.yaml"), "        default: r550\n", "");
    scratch.write(
        "k.yaml",
        edited(&class, "Cores for each machine.", "\"one\\nkind: two\""),
    );
    let starter = scratch.run("init-cluster k.yaml").out;
    assert!(
        starter.contains("optional, but a patch needs it"),
        "{starter}"
    );
    let uncommented = ["# - {", "# variables:", "#   "]
        .iter()
        .fold(starter.clone(), |text, start| {
            text.replace(start, &start[2..])
        });
    for cluster in [starter, uncommented] {
        assert_eq!(
            scratch
                .write("c.yaml", &cluster)
                .run("check --format json k.yaml c.yaml")
                .findings(),
            ["k.yaml:84:40 value-absent"]
        );
        assert_eq!(scratch.run("render k.yaml c.yaml").code, 0, "{cluster}");
    }
}

#[test]
fn one_fault_in_a_fleet_is_one_finding_whatever_the_threads_and_the_reuse() {
    let scratch = Scratch::new();
    scratch.write(
        "k.yaml",
        edited(
            &example("shop/class.yaml"),
            DRIVER,
            "{{ .gpuDriver }} {{ if eq .site \\\"porto\\\" }}{{ fail \\\"no GPUs\\\" }}{{ end }}",
        ),
    );
    let cluster = |number: usize| {
        let text = example("shop/store-1.yaml")
            .replace("store-1", &format!("s{number}"))
            .replace("32", &(2 + number % 7).to_string());
        let text = text.replace("oslo", ["oslo", "porto", "oslo"][number % 3]);
        if number.is_multiple_of(100) {
            text.replace(
                "name: cores, value: ",
                "name: site, value: oslo}\n          - {name: cores, value: ",
            )
        } else {
            text
        }
    };
    scratch.write(
        "fleet.yaml",
        (0..1500).map(cluster).collect::<Vec<_>>().join("---\n"),
    );
    let first = scratch.run("check --format json --threads 1 k.yaml fleet.yaml");
    let failures: Vec<_> = first.json()["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["rule"] == "template-fails")
        .cloned()
        .collect();
    assert_eq!((failures.len(), &failures[0]["clusters"]), (1, &495.into()));
    assert_eq!(
        failures[0]["message"],
        "for Cluster `s1` and 494 others, patch `gpu` fails: no GPUs"
    );
    for flags in ["--threads 2", "--threads 7 --no-reuse"] {
        assert_eq!(
            scratch
                .run(&format!("check --format json {flags} k.yaml fleet.yaml"))
                .out,
            first.out,
            "{flags}"
        );
    }
    let rendered = ["--threads 1", "--threads 5 --no-reuse"].map(|flags| {
        scratch
            .run(&format!(
                "render {flags} examples/shop/class.yaml fleet.yaml"
            ))
            .out
    });
    assert!(rendered[0] == rendered[1] && rendered[0].contains("# Cluster s1499: "));
}

#[test]
fn a_template_that_only_tests_its_data_finds_it_not_empty() {
    let class = edited(
        &example("shop/class.yaml"),
        "{{ .gpuDriver }}",
        "{{ if . }}some{{ end }}-{{ empty . }}",
    );
    let class = edited(
        &class,
        "{{ .site }}/node-{{ .builtin.cluster.topology.version }}",
        "image",
    );
    let scratch = Scratch::new();
    scratch.write(
        "class.yaml",
        edited(&class, "valueFrom: {variable: cores}", "value: 1"),
    );
    let ran = scratch.run("render class.yaml examples/shop/store-1.yaml");
    assert!(
        ran.out.contains("install-driver some-false"),
        "{}{}",
        ran.out,
        ran.err
    );
}
