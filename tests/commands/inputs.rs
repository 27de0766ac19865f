//! Files as people really save them, and input that is broken.

use crate::support::{Scratch, edited, example};
use pretty_assertions::assert_eq;

const FAULTS: [&str; 2] = [
    "c.yaml:17:20 override-out-of-scope",
    "c.yaml:18:20 override-no-effect",
];

fn findings_in_cluster(content: impl AsRef<[u8]>) -> Vec<String> {
    Scratch::new()
        .write("c.yaml", content)
        .run("check --format json examples/shop/class.yaml c.yaml")
        .findings()
}

#[test]
fn a_file_saved_another_way_gives_the_same_findings_on_the_same_lines() {
    let class = edited(
        &example("shop/class.yaml"),
        "\"install-driver {{ .gpuDriver }}\"",
        "|\n            é ünï\n            {{ .gpuDriver }} {{ .nope }}",
    );
    let text = format!("{}---\n{class}", example("shop/store-2.yaml"));
    let windows = text.replace('\n', "\r\n");
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{windows}")
            .encode_utf16()
            .flat_map(unit)
            .collect::<Vec<u8>>()
    };
    let variants = [
        text.clone().into_bytes(),
        windows.clone().into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        text.trim_end().into(),
        format!("{text}---\n---\n# nothing\n...\n").into_bytes(),
        text.replace("---\n", "--- # next\n")
            .replace("kind: Cluster\n", "kind: \"Cluster\" # ours\n")
            .into_bytes(),
    ];
    for (number, variant) in variants.iter().enumerate() {
        let found = Scratch::new()
            .write("c.yaml", variant)
            .run("check --format json c.yaml")
            .findings();
        assert_eq!(
            found,
            [FAULTS[0], FAULTS[1], "c.yaml:106:33 variable-undefined"],
            "variant {number}"
        );
    }
}

#[test]
fn json_flow_style_and_kubectl_lists_read_alike() {
    let cluster: serde_json::Value = serde_yaml::from_str(&example("shop/store-2.yaml")).unwrap();
    let mut stored = cluster.clone();
    stored["metadata"]["managedFields"] =
        serde_json::json!([{"fieldsV1": {"f:spec": {".": {}, "k:{\"name\":\"site\"}": {}}}}]);
    stored["metadata"]["annotations"] = serde_json::json!({
        "kubectl.kubernetes.io/last-applied-configuration": cluster.to_string() + "\n",
    });
    let list = serde_json::json!({
        "apiVersion": "v1",
        "kind": "List",
        "items": [stored, {"kind": "Secret"}],
    });
    let pretty = serde_json::to_string_pretty(&cluster).unwrap();
    for text in [
        cluster.to_string(),
        pretty.replace("  ", "\t"),
        pretty.replace('"', ""),
        list.to_string(),
        serde_yaml::to_string(&list).unwrap(),
    ] {
        let found = findings_in_cluster(&text);
        let underlined = found.iter().map(|finding| {
            let position: Vec<&str> = finding.split([':', ' ']).collect();
            let line = text
                .lines()
                .nth(position[1].parse::<usize>().unwrap() - 1)
                .unwrap();
            (
                position[3].to_owned(),
                line[position[2].parse::<usize>().unwrap() - 1..].trim_start_matches('"')[..4]
                    .to_owned(),
            )
        });
        let expected = [
            ("override-out-of-scope", "site"),
            ("override-no-effect", "gpuD"),
        ]
        .map(|(a, b)| (a.to_owned(), b.to_owned()));
        assert_eq!(underlined.collect::<Vec<_>>(), expected, "{text}");
    }
}

#[test]
fn v1beta1_reads_like_v1beta2() {
    let class = example("shop/class.yaml")
        .replacen("v1beta2", "v1beta1", 1)
        .replace("templateRef:", "ref:");
    let class = class.replace(
        "      infrastructure: *machine\n      bootstrap:",
        "      template:\n       infrastructure: *machine\n       bootstrap:",
    );
    let cluster = edited(
        &example("shop/store-2.yaml"),
        "classRef: {name: shop}",
        "class: shop",
    )
    .replacen("v1beta2", "v1beta1", 1);
    assert_eq!(
        Scratch::new()
            .write("k.yaml", class)
            .write("c.yaml", cluster)
            .run("check --format json k.yaml c.yaml")
            .findings(),
        FAULTS
    );
}

