//! The proxy, as a process between a client and an extension on loopback.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use crate::support::extension::{Client, Extension, HOOKS, certify, read_message};
use crate::support::{BINARY, Scratch, edited, example};
use serde_json::{Value, json};

const SUCCESS: &str = r#"{ "status": "Success", "extra": 1.50 }"#;
const GENERATE: &str = "generatepatches/generate?timeout=10s";
const SECRET: &str = "s3cr3t";

struct Rig {
    scratch: Scratch,
    extension: Extension,
    process: Child,
    stderr: BufReader<ChildStderr>,
    log: String,
    address: String,
}

impl Rig {
    fn new(options: &str) -> Rig {
        Rig::before(&format!("--classes classes {options}"), |_, _| {
            Some(SUCCESS.to_owned())
        })
    }

    fn before(
        options: &str,
        answer: impl Fn(&str, &str) -> Option<String> + Send + Sync + 'static,
    ) -> Rig {
        let scratch = Scratch::new();
        certify(&scratch, "ca", &["extension", "proxy", "client"]);
        scratch.write(
            "classes/vault.yaml",
            example("vault/class.yaml") + "      validateTopologyExtension: validate.secrets\n",
        );
        let mode = if options.contains("--mode") {
            ""
        } else {
            "--mode audit"
        };
        let extension = Extension::start(&scratch, Some("ca"), answer);
        let line = format!(
            "proxy --listen 127.0.0.1:0 --tls-cert proxy.crt --tls-key proxy.key --upstream {} --upstream-ca ca.crt \
             --upstream-cert client.crt --upstream-key client.key {mode} {options}",
            extension.url
        );
        let mut command = Command::new(BINARY);
        let mut process = command
            .args(line.split_whitespace())
            .current_dir(scratch.path(""))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let stderr = BufReader::new(process.stderr.take().unwrap());
        let mut rig = Rig {
            scratch,
            extension,
            process,
            stderr,
            log: String::new(),
            address: String::new(),
        };
        rig.address = rig
            .await_line("listening on")
            .split(' ')
            .nth(3)
            .unwrap()
            .replace("https://", "");
        rig
    }

    fn await_line(&mut self, words: &str) -> String {
        loop {
            let mut line = String::new();
            assert!(
                self.stderr.read_line(&mut line).unwrap() > 0,
                "no {words:?} in:\n{}",
                self.log
            );
            self.log += &line;
            if line.contains(words) {
                return line;
            }
        }
    }

    fn client(&self) -> Client {
        Client::connect(&self.scratch, &self.address, "ca", None).unwrap()
    }

    fn post(&self, hook: &str, body: &str) -> (String, String) {
        self.client()
            .call("POST", &format!("{HOOKS}/{hook}"), body)
            .unwrap()
    }

    /// What the extension gets of a request that succeeds.
    fn forwarded(&self, hook: &str, body: &str) -> String {
        assert_eq!(
            self.post(hook, body),
            ("200".to_owned(), SUCCESS.to_owned())
        );
        let (path, body) = self.extension.calls().pop().unwrap();
        assert_eq!(path, format!("{HOOKS}/{hook}"));
        body
    }

    #[track_caller]
    fn assert_fails(&self, hook: &str, body: &str, words: &str) {
        let (status, text) = self.post(hook, body);
        let answer: Value = serde_json::from_str(&text).unwrap();
        assert!(
            status == "200"
                && answer["status"] == "Failure"
                && text.contains(words)
                && !text.contains(SECRET),
            "{text}"
        );
        assert!(
            self.extension
                .calls()
                .iter()
                .all(|(path, _)| path.contains("discovervariables"))
        );
    }

    fn has_metric(&self, line: &str) -> bool {
        self.client()
            .call("GET", "/metrics", "")
            .unwrap()
            .1
            .contains(&format!("\nvarscope_proxy_{line}\n"))
    }

    fn terminate(&self) {
        self.scratch.shell(&format!("kill {}", self.process.id()));
    }

