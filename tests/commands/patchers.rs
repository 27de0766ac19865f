//! External patchers in `render`, `check`, `diff`, `request` and `probe`.

use crate::support::extension::{Extension, HOOKS, certify, parameters};
use crate::support::{Ran, Scratch, edited, example};
use serde_json::{Value, json};

const FILES: &str = "class.yaml cluster.yaml";
const SUCCESS: &str = r#"{"status": "Success"}"#;
const DISCOVER: &str = "      discoverVariablesExtension: discover.nodes\n";

/// The example, with its patcher as `./example`.
fn lab() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("class.yaml", example("patcher/class.yaml"))
        .write("cluster.yaml", example("patcher/cluster.yaml"));
    program(
        &scratch,
        "example",
        "exec python3 examples/patcher/patcher.py",
    );
    scratch
}

/// The example without variables, so that the first call is GeneratePatches.
fn bare_lab() -> Scratch {
    let (scratch, cluster) = (lab(), example("patcher/cluster.yaml"));
    scratch.write(
        "class.yaml",
        edited(&example("patcher/class.yaml"), DISCOVER, ""),
    );
    scratch.write(
        "cluster.yaml",
        &cluster[..cluster.find("    variables:").unwrap()],
    );
    scratch
}

fn program(scratch: &Scratch, name: &str, script: &str) {
    scratch.write("script", format!("#!/bin/sh\n{script}\n"));
    // A file that this process has written may still be open in another test's child, and then cannot be run.
    scratch.shell(&format!("install -m 755 script {name}"));
}

fn edit(scratch: &Scratch, name: &str, from: &str, to: &str) {
    scratch.write(
        name,
        edited(
            &std::fs::read_to_string(scratch.path(name)).unwrap(),
            from,
            to,
        ),
    );
}

fn answer(uid: &str, kind: &str, patch: Value) -> String {
    let patch = data_encoding::BASE64.encode(patch.to_string().as_bytes());
    json!({"status": "Success", "items": [{"uid": uid, "patchType": kind, "patch": patch}]})
        .to_string()
}

