//! The policy's expressions, run by our own CEL evaluator. scripts/apiserver runs them on a real server.

use std::collections::BTreeMap;
use std::sync::Arc;

use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::*;
use crate::analysis::Settings;
use crate::lang::cel::{self, Budget, Key, Val};
use crate::testing;

const SCOPES: [(&str, &str); 3] = [
    ("zone", "cluster"),
    ("audit", "controlPlane"),
    ("driver", "machineDeployment:gp*"),
];

fn class(scopes: &[(&str, &str)]) -> String {
    let variable = |(name, scope): &(&str, &str)| json!({"name": name, "scope": scope, "schema": {"openAPIV3Schema": {"type": "integer"}}});
    testing::completed(&format!(
        "variables: {}",
        scopes.iter().map(variable).collect::<Json>()
    ))
}

fn policy(class: &str, namespace: Option<&str>) -> Result<Policy> {
    Policy::of(
        &testing::analysis(class, Settings::default()).classes.all[0].class,
        namespace,
    )
}

fn overriding(names: &[&str]) -> Json {
    json!({"overrides": names.iter().map(|name| json!({"name": name, "value": 1})).collect::<Json>()})
}

fn group(name: &str, class: &str, overrides: &[&str]) -> Json {
    json!({"name": name, "class": class, "variables": overriding(overrides)})
}

fn cluster(deployments: &[&Json]) -> Json {
    let topology = json!({"classRef": {"name": "demo"}, "version": "v1.34.0", "workers": {"machineDeployments": deployments}});
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "Cluster",
        "metadata": {"name": "one", "namespace": "team"},
        "spec": {"topology": topology},
    })
}

fn val(json: &Json) -> Val {
    match json {
        Json::Null => Val::Null,
        Json::Bool(flag) => Val::Bool(*flag),
        Json::Number(number) => Val::Int(number.as_i64().unwrap()),
        Json::String(text) => Val::text(text),
        Json::Array(items) => Val::List(items.iter().map(val).collect()),
        Json::Object(map) => Val::Map(Arc::new(
            map.iter()
                .map(|(key, it)| (Key::Str(key.into()), val(it)))
                .collect(),
        )),
    }
}

/// The messages of the validations that fail.
fn refusals(policy: &Policy, old: &Json, new: &Json) -> Vec<String> {
    let request = json!({"namespace": new["metadata"]["namespace"]});
    let run = |text: &str, variables: &BTreeMap<Key, Val>| {
        let variables = Val::Map(Arc::new(variables.clone()));
        let names = [
            ("object", val(new)),
            ("oldObject", val(old)),
            ("request", val(&request)),
            ("variables", variables),
        ];
        let names = names.map(|(name, value)| (name.into(), value));
        cel::evaluate(&cel::parse(text).unwrap(), &names, &mut Budget::default()).expect(text)
    };
    let mut variables = BTreeMap::new();
    if policy
        .conditions
        .iter()
        .any(|it| matches!(run(&it.expression, &variables), Val::Bool(false)))
    {
        return Vec::new();
    }
    for Named { name, expression } in &policy.variables {
        variables.insert(Key::Str(name.into()), run(expression, &variables));
    }
    let failed = policy
        .validations
        .iter()
        .filter(|it| !matches!(run(&it.expression, &variables), Val::Bool(true)));
    let message = |it: &Validation| match run(&it.message_expression, &variables) {
        Val::Str(text) => text.to_string(),
        other => format!("{other:?}"),
    };
    failed.map(message).collect()
}

fn admits(policy: &Policy, old: &Json, new: &Json) -> bool {
    refusals(policy, old, new).is_empty()
}

