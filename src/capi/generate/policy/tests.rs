//! Runs generated policies with the crate's own CEL evaluator.
//!
//! `scripts/apiserver` runs them on a real API server.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::error::PolicyError;
use super::scoped_class::MAX_NAME_BYTES;
use super::{Mode, Policy, generate};
use crate::analysis::Settings;
use crate::lang::cel::{self, Budget, CelValue, MapKey};
use crate::testing;

const SCOPES: [(&str, &str); 3] = [
    ("zone", "cluster"),
    ("audit", "controlPlane"),
    ("driver", "machineDeployment:gp*"),
];

/// Returns the YAML of a class with one integer variable for each pair of name and scope.
fn class_with(scopes: &[(&str, &str)]) -> String {
    let schema = json!({"openAPIV3Schema": {"type": "integer"}});
    let variables: Json = scopes
        .iter()
        .map(|(name, scope)| json!({"name": name, "scope": scope, "schema": schema}))
        .collect();
    testing::completed(&format!("variables: {variables}"))
}

fn try_policy(class: &str, namespace: Option<&str>) -> Result<Policy, PolicyError> {
    let analysis = testing::analysis(class, Settings::default());
    generate(&analysis.classes.all[0].class, namespace)
}

fn policy_for(class: &str) -> Policy {
    try_policy(class, None).unwrap()
}

fn overriding(names: &[&str]) -> Json {
    let overrides: Json = names
        .iter()
        .map(|name| json!({"name": name, "value": 1}))
        .collect();
    json!({"overrides": overrides})
}

fn group(name: &str, class: &str, overrides: &[&str]) -> Json {
    json!({"name": name, "class": class, "variables": overriding(overrides)})
}

fn cluster(deployments: &[&Json]) -> Json {
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "Cluster",
        "metadata": {"name": "one", "namespace": "team"},
        "spec": {"topology": {
            "classRef": {"name": "demo"},
            "version": "v1.34.0",
            "workers": {"machineDeployments": deployments},
        }},
    })
}

fn to_cel(json: &Json) -> CelValue {
    match json {
        Json::Null => CelValue::Null,
        Json::Bool(flag) => CelValue::Bool(*flag),
        Json::Number(number) => CelValue::Int(number.as_i64().unwrap()),
        Json::String(text) => CelValue::text(text),
        Json::Array(items) => CelValue::List(items.iter().map(to_cel).collect()),
        Json::Object(map) => {
            let entries = map
                .iter()
                .map(|(key, value)| (MapKey::Str(key.into()), to_cel(value)));
            CelValue::Map(Arc::new(entries.collect()))
        }
    }
}

/// Evaluates a policy as the API server does, and returns the messages of the failed validations.
fn rejections(policy: &Policy, old: &Json, new: &Json) -> Vec<String> {
    let request = json!({"namespace": new["metadata"]["namespace"]});
    let evaluate = |expression: &str, variables: &BTreeMap<MapKey, CelValue>| {
        let bindings = [
            ("object".into(), to_cel(new)),
            ("oldObject".into(), to_cel(old)),
            ("request".into(), to_cel(&request)),
            (
                "variables".into(),
                CelValue::Map(Arc::new(variables.clone())),
            ),
        ];
        let parsed = cel::parse(expression).unwrap();
        cel::evaluate(&parsed, &bindings, &mut Budget::default()).expect(expression)
    };

    let mut variables = BTreeMap::new();
    for condition in &policy.match_conditions {
        if matches!(
            evaluate(&condition.expression, &variables),
            CelValue::Bool(false)
        ) {
            return Vec::new();
        }
    }
    for variable in &policy.variables {
        let value = evaluate(&variable.expression, &variables);
        variables.insert(MapKey::Str(variable.name.as_str().into()), value);
    }

    let mut messages = Vec::new();
    for validation in &policy.validations {
        if matches!(
            evaluate(&validation.expression, &variables),
            CelValue::Bool(true)
        ) {
            continue;
        }
        messages.push(match evaluate(&validation.message_expression, &variables) {
            CelValue::Str(text) => text.to_string(),
            other => format!("{other:?}"),
        });
    }
    messages
}

fn admits_update(policy: &Policy, old: &Json, new: &Json) -> bool {
    rejections(policy, old, new).is_empty()
}

fn admits_creation(policy: &Policy, cluster: &Json) -> bool {
    admits_update(policy, &Json::Null, cluster)
}

fn admits_driver_on(policy: &Policy, worker_class: &str) -> bool {
    admits_creation(
        policy,
        &cluster(&[&group("web", worker_class, &["driver"])]),
    )
}

const RANDOM_VARIABLES: [&str; 3] = ["a", "b", "c"];

