//! The library, as an operator or a webhook uses it.

use serde_json::{Value, json};
use varscope::{ClassSet, ClusterClass, Diagnostic, Options, OutOfScope, Place, Tag, Verdict};

use crate::support::{edited, example};

// The tests call its `answer`, and its `main` runs as a documentation test.
#[allow(dead_code)]
#[path = "../../examples/admission_webhook.rs"]
mod admission_webhook;

fn object(yaml: &str) -> Value {
    serde_yaml::from_str(yaml).unwrap()
}

/// Reads a class and its templates as live objects.
fn live_class(yaml: &str) -> ClusterClass {
    let objects: Vec<Value> = yaml.split("\n---\n").map(object).collect();
    ClusterClass::from_objects(&objects).unwrap()
}

/// The example class. `site` has the scope `cluster`, and only `gpu` workers read `gpuDriver`.
fn shop() -> ClusterClass {
    live_class(&example("shop/class.yaml"))
}

fn has_error(findings: &[Diagnostic]) -> bool {
    findings.iter().any(Diagnostic::is_error)
}

#[test]
fn variables_places_and_reads_are_typed() {
    let class = shop();
    let gpu = Place::MachineDeployment("gpu".into());
    assert!(class.places().contains(&gpu));

    let [site, _, driver] = &class.variables()[..] else {
        panic!("the class has three variables");
    };
    assert_eq!(site.declared, Some(vec![Tag::Cluster]));
    assert_eq!(driver.name, "gpuDriver");
    assert_eq!(driver.declared, None);
    let gpu_tag = Tag::MachineDeployment(Some("gpu".into()));
    assert_eq!(driver.inferred, Some(vec![gpu_tag]));
    assert_eq!(driver.overridable_on.len(), 3);
    assert_eq!(json!(driver)["readOn"], json!(["machineDeployment:gpu"]));

    let mut reads = class.reads().into_iter();
    let read = reads.find(|read| read.variable == "gpuDriver").unwrap();
    assert!(read.is_certain);
    assert_eq!(read.places, driver.read_on);
    assert_eq!(read.places, [gpu]);
}

#[test]
fn a_finding_names_its_field_and_keeps_its_fingerprint_when_lines_move() {
    let class = shop();
    let cluster = example("shop/store-2.yaml");

    let finding = &class.check_object(&object(&cluster))[0];
    assert_eq!(
        finding.field_path(),
        Some("spec.topology.workers.machineDeployments[web].variables.overrides[site].name")
    );
    assert_eq!(json!(finding)["labels"][0]["file"], "ClusterClass/shop");

    let moved = &class.check_cluster("other.yaml", &format!("\n\n{cluster}"))[0];
    assert_eq!(moved.fingerprint(), finding.fingerprint());
}

#[test]
fn the_desired_state_has_the_values_and_the_templates() {
    let cluster = object(&example("shop/store-1.yaml"));
    let state = shop().reconcile(&cluster).unwrap();

    assert_eq!(state.verdict, Verdict::Reconciles);
    assert!(state.is_fully_checked);
    assert_eq!(state.variables["site"], "oslo");
    assert_eq!(state.templates[0].target, "infrastructureCluster");
    assert!(state.templates[0].object.to_string().contains("oslo"));
}

#[test]
fn a_live_object_has_no_placeholders() {
    let class = shop();
    let text = example("shop/store-1.yaml");
    let text = edited(&text, "value: oslo", "value: '${SITE}'");
    assert_eq!(class.check_cluster("store.yaml", &text), []);

    let cluster = object(&text);
    assert_eq!(class.check_object(&cluster)[0].rule(), "value-invalid");
    assert_eq!(class.reconcile(&cluster).unwrap().verdict, Verdict::Refused);
}

#[test]
fn anything_but_a_cluster_of_the_class_is_an_error() {
    let class = shop();
    let cluster = example("shop/store-1.yaml");
    let classes = ClassSet::new([class.clone()]);
    let without_kind = object(&edited(&cluster, "kind: Cluster\n", ""));
    let of_other_class = object(&edited(&cluster, "name: shop", "name: kiosk"));
    let whole_review = json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {"object": object(&cluster)},
    });

    for input in [without_kind, of_other_class, whole_review, Value::Null] {
        let text = input.to_string();
        assert!(has_error(&class.check_object(&input)), "{text}");
        assert!(has_error(&class.check_cluster("a.json", &text)), "{text}");
        assert!(has_error(&class.check_overrides(&input)), "{text}");
        assert!(
            has_error(&class.check_update(&Value::Null, &input)),
            "{text}"
        );
        assert!(has_error(&classes.check_overrides(&input)), "{text}");
        assert!(class.reconcile(&input).is_err(), "{text}");
    }
}

