//! Nothing counts as checked that was not, and no input is lost unseen.

mod providers;

use crate::support::{KRO, Scratch, edited, example};

/// What `check` says about the shop's class together with other files.
struct Report {
    lines: Vec<u64>,
    rules: Vec<String>,
    /// The numbers of objects that were checked fully, partly and not at all.
    counts: [u64; 3],
}

fn check_with_class(files: &[(&str, &str)]) -> Report {
    let scratch = Scratch::new();
    scratch.write("r/class.yaml", example("shop/class.yaml"));
    for (name, text) in files {
        scratch.write(&format!("r/{name}"), text);
    }

    let json = scratch.run("check --format json r").json();
    let mut report = Report {
        lines: Vec::new(),
        rules: Vec::new(),
        counts: ["full", "partial", "none"].map(|key| json["coverage"][key].as_u64().unwrap()),
    };
    for finding in json["diagnostics"].as_array().unwrap() {
        report.lines.push(finding["line"].as_u64().unwrap());
        report
            .rules
            .push(finding["rule"].as_str().unwrap().to_owned());
    }
    report
}

/// Asserts the findings, each as `LINE RULE`, and the counts for one more file.
fn expect(text: &str, findings: &[&str], counts: [u64; 3]) {
    let report = check_with_class(&[("more.yaml", text)]);
    let mut found = Vec::new();
    for (line, rule) in report.lines.iter().zip(&report.rules) {
        found.push(format!("{line} {rule}"));
    }
    assert_eq!(found, findings, "{text}");
    assert_eq!(report.counts, counts, "{text}");
}

const HEAD: &str = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\n";
/// The rest of a Cluster, with one error on its last line.
const BODY: &str = "metadata: {name: store}
spec:
  topology:
    classRef: {name: shop}
    version: v1.34.0
    variables:
    - {name: site, value: 7}
";

