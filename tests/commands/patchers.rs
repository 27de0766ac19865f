//! External patchers in `render`, `check`, `diff`, `request` and `probe`.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use data_encoding::BASE64;
use rcgen::{KeyPair, date_time_ymd};
use serde_json::{Value, json};

use crate::support::extension::{Extension, HOOKS, Request, ca_certificate, write_certificates};
use crate::support::{Ran, Scratch, edited, example};

const FILES: &str = "class.yaml cluster.yaml";
const SUCCESS: &str = r#"{"status": "Success"}"#;

/// Sets up the example class and Cluster. `./example` is the patcher for their patch `nodes`.
fn example_project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("class.yaml", example("patcher/class.yaml"));
    scratch.write("cluster.yaml", example("patcher/cluster.yaml"));
    let script = "exec python3 examples/patcher/patcher.py";
    write_program(&scratch, "example", script);
    scratch
}

/// Sets up the example without variables, so that the first call is GeneratePatches.
fn project_without_variables() -> Scratch {
    let scratch = example_project();
    let discovery = "      discoverVariablesExtension: discover.nodes\n";
    edit(&scratch, "class.yaml", discovery, "");

    let cluster = scratch.read("cluster.yaml");
    let (before_variables, _) = cluster.split_once("    variables:").unwrap();
    scratch.write("cluster.yaml", before_variables);
    scratch
}

fn write_program(scratch: &Scratch, name: &str, script: &str) {
    scratch.write("script", format!("#!/bin/sh\n{script}\n"));
    // A file that this process has written may still be open in another test's child, and then it
    // cannot be run. So another process makes a copy.
    scratch.shell(&format!("install -m 755 script {name}"));
}

fn edit(scratch: &Scratch, file: &str, from: &str, to: &str) {
    scratch.write(file, edited(&scratch.read(file), from, to));
}

/// Adds lines to the end of the class, whose last field is `spec.patches`.
fn append_to_class(scratch: &Scratch, lines: &str) {
    edit(scratch, "class.yaml", "---", &format!("{lines}\n---"));
}

/// Runs a command on the class and the Cluster, with the program `./PROGRAM` for `nodes`.
fn run_with(scratch: &Scratch, command: &str, program: &str) -> Ran {
    scratch.run(&format!("{command} --patcher nodes=./{program} {FILES}"))
}

fn answer_item(uid: &str, patch_type: &str, patch: Value) -> Value {
    let patch = BASE64.encode(patch.to_string().as_bytes());
    json!({"uid": uid, "patchType": patch_type, "patch": patch})
}

/// Builds an answer to GeneratePatches that patches one item.
fn answer(uid: &str, patch_type: &str, patch: Value) -> String {
    json!({"status": "Success", "items": [answer_item(uid, patch_type, patch)]}).to_string()
}

fn echo(text: &str) -> String {
    format!("echo '{text}'")
}

fn variables_of(request_or_item: &Value) -> impl Iterator<Item = &Value> {
    let variables = request_or_item["variables"].as_array();
    variables.into_iter().flatten()
}