/// A MachineDeployment that overrides some variables.
fn worker(name: &str, class: &str, variables: &[&str]) -> Value {
    let overrides: Vec<Value> = variables
        .iter()
        .map(|name| json!({"name": name, "value": "porto"}))
        .collect();
    json!({"name": name, "class": class, "variables": {"overrides": overrides}})
}

/// A Cluster of the class `shop` in the namespace `team`.
fn cluster_with(workers: &[Value]) -> Value {
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "Cluster",
        "metadata": {"name": "store", "namespace": "team", "finalizers": ["cluster.x-k8s.io"]},
        "spec": {"topology": {
            "classRef": {"name": "shop"},
            "version": "v1.34.0",
            "variables": [{"name": "site", "value": "oslo"}],
            "workers": {"machineDeployments": workers},
        }},
    })
}

/// A Cluster whose MachineDeployment `web` overrides `site` outside its scope.
fn violating_cluster() -> Value {
    cluster_with(&[worker("web", "general", &["site"])])
}

fn changed(object: &Value, pointer: &str, value: Value) -> Value {
    let mut object = object.clone();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    object.pointer_mut(parent).unwrap()[key] = value;
    object
}

fn rules(findings: &[Diagnostic]) -> Vec<&str> {
    findings.iter().map(Diagnostic::rule).collect()
}

#[test]
fn the_override_check_reports_what_the_full_check_says_of_overrides() {
    let class = shop();
    let cluster = object(&example("shop/store-2.yaml"));

    let findings = class.check_overrides(&cluster);
    assert_eq!(rules(&findings)[0], "override-out-of-scope");
    for (finding, full) in findings.iter().zip(class.check_object(&cluster)) {
        assert_eq!(finding.message(), full.message());
        assert_eq!(finding.field_path(), full.field_path());
    }
}

#[test]
fn the_override_check_accepts_any_text_as_a_value() {
    let class = shop();
    for text in [
        "${SITE}",
        "{{ .Values.site }}",
        "{{- if .a }}\n---\nkind: List\n{{- end }}\n",
        "#@ load()\n# varscope: ignore\n\u{0}\u{85}\t ",
    ] {
        let pointer = "/spec/topology/variables/0/value";
        let valid = changed(&cluster_with(&[]), pointer, json!(text));
        assert_eq!(class.check_overrides(&valid), [], "{text:?}");

        let violating = changed(&violating_cluster(), pointer, json!(text));
        let findings = class.check_overrides(&violating);
        assert_eq!(rules(&findings), ["override-out-of-scope"], "{text:?}");
    }
}

#[test]
fn the_override_check_follows_rule_switches_but_never_trusts_an_invalid_tag() {
    let text = example("shop/class.yaml");
    let off = |id| Options::default().rule(id, false).unwrap();

    let lenient = ClusterClass::parse_with("a", &text, &off("override-out-of-scope")).unwrap();
    assert!(!has_error(&lenient.check_overrides(&violating_cluster())));

    let misspelt = edited(&text, "scope: cluster", "scope: clutser");
    let class = ClusterClass::parse_with("a", &misspelt, &off("scope-invalid")).unwrap();
    let findings = class.check_overrides(&cluster_with(&[]));
    assert_eq!(rules(&findings), ["scope-invalid"]);
}

#[test]
fn a_worker_class_that_the_class_lacks_is_judged_by_the_scope_patterns() {
    let text = example("shop/class.yaml");
    let class = live_class(&edited(
        &text,
        "scope: cluster",
        "scope: machineDeployment:gp*",
    ));
    let is_denied = |worker_class| {
        let cluster = cluster_with(&[worker("new", worker_class, &["site", "gpuDriver"])]);
        has_error(&class.check_overrides(&cluster))
    };

    assert!(!is_denied("gpu-large"));
    assert!(is_denied("storage"));
}

#[test]
fn an_update_may_keep_change_or_remove_an_old_override() {
    let class = shop();
    let old = violating_cluster();
    let value = "/spec/topology/workers/machineDeployments/0/variables/overrides/0/value";
    let as_v1beta1 = {
        let cluster = changed(&old, "/apiVersion", json!("cluster.x-k8s.io/v1beta1"));
        let cluster = changed(&cluster, "/spec/topology/classRef", Value::Null);
        changed(&cluster, "/spec/topology/class", json!("shop"))
    };

    for new in [
        changed(&old, "/spec/topology/version", json!("v1.35.0")),
        changed(&old, value, json!("oslo")),
        cluster_with(&[worker("web", "general", &[])]),
        cluster_with(&[
            worker("db", "gpu", &[]),
            worker("web", "general", &["site"]),
        ]),
        as_v1beta1,
    ] {
        assert_eq!(class.check_update(&old, &new), [], "{new}");
    }
}