#[test]
fn placeholders_are_unknown_until_they_are_set_and_positions_stay_in_the_file() {
    let cluster = edited(
        &example("shop/store-1.yaml"),
        "- {name: site, value: oslo}",
        "- {name: ${KEY:=site}, value: ${SITE}}",
    );
    let scratch = Scratch::new();
    scratch
        .write("c.yaml", cluster)
        .write("values", "SITE=porto\n");
    let check = |flags: &str| {
        scratch
            .run(&format!(
                "check --format json {flags}examples/shop/class.yaml c.yaml"
            ))
            .findings()
    };
    assert_eq!(check(""), ["c.yaml:10:14 not-checked"]);
    assert_eq!(check("--env-file values "), [""; 0]);
    assert_eq!(
        check("--env-file values --set SITE=lisbon "),
        ["c.yaml:10:35 value-invalid"]
    );
}

#[test]
fn one_broken_file_hides_nothing_in_the_others() {
    let scratch = Scratch::new();
    scratch.write(
        "r/a.yaml",
        "apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nspec:\n\tvariables: []\n",
    );
    scratch
        .write(
            "r/b.yaml",
            b"apiVersion: &group cluster.x-k8s.io/v1beta2\nkind: &kind Cluster\n# caf\xe9\n",
        )
        .write("r/c.yaml", example("shop/store-2.yaml"));
    scratch
        .write("r/notes.yaml", "[not ours")
        .write("r/.gitignore", "old/\n")
        .write("r/old/c.yaml", example("shop/store-2.yaml"));
    let ran = scratch.run("check --format json examples/shop/class.yaml r gone.yaml r/c.yaml");
    assert_eq!(
        ran.findings(),
        [
            "r/a.yaml:4:1 yaml-invalid",
            "r/b.yaml:3:6 yaml-invalid",
            &format!("r/{}", FAULTS[0]),
            &format!("r/{}", FAULTS[1])
        ]
    );
    assert!(
        ran.out.contains("a tab is used for indentation")
            && ran.err.contains("cannot read gone.yaml")
    );
    assert_eq!(ran.code, 2);
}

#[test]
fn exit_codes_tell_fine_from_faulty_from_failed() {
    let scratch = Scratch::new();
    scratch.write("empty.yaml", "");
    for (line, code) in [
        (
            "check examples/shop/class.yaml examples/shop/store-1.yaml",
            0,
        ),
        ("check examples/shop", 1),
        ("check --disable override-out-of-scope examples/shop", 0),
        (
            "check --disable override-out-of-scope --deny-warnings examples/shop",
            1,
        ),
        ("check examples/shop/store-1.yaml", 0),
        ("check empty.yaml", 2),
        ("check --enable no-such-rule examples/shop", 2),
        ("check --set NOVALUE examples/shop", 2),
        ("scopes --place machineDeployment:tpu examples/shop", 2),
        ("graph --variable nope examples/shop", 2),
        ("render examples/shop/class.yaml", 2),
        ("explain nope", 2),
    ] {
        assert_eq!(scratch.run(line).code, code, "{line}");
    }
    assert_eq!(
        scratch
            .pipe(
                "check examples/shop/class.yaml -",
                &example("shop/store-2.yaml")
            )
            .code,
        1
    );
}

#[test]
fn the_nearest_of_two_classes_wins_and_a_tie_is_ambiguous() {
    let scratch = Scratch::new();
    let class = example("shop/class.yaml");
    scratch.write("r/a/k.yaml", &class).write(
        "r/b/k.yaml",
        edited(&class, "varscope/scope: cluster", "other: x"),
    );
    for name in ["r/a/c.yaml", "r/b/c.yaml", "r/c.yaml"] {
        scratch.write(name, example("shop/store-2.yaml"));
    }
    let found = scratch
        .run("check --format json --disable override-no-effect r")
        .findings();
    assert_eq!(
        found,
        [
            "r/a/c.yaml:17:20 override-out-of-scope",
            "r/c.yaml:7:22 class-missing"
        ]
    );
}