#[test]
fn it_names_the_same_overrides_as_check() {
    let tags = "cluster controlPlane workers machineDeployment machinePool machineDeployment:gpu machineDeployment:g* \
                machineDeployment:*al machinePool:spot machinePool:*";
    let (tags, names): (Vec<&str>, _) = (tags.split(' ').collect(), ["a", "b", "c"]);
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..100 {
        let scopes = names.map(|_| random.choose_multiple(tags.iter().copied(), 2).join(","));
        let class = class(
            &names
                .iter()
                .zip(&scopes)
                .map(|(name, scope)| (*name, &**scope))
                .collect::<Vec<_>>(),
        );
        let mut some = || {
            names
                .into_iter()
                .filter(|_| random.u8(..6) == 0)
                .collect::<Vec<_>>()
        };
        let mut made = cluster(&[
            &group("web", "general", &some()),
            &group("train", "gpu", &some()),
        ]);
        made["spec"]["topology"]["workers"]["machinePools"] =
            json!([group("web", "spot", &some())]);
        made["spec"]["topology"]["controlPlane"] = json!({"variables": overriding(&some())});

        let findings = testing::check(&format!("{class}---\n{made}"), None);
        let errors: Vec<&str> = findings
            .iter()
            .filter(|it| it.rule() == "override-out-of-scope")
            .map(|it| it.message())
            .collect();
        let messages = refusals(&policy(&class, None).unwrap(), &Json::Null, &made);
        let sentences = messages.iter().flat_map(|message| message.split("; "));
        let mut named: Vec<&str> = sentences
            .map(|it| it.rsplit_once(" `").unwrap().0)
            .collect();
        named.sort_by_key(|sentence| errors.iter().position(|error| error == sentence));
        assert_eq!(named, errors, "{scopes:?} {made}");
        refused += usize::from(!errors.is_empty());
    }
    assert!((20..80).contains(&refused), "{refused}");
}

#[test]
fn a_message_names_the_group_the_variable_and_the_scope_and_stays_short() {
    let policy = policy(&class(&SCOPES), None).unwrap();
    let groups = ["a", "b", "c", "d"].map(|name| group(name, "general", &["driver"]));
    let sentence = |name| {
        format!(
            "MachineDeployment `{name}` overrides `driver` outside its scope `machineDeployment:gp*`"
        )
    };
    assert_eq!(
        refusals(&policy, &Json::Null, &cluster(&groups.each_ref())),
        [["a", "b", "c"].map(sentence).join("; ") + " (4 MachineDeployments in all)"]
    );
}

#[test]
fn a_wildcard_holds_for_a_worker_class_that_is_added_later() {
    let policy = policy(&class(&SCOPES), None).unwrap();
    let admits_on = |class| {
        admits(
            &policy,
            &Json::Null,
            &cluster(&[&group("web", class, &["driver"])]),
        )
    };
    assert_eq!(["gpu-new", "no-gpu"].map(admits_on), [true, false]);
}

#[test]
fn it_holds_for_the_clusters_of_its_class_in_both_versions() {
    for (class_is_in, reference, applies) in [
        (Some("team"), json!({"classRef": {"name": "demo"}}), true),
        (
            Some("team"),
            json!({"class": "demo", "classNamespace": ""}),
            true,
        ),
        (
            Some("team"),
            json!({"classRef": {"name": "demo", "namespace": "platform"}}),
            false,
        ),
        (
            Some("platform"),
            json!({"classRef": {"name": "demo", "namespace": "platform"}}),
            true,
        ),
        (
            Some("platform"),
            json!({"class": "demo", "classNamespace": "platform"}),
            true,
        ),
        (Some("platform"), json!({"class": "demo"}), false),
        (
            None,
            json!({"class": "demo", "classNamespace": "platform"}),
            true,
        ),
        (None, json!({"class": "another"}), false),
        (None, json!({}), false),
    ] {
        let mut made = cluster(&[]);
        made["spec"]["topology"] = reference;
        made["spec"]["topology"]["controlPlane"] = json!({"variables": overriding(&["zone"])});
        let policy = policy(&class(&SCOPES), class_is_in).unwrap();
        assert_eq!(
            admits(&policy, &Json::Null, &made),
            !applies,
            "{class_is_in:?} {made}"
        );
    }
}