#[test]
fn an_update_may_not_bring_an_override_to_another_group_worker_class_or_class() {
    let class = shop();
    let old = violating_cluster();
    let web = worker("web", "general", &["site"]);
    let site = json!({"variables": {"overrides": [{"name": "site", "value": "porto"}]}});
    let with_other_class = changed(&old, "/spec/topology/classRef/name", json!("kiosk"));

    for (old, new) in [
        (&cluster_with(&[]), violating_cluster()),
        (
            &old,
            cluster_with(&[web, worker("db", "general", &["site"])]),
        ),
        (&old, cluster_with(&[worker("web", "gpu", &["site"])])),
        (&old, changed(&old, "/spec/topology/controlPlane", site)),
        (&with_other_class, violating_cluster()),
    ] {
        let findings = class.check_update(old, &new);
        assert_eq!(rules(&findings), ["override-out-of-scope"], "{new}");
    }
}

/// The class `shop` in a namespace, with a scope for `site`.
fn shop_in(namespace: &str, scope: &str) -> ClusterClass {
    let text = example("shop/class.yaml");
    let text = edited(
        &text,
        "shop\n",
        &format!("shop\n  namespace: {namespace}\n"),
    );
    live_class(&edited(&text, "scope: cluster", &format!("scope: {scope}")))
}

#[test]
fn a_set_resolves_the_class_by_name_and_namespace() {
    let strict = shop_in("team", "cluster");
    let classes = ClassSet::new([strict.clone(), strict, shop_in("shared", "workers")]);
    let scope_of_site = |cluster: &Value| {
        let class = classes.class_for(cluster).unwrap().unwrap();
        json!(class.variables()[0].declared)
    };

    let cluster = violating_cluster();
    assert_eq!(scope_of_site(&cluster), json!(["cluster"]));
    assert!(has_error(&classes.check_overrides(&cluster)));

    let shared = changed(
        &cluster,
        "/spec/topology/classRef/namespace",
        json!("shared"),
    );
    assert_eq!(scope_of_site(&shared), json!(["workers"]));
    assert!(!has_error(&classes.check_overrides(&shared)));
    // Moving to the class of the same name in another namespace makes the override new.
    assert!(has_error(&classes.check_update(&shared, &cluster)));

    let v1beta1 = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta1",
        "kind": "Cluster",
        "metadata": {"namespace": "team"},
        "spec": {"topology": {"class": "shop", "classNamespace": "shared"}},
    });
    assert_eq!(scope_of_site(&v1beta1), json!(["workers"]));
}

#[test]
fn a_set_fails_on_a_missing_or_ambiguous_class_and_skips_a_cluster_without_one() {
    let classes = ClassSet::new([shop_in("team", "cluster"), shop_in("team", "workers")]);
    let cluster = cluster_with(&[]);
    let error = |cluster: &Value| classes.class_for(cluster).unwrap_err().to_string();

    assert!(error(&cluster).contains("several classes"));
    let elsewhere = changed(&cluster, "/metadata/namespace", json!("other"));
    assert!(error(&elsewhere).contains("`other/shop`"));

    let without_topology = changed(&cluster, "/spec", json!({}));
    assert!(classes.class_for(&without_topology).unwrap().is_none());
    assert_eq!(classes.check_overrides(&without_topology), []);
}

/// Sends a review to the example webhook, and returns its `response`.
fn review(classes: &ClassSet, operation: &str, old: &Value, new: &Value) -> Value {
    let request = json!({"uid": "7", "operation": operation, "oldObject": old, "object": new});
    let reply = admission_webhook::answer(classes, &json!({"request": request}));
    assert_eq!(reply["response"]["uid"], "7");
    reply["response"].clone()
}

#[test]
fn the_webhook_denies_creating_a_cluster_with_an_override_out_of_scope() {
    let classes = ClassSet::new([shop()]);
    let create = |cluster: &Value| review(&classes, "CREATE", &Value::Null, cluster);

    let denied = create(&violating_cluster());
    assert_eq!(denied["allowed"], false);
    assert_eq!(
        denied["status"]["details"]["causes"][0]["field"],
        "spec.topology.workers.machineDeployments[web].variables.overrides[site].name"
    );

    // No patch reads `gpuDriver` on this worker class, which is only a warning.
    let warned = create(&cluster_with(&[worker("web", "general", &["gpuDriver"])]));
    assert_eq!(warned["allowed"], true);
    assert!(warned["warnings"].to_string().contains("gpuDriver"));
}