#[test]
fn a_vendor_can_use_its_own_annotation() {
    let scratch = Scratch::new();
    scratch.write(
        "k.yaml",
        example("shop/class.yaml").replace("varscope/scope", "acme.example/scope"),
    );
    assert_eq!(
        scratch.run("check k.yaml examples/shop/store-2.yaml").code,
        0
    );
    assert_eq!(
        scratch
            .run("check --annotation-key acme.example/scope k.yaml examples/shop/store-2.yaml")
            .code,
        1
    );
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("big.yaml"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    let ran = scratch.run("check big.yaml");
    assert!(
        ran.code == 2
            && ran
                .err
                .contains("cannot read big.yaml: it is larger than the limit of 256 MiB"),
        "{}",
        ran.err
    );
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let cluster = edited(
        &example("shop/store-1.yaml"),
        "name: cores,",
        "name: \"\\e[2J\u{202e}x\\nerror: y\",",
    );
    let ran = Scratch::new()
        .write("c.yaml", cluster)
        .run("check examples/shop/class.yaml c.yaml");
    assert!(
        ran.out.contains(r"`\u{1b}[2J\u{202e}x\nerror: y`")
            && !ran.out.contains(['\u{1b}', '\u{202e}']),
        "{}",
        ran.out
    );
}

#[cfg(unix)]
#[test]
fn a_symlink_loop_is_named_and_skipped() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink("..", scratch.path("examples/shop/up")).unwrap();
    std::os::unix::fs::symlink("self.yaml", scratch.path("self.yaml")).unwrap();
    let ran = scratch.run("check examples/shop");
    assert!(
        ran.code == 1
            && ran
                .err
                .contains("skipped examples/shop/up: it links back to"),
        "{}",
        ran.err
    );
    assert_eq!(scratch.run("check self.yaml").code, 2);
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_a_command_quietly_and_keeps_its_verdict() {
    for (command, code) in [("explain", 0), ("check", 1), ("render", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = std::process::Command::new(crate::support::BINARY);
        let output = child
            .arg(command)
            .current_dir(crate::support::in_repository("examples/shop"))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (
                output.status.code(),
                &*String::from_utf8_lossy(&output.stderr)
            ),
            (Some(code), "")
        );
    }
}

#[test]
fn a_kustomize_patch_is_not_taken_for_a_whole_object() {
    let part = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: store-1}\n\
                spec: {topology: {version: v1.35.0}}\n";
    let scratch = Scratch::new();
    for path in [
        "prod/a.yaml",
        "prod/patches/b.yaml",
        "common/c.yaml",
        "common/a.yaml",
    ] {
        scratch.write(path, part);
    }
    scratch.write(
        "prod/kustomization.yaml",
        "patches: [{path: a.yaml}, {path: patches/b.yaml}]\n\
         patchesStrategicMerge: [../common/c.yaml]",
    );
    let ran = scratch.run("check --no-build --format json common prod");
    assert_eq!(
        ran.findings(),
        [
            "common/a.yaml:4:8 field-invalid",
            "common/c.yaml:1:1 input-templated"
        ]
    );
    assert_eq!(
        ran.json()["diagnostics"][1]["message"],
        "skipped this kustomize patch and 2 others"
    );
    let alone = scratch.run("check --format json prod/patches/b.yaml");
    assert_eq!(
        alone.findings(),
        ["prod/patches/b.yaml:1:1 input-templated"]
    );
}

#[test]
fn line_ends_that_would_hide_later_documents_are_refused() {
    let text = format!(
        "{}---\n{}",
        example("shop/store-1.yaml"),
        example("shop/store-2.yaml")
    )
    .replace('\n', "\r");
    let ran = Scratch::new().pipe("check examples/shop/class.yaml -", &text);
    assert!(
        ran.code == 1 && ran.out.contains("a line ends in CR alone"),
        "{}",
        ran.out
    );
}

#[test]
fn aliases_of_a_long_string_count_by_its_length() {
    let text = format!(
        "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\na: &a {}\nb:\n{}",
        "x".repeat(1 << 20),
        "- c: *a\n".repeat(100)
    );
    let ran = Scratch::new().pipe("check --format short -", &text);
    assert!(
        ran.code == 1 && ran.out.contains("aliases expand to more than the limit"),
        "{}",
        ran.err
    );
}

#[test]
fn the_last_of_very_many_reads_keeps_its_position() {
    let template = format!(
        "|\n{}            {{{{ .nope }}}}",
        "            {{ .gpuDriver }}\n".repeat(5000)
    );
    let class = edited(
        &example("shop/class.yaml"),
        "\"install-driver {{ .gpuDriver }}\"",
        &template,
    );
    assert_eq!(
        Scratch::new()
            .pipe("check --format json -", &class)
            .findings(),
        [
            "<stdin>:85:11 limit-exceeded",
            "<stdin>:5086:16 variable-undefined"
        ]
    );
}