fn names(holder: &Value) -> Vec<&str> {
    holder["variables"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| it["name"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_fails(ran: &Ran, code: i32, words: &str) {
    assert!(
        ran.code == code && ran.out.is_empty() && ran.err.contains(words),
        "{} {}\n{}",
        ran.code,
        ran.out,
        ran.err
    );
}

#[test]
fn patchers_run_in_order_and_change_only_the_spec() {
    let scratch = bare_lab();
    edit(
        &scratch,
        "class.yaml",
        "---",
        "  - {name: later, external: {generatePatchesExtension: generate.later}}\n---",
    );
    let merge = json!({"metadata": {"name": "other"}, "spec": {"template": {"spec": {"loadBalancer": null, "a": 1}}}});
    let moved =
        json!([{"op": "move", "from": "/spec/template/spec/a", "path": "/spec/template/spec/b"}]);
    program(
        &scratch,
        "first",
        &format!(
            "echo '{}'",
            answer("infrastructureCluster", "JSONMergePatch", merge)
        ),
    );
    program(
        &scratch,
        "second",
        &format!(
            "echo '{}'",
            answer("infrastructureCluster", "JSONPatch", moved)
        ),
    );
    let ran = scratch.run(&format!(
        "render --format json --patcher later=./second --patcher nodes=./first {FILES}"
    ));
    let object = &ran.json()["clusters"][0]["templates"][0]["object"];
    assert_eq!(
        (
            &object["metadata"]["name"],
            &object["spec"]["template"]["spec"]
        ),
        (&json!("lab"), &json!({"b": 1}))
    );

    let alone = scratch.run(&format!("check --patcher later=./second {FILES}"));
    assert!(
        alone.code == 0 && alone.out.contains("an earlier external patch did not run"),
        "{}",
        alone.out
    );
}

#[test]
fn a_patcher_gets_what_request_prints_and_that_is_only_its_scope() {
    let scratch = lab();
    program(
        &scratch,
        "spy",
        "cat > last; grep -q GeneratePatchesRequest last && cp last sent; ./example < last",
    );
    assert_eq!(
        scratch
            .run(&format!("render --patcher nodes=./spy {FILES}"))
            .code,
        0
    );
    let request = scratch
        .run(&format!("request --patcher nodes=./example {FILES}"))
        .json();
    assert_eq!(
        request,
        serde_json::from_slice::<Value>(&std::fs::read(scratch.path("sent")).unwrap()).unwrap()
    );
    assert_eq!(names(&request), ["gpuDriver", "builtin"]);
    let holding = request["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| names(item).contains(&"etcdKey"));
    assert_eq!(
        holding.map(|item| &item["uid"]).collect::<Vec<_>>(),
        ["controlPlane", "controlPlane/infrastructure"]
    );

    let whole = scratch
        .run(&format!(
            "request --unfiltered --patcher nodes=./example {FILES}"
        ))
        .json();
    assert_eq!(names(&whole), ["etcdKey", "gpuDriver", "builtin"]);
    let validation = scratch.run(&format!(
        "request --hook validate-topology --patcher nodes=./example {FILES}"
    ));
    assert!(
        validation.out.contains("fetch-key key-7")
            && validation.json()["items"][0].get("uid").is_none()
    );
}

#[test]
fn an_override_out_of_scope_never_reaches_a_patcher() {
    let scratch = lab();
    edit(
        &scratch,
        "cluster.yaml",
        "gpuDriver, value: r570",
        "etcdKey, value: stray",
    );
    let run = |command: &str| scratch.run(&format!("{command} --patcher nodes=./spy {FILES}"));
    program(&scratch, "spy", "tee -a sent | ./example");
    assert_fails(&run("render"), 1, "`etcdKey` has the scope `controlPlane`");
    assert_fails(&run("request"), 1, "`etcdKey` has the scope `controlPlane`");
    assert!(!run("request --drop-out-of-scope").out.contains("stray"));
    assert_eq!(
        run("check --format json").findings(),
        ["cluster.yaml:19:20 override-out-of-scope"]
    );
    assert!(
        !std::fs::read_to_string(scratch.path("sent"))
            .unwrap()
            .contains("stray")
    );
}

#[test]
fn discovered_variables_are_checked_in_full() {
    let scratch = lab();
    edit(
        &scratch,
        "cluster.yaml",
        "{name: etcdKey, value: key-7}",
        "{name: etcdKey, value: 7}\n    - {name: etcKey, value: a}",
    );
    assert_eq!(scratch.run(&format!("check {FILES}")).code, 0);
    let line = format!("check --format json --patcher nodes=./example {FILES}");
    assert_eq!(
        scratch.run(&line).findings(),
        [
            "cluster.yaml:10:30 value-invalid",
            "cluster.yaml:11:14 value-undefined"
        ]
    );

    // An extension that is not asked may define the second.
    edit(
        &scratch,
        "class.yaml",
        "---",
        "  - {name: b, external: {discoverVariablesExtension: a.b, generatePatchesExtension: b.b}}\n---",
    );
    let found = scratch.run(&line).json();
    let errors = found["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["severity"] == "error");
    assert_eq!(
        errors.map(|it| &it["rule"]).collect::<Vec<_>>(),
        ["value-invalid"]
    );
}

#[test]
fn a_discovered_definition_must_be_valid_and_equal_to_its_namesake() {
    let scratch = lab();
    let inline = "  variables: [{name: gpuDriver, required: false, schema: {openAPIV3Schema: {type: string, default: r550}}}]";
    edit(&scratch, "class.yaml", "---", &format!("{inline}\n---"));
    let check = || scratch.run("check --format json --patcher nodes=./example class.yaml");
    assert_eq!(check().findings(), [""; 0]);
    edit(&scratch, "class.yaml", "r550", "r535");
    assert_eq!(
        (check().code, check().findings()),
        (0, vec!["class.yaml:24:35 patcher-fails".to_owned()])
    );
    edit(
        &scratch,
        "examples/patcher/patcher.py",
        r#""default": "r550""#,
        r#""default": 550"#,
    );
    assert!(
        check()
            .out
            .contains("defines `gpuDriver` with an invalid schema")
            && check().code == 1
    );
}

#[test]
fn a_broken_patcher_is_an_error_that_names_the_patch_with_no_output() {
    let scratch = bare_lab();
    let echo = |text: &str| format!("echo '{text}'");
    let removal = json!([{"op": "remove", "path": "/spec/absent"}]);
    for (script, words) in [
        (
            format!("{}; echo out of luck >&2; exit 3", echo(SUCCESS)),
            "ends GeneratePatches with exit code 3: out of luck",
        ),
        ("kill -9 $$".to_owned(), "ends GeneratePatches with"),
        ("yes".to_owned(), "writes more than 20 MiB"),
        ("true".to_owned(), "answers GeneratePatches with nothing"),
        (echo("{"), "answers GeneratePatches with invalid JSON"),
        (
            echo(r#"{"status": "Failure", "message": "no disk"}"#),
            "answers GeneratePatches with Failure: no disk",
        ),
        (
            echo(&answer("elsewhere", "JSONPatch", json!([]))),
            "patches the item `elsewhere`",
        ),
        (
            echo(&answer("controlPlane", "JSONPatch", removal)),
            "gives `controlPlane` a patch that cannot remove",
        ),
        (
            format!("grep -q ValidateTopology && exit 1; {}", echo(SUCCESS)),
            "ends ValidateTopology with exit code 1",
        ),
    ] {
        program(&scratch, "broken", &script);
        let (words, option) = (
            format!("the patcher of `nodes` {words}"),
            "--patcher nodes=./broken",
        );
        assert_fails(&scratch.run(&format!("render {option} {FILES}")), 1, &words);
        assert_fails(
            &scratch.run(&format!(
                "diff class.yaml class.yaml --with cluster.yaml {option}"
            )),
            2,
            &words,
        );
        let checked = scratch.run(&format!("check --format json {option} {FILES}"));
        assert_eq!(
            (checked.code, checked.findings()),
            (1, vec!["class.yaml:22:11 patcher-fails".to_owned()])
        );
    }
    assert_fails(
        &lab().run(&format!("check --patcher nodes=false {FILES}")),
        2,
        "class.yaml:24:35: the patcher of `nodes`",
    );
}

/// Waits until no process has the id in the file `pid`, or only one that is dead and not yet reaped.
fn assert_gone(scratch: &Scratch) {
    let script = "test -s pid && for _ in $(seq 200); do ps -o stat= -p $(cat pid) | grep -qv Z || exit 0; sleep 0.05; done; exit 1";
    assert_eq!(scratch.shell(script).code, 0);
}

#[test]
fn no_process_outlives_a_timeout_an_answer_or_a_signal() {
    let scratch = bare_lab();
    program(&scratch, "hang", "sleep 600 & echo $! > pid; wait");
    let ran = scratch.run(&format!(
        "render --patcher nodes=./hang --patcher-timeout 2 {FILES}"
    ));
    assert_fails(
        &ran,
        1,
        "`nodes` does not answer GeneratePatches within the timeout of 2 s",
    );
    assert_gone(&scratch);

    program(
        &scratch,
        "leave",
        &format!("sleep 600 & echo $! > pid; echo '{SUCCESS}'"),
    );
    assert_eq!(
        scratch
            .run(&format!("render --patcher nodes=./leave {FILES}"))
            .code,
        0
    );
    assert_gone(&scratch);

    let start =
        format!("rm pid; varscope render --patcher nodes=./hang --patcher-timeout 600 {FILES} &");
    assert_eq!(
        scratch
            .shell(&format!(
                "{start} until test -s pid; do sleep 0.05; done; kill $!; wait $!"
            ))
            .code,
        143
    );
    assert_gone(&scratch);
}

#[test]
fn a_failure_on_a_placeholder_is_only_a_warning() {
    let scratch = bare_lab();
    edit(&scratch, "cluster.yaml", "v1.34.0", "${VERSION}");
    program(&scratch, "refuse", r#"echo '{"status": "Failure"}'"#);
    let ran = scratch.run(&format!("check --patcher nodes=./refuse {FILES}"));
    assert!(
        ran.code == 0 && ran.out.contains("warning[patcher-fails]"),
        "{}",
        ran.out
    );
}

#[test]
fn only_the_command_line_names_a_patcher() {
    let scratch = bare_lab();
    assert_fails(
        &scratch.run(&format!("check --patcher node=true {FILES}")),
        2,
        "did you mean `nodes`?",
    );
    assert_fails(
        &scratch.run(&format!("check --patcher nodes {FILES}")),
        2,
        "needs the form",
    );
    scratch.write("varscope.yaml", "patcher: [nodes=touch ran]\n");
    assert_fails(&scratch.run(&format!("render {FILES}")), 2, "varscope.yaml");
    assert!(!scratch.path("ran").exists());
}

#[test]
fn diff_sees_what_a_patcher_writes_and_whom_it_newly_refuses() {
    let scratch = lab();
    scratch.write(
        "new.yaml",
        edited(&example("patcher/cluster.yaml"), "r570", "r580"),
    );
    let run = |name: &str| {
        scratch.run(&format!(
            "diff cluster.yaml new.yaml --with class.yaml --format json --patcher nodes=./{name}"
        ))
    };
    assert_eq!(
        run("example").json()["rollouts"][0]["rolls"],
        json!(["machineDeployment/train"])
    );
    program(
        &scratch,
        "picky",
        r#"it=$(cat); case $it in *r580*) echo '{"status": "Failure"}';; *) echo "$it" | ./example;; esac"#,
    );
    let refused = run("picky");
    assert!(
        refused.code == 1
            && refused.json()["problems"][0]["message"]
                .as_str()
                .unwrap()
                .contains("`nodes`")
    );
}

#[test]
fn an_extension_is_called_over_tls_with_a_client_certificate() {
    let scratch = bare_lab();
    certify(&scratch, "ca", &["extension", "client"]);
    certify(&scratch, "stranger", &[]);
    let patch = answer(
        "controlPlane",
        "JSONMergePatch",
        json!({"spec": {"template": {"spec": {"kubeadmConfigSpec": {"bootCommands": ["from afar"]}}}}}),
    );
    let extension = Extension::start(&scratch, Some("ca"), move |_, _| Some(patch.clone()));
    let run = |options: &str| {
        scratch.run(&format!(
            "render {FILES} --patcher nodes={}/base{options}",
            extension.url
        ))
    };
    assert!(
        run(" --patcher-ca ca.crt --patcher-cert client.crt --patcher-key client.key")
            .out
            .contains("- from afar")
    );
    let paths: Vec<String> = extension
        .calls()
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    assert_eq!(
        paths,
        ["generatepatches/generate", "validatetopology/validate"]
            .map(|it| format!("/base{HOOKS}/{it}"))
    );

    assert_fails(
        &run(" --patcher-ca ca.crt"),
        1,
        "the patcher of `nodes` gives no answer",
    );
    assert_fails(
        &run(" --patcher-ca stranger.crt"),
        1,
        "invalid peer certificate",
    );
    assert_fails(&run(""), 2, "needs `--patcher-ca`");
    assert_eq!(extension.calls(), []);
}

#[test]
fn a_server_may_show_the_trusted_ca_itself_if_its_name_and_dates_fit() {
    let (scratch, key) = (bare_lab(), rcgen::KeyPair::generate().unwrap());
    let [good, mut expired, mut misnamed] = ["a"; 3].map(|name| parameters(name, true));
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    misnamed.subject_alt_names.remove(0);
    certify(&scratch, "stranger", &[]);
    for (parameters, ca, code) in [
        (&good, "extension", 0),
        (&good, "stranger", 1),
        (&expired, "extension", 1),
        (&misnamed, "extension", 1),
    ] {
        scratch
            .write("extension.crt", parameters.self_signed(&key).unwrap().pem())
            .write("extension.key", key.serialize_pem());
        let url = Extension::start(&scratch, None, |_, _| Some(SUCCESS.to_owned())).url;
        assert_eq!(
            scratch
                .run(&format!(
                    "render {FILES} --patcher nodes={url} --patcher-ca {ca}.crt"
                ))
                .code,
            code
        );
    }
}

/// Probes an extension that defines one variable `v`. `spec` gets its top-level value, the item's own and the item's
/// uid, and gives what to write there, or `None` to refuse. The Cluster is made up.
fn probe(definition: Value, spec: fn(&Value, &Value, &str) -> Option<Value>) -> (i32, Value) {
    let scratch = lab();
    certify(&scratch, "ca", &["extension"]);
    let extension = Extension::start(&scratch, None, move |path, body| {
        if path.contains("discovervariables") {
            return Some(json!({"status": "Success", "variables": [definition]}).to_string());
        }
        let request: Value = serde_json::from_str(body).unwrap();
        let value = |holder: &Value| {
            names(holder)
                .iter()
                .position(|it| *it == "v")
                .map(|it| holder["variables"][it]["value"].clone())
        };
        let items = request["items"].as_array().unwrap().iter().map(|item| {
            let (top, uid) = (
                value(&request).unwrap_or_default(),
                item["uid"].as_str().unwrap(),
            );
            let written = spec(&top, &value(item).unwrap_or(top.clone()), uid)?;
            let answer: Value =
                serde_json::from_str(&answer(uid, "JSONMergePatch", json!({"spec": written})))
                    .unwrap();
            Some(answer["items"][0].clone())
        });
        let items = items.collect::<Option<Vec<_>>>();
        Some(
            json!({"status": if items.is_some() { "Success" } else { "Failure" }, "items": items})
                .to_string(),
        )
    });
    let ran = scratch.run(&format!(
        "probe --format json class.yaml --patcher nodes={} --patcher-ca ca.crt",
        extension.url
    ));
    (ran.code, ran.json()["classes"][0]["variables"][0].clone())
}

fn variable(scope: Value, schema: Value) -> Value {
    json!({"name": "v", "scope": scope, "schema": {"openAPIV3Schema": schema}})
}

#[test]
fn probe_finds_a_nested_read_behind_a_threshold_and_reports_it_out_of_scope() {
    let size = json!({"type": "integer", "default": 10, "maximum": 4000});
    let schema =
        json!({"type": "object", "properties": {"note": {"type": "string"}, "size": size}});
    let (code, found) = probe(variable(json!("controlPlane"), schema), |_, own, uid| {
        Some(json!({"large": uid.contains("workers-2") && own["size"].as_i64() > Some(2000)}))
    });
    let gpu = json!(["machineDeployment:gpu"]);
    assert_eq!(
        (
            code,
            &found["observedOn"],
            &found["outOfScope"],
            &found["suggested"]
        ),
        (1, &gpu, &gpu, &gpu)
    );
}

#[test]
fn probe_suggests_cluster_when_only_the_top_level_value_is_read() {
    let reads_top: fn(&Value, &Value, &str) -> _ =
        |top, _, uid| Some(json!({"a": (uid == "controlPlane").then_some(top)}));
    for (scope, expected) in [
        (Value::Null, 0),
        (json!("controlPlane"), 1),
        (json!("cluster"), 0),
    ] {
        let (code, found) = probe(variable(scope, json!({"type": "string"})), reads_top);
        assert_eq!(
            (code, &found["suggested"]),
            (expected, &json!(["cluster", "controlPlane"]))
        );
    }
}

#[test]
fn probe_takes_neither_noise_nor_a_refusal_for_a_place() {
    let definition = variable(json!("workers"), json!({"type": "string", "default": "a"}));
    let (code, found) = probe(definition.clone(), |_, _, _| {
        Some(json!({"nonce": fastrand::u32(..)}))
    });
    assert_eq!(
        (code, &found["observedOn"], &found["suggested"]),
        (0, &json!([]), &json!([]))
    );
    let (code, found) = probe(definition, |top, _, _| (top == "a").then(|| json!({})));
    assert_eq!(
        (code, &found["failsOnChange"], &found["suggested"]),
        (0, &json!(true), &Value::Null)
    );
}