fn json_cluster(name: &str, site: &str) -> String {
    let variables = format!(r#""variables": [{{"name": "site", "value": {site}}}]"#);
    let topology = format!(r#""classRef": {{"name": "shop"}}, "version": "v1.34.0", {variables}"#);
    let header = r#""apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster""#;
    let metadata = format!(r#""metadata": {{"name": "{name}"}}"#);
    format!(r#"{{{header}, {metadata}, "spec": {{"topology": {{{topology}}}}}}}"#)
}

#[test]
fn all_that_kubectl_reads_is_read() {
    expect(
        &format!("a: b\n---\n\u{feff}{HEAD}{BODY}"),
        &["11 value-invalid"],
        [2, 0, 0],
    );
    expect(
        &format!("a: b\n---# the store\n{HEAD}{BODY}"),
        &["11 value-invalid"],
        [2, 0, 0],
    );
    let item = BODY.replace('\n', "\n  ");
    expect(
        &format!("apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterList\nitems:\n- {item}"),
        &["10 value-invalid"],
        [2, 0, 0],
    );

    let valid = json_cluster("a", r#""oslo""#);
    let invalid = json_cluster("b", "7");
    expect(
        &format!("{valid}\n{invalid}\n"),
        &["2 value-invalid"],
        [3, 0, 0],
    );

    let scratch = Scratch::new();
    let ran = scratch
        .write("row.json", format!("{valid}{invalid}"))
        .run("check --format json row.json examples/shop/class.yaml");
    assert_eq!(
        ran.findings(),
        [format!(
            "row.json:1:{} value-invalid",
            valid.len() + invalid.find("7}").unwrap() + 1
        )]
    );
}

#[test]
fn an_object_that_is_lost_has_a_finding_and_a_count() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: stores}\n";
    expect(
        &format!("{namespace}{HEAD}{BODY}"),
        &["2 key-duplicate", "12 value-invalid"],
        [2, 0, 0],
    );
    expect(
        &format!("{HEAD}{BODY}{namespace}"),
        &["2 key-duplicate"],
        [1, 0, 1],
    );
    expect(
        &format!("{namespace}--\n{HEAD}{BODY}"),
        &["4 yaml-invalid"],
        [1, 0, 1],
    );
    expect(
        &format!("{}{BODY}", HEAD.replace("Cluster", "cluster")),
        &["2 header-invalid"],
        [1, 0, 1],
    );
    for (plain, line) in [("kind: ", 2), ("version: ", 7), ("- {", 9)] {
        let copied = edited(
            &format!("{HEAD}{BODY}"),
            plain,
            &plain.replace(' ', "\u{a0}"),
        );
        expect(&copied, &[&format!("{line} yaml-invalid")], [1, 0, 1]);
    }
    let prose = "metadata:\n  name: store\n  annotations:\n    note: |\n      key:\u{a0}text\n";
    expect(
        &edited(&format!("{HEAD}{BODY}"), "metadata: {name: store}\n", prose),
        &["13 value-invalid"],
        [2, 0, 0],
    );
}

#[test]
fn only_code_makes_a_file_a_template() {
    expect(
        &format!("# was {{{{ .Values.site }}}}\n#@ ask the shop\n{HEAD}{BODY}"),
        &["11 value-invalid"],
        [2, 0, 0],
    );
    let carried = "metadata:
  name: store
  annotations:
    note: |
      #@ load(\"x\")
      {{ .Values.x }}
";
    let carrier = edited(
        &format!("{HEAD}{BODY}"),
        "metadata: {name: store}\n",
        carried,
    );
    expect(&carrier, &["14 value-invalid"], [2, 0, 0]);
    expect(
        &edited(&carrier, "    version", "\tversion"),
        &["12 yaml-invalid"],
        [1, 0, 1],
    );

    let with_site = |site: &str| {
        format!(
            "{HEAD}{}",
            edited(
                BODY,
                "- {name: site, value: 7}",
                &format!("- name: site\n      value: {site}")
            )
        )
    };
    expect(
        &with_site("{{ .Values.site }}"),
        &["10 input-templated"],
        [1, 0, 1],
    );
    expect(
        &with_site("#@ data.values.site"),
        &["10 input-templated"],
        [1, 0, 1],
    );
    expect(
        &with_site("'{{ .Values.site }}'"),
        &["73 not-checked"],
        [1, 1, 0],
    );
    expect(
        &with_site("ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]"),
        &[],
        [2, 0, 0],
    );
}

#[test]
fn each_partial_check_says_why() {
    let store = example("shop/store-1.yaml");
    for (from, to, rules, counts) in [
        ("store-1", "${NAME}", "", [3, 0, 0]),
        ("{name: shop}", "{name: kiosk}", "class-missing", [2, 1, 0]),
        (
            "{name: shop}",
            "{name: '${CLASS}'}",
            "class-missing",
            [2, 1, 0],
        ),
        ("name: site,", "name: '${WHICH}',", "not-checked", [2, 1, 0]),
    ] {
        let store = edited(&store, from, to);
        let report = check_with_class(&[("store.yaml", &store), ("till.yaml", KRO)]);
        assert_eq!(report.rules.join(" "), rules, "{to}");
        assert_eq!(report.counts, counts, "{to}");
    }

    let scratch = Scratch::new();
    let external = scratch.run("check --format json examples/patcher");
    assert_eq!(
        external.json()["coverage"],
        serde_json::json!({"full": 0, "partial": 2, "none": 0})
    );
    assert_eq!(external.json()["diagnostics"][0]["rule"], "not-checked");
}

#[test]
fn deny_unchecked_fails_on_any_gap_even_a_hidden_one() {
    let scratch = Scratch::new();
    let alone = "check --disable class-missing examples/shop/store-1.yaml";
    assert_eq!(
        scratch.run(alone).err,
        "checked 1 Cluster: no findings; 1 partly checked\n"
    );
    assert_eq!(scratch.run(alone).code, 0);
    assert_eq!(scratch.run(&format!("{alone} --deny-unchecked")).code, 1);

    let with_class = format!("{alone} examples/shop/class.yaml --deny-unchecked");
    assert_eq!(scratch.run(&with_class).code, 0);

    let sarif = scratch.run(&format!("{alone} --format sarif")).json();
    assert_eq!(sarif["runs"][0]["properties"]["coverage"]["partial"], 1);
}

#[test]
fn a_directory_gives_what_git_tracks() {
    let scratch = Scratch::new();
    for (number, name) in (1..).zip(["out/tracked", "out/untracked", ".hidden/store"]) {
        // Equal files would be copies, which share one finding.
        let body = BODY.replace("store", &format!("store-{number}"));
        scratch.write(&format!("r/{name}.yaml"), format!("{HEAD}{body}"));
    }
    scratch
        .write("r/class.yaml", example("shop/class.yaml"))
        .write("r/.gitignore", "out/\n")
        .write("r/.ignore", "*\n");
    assert_eq!(
        scratch
            .shell("cd r && git init -q && git add -f out/tracked.yaml")
            .code,
        0
    );
    let found = scratch.run("check --format json r").findings();
    assert_eq!(
        found,
        [
            "r/.hidden/store.yaml:9:27 value-invalid",
            "r/out/tracked.yaml:9:27 value-invalid"
        ]
    );
}

#[test]
fn settings_without_effect_are_named() {
    let scratch = Scratch::new();
    scratch.write("varscope.yml", "rules: {}\n").write(
        "s.yaml",
        edited(&example("shop/store-1.yaml"), "store-1", "${NAME}"),
    );
    let told = scratch
        .run("scopes --set NAME=a --set NAEM=b examples/shop/class.yaml s.yaml")
        .err;
    assert!(
        told.contains("note: varscope.yml is not read; the name must be varscope.yaml\n"),
        "{told}"
    );
    assert!(
        told.contains("note: `--set NAEM` names no placeholder in the inputs\n")
            && !told.contains("NAME`"),
        "{told}"
    );
}
