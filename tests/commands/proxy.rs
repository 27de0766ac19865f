//! The proxy, as a process between a client and a mock extension on loopback.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread::sleep;
use std::time::Duration;

use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::support::extension::{
    Client, Extension, HOOKS, Handler, Request, Response, write_certificates,
};
use crate::support::{BINARY, Scratch, edited, example};

/// Its spaces and its trailing zero show whether an answer passes through unchanged.
const SUCCESS: &str = r#"{ "status": "Success", "extra": 1.50 }"#;
const GENERATE: &str = "generatepatches/generate?timeout=10s";
/// The value of `etcdKey`, which must never be in the log or in a message.
const SECRET: &str = "s3cr3t";
const MALFORMED_REQUEST: &str = r#"{"items": "s3cr3t"}"#;

/// A running proxy with its mock extension. Its directory `classes` holds the class `vault`, which
/// gives `etcdKey` the scope `controlPlane`.
struct Proxy {
    scratch: Scratch,
    extension: Extension,
    process: Child,
    stderr: BufReader<ChildStderr>,
    /// What has been read from `stderr` so far.
    log: String,
    address: String,
}

impl Proxy {
    /// Starts a proxy that takes its tags from `classes`, with an extension that always succeeds.
    fn start(flags: &str) -> Proxy {
        let flags = format!("--classes classes {flags}");
        Proxy::with_extension(&flags, |_: &Request| Some(SUCCESS.to_owned()))
    }

    fn with_extension(flags: &str, handler: impl Handler) -> Proxy {
        let scratch = Scratch::new();
        write_certificates(&scratch, "ca", &["extension", "proxy", "client"]);
        let validate_hook = "      validateTopologyExtension: validate.secrets\n";
        let class = example("vault/class.yaml") + validate_hook;
        scratch.write("classes/vault.yaml", class);
        let extension = Extension::start(&scratch, Some("ca"), handler);

        let arguments = format!(
            "proxy --listen 127.0.0.1:0 --tls-cert proxy.crt --tls-key proxy.key --upstream {} \
             --upstream-ca ca.crt --upstream-cert client.crt --upstream-key client.key {flags}",
            extension.url
        );
        let mut process = Command::new(BINARY)
            .args(arguments.split_whitespace())
            .current_dir(scratch.path(""))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();

        let mut proxy = Proxy {
            scratch,
            extension,
            stderr: BufReader::new(process.stderr.take().unwrap()),
            process,
            log: String::new(),
            address: String::new(),
        };
        let line = proxy.wait_for_log("listening on");
        let mut words = line.split(' ');
        let address = words.find_map(|word| word.strip_prefix("https://"));
        proxy.address = address.unwrap().to_owned();
        proxy
    }

    /// Reads the log up to the next line that contains `text`, and returns that line.
    fn wait_for_log(&mut self, text: &str) -> String {
        loop {
            let mut line = String::new();
            let length = self.stderr.read_line(&mut line).unwrap();
            assert!(length > 0, "no {text:?} in:\n{}", self.log);

            self.log += &line;
            if line.contains(text) {
                return line;
            }
        }
    }

    fn connect(&self) -> Client {
        Client::connect(&self.scratch, &self.address, "ca", None).unwrap()
    }

    fn post(&self, hook: &str, body: &str) -> Response {
        self.connect().post(&format!("{HOOKS}/{hook}"), body)
    }

    /// Posts a request that must succeed, and returns the body that the extension got.
    #[track_caller]
    fn forward(&self, hook: &str, body: &str) -> String {
        let response = self.post(hook, body);
        assert_eq!(response.body, SUCCESS);
        assert_eq!(response.status, 200);

        let received = self.extension.take_requests().pop().unwrap();
        assert_eq!(received.path, format!("{HOOKS}/{hook}"));
        received.body
    }