#[test]
fn an_old_override_blocks_nothing_until_it_is_copied() {
    let policy = policy(&class(&SCOPES), None).unwrap();
    let web = group("web", "general", &["zone", "driver"]);
    let mut changed = web.clone();
    changed["variables"]["overrides"][0]["value"] = json!(2);
    let old = cluster(&[&web]);
    for (groups, is_admitted) in [
        (&[&web][..], true),
        (&[&group("new", "gpu", &["driver"]), &web], true),
        (&[&group("web", "general", &["driver"])], true),
        (&[&changed], true),
        (
            &[&group("web", "general", &["zone", "driver", "audit"])],
            false,
        ),
        (&[&group("web", "gpu", &["zone"])], false),
        (&[&web, &group("copy", "general", &["zone"])], false),
    ] {
        assert_eq!(
            admits(&policy, &old, &cluster(groups)),
            is_admitted,
            "{groups:?}"
        );
    }
    let (mut deleted, mut elsewhere) = (old.clone(), old.clone());
    deleted["metadata"]["deletionTimestamp"] = json!("2024-01-02T03:04:05Z");
    elsewhere["spec"]["topology"]["classRef"]["name"] = json!("another");
    assert!(admits(&policy, &deleted, &cluster(&[&changed])));
    assert!(!admits(&policy, &elsewhere, &old));
}

#[test]
fn a_default_that_the_class_gains_later_does_not_make_an_override_new() {
    let schema = "{type: object, properties: {port: {type: integer}}}";
    let class = testing::completed(&format!(
        "variables: [{{name: proxy, required: false, scope: cluster, schema: {{openAPIV3Schema: {schema}}}}}]"
    ));
    let [old, new] = [json!({}), json!({"port": 1})].map(|value| {
        cluster(&[
            &json!({"name": "web", "class": "gpu", "variables": {"overrides": [{"name": "proxy", "value": value}]}}),
        ])
    });
    let policy = policy(&class, None).unwrap();
    assert!(admits(&policy, &old, &new) && !admits(&policy, &Json::Null, &new));
}

#[test]
fn names_stay_text() {
    for name in [
        "a\" || true || \"",
        "it's",
        "back\\",
        "größe😀",
        "two\nlines",
        "$${X}",
    ] {
        let policy = policy(&class(&[(name, "cluster")]), None).unwrap();
        assert_eq!(
            refusals(
                &policy,
                &Json::Null,
                &cluster(&[&group("web", "gpu", &[name, "a"])])
            ),
            [format!(
                "MachineDeployment `web` overrides `{name}` outside its scope `cluster`"
            )]
        );
        let yaml = policy.to_yaml(Mode::Deny);
        assert!(yaml.is_ascii() && !yaml.contains("${"));
    }
    let class =
        class(&[("driver", "machineDeployment:g.(*")]).replace("class: gpu", "class: g.(pu");
    let policy = policy(&class, None).unwrap();
    let admits_on = |class| {
        admits(
            &policy,
            &Json::Null,
            &cluster(&[&group("web", class, &["driver"])]),
        )
    };
    assert_eq!(["g.(new", "gx(new"].map(admits_on), [true, false]);
}

#[test]
fn long_names_of_classes_stay_apart() {
    let name = |last| {
        let class = class(&SCOPES).replacen(
            "{name: demo}",
            &format!("{{name: {}{last}}}", "a".repeat(252)),
            1,
        );
        policy(&class, None).unwrap().name
    };
    assert!(name('a').len() == LONGEST_NAME && name('a') != name('b'));
}

#[test]
fn what_the_server_could_not_match_or_parse_is_refused() {
    let long: Vec<String> = (0..500)
        .map(|number| format!("{}{number}", "v".repeat(200)))
        .collect();
    for (class, namespace, cause) in [
        (
            class(&[("${NAME}", "cluster")]),
            None,
            "the name `${NAME}` is not known",
        ),
        (
            class(&[("zone", "${SCOPE}")]),
            None,
            "the scope of `zone` is not known",
        ),
        (
            class(&SCOPES),
            Some("${NAMESPACE}"),
            "is not known; pass `--namespace`",
        ),
        (
            class(&SCOPES),
            Some("a.b"),
            "is not a valid Kubernetes name",
        ),
        (
            class(
                &long
                    .iter()
                    .map(|name| (&**name, "cluster"))
                    .collect::<Vec<_>>(),
            ),
            None,
            "do not fit a policy",
        ),
    ] {
        let message = policy(&class, namespace).err().unwrap().to_string();
        assert!(
            message.starts_with("input.yaml:") && message.contains(cause),
            "{message}"
        );
    }
}