fn random_class(random: &mut Rng) -> String {
    const TAGS: [&str; 10] = [
        "cluster",
        "controlPlane",
        "workers",
        "machineDeployment",
        "machinePool",
        "machineDeployment:gpu",
        "machineDeployment:g*",
        "machineDeployment:*al",
        "machinePool:spot",
        "machinePool:*",
    ];
    let scopes = RANDOM_VARIABLES.map(|_| random.choose_multiple(TAGS, 2).join(","));
    let variables: Vec<(&str, &str)> = RANDOM_VARIABLES
        .into_iter()
        .zip(scopes.iter().map(String::as_str))
        .collect();
    class_with(&variables)
}

fn random_overrides(random: &mut Rng) -> Vec<&'static str> {
    let mut names = RANDOM_VARIABLES.to_vec();
    names.retain(|_| random.u8(..6) == 0);
    names
}

fn random_cluster(random: &mut Rng) -> Json {
    let mut cluster = cluster(&[
        &group("web", "general", &random_overrides(random)),
        &group("train", "gpu", &random_overrides(random)),
    ]);
    let topology = &mut cluster["spec"]["topology"];
    topology["workers"]["machinePools"] = json!([group("web", "spot", &random_overrides(random))]);
    topology["controlPlane"] = json!({"variables": overriding(&random_overrides(random))});
    cluster
}

#[test]
fn the_policy_reports_the_same_overrides_as_check() {
    let mut random = Rng::with_seed(1);
    let mut rejected_clusters = 0;
    for _ in 0..100 {
        let class = random_class(&mut random);
        let cluster = random_cluster(&mut random);

        let findings = testing::check(&format!("{class}---\n{cluster}"), None);
        let mut from_check: Vec<&str> = findings
            .iter()
            .filter(|finding| finding.rule() == "override-out-of-scope")
            .map(|finding| finding.message())
            .collect();

        // A sentence from the policy is the message of `check` followed by the scope.
        let messages = rejections(&policy_for(&class), &Json::Null, &cluster);
        let mut from_policy: Vec<&str> = messages
            .iter()
            .flat_map(|message| message.split("; "))
            .map(|sentence| sentence.rsplit_once(" `").unwrap().0)
            .collect();

        from_check.sort_unstable();
        from_policy.sort_unstable();
        assert_eq!(from_policy, from_check, "{class}\n{cluster}");
        if !from_check.is_empty() {
            rejected_clusters += 1;
        }
    }
    assert!((20..80).contains(&rejected_clusters), "{rejected_clusters}");
}

#[test]
fn a_message_names_the_group_the_variable_and_the_scope_and_stays_short() {
    let policy = policy_for(&class_with(&SCOPES));
    let groups = ["a", "b", "c", "d"].map(|name| group(name, "general", &["driver"]));

    let sentences = ["a", "b", "c"].map(|name| {
        format!(
            "MachineDeployment `{name}` overrides `driver` outside its scope \
             `machineDeployment:gp*`"
        )
    });
    assert_eq!(
        rejections(&policy, &Json::Null, &cluster(&groups.each_ref())),
        [sentences.join("; ") + " (4 MachineDeployments in all)"]
    );
}

#[test]
fn a_wildcard_covers_a_worker_class_that_is_added_later() {
    let policy = policy_for(&class_with(&SCOPES));
    assert!(admits_driver_on(&policy, "gpu-new"));
    assert!(!admits_driver_on(&policy, "no-gpu"));
}

#[test]
fn the_policy_applies_to_the_clusters_of_its_class_in_both_versions() {
    // The Cluster is in the namespace `team`, and has an override that is outside its scope.
    let applies = |class_namespace: Option<&str>, class_reference: Json| {
        let policy = try_policy(&class_with(&SCOPES), class_namespace).unwrap();
        let mut cluster = cluster(&[]);
        cluster["spec"]["topology"] = class_reference;
        cluster["spec"]["topology"]["controlPlane"] = json!({"variables": overriding(&["zone"])});
        !admits_creation(&policy, &cluster)
    };
    let v1beta1_in = |namespace: &str| json!({"class": "demo", "classNamespace": namespace});
    let v1beta2_in =
        |namespace: &str| json!({"classRef": {"name": "demo", "namespace": namespace}});

    assert!(applies(Some("team"), json!({"classRef": {"name": "demo"}})));
    assert!(applies(Some("team"), v1beta1_in("")));
    assert!(!applies(Some("team"), v1beta2_in("platform")));

    assert!(applies(Some("platform"), v1beta2_in("platform")));
    assert!(applies(Some("platform"), v1beta1_in("platform")));
    assert!(!applies(Some("platform"), json!({"class": "demo"})));

    assert!(applies(None, v1beta1_in("platform")));
    assert!(!applies(None, json!({"class": "another"})));
    assert!(!applies(None, json!({})));
}