    /// The whole log.
    fn stop(mut self) -> String {
        self.terminate();
        self.stderr.read_to_string(&mut self.log).unwrap();
        assert!(
            self.process.wait().unwrap().success() && !self.log.contains(SECRET),
            "{}",
            self.log
        );
        self.log.clone()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// `etcdKey` is for the control plane. With `is_stray`, a worker overrides it.
fn request(is_stray: bool) -> String {
    let builtin = |part: &str, value: Value| json!({"name": "builtin", "value": {part: value}});
    let key = json!({"name": "etcdKey", "value": SECRET});
    let worker = [builtin("machineDeployment", json!({"class": "general"}))]
        .into_iter()
        .chain(is_stray.then(|| key.clone()));
    let request = json!({
        "kind": "GeneratePatchesRequest",
        "variables": [key, builtin("cluster", json!({"name": "a", "namespace": "team", "topology": {"class": "vault"}}))],
        "items": [
            {"uid": "1", "variables": [builtin("controlPlane", json!({}))]},
            {"uid": "2", "variables": worker.collect::<Vec<_>>()},
        ],
    });
    format!("{request:#}")
}

/// Whether the request, the control plane's item and the worker's item hold the key.
fn holders(body: &str) -> [bool; 3] {
    let request: Value = serde_json::from_str(body).unwrap();
    [
        &request["variables"],
        &request["items"][0],
        &request["items"][1],
    ]
    .map(|it| it.to_string().contains(SECRET))
}

#[test]
fn audit_changes_nothing() {
    let rig = Rig::new("");
    for body in [
        request(true),
        request(true),
        request(false),
        format!(r#"{{"items": "{SECRET}"}}"#),
    ] {
        assert_eq!(rig.post(GENERATE, &body).1, SUCCESS);
        assert!(rig.extension.calls().iter().any(|(_, sent)| *sent == body));
    }
    assert!(
        rig.has_metric(r#"requests_total{verdict="out_of_scope"} 2"#)
            && rig.has_metric("request_duration_seconds_count 4")
    );
    let log = rig.stop();
    for words in [
        "would drop or refuse an override of Cluster team/a: `etcdKey`",
        "would take `etcdKey` out",
        "would fail",
    ] {
        assert_eq!(log.matches(words).count(), 1, "{log}");
    }
}

#[test]
fn drop_filters_both_hooks_and_passes_the_others() {
    let rig = Rig::new("--mode drop");
    assert_eq!(
        holders(&rig.forwarded(GENERATE, &request(true))),
        [false, true, false]
    );
    let validation = request(true).replace("GeneratePatches", "ValidateTopology");
    assert_eq!(
        holders(&rig.forwarded("validatetopology/validate", &validation)),
        [false, true, false]
    );
    for hook in [
        "discovery",
        "discovervariables/discover",
        "beforeclustercreate/any?timeout=5s",
    ] {
        assert_eq!(rig.forwarded(hook, &request(true)), request(true));
    }
    assert!(rig.stop().contains("dropped an override"));
}

#[test]
fn enforce_fails_on_a_stray_override() {
    let rig = Rig::new("--mode enforce");
    assert_eq!(
        holders(&rig.forwarded(GENERATE, &request(false))),
        [false, true, false]
    );
    rig.assert_fails(
        GENERATE,
        &request(true),
        "`etcdKey` has the scope `controlPlane`",
    );
    assert!(rig.stop().contains("refused an override"));
}

#[test]
fn what_cannot_be_filtered_is_not_forwarded() {
    for rig in ["--mode drop", "--mode enforce"].map(Rig::new) {
        rig.assert_fails(
            GENERATE,
            &format!(r#"{{"items": "{SECRET}"}}"#),
            "cannot read the request",
        );
        rig.assert_fails(
            GENERATE,
            &edited(&request(false), "vault", "other"),
            "class `team/other` is not among",
        );
        rig.assert_fails(
            GENERATE,
            &edited(&request(false), "controlPlane", "other"),
            "cannot tell the place",
        );
        rig.assert_fails(
            "generatepatches/other",
            &request(false),
            "no patch of class `vault` has this handler",
        );
        assert_eq!(
            rig.post("%67eneratepatches/generate", &request(false)).0,
            "404"
        );
        assert_eq!(rig.extension.calls(), []);
        rig.stop();
    }
}

#[test]
fn class_files_are_read_again_and_the_namespace_picks_among_namesakes() {
    let mut rig = Rig::new("--mode drop");
    let own = edited(
        &example("vault/class.yaml"),
        "  name: vault\n",
        "  name: vault\n  namespace: team\n",
    );
    // As a kubelet mounts a ConfigMap.
    rig.scratch.write(
        "classes/..1/team.yaml",
        edited(&own, "etcdKey: controlPlane", "etcdKey: workers"),
    );
    rig.scratch.write(
        "classes/..2/team.yaml",
        edited(&own, "etcdKey: controlPlane", "etcdKey: wrokers"),
    );
    rig.scratch
        .shell("cd classes; ln -s ..1 ..data; ln -s ..data/team.yaml team.yaml");
    rig.await_line("loaded 2 ClusterClasses");
    assert_eq!(
        holders(&rig.forwarded(GENERATE, &request(false))),
        [false, false, true]
    );
    assert_eq!(
        holders(&rig.forwarded(GENERATE, &edited(&request(false), "team", "other"))),
        [false, true, false]
    );

    rig.scratch.shell("ln -sfn ..2 classes/..data");
    rig.await_line("`wrokers` is not a scope");
    rig.assert_fails(GENERATE, &request(false), "team.yaml:8:16");

    rig.scratch
        .shell("rm classes/team.yaml; echo 'a: [' >> classes/vault.yaml");
    rig.await_line("loaded 0 ClusterClasses");
    rig.assert_fails(GENERATE, &request(false), "is not among the class files");
}

#[test]
fn tags_may_come_from_the_extension_for_each_of_its_settings() {
    let rig = Rig::before("--mode enforce --discover discover", |path, body| {
        let scope = &serde_json::from_str::<Value>(body).unwrap()["settings"]["scope"];
        let schema =
            json!({"openAPIV3Schema": {"x-metadata": {"annotations": {"varscope/scope": scope}}}});
        let status = if scope.is_null() {
            "Failure"
        } else {
            "Success"
        };
        let variables =
            json!({"status": status, "variables": [{"name": "etcdKey", "schema": schema}]});
        Some(if path.ends_with("discovervariables/discover") {
            variables.to_string()
        } else {
            SUCCESS.to_owned()
        })
    });
    let with = |scope: &str| {
        edited(
            &request(false),
            "{",
            &format!(r#"{{"settings": {{"scope": "{scope}"}},"#),
        )
    };
    assert_eq!(
        holders(&rig.forwarded(GENERATE, &with("controlPlane"))),
        [false, true, false]
    );
    assert_eq!(
        holders(&rig.forwarded(GENERATE, &with("machineDeployment:gen*"))),
        [false, false, true]
    );
    rig.assert_fails(
        GENERATE,
        &with("everywhere"),
        "gives `etcdKey` a faulty scope",
    );
    rig.assert_fails(
        GENERATE,
        &request(false),
        "answers DiscoverVariables with Failure",
    );
}

#[test]
fn a_new_certificate_is_taken_up_and_a_broken_one_is_not() {
    let mut rig = Rig::new("");
    let mut open = rig.client();
    assert_eq!(open.call("GET", "/healthz", "").unwrap().0, "200");
    certify(&rig.scratch, "next", &["proxy"]);
    rig.await_line("reloaded the proxy's certificates");
    assert!(Client::connect(&rig.scratch, &rig.address, "ca", None).is_err());
    assert_eq!(open.call("GET", "/readyz", "").unwrap().0, "200");
    rig.scratch.shell("cp client.key proxy.key");
    rig.await_line("stay as they were");
    assert!(Client::connect(&rig.scratch, &rig.address, "next", None).is_ok());
}

#[test]
fn a_client_certificate_is_needed_for_hooks_only() {
    let rig = Rig::new("--client-ca ca.crt");
    assert_eq!(
        (
            &*rig.post("discovery", "{}").0,
            &*rig.client().call("GET", "/healthz", "").unwrap().0
        ),
        ("403", "200")
    );
    let mut known = Client::connect(&rig.scratch, &rig.address, "ca", Some("client")).unwrap();
    assert_eq!(
        known
            .call("POST", &format!("{HOOKS}/discovery"), "{}")
            .unwrap()
            .1,
        SUCCESS
    );
}

#[test]
fn large_and_malformed_requests_are_refused() {
    let rig = Rig::new("");
    for (header, status) in [
        ("Content-Length: 20971521", "413"),
        ("Content-Length: x", "400"),
    ] {
        let mut client = rig.client();
        client
            .send(&format!(
                "POST {HOOKS}/discovery HTTP/1.1\r\n{header}\r\n\r\n"
            ))
            .unwrap();
        assert_eq!(read_message(&mut client.0).unwrap().0, status);
    }
    assert_eq!(rig.extension.calls(), []);
    assert_eq!(
        rig.forwarded("discovery", &" ".repeat(20 << 20)).len(),
        20 << 20
    );
}

#[test]
fn slow_clients_are_dropped_while_others_are_served() {
    let mut rig = Rig::new("--client-timeout 2");
    let (mut silent, mut dripping) = (TcpStream::connect(&rig.address).unwrap(), rig.client());
    dripping
        .send("POST /a HTTP/1.1\r\nContent-Length: 1000\r\n\r\n")
        .unwrap();
    while dripping.send("x").is_ok() {
        rig.forwarded("discovery", "{}");
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
    rig.await_line("the client is too slow");
}

#[test]
fn at_the_cap_a_silent_client_makes_room_and_a_served_one_does_not() {
    let (rig, arrived, release) = held("--max-connections 1 --client-timeout 600");
    let mut silent = TcpStream::connect(&rig.address).unwrap();
    let connect = || {
        std::thread::sleep(Duration::from_millis(1100));
        Client::connect(&rig.scratch, &rig.address, "ca", None)
    };
    let mut served = (0..20).find_map(|_| connect().ok()).unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
    served.send("POST /a HTTP/1.1\r\n\r\n").unwrap();
    arrived.recv().unwrap();
    assert!(connect().is_err());
    drop(release);
    assert_eq!(read_message(&mut served.0).unwrap().1, SUCCESS);
}

/// Its extension says when a call arrives, and answers once the sender is dropped.
fn held(options: &str) -> (Rig, mpsc::Receiver<()>, mpsc::Sender<()>) {
    let ((arrive, arrived), (release, released)) = (mpsc::channel(), mpsc::channel());
    let released = Mutex::new(released);
    let rig = Rig::before(
        &format!("--classes classes --mode enforce {options}"),
        move |_, _| {
            let _ = (arrive.send(()), released.lock().unwrap().recv());
            Some(SUCCESS.to_owned())
        },
    );
    (rig, arrived, release)
}

#[test]
fn a_stop_finishes_the_request_under_way() {
    let (mut rig, arrived, release) = held("");
    let (mut idle, mut busy) = (rig.client(), rig.client());
    idle.call("GET", "/healthz", "").unwrap();
    busy.send("POST /a HTTP/1.1\r\n\r\n").unwrap();
    arrived.recv().unwrap();
    rig.terminate();
    assert!(read_message(&mut idle.0).is_err());
    drop(release);
    assert_eq!(read_message(&mut busy.0).unwrap().1, SUCCESS);
    rig.await_line("stopped");
    assert!(rig.process.wait().unwrap().success());
}

#[test]
fn an_extension_that_hangs_or_breaks_gives_an_http_error_and_one_lost_connection_does_not() {
    let (rig, _arrived, _release) = held("--upstream-timeout 0.2");
    assert_eq!(rig.post(GENERATE, &request(false)).0, "504");
    assert_eq!(
        Rig::before("--classes classes", |_, _| None)
            .post("discovery", "{}")
            .0,
        "502"
    );
    let is_back = AtomicBool::new(false);
    Rig::before("--classes classes", move |_, _| {
        is_back.swap(true, SeqCst).then(|| SUCCESS.to_owned())
    })
    .forwarded("discovery", "{}");
}

#[test]
fn a_wrong_option_stops_it_at_the_start() {
    let scratch = Scratch::new();
    certify(&scratch, "ca", &["proxy"]);
    let line = "proxy --mode audit --listen 127.0.0.1:0 --classes examples/vault --tls-cert proxy.crt --tls-key proxy.key --upstream-ca ca.crt --upstream https://127.0.0.1:1";
    for (from, to, words) in [
        ("vault", "absent", "examples/absent"),
        ("proxy.key", "ca.crt", "no PEM private key"),
        ("https:", "http:", "https://"),
        ("--mode audit ", "", "--mode <MODE>"),
        (
            "127.0.0.1:0",
            "0.0.0.0:0 --upstream-cert proxy.crt --upstream-key proxy.key",
            "needs `--client-ca`",
        ),
    ] {
        let ran = scratch.run(&edited(line, from, to));
        assert!(ran.code == 2 && ran.err.contains(words), "{}", ran.err);
    }
    assert!(
        scratch
            .run("proxy --help")
            .out
            .contains("[default: 127.0.0.1:9443]")
    );
}

#[test]
fn audit_says_which_templates_the_tags_would_change() {
    // It writes to the worker's template whenever the key is among the request's own variables.
    let mut rig = Rig::before("--classes classes --mode audit", |_, body| {
        let patch = data_encoding::BASE64.encode(br#"{"spec": {"hasKey": true}}"#);
        let items = holders(body)[0]
            .then(|| json!({"uid": "2", "patchType": "JSONMergePatch", "patch": patch}));
        Some(json!({"status": "Success", "items": items.as_slice()}).to_string())
    });
    let body = edited(
        &request(false),
        r#""uid": "2""#,
        r#""uid": "2", "object": {"spec": {}}"#,
    );
    assert!(rig.post(GENERATE, &body).1.contains("JSONMergePatch"));
    let line = rig.await_line("would change");
    assert!(
        line.ends_with(
            "for Cluster team/a, the tags of `etcdKey` would change `/spec/hasKey` on `machineDeployment:general`\n"
        ),
        "{line}"
    );
    assert!(rig.has_metric(r#"comparisons_total{result="different"} 1"#));
}

#[test]
fn a_request_that_copies_would_blow_up_is_not_sent() {
    let rig = Rig::new("--mode enforce");
    let mut body: Value = serde_json::from_str(&request(false)).unwrap();
    body["variables"][0]["value"] = "x".repeat(400_000).into();
    body["items"] = vec![body["items"][0].clone(); 1000].into();
    rig.assert_fails(GENERATE, &body.to_string(), "too large");
}

#[test]
fn a_refused_cluster_logs_once_whatever_its_generated_names() {
    let rig = Rig::new("--mode enforce");
    for name in ["a-web-x7k2p", "a-web-q9z4m"] {
        let holder = format!(
            r#""uid": "2", "holderReference": {{"kind": "MachineDeployment", "name": "{name}"}}"#
        );
        rig.assert_fails(
            GENERATE,
            &edited(&request(true), r#""uid": "2""#, &holder),
            name,
        );
    }
    assert_eq!(rig.stop().matches("refused an override").count(), 1);
}

#[test]
fn discovery_says_when_it_finds_no_tag_and_fails_on_a_lost_one() {
    let with_key = |key: &'static str| {
        Rig::before("--discover discover --mode enforce", move |_, _| {
            let schema =
                json!({"openAPIV3Schema": {"x-metadata": {"annotations": {key: "controlPlane"}}}});
            Some(
                json!({"status": "Success", "variables": [{"name": "etcdKey", "schema": schema}]})
                    .to_string(),
            )
        })
    };
    let mut rig = with_key("example.com/owner");
    rig.post(GENERATE, &request(false));
    rig.await_line("have no tags, so nothing is filtered");
    assert!(
        with_key("varscope.io/scope")
            .post(GENERATE, &request(false))
            .1
            .contains("gives no scope here")
    );
}