    /// Posts a GeneratePatches request, and returns where the extension got the secret.
    #[track_caller]
    fn forward_secret(&self, body: &str) -> Vec<&'static str> {
        secret_locations(&self.forward(GENERATE, body))
    }

    /// Posts a request that must get the status `Failure` without reaching the extension.
    #[track_caller]
    fn assert_fails(&self, hook: &str, body: &str, expected_text: &str) {
        let Response { status, body } = self.post(hook, body);
        assert_eq!(status, 200, "{body}");
        let answer: Value = serde_json::from_str(&body).unwrap();
        assert_eq!(answer["status"], "Failure", "{body}");
        assert!(body.contains(expected_text), "{body}");
        assert!(!body.contains(SECRET), "{body}");

        for received in self.extension.take_requests() {
            assert!(received.path.contains("discovervariables"), "{received:?}");
        }
    }

    #[track_caller]
    fn assert_metric(&self, series: &str) {
        let metrics = self.connect().get("/metrics").body;
        let line = format!("\nvarscope_proxy_{series}\n");
        assert!(metrics.contains(&line), "{metrics}");
    }

    fn send_sigterm(&self) {
        self.scratch.shell(&format!("kill {}", self.process.id()));
    }

    /// Stops the proxy gracefully, and returns its whole log.
    fn stop(mut self) -> String {
        self.send_sigterm();
        self.stderr.read_to_string(&mut self.log).unwrap();
        assert!(self.process.wait().unwrap().success(), "{}", self.log);
        assert!(!self.log.contains(SECRET), "{}", self.log);
        self.log.clone()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        // The process may have ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// A proxy whose extension holds back its answers.
struct StalledProxy {
    proxy: Proxy,
    /// Gets a message when a request reaches the extension.
    arrivals: mpsc::Receiver<()>,
    /// The extension answers once this is dropped.
    hold: mpsc::Sender<()>,
}

impl StalledProxy {
    fn start(flags: &str) -> StalledProxy {
        let (announce, arrivals) = mpsc::channel();
        let (hold, released) = mpsc::channel();
        let released = Mutex::new(released);
        let proxy = Proxy::with_extension(flags, move |_: &Request| {
            announce.send(()).ok()?;
            released.lock().unwrap().recv().unwrap_err();
            Some(SUCCESS.to_owned())
        });
        StalledProxy {
            proxy,
            arrivals,
            hold,
        }
    }
}

fn builtin(field: &str, value: Value) -> Value {
    json!({"name": "builtin", "value": {field: value}})
}

fn etcd_key() -> Value {
    json!({"name": "etcdKey", "value": SECRET})
}

/// Builds a request that sets `etcdKey`, with an item for the control plane and one for a worker.
fn request_with_worker_overrides(overrides: &[Value]) -> String {
    let cluster = json!({"name": "a", "namespace": "team", "topology": {"class": "vault"}});
    let mut worker_variables = vec![builtin("machineDeployment", json!({"class": "general"}))];
    worker_variables.extend_from_slice(overrides);

    let request = json!({
        "kind": "GeneratePatchesRequest",
        "variables": [etcd_key(), builtin("cluster", cluster)],
        "items": [
            {"uid": "1", "variables": [builtin("controlPlane", json!({}))]},
            {"uid": "2", "variables": worker_variables},
        ],
    });
    format!("{request:#}")
}

fn valid_request() -> String {
    request_with_worker_overrides(&[])
}

fn out_of_scope_request() -> String {
    request_with_worker_overrides(&[etcd_key()])
}

/// Returns the parts of a request that hold the secret.
fn secret_locations(body: &str) -> Vec<&'static str> {
    let request: Value = serde_json::from_str(body).unwrap();
    let mut locations = Vec::new();
    for (location, part) in [
        ("top level", &request["variables"]),
        ("control plane", &request["items"][0]),
        ("worker", &request["items"][1]),
    ] {
        if part.to_string().contains(SECRET) {
            locations.push(location);
        }
    }
    locations
}

/// Builds an answer to DiscoverVariables that defines `etcdKey` with one annotation.
fn discovery_answer(annotation_key: &str, scope: &str) -> String {
    let schema = json!({"x-metadata": {"annotations": {annotation_key: scope}}});
    let variable = json!({"name": "etcdKey", "schema": {"openAPIV3Schema": schema}});
    json!({"status": "Success", "variables": [variable]}).to_string()
}