fn variable_names(request_or_item: &Value) -> Vec<&str> {
    variables_of(request_or_item)
        .map(|variable| variable["name"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_fails(ran: &Ran, code: i32, expected_text: &str) {
    assert_eq!(ran.code, code, "{}", ran.err);
    assert_eq!(ran.out, "");
    assert!(ran.err.contains(expected_text), "{}", ran.err);
}

#[test]
fn patchers_run_in_order_and_change_only_the_spec() {
    let scratch = project_without_variables();
    let later = "  - {name: later, external: {generatePatchesExtension: generate.later}}";
    append_to_class(&scratch, later);

    let add_a = json!({
        "metadata": {"name": "other"},
        "spec": {"template": {"spec": {"loadBalancer": null, "a": 1}}},
    });
    let first = answer("infrastructureCluster", "JSONMergePatch", add_a);
    write_program(&scratch, "first", &echo(&first));
    let move_a_to_b =
        json!([{"op": "move", "from": "/spec/template/spec/a", "path": "/spec/template/spec/b"}]);
    let second = answer("infrastructureCluster", "JSONPatch", move_a_to_b);
    write_program(&scratch, "second", &echo(&second));

    let render = "render --format json --patcher later=./second";
    let rendered = run_with(&scratch, render, "first").json();
    let object = &rendered["clusters"][0]["templates"][0]["object"];
    assert_eq!(object["metadata"]["name"], "lab");
    assert_eq!(object["spec"]["template"]["spec"], json!({"b": 1}));

    let second_alone = scratch.run(&format!("check --patcher later=./second {FILES}"));
    assert_eq!(second_alone.code, 0, "{}", second_alone.out);
    let doubt = "an earlier external patch did not run";
    assert!(second_alone.out.contains(doubt), "{}", second_alone.out);
}

#[test]
fn a_patcher_gets_what_request_prints_and_that_is_only_its_scope() {
    let scratch = example_project();
    let spy = "cat > last; grep -q GeneratePatchesRequest last && cp last sent; ./example < last";
    write_program(&scratch, "spy", spy);
    assert_eq!(run_with(&scratch, "render", "spy").code, 0);

    let request = run_with(&scratch, "request", "example").json();
    let sent: Value = serde_json::from_str(&scratch.read("sent")).unwrap();
    assert_eq!(request, sent);
    assert_eq!(variable_names(&request), ["gpuDriver", "builtin"]);

    let mut items_with_key = Vec::new();
    for item in request["items"].as_array().unwrap() {
        if variable_names(item).contains(&"etcdKey") {
            items_with_key.push(&item["uid"]);
        }
    }
    assert_eq!(
        items_with_key,
        ["controlPlane", "controlPlane/infrastructure"]
    );
}

#[test]
fn request_prints_the_unfiltered_and_the_validation_request() {
    let scratch = example_project();

    let unfiltered = run_with(&scratch, "request --unfiltered", "example").json();
    assert_eq!(
        variable_names(&unfiltered),
        ["etcdKey", "gpuDriver", "builtin"]
    );

    let validation = run_with(&scratch, "request --hook validate-topology", "example");
    assert!(validation.out.contains("fetch-key key-7"));
    assert_eq!(validation.json()["items"][0].get("uid"), None);
}

#[test]
fn an_override_out_of_scope_never_reaches_a_patcher() {
    let scratch = example_project();
    let in_scope = "gpuDriver, value: r570";
    edit(&scratch, "cluster.yaml", in_scope, "etcdKey, value: leak");
    write_program(&scratch, "spy", "tee -a sent | ./example");
    let run = |command: &str| run_with(&scratch, command, "spy");

    assert_fails(&run("render"), 1, "`etcdKey` has the scope `controlPlane`");
    assert_fails(&run("request"), 1, "`etcdKey` has the scope `controlPlane`");
    let dropped = run("request --drop-out-of-scope");
    assert_eq!(dropped.code, 0);
    assert!(!dropped.out.contains("leak"));
    assert_eq!(
        run("check --format json").findings(),
        ["cluster.yaml:19:20 override-out-of-scope"]
    );

    assert!(!scratch.read("sent").contains("leak"));
}

#[test]
fn discovered_variables_are_checked_in_full() {
    let scratch = example_project();
    edit(
        &scratch,
        "cluster.yaml",
        "{name: etcdKey, value: key-7}",
        "{name: etcdKey, value: 7}\n    - {name: etcKey, value: a}",
    );
    assert_eq!(scratch.run(&format!("check {FILES}")).code, 0);

    let check = || run_with(&scratch, "check --format json", "example");
    let expected = [
        "cluster.yaml:10:30 value-invalid",
        "cluster.yaml:11:14 value-undefined",
    ];
    assert_eq!(check().findings(), expected);

    // A second extension, which has no patcher, may define `etcKey`.
    append_to_class(
        &scratch,
        "  - {name: b, external: {discoverVariablesExtension: a.b, generatePatchesExtension: b.b}}",
    );
    let report = check().json();
    let findings = report["diagnostics"].as_array().unwrap().iter();
    let error_rules: Vec<&Value> = findings
        .filter(|finding| finding["severity"] == "error")
        .map(|finding| &finding["rule"])
        .collect();
    assert_eq!(error_rules, ["value-invalid"]);
}

#[test]
fn a_discovered_definition_must_be_valid_and_equal_to_the_inline_one() {
    let scratch = example_project();
    append_to_class(
        &scratch,
        "  variables: [{name: gpuDriver, required: false, \
         schema: {openAPIV3Schema: {type: string, default: r550}}}]",
    );
    let check = || scratch.run("check --format json --patcher nodes=./example class.yaml");
    assert_eq!(check().findings(), Vec::<String>::new());

    edit(&scratch, "class.yaml", "r550", "r535");
    let conflicting = check();
    assert_eq!(conflicting.code, 0);
    assert_eq!(conflicting.findings(), ["class.yaml:24:35 patcher-fails"]);

    let patcher = "examples/patcher/patcher.py";
    edit(&scratch, patcher, r#"default": "r550""#, r#"default": 550"#);
    let invalid = check();
    assert_eq!(invalid.code, 1);
    let expected = "defines `gpuDriver` with an invalid schema";
    assert!(invalid.out.contains(expected), "{}", invalid.out);
}

/// Asserts how each command reports a patcher that runs `script`.
#[track_caller]
fn assert_patcher_fails(script: &str, expected_text: &str) {
    let scratch = project_without_variables();
    write_program(&scratch, "broken", script);
    let message = format!("the patcher of `nodes` {expected_text}");

    assert_fails(&run_with(&scratch, "render", "broken"), 1, &message);

    let diff = "diff class.yaml class.yaml --with cluster.yaml --patcher nodes=./broken";
    assert_fails(&scratch.run(diff), 2, &message);

    let checked = run_with(&scratch, "check --format json", "broken");
    assert_eq!(checked.code, 1);
    assert_eq!(checked.findings(), ["class.yaml:22:11 patcher-fails"]);
}

#[test]
fn a_patcher_that_crashes_is_an_error_that_names_the_patch() {
    let success = echo(SUCCESS);
    assert_patcher_fails(
        &format!("{success}; echo out of luck >&2; exit 3"),
        "ends GeneratePatches with exit code 3: out of luck",
    );
    assert_patcher_fails("kill -9 $$", "ends GeneratePatches with");
    assert_patcher_fails("yes", "writes more than 20 MiB");
    assert_patcher_fails(
        &format!("grep -q ValidateTopology && exit 1; {success}"),
        "ends ValidateTopology with exit code 1",
    );
}

#[test]
fn an_unusable_answer_is_an_error_that_names_the_patch() {
    assert_patcher_fails("true", "answers GeneratePatches with nothing");
    assert_patcher_fails(&echo("{"), "answers GeneratePatches with invalid JSON");
    assert_patcher_fails(
        &echo(r#"{"status": "Failure", "message": "no disk"}"#),
        "answers GeneratePatches with Failure: no disk",
    );
    assert_patcher_fails(
        &echo(&answer("elsewhere", "JSONPatch", json!([]))),
        "patches the item `elsewhere`",
    );

    let removal = json!([{"op": "remove", "path": "/spec/absent"}]);
    assert_patcher_fails(
        &echo(&answer("controlPlane", "JSONPatch", removal)),
        "gives `controlPlane` a patch that cannot remove",
    );
}

#[test]
fn a_failure_in_discovery_stops_the_command() {
    let ran = example_project().run(&format!("check --patcher nodes=false {FILES}"));
    assert_fails(&ran, 2, "class.yaml:24:35: the patcher of `nodes`");
}

/// Whether a process is running. One that has ended but is not yet reaped does not count.
fn is_running(pid: &str) -> bool {
    let output = Command::new("ps").args(["-o", "stat=", "-p", pid]).output();
    let state = String::from_utf8(output.unwrap().stdout).unwrap();
    !state.trim().is_empty() && !state.contains('Z')
}

/// Waits for the end of the process whose id is in the file `pid`.
#[track_caller]
fn assert_gone(scratch: &Scratch) {
    let own_pid = std::process::id().to_string();
    assert!(is_running(&own_pid), "`ps` does not see running processes");

    let pid: u32 = scratch.read("pid").trim().parse().unwrap();
    let deadline = Instant::now() + Duration::from_secs(10);
    while is_running(&pid.to_string()) {
        assert!(Instant::now() < deadline, "process {pid} is still running");
        sleep(Duration::from_millis(50));
    }
}

#[test]
fn no_process_outlives_a_timeout_an_answer_or_a_signal() {
    let scratch = project_without_variables();
    let start_child = "sleep 600 & echo $! > pid";

    write_program(&scratch, "hang", &format!("{start_child}; wait"));
    let timed_out = run_with(&scratch, "render --patcher-timeout 2", "hang");
    let expected = "`nodes` does not answer GeneratePatches within the timeout of 2 s";
    assert_fails(&timed_out, 1, expected);
    assert_gone(&scratch);

    let answer_and_leave = format!("{start_child}; {}", echo(SUCCESS));
    write_program(&scratch, "leave", &answer_and_leave);
    assert_eq!(run_with(&scratch, "render", "leave").code, 0);
    assert_gone(&scratch);

    let terminated = scratch.shell(&format!(
        "rm pid
         varscope render --patcher nodes=./hang --patcher-timeout 600 {FILES} &
         until test -s pid; do sleep 0.05; done
         kill $!
         wait $!"
    ));
    // A shell reports death by SIGTERM as 128 + 15.
    assert_eq!(terminated.code, 143);
    assert_gone(&scratch);
}

#[test]
fn a_failure_on_a_placeholder_is_only_a_warning() {
    let scratch = project_without_variables();
    edit(&scratch, "cluster.yaml", "v1.34.0", "${VERSION}");
    write_program(&scratch, "refuse", &echo(r#"{"status": "Failure"}"#));

    let ran = run_with(&scratch, "check", "refuse");
    assert_eq!(ran.code, 0, "{}", ran.out);
    assert!(ran.out.contains("warning[patcher-fails]"), "{}", ran.out);
}

#[test]
fn only_the_command_line_names_a_patcher() {
    let scratch = project_without_variables();

    let misspelt = scratch.run(&format!("check --patcher node=true {FILES}"));
    assert_fails(&misspelt, 2, "did you mean `nodes`?");
    let without_command = scratch.run(&format!("check --patcher nodes {FILES}"));
    assert_fails(&without_command, 2, "needs the form");

    scratch.write("varscope.yaml", "patcher: [nodes=touch ran]\n");
    assert_fails(&scratch.run(&format!("render {FILES}")), 2, "varscope.yaml");
    assert!(!scratch.path("ran").exists());
}

#[test]
fn diff_sees_what_a_patcher_writes_and_which_cluster_it_newly_refuses() {
    let scratch = example_project();
    let new_cluster = edited(&example("patcher/cluster.yaml"), "r570", "r580");
    scratch.write("new.yaml", new_cluster);
    let diff = |program: &str| {
        scratch.run(&format!(
            "diff cluster.yaml new.yaml --with class.yaml --format json --patcher nodes=./{program}"
        ))
    };

    let rolls = &diff("example").json()["rollouts"][0]["rolls"];
    assert_eq!(*rolls, json!(["machineDeployment/train"]));

    let refuse_r580 = r#"request=$(cat)
        case $request in
          *r580*) echo '{"status": "Failure"}';;
          *) echo "$request" | ./example;;
        esac"#;
    write_program(&scratch, "picky", refuse_r580);
    let refused = diff("picky");
    assert_eq!(refused.code, 1);
    let message = refused.json()["problems"][0]["message"].to_string();
    assert!(message.contains("`nodes`"), "{message}");
}

#[test]
fn an_extension_is_called_over_tls_with_a_client_certificate() {
    let scratch = project_without_variables();
    write_certificates(&scratch, "ca", &["extension", "client"]);
    write_certificates(&scratch, "stranger", &[]);

    let config = json!({"kubeadmConfigSpec": {"bootCommands": ["from afar"]}});
    let patch = json!({"spec": {"template": {"spec": config}}});
    let body = answer("controlPlane", "JSONMergePatch", patch);
    let extension = Extension::start(&scratch, Some("ca"), move |_: &Request| Some(body.clone()));
    let render = |flags: &str| {
        let url = &extension.url;
        scratch.run(format!("render {FILES} --patcher nodes={url}/base {flags}").trim_end())
    };

    let rendered = render("--patcher-ca ca.crt --patcher-cert client.crt --patcher-key client.key");
    assert!(rendered.out.contains("- from afar"));
    let requests = extension.take_requests();
    let paths: Vec<String> = requests.into_iter().map(|request| request.path).collect();
    let expected = [
        format!("/base{HOOKS}/generatepatches/generate"),
        format!("/base{HOOKS}/validatetopology/validate"),
    ];
    assert_eq!(paths, expected);

    let anonymous = render("--patcher-ca ca.crt");
    assert_fails(&anonymous, 1, "the patcher of `nodes` gives no answer");
    let untrusted = render("--patcher-ca stranger.crt");
    assert_fails(&untrusted, 1, "invalid peer certificate");
    assert_fails(&render(""), 2, "needs `--patcher-ca`");
    assert_eq!(extension.take_requests(), []);
}

#[test]
fn a_server_may_present_the_trusted_ca_itself_if_its_name_and_dates_are_valid() {
    let scratch = project_without_variables();
    write_certificates(&scratch, "stranger", &[]);
    let key = KeyPair::generate().unwrap();
    scratch.write("extension.key", key.serialize_pem());

    let valid = ca_certificate("a");
    let mut expired = ca_certificate("a");
    expired.not_after = date_time_ymd(2001, 1, 1);
    let mut for_other_host = ca_certificate("a");
    for_other_host.subject_alt_names.remove(0);

    for (certificate, trusted_ca, expected_code) in [
        (&valid, "extension", 0),
        (&valid, "stranger", 1),
        (&expired, "extension", 1),
        (&for_other_host, "extension", 1),
    ] {
        let pem = certificate.self_signed(&key).unwrap().pem();
        scratch.write("extension.crt", pem);
        let url = Extension::start(&scratch, None, |_: &Request| Some(SUCCESS.to_owned())).url;

        let flags = format!("--patcher nodes={url} --patcher-ca {trusted_ca}.crt");
        let ran = scratch.run(&format!("render {FILES} {flags}"));
        assert_eq!(ran.code, expected_code, "{}", ran.err);
    }
}

/// What a probed extension sees of its only variable `v` on one item.
struct ProbedItem<'a> {
    uid: &'a str,
    top_level_value: &'a Value,
    /// The item's own value, or else the top-level value.
    effective_value: &'a Value,
}

/// Computes what to merge into the `spec` of an item, or `None` to refuse the request.
type SpecPatcher = fn(ProbedItem) -> Option<Value>;

fn value_of_v(request_or_item: &Value) -> Option<&Value> {
    let variable = variables_of(request_or_item).find(|variable| variable["name"] == "v")?;
    Some(&variable["value"])
}

fn generate_patches(request: &Value, patcher: SpecPatcher) -> Value {
    let top_level_value = value_of_v(request).unwrap_or(&Value::Null);
    let mut items = Vec::new();
    for item in request["items"].as_array().unwrap() {
        let uid = item["uid"].as_str().unwrap();
        let Some(spec) = patcher(ProbedItem {
            uid,
            top_level_value,
            effective_value: value_of_v(item).unwrap_or(top_level_value),
        }) else {
            return json!({"status": "Failure"});
        };
        items.push(answer_item(uid, "JSONMergePatch", json!({"spec": spec})));
    }
    json!({"status": "Success", "items": items})
}

/// Probes an extension that defines `v`, with a generated Cluster. Returns the exit code and the
/// report on `v`.
fn probe(scope: Value, schema: Value, patcher: SpecPatcher) -> (i32, Value) {
    let scratch = example_project();
    write_certificates(&scratch, "ca", &["extension"]);
    let definition = json!({"name": "v", "scope": scope, "schema": {"openAPIV3Schema": schema}});
    let extension = Extension::start(&scratch, None, move |request: &Request| {
        if request.path.contains("discovervariables") {
            return Some(json!({"status": "Success", "variables": [definition]}).to_string());
        }
        let body = serde_json::from_str(&request.body).unwrap();
        Some(generate_patches(&body, patcher).to_string())
    });

    let ran = scratch.run(&format!(
        "probe --format json class.yaml --patcher nodes={} --patcher-ca ca.crt",
        extension.url
    ));
    (ran.code, ran.json()["classes"][0]["variables"][0].clone())
}

#[test]
fn probe_finds_a_nested_read_behind_a_threshold_and_reports_it_out_of_scope() {
    let size = json!({"type": "integer", "default": 10, "maximum": 4000});
    let properties = json!({"note": {"type": "string"}, "size": size});
    let schema = json!({"type": "object", "properties": properties});

    let (code, report) = probe(json!("controlPlane"), schema, |item| {
        // The second MachineDeployment of the generated Cluster has the class `gpu`.
        let is_gpu = item.uid.contains("workers-2");
        Some(json!({"large": is_gpu && item.effective_value["size"].as_i64() > Some(2000)}))
    });

    assert_eq!(code, 1);
    for field in ["observedOn", "outOfScope", "suggested"] {
        assert_eq!(report[field], json!(["machineDeployment:gpu"]), "{field}");
    }
}

#[test]
fn probe_suggests_cluster_when_only_the_top_level_value_is_read() {
    for (scope, expected_code) in [
        (Value::Null, 0),
        (json!("controlPlane"), 1),
        (json!("cluster"), 0),
    ] {
        let (code, report) = probe(scope, json!({"type": "string"}), |item| {
            if item.uid != "controlPlane" {
                return Some(json!({}));
            }
            Some(json!({"a": item.top_level_value}))
        });

        assert_eq!(code, expected_code);
        assert_eq!(report["suggested"], json!(["cluster", "controlPlane"]));
    }
}

#[test]
fn probe_ignores_a_field_that_changes_on_every_call() {
    let schema = json!({"type": "string", "default": "a"});
    let (code, report) = probe(json!("workers"), schema, |_| {
        Some(json!({"nonce": fastrand::u32(..)}))
    });

    assert_eq!(code, 0);
    assert_eq!(report["observedOn"], json!([]));
    assert_eq!(report["suggested"], json!([]));
}

#[test]
fn probe_suggests_nothing_for_a_variable_whose_changes_are_refused() {
    let schema = json!({"type": "string", "default": "a"});
    let (code, report) = probe(json!("workers"), schema, |item| {
        if item.top_level_value != "a" {
            return None;
        }
        Some(json!({}))
    });

    assert_eq!(code, 0);
    assert_eq!(report["failsOnChange"], true);
    assert_eq!(report["suggested"], Value::Null);
}

#[test]
fn filter_takes_equal_copies_of_a_class_as_one_and_stops_at_differing_ones() {
    let scratch = Scratch::new();
    let class = example("vault/class.yaml");
    let request = example("vault/request.json");
    let filter = |files: &str| scratch.pipe(&format!("filter --patch secrets {files}"), &request);
    scratch.write("class.yaml", &class);
    scratch.write("far/copy.yaml", &class);
    let differing = edited(&class, "etcdKey: controlPlane", "etcdKey: workers");
    scratch.write("far/differing.yaml", differing);

    let with_copy = filter("class.yaml far/copy.yaml");
    assert_eq!(with_copy.code, 0, "{}", with_copy.err);
    assert_eq!(with_copy.out, filter("class.yaml").out);

    // The class in the working directory is no nearer to the request than the other.
    assert_fails(&filter("class.yaml far/differing.yaml"), 2, "2 classes");
}

#[test]
fn filter_names_the_variables_whose_tags_it_cannot_know() {
    let scratch = Scratch::new();
    let variables = ["builtin", "etcdKey", "sealKey"].map(|name| json!({"name": name}));
    let request = json!({"variables": variables, "items": []}).to_string();
    let filter = |class: &str, flags: &str| {
        scratch.write("class.yaml", class);
        let command = format!("filter --patch secrets class.yaml {flags}");
        let ran = scratch.pipe(command.trim_end(), &request);
        assert_eq!(variable_names(&ran.json()), ["builtin", "sealKey"]);
        ran.err
    };

    // The class annotation tags only `etcdKey`.
    let class = example("vault/class.yaml");
    let warnings = filter(&class, "");
    assert_eq!(warnings.lines().count(), 1, "{warnings}");
    assert!(warnings.contains("`sealKey`"), "{warnings}");

    let answer = "variables: [{name: etcdKey}, {name: sealKey}]";
    scratch.write("answer.yaml", answer);
    assert_eq!(
        filter(&class, "--variables discover.secrets=answer.yaml"),
        ""
    );

    let outdated = "status: {variables: [{name: etcdKey, definitions: [{from: secrets}]}]}";
    assert!(filter(&format!("{class}{outdated}"), "").contains("`sealKey`"));
}