#[test]
fn an_old_override_blocks_nothing_until_it_is_copied() {
    let policy = policy_for(&class_with(&SCOPES));
    let web = group("web", "general", &["zone", "driver"]);
    let mut web_with_new_value = web.clone();
    web_with_new_value["variables"]["overrides"][0]["value"] = json!(2);
    let old = cluster(&[&web]);
    let admits = |groups: &[&Json]| admits_update(&policy, &old, &cluster(groups));

    assert!(admits(&[&web]));
    assert!(admits(&[&group("new", "gpu", &["driver"]), &web]));
    assert!(admits(&[&group("web", "general", &["driver"])]));
    assert!(admits(&[&web_with_new_value]));

    assert!(!admits(&[&group(
        "web",
        "general",
        &["zone", "driver", "audit"]
    )]));
    assert!(!admits(&[&group("web", "gpu", &["zone"])]));
    assert!(!admits(&[&web, &group("copy", "general", &["zone"])]));

    let mut being_deleted = old.clone();
    being_deleted["metadata"]["deletionTimestamp"] = json!("2024-01-02T03:04:05Z");
    assert!(admits_update(
        &policy,
        &being_deleted,
        &cluster(&[&web_with_new_value])
    ));

    let mut with_other_class = old.clone();
    with_other_class["spec"]["topology"]["classRef"]["name"] = json!("another");
    assert!(!admits_update(&policy, &with_other_class, &old));
}

#[test]
fn a_default_that_the_class_gains_later_does_not_make_an_override_new() {
    let policy = policy_for(&testing::completed(
        "variables: [{name: proxy, required: false, scope: cluster, \
         schema: {openAPIV3Schema: {type: object, properties: {port: {type: integer}}}}}]",
    ));
    let cluster_with_proxy = |value: Json| {
        let variables = json!({"overrides": [{"name": "proxy", "value": value}]});
        cluster(&[&json!({"name": "web", "class": "gpu", "variables": variables})])
    };
    let old = cluster_with_proxy(json!({}));
    let new = cluster_with_proxy(json!({"port": 1}));

    assert!(admits_update(&policy, &old, &new));
    assert!(!admits_creation(&policy, &new));
}

#[test]
fn variable_names_are_escaped() {
    let names = [
        "a\" || true || \"",
        "it's",
        "back\\",
        "größe😀",
        "two\nlines",
        "$${X}",
    ];
    for name in names {
        let policy = policy_for(&class_with(&[(name, "cluster")]));
        let cluster = cluster(&[&group("web", "gpu", &[name, "a"])]);

        let expected =
            format!("MachineDeployment `web` overrides `{name}` outside its scope `cluster`");
        assert_eq!(rejections(&policy, &Json::Null, &cluster), [expected]);

        let yaml = policy.to_yaml(Mode::Deny);
        assert!(yaml.is_ascii());
        assert!(!yaml.contains("${"));
    }
}

#[test]
fn wildcards_are_escaped() {
    let class = class_with(&[("driver", "machineDeployment:g.(*")]);
    let policy = policy_for(&class.replace("class: gpu", "class: g.(pu"));
    assert!(admits_driver_on(&policy, "g.(new"));
    assert!(!admits_driver_on(&policy, "gx(new"));
}

#[test]
fn long_class_names_give_distinct_policy_names() {
    let policy_name = |last_letter: char| {
        let metadata = format!("{{name: {}{last_letter}}}", "a".repeat(252));
        policy_for(&class_with(&SCOPES).replacen("{name: demo}", &metadata, 1)).name
    };
    assert_eq!(policy_name('a').len(), MAX_NAME_BYTES);
    assert_ne!(policy_name('a'), policy_name('b'));
}

fn error_for(scopes: &[(&str, &str)], namespace: Option<&str>) -> PolicyError {
    let error = try_policy(&class_with(scopes), namespace).err().unwrap();
    assert!(error.to_string().starts_with("input.yaml:"), "{error}");
    error
}

#[test]
fn names_that_the_server_could_not_match_are_errors() {
    assert!(matches!(
        error_for(&[("${NAME}", "cluster")], None),
        PolicyError::PlaceholderInVariableName { name, .. } if name == "${NAME}"
    ));
    assert!(matches!(
        error_for(&[("zone", "${SCOPE}")], None),
        PolicyError::PlaceholderInScope { variable, .. } if variable == "zone"
    ));
    assert!(matches!(
        error_for(&SCOPES, Some("${NAMESPACE}")),
        PolicyError::PlaceholderInNamespace { .. }
    ));
    assert!(matches!(
        error_for(&SCOPES, Some("a.b")),
        PolicyError::InvalidNamespace { .. }
    ));
}

#[test]
fn a_table_that_the_server_could_not_parse_is_an_error() {
    let names: Vec<String> = (0..500)
        .map(|number| format!("{}{number}", "v".repeat(200)))
        .collect();
    let scopes: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), "cluster"))
        .collect();

    assert!(matches!(
        error_for(&scopes, None),
        PolicyError::TableTooLarge { .. }
    ));
}