#[test]
fn audit_changes_nothing() {
    let proxy = Proxy::start("--mode audit");
    for body in [
        out_of_scope_request(),
        out_of_scope_request(),
        valid_request(),
        MALFORMED_REQUEST.to_owned(),
    ] {
        assert_eq!(proxy.post(GENERATE, &body).body, SUCCESS);
        let received = proxy.extension.take_requests();
        assert!(received.iter().any(|request| request.body == body));
    }
    proxy.assert_metric(r#"requests_total{verdict="out_of_scope"} 2"#);
    proxy.assert_metric("request_duration_seconds_count 4");

    let log = proxy.stop();
    for text in [
        "would drop or refuse an override of Cluster team/a: `etcdKey`",
        "would take `etcdKey` out",
        "would fail",
    ] {
        assert_eq!(log.matches(text).count(), 1, "{log}");
    }
}

#[test]
fn audit_says_which_templates_the_tags_would_change() {
    // The extension patches the worker's template whenever the key is at the top level.
    let handler = |request: &Request| {
        let mut items = Vec::new();
        if secret_locations(&request.body).contains(&"top level") {
            let patch = BASE64.encode(br#"{"spec": {"hasKey": true}}"#);
            items.push(json!({"uid": "2", "patchType": "JSONMergePatch", "patch": patch}));
        }
        Some(json!({"status": "Success", "items": items}).to_string())
    };
    let mut proxy = Proxy::with_extension("--classes classes --mode audit", handler);
    let with_template = r#""uid": "2", "object": {"spec": {}}"#;
    let body = edited(&valid_request(), r#""uid": "2""#, with_template);

    assert!(proxy.post(GENERATE, &body).body.contains("JSONMergePatch"));

    let line = proxy.wait_for_log("would change");
    let expected = "for Cluster team/a, the tags of `etcdKey` would change `/spec/hasKey` on \
                    `machineDeployment:general`\n";
    assert!(line.ends_with(expected), "{line}");
    proxy.assert_metric(r#"comparisons_total{result="different"} 1"#);
}

#[test]
fn drop_filters_both_hooks_and_passes_the_others() {
    let proxy = Proxy::start("--mode drop");
    let request = out_of_scope_request();
    assert_eq!(proxy.forward_secret(&request), ["control plane"]);

    let validation = request.replace("GeneratePatches", "ValidateTopology");
    let forwarded = proxy.forward("validatetopology/validate", &validation);
    assert_eq!(secret_locations(&forwarded), ["control plane"]);

    for hook in [
        "discovery",
        "discovervariables/discover",
        "beforeclustercreate/any?timeout=5s",
    ] {
        assert_eq!(proxy.forward(hook, &request), request);
    }
    assert!(proxy.stop().contains("dropped an override"));
}

#[test]
fn enforce_fails_on_an_override_out_of_scope() {
    let proxy = Proxy::start("--mode enforce");
    assert_eq!(proxy.forward_secret(&valid_request()), ["control plane"]);

    let expected = "`etcdKey` has the scope `controlPlane`";
    proxy.assert_fails(GENERATE, &out_of_scope_request(), expected);
    assert!(proxy.stop().contains("refused an override"));
}

#[test]
fn a_rejected_cluster_is_logged_once_whatever_its_generated_names() {
    let proxy = Proxy::start("--mode enforce");
    for name in ["a-web-x7k2p", "a-web-q9z4m"] {
        let holder = json!({"kind": "MachineDeployment", "name": name});
        let with_holder = format!(r#""uid": "2", "holderReference": {holder}"#);
        let body = edited(&out_of_scope_request(), r#""uid": "2""#, &with_holder);
        proxy.assert_fails(GENERATE, &body, name);
    }
    assert_eq!(proxy.stop().matches("refused an override").count(), 1);
}

#[test]
fn what_cannot_be_filtered_is_not_forwarded() {
    let valid = valid_request();
    let other_class = edited(&valid, "vault", "other");
    let unknown_place = edited(&valid, "controlPlane", "other");

    for mode in ["--mode drop", "--mode enforce"] {
        let proxy = Proxy::start(mode);
        proxy.assert_fails(GENERATE, MALFORMED_REQUEST, "cannot read the request");
        proxy.assert_fails(GENERATE, &other_class, "class `team/other` is not among");
        proxy.assert_fails(GENERATE, &unknown_place, "cannot tell the place");
        let no_handler = "no patch of class `vault` has this handler";
        proxy.assert_fails("generatepatches/other", &valid, no_handler);

        assert_eq!(proxy.post("%67eneratepatches/generate", &valid).status, 404);
        assert_eq!(proxy.extension.take_requests(), []);
        proxy.stop();
    }
}

#[test]
fn a_request_that_filtering_would_make_too_large_is_not_sent() {
    let proxy = Proxy::start("--mode enforce");
    let mut body: Value = serde_json::from_str(&valid_request()).unwrap();
    body["variables"][0]["value"] = "x".repeat(400_000).into();
    body["items"] = vec![body["items"][0].clone(); 1000].into();
    proxy.assert_fails(GENERATE, &body.to_string(), "too large");
}

#[test]
fn class_files_are_reloaded_and_the_namespace_picks_among_classes_with_one_name() {
    let mut proxy = Proxy::start("--mode drop");
    let class_in_team = |scope: &str| {
        let class = example("vault/class.yaml");
        let class = edited(&class, "vault\n", "vault\n  namespace: team\n");
        edited(&class, "controlPlane\n", &format!("{scope}\n"))
    };

    // A kubelet mounts a ConfigMap as links into a directory, which it swaps on an update.
    let scratch = &proxy.scratch;
    scratch.write("classes/..1/team.yaml", class_in_team("workers"));
    scratch.write("classes/..2/team.yaml", class_in_team("wrokers"));
    scratch.shell("cd classes; ln -s ..1 ..data; ln -s ..data/team.yaml team.yaml");
    proxy.wait_for_log("loaded 2 ClusterClasses");
    assert_eq!(proxy.forward_secret(&valid_request()), ["worker"]);
    let other_namespace = edited(&valid_request(), "team", "other");
    assert_eq!(proxy.forward_secret(&other_namespace), ["control plane"]);

    proxy.scratch.shell("ln -sfn ..2 classes/..data");
    proxy.wait_for_log("`wrokers`");
    proxy.assert_fails(GENERATE, &valid_request(), "team.yaml:8:16");

    let break_classes = "rm classes/team.yaml; echo 'a: [' >> classes/vault.yaml";
    proxy.scratch.shell(break_classes);
    proxy.wait_for_log("loaded 0 ClusterClasses");
    proxy.assert_fails(GENERATE, &valid_request(), "is not among the class files");
}

#[test]
fn equal_copies_of_a_class_are_one_class_and_differing_ones_are_ambiguous() {
    let mut proxy = Proxy::start("--mode drop");
    let class = proxy.scratch.read("classes/vault.yaml");

    proxy.scratch.write("classes/backup/vault.yaml", &class);
    proxy.wait_for_log("loaded 2 ClusterClasses");
    assert_eq!(proxy.forward_secret(&valid_request()), ["control plane"]);
    let without_class = edited(&valid_request(), "topology", "other");
    assert_eq!(proxy.forward_secret(&without_class), ["control plane"]);

    let differing = edited(&class, "etcdKey: controlPlane", "etcdKey: workers");
    proxy.scratch.write("classes/backup/other.yaml", differing);
    proxy.wait_for_log("loaded 3 ClusterClasses");
    proxy.assert_fails(GENERATE, &valid_request(), "several classes");
    proxy.assert_fails(GENERATE, &without_class, "names no class");
}

#[test]
fn tags_may_come_from_the_extension_for_each_of_its_settings() {
    // The extension takes the scope of `etcdKey` from the settings, and fails without one.
    let handler = |request: &Request| {
        if !request.path.ends_with("discovervariables/discover") {
            return Some(SUCCESS.to_owned());
        }
        let body: Value = serde_json::from_str(&request.body).unwrap();
        match body["settings"]["scope"].as_str() {
            Some(scope) => Some(discovery_answer("varscope/scope", scope)),
            None => Some(json!({"status": "Failure"}).to_string()),
        }
    };
    let proxy = Proxy::with_extension("--mode enforce --discover discover", handler);
    let request_with_scope = |scope: &str| {
        let mut request: Value = serde_json::from_str(&valid_request()).unwrap();
        request["settings"] = json!({"scope": scope});
        request.to_string()
    };

    let request = request_with_scope("controlPlane");
    assert_eq!(proxy.forward_secret(&request), ["control plane"]);
    let request = request_with_scope("machineDeployment:gen*");
    assert_eq!(proxy.forward_secret(&request), ["worker"]);

    let request = request_with_scope("everywhere");
    proxy.assert_fails(GENERATE, &request, "gives `etcdKey` a");
    let expected = "answers DiscoverVariables with Failure";
    proxy.assert_fails(GENERATE, &valid_request(), expected);
}

#[test]
fn discovery_says_when_it_finds_no_tag_and_fails_on_a_misspelt_one() {
    let with_annotation = |key: &'static str| {
        let handler = move |_: &Request| Some(discovery_answer(key, "controlPlane"));
        Proxy::with_extension("--discover discover --mode enforce", handler)
    };

    let mut untagged = with_annotation("example.com/owner");
    untagged.post(GENERATE, &valid_request());
    untagged.wait_for_log("have no tags, so nothing is filtered");

    let misspelt = with_annotation("varscope.io/scope");
    misspelt.assert_fails(GENERATE, &valid_request(), "variable `etcdKey`");
}

#[test]
fn a_new_certificate_is_loaded_and_a_broken_one_is_not() {
    let mut proxy = Proxy::start("--mode audit");
    let mut open_connection = proxy.connect();
    assert_eq!(open_connection.get("/healthz").status, 200);

    write_certificates(&proxy.scratch, "next", &["proxy"]);
    proxy.wait_for_log("reloaded the proxy's certificates");
    assert!(Client::connect(&proxy.scratch, &proxy.address, "ca", None).is_err());
    assert_eq!(open_connection.get("/readyz").status, 200);

    proxy.scratch.shell("cp client.key proxy.key");
    proxy.wait_for_log("error: cannot use proxy.key");
    assert!(Client::connect(&proxy.scratch, &proxy.address, "next", None).is_ok());
}

#[test]
fn a_client_certificate_is_needed_for_hooks_only() {
    let proxy = Proxy::start("--mode audit --client-ca ca.crt");
    assert_eq!(proxy.post("discovery", "{}").status, 403);
    assert_eq!(proxy.connect().get("/healthz").status, 200);

    let mut client = Client::connect(&proxy.scratch, &proxy.address, "ca", Some("client")).unwrap();
    let response = client.post(&format!("{HOOKS}/discovery"), "{}");
    assert_eq!(response.body, SUCCESS);
}

#[test]
fn large_and_malformed_requests_are_rejected() {
    const LIMIT: usize = 20 << 20;
    let proxy = Proxy::start("--mode audit");

    for (length, status) in [((LIMIT + 1).to_string(), 413), ("x".to_owned(), 400)] {
        let mut client = proxy.connect();
        let head = format!("POST {HOOKS}/discovery HTTP/1.1\r\nContent-Length: {length}\r\n\r\n");
        client.send_raw(&head).unwrap();
        assert_eq!(client.read_response().unwrap().status, status);
    }
    assert_eq!(proxy.extension.take_requests(), []);

    assert_eq!(proxy.forward("discovery", &" ".repeat(LIMIT)).len(), LIMIT);
}

#[track_caller]
fn assert_closed_by_server(mut socket: TcpStream) {
    assert_eq!(socket.read(&mut [0]).unwrap(), 0);
}

#[test]
fn slow_clients_are_dropped_while_others_are_served() {
    let mut proxy = Proxy::start("--mode audit --client-timeout 2");
    let silent = TcpStream::connect(&proxy.address).unwrap();
    let mut slow = proxy.connect();

    let head = "POST /a HTTP/1.1\r\nContent-Length: 1000\r\n\r\n";
    slow.send_raw(head).unwrap();
    while slow.send_raw("x").is_ok() {
        proxy.forward("discovery", "{}");
        sleep(Duration::from_millis(100));
    }

    assert_closed_by_server(silent);
    proxy.wait_for_log("the client is too slow");
}

#[test]
fn at_the_connection_limit_a_silent_client_is_evicted_and_a_served_one_is_not() {
    let flags = "--classes classes --mode enforce --max-connections 1 --client-timeout 600";
    let stalled = StalledProxy::start(flags);
    let proxy = &stalled.proxy;
    let connect_after_grace_period = || {
        sleep(Duration::from_millis(1100));
        Client::connect(&proxy.scratch, &proxy.address, "ca", None).ok()
    };

    let silent = TcpStream::connect(&proxy.address).unwrap();
    let mut served = (0..20).find_map(|_| connect_after_grace_period()).unwrap();
    assert_closed_by_server(silent);

    served.send_raw("POST /a HTTP/1.1\r\n\r\n").unwrap();
    stalled.arrivals.recv().unwrap();
    assert!(connect_after_grace_period().is_none());

    drop(stalled.hold);
    assert_eq!(served.read_response().unwrap().body, SUCCESS);
}

#[test]
fn a_stop_finishes_the_request_in_progress() {
    let mut stalled = StalledProxy::start("--classes classes --mode enforce");
    let mut idle = stalled.proxy.connect();
    let mut busy = stalled.proxy.connect();
    idle.get("/healthz");
    busy.send_raw("POST /a HTTP/1.1\r\n\r\n").unwrap();
    stalled.arrivals.recv().unwrap();

    stalled.proxy.send_sigterm();
    assert!(idle.read_response().is_err());

    drop(stalled.hold);
    assert_eq!(busy.read_response().unwrap().body, SUCCESS);
    stalled.proxy.wait_for_log("stopped");
    assert!(stalled.proxy.process.wait().unwrap().success());
}

#[test]
fn an_extension_that_hangs_or_breaks_gives_a_gateway_error() {
    let hanging = StalledProxy::start("--classes classes --mode enforce --upstream-timeout 0.2");
    assert_eq!(hanging.proxy.post(GENERATE, &valid_request()).status, 504);

    let broken = Proxy::with_extension("--classes classes --mode audit", |_: &Request| None);
    assert_eq!(broken.post("discovery", "{}").status, 502);
}

#[test]
fn an_extension_that_is_down_during_discovery_gives_a_gateway_error() {
    let flags = "--discover discover --mode enforce";

    let hanging = StalledProxy::start(&format!("{flags} --upstream-timeout 0.2"));
    assert_eq!(hanging.proxy.post(GENERATE, &valid_request()).status, 504);

    for answer in [None, Some("503")] {
        let proxy = Proxy::with_extension(flags, move |_: &Request| answer.map(str::to_owned));
        assert_eq!(proxy.post(GENERATE, &valid_request()).status, 502);
        proxy.assert_metric(r#"upstream_failures_total{reason="error"} 1"#);
        for received in proxy.extension.take_requests() {
            assert!(!received.body.contains(SECRET), "{received:?}");
        }
    }
}

#[test]
fn an_unknown_discovery_handler_is_a_failure_and_no_outage() {
    let not_found = |_: &Request| Some("404".to_owned());
    let proxy = Proxy::with_extension("--discover misspelt --mode drop", not_found);
    proxy.assert_fails(GENERATE, &valid_request(), "HTTP status 404");
}

#[test]
fn one_lost_connection_is_retried() {
    let has_failed = AtomicBool::new(false);
    let fail_once = move |_: &Request| {
        if !has_failed.swap(true, Ordering::SeqCst) {
            return None;
        }
        Some(SUCCESS.to_owned())
    };
    let proxy = Proxy::with_extension("--classes classes --mode audit", fail_once);
    assert_eq!(proxy.forward("discovery", "{}"), "{}");
}

#[test]
fn a_wrong_flag_stops_the_proxy_at_the_start() {
    let scratch = Scratch::new();
    write_certificates(&scratch, "ca", &["proxy"]);
    let valid = "proxy --mode audit --listen 127.0.0.1:0 --classes examples/vault \
                 --tls-cert proxy.crt --tls-key proxy.key \
                 --upstream-ca ca.crt --upstream https://127.0.0.1:1";

    for (from, to, expected) in [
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
        let ran = scratch.run(&edited(valid, from, to));
        assert_eq!(ran.code, 2, "{}", ran.err);
        assert!(ran.err.contains(expected), "{}", ran.err);
    }
}

#[test]
fn the_default_address_is_loopback() {
    let help = Scratch::new().run("proxy --help").out;
    assert!(help.contains("127.0.0.1:9443]"), "{help}");
}