#[test]
fn the_webhook_denies_only_an_update_that_adds_an_override_out_of_scope() {
    let classes = ClassSet::new([shop()]);
    let old = violating_cluster();
    let upgraded = changed(&old, "/spec/topology/version", json!("v1.35.0"));

    assert_eq!(review(&classes, "UPDATE", &old, &upgraded)["allowed"], true);
    let clean = cluster_with(&[]);
    assert_eq!(review(&classes, "UPDATE", &clean, &old)["allowed"], false);
}

#[test]
fn the_webhook_never_blocks_a_deletion_even_if_the_class_is_gone() {
    let cluster = violating_cluster();
    let timestamp = json!("2026-01-01T00:00:00Z");
    let deleting = changed(&cluster, "/metadata/deletionTimestamp", timestamp);
    let finalized = changed(&deleting, "/metadata/finalizers", json!([]));
    let edited_while_deleting = cluster_with(&[worker("db", "general", &["site"])]);

    for classes in [ClassSet::new([shop()]), ClassSet::new([])] {
        for (operation, old, new) in [
            ("DELETE", &cluster, &Value::Null),
            ("UPDATE", &deleting, &finalized),
            ("UPDATE", &deleting, &edited_while_deleting),
        ] {
            assert_eq!(review(&classes, operation, old, new)["allowed"], true);
        }
    }
}

#[test]
fn the_graph_links_variables_to_patches_and_patches_to_places() {
    let graph = shop().graph();
    assert_eq!(graph.variables.len(), 3);
    assert_eq!(graph.places.len(), 4);

    let machines = [
        "controlPlane",
        "machineDeployment:general",
        "machineDeployment:gpu",
    ];
    let expected = json!([
        {"name": "site", "isExternal": false, "places": ["infrastructureCluster"]},
        {"name": "machines", "isExternal": false, "places": machines},
        {"name": "gpu", "isExternal": false, "places": ["machineDeployment:gpu"]},
    ]);
    assert_eq!(json!(graph.patches), expected);

    let reads_of_site = graph.reads.iter().filter(|read| read.variable == "site");
    let readers: Vec<&str> = reads_of_site.map(|read| &*read.patch).collect();
    assert_eq!(readers, ["site", "machines"]);

    let graph = live_class(&example("vault/class.yaml")).graph();
    assert!(graph.patches[0].is_external);
    assert_eq!(graph.patches[0].places, graph.places);
}

#[test]
fn a_saved_answer_gives_the_tags_that_filtering_drops_overrides_by() {
    let class_text = example("patcher/class.yaml");
    let request = json!({"items": [{
        "holderReference": {"kind": "MachineDeployment", "name": "lab-web"},
        "variables": [
            {"name": "etcdKey", "value": "s3cr3t"},
            {"name": "builtin", "value": {"machineDeployment": {"class": "gpu"}}},
        ],
    }]});
    let filter = |options: &Options| {
        let class = ClusterClass::parse_with("class.yaml", &class_text, options).unwrap();
        let filtered = class.filter("nodes", &request.to_string(), OutOfScope::Drop);
        filtered.unwrap()
    };

    let unfiltered = filter(&Options::default());
    assert_eq!(unfiltered.unknown_variables, ["etcdKey"]);
    assert_eq!(unfiltered.dropped_overrides, []);

    let metadata = json!({"annotations": {"varscope/scope": "controlPlane"}});
    let schema = json!({"openAPIV3Schema": {"type": "string", "x-metadata": metadata}});
    let answer = json!({"variables": [{"name": "etcdKey", "schema": schema}]}).to_string();
    let options = Options::default().discovered_variables("discover.nodes", &answer);
    let filtered = filter(&options.unwrap());

    assert!(filtered.unknown_variables.is_empty());
    assert!(!json!(filtered).to_string().contains("s3cr3t"));
    let [dropped] = &filtered.dropped_overrides[..] else {
        panic!("one override is out of scope");
    };
    assert_eq!(dropped.variable, "etcdKey");
    assert_eq!(dropped.scope, [Tag::ControlPlane]);
    assert_eq!(dropped.place, Place::MachineDeployment("gpu".into()));
    assert_eq!(dropped.holder_name.as_deref(), Some("lab-web"));
}

#[test]
fn a_saved_answer_without_variables_is_an_error() {
    let answer = r#"{"status": "Failure"}"#;
    let result = Options::default().discovered_variables("discover.nodes", answer);
    assert!(result.unwrap_err().to_string().contains("`discover.nodes`"));
}
