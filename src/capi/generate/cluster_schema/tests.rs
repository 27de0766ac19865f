use pretty_assertions::assert_eq;

use super::*;
use crate::analysis::Settings;
use crate::testing;

const CLASS: &str = r#"
variables:
- {name: zone, required: true, scope: cluster, schema: {openAPIV3Schema: {type: string, enum: [a, b]}}}
- {name: driver, required: false, scope: "machineDeployment:gpu", schema: {openAPIV3Schema: {type: string, default: r1}}}
- {name: "odd/~(name", required: false, schema: {openAPIV3Schema: {type: integer}}}
patches:
- name: gpu
  definitions:
  - selector: *gpu
    jsonPatches: [{op: add, path: /spec/template/spec/driver, valueFrom: {variable: driver}}]
"#;

fn schema(class: &str, placeholders: Placeholders) -> Json {
    let schema = of(
        &testing::analysis(&testing::completed(class), Settings::default())
            .classes
            .all[0],
        placeholders,
    );
    jsonschema::draft7::meta::validate(&schema).unwrap();
    schema
}

fn cluster(version: &str, mut topology: Json) -> Json {
    let (field, class) = if version == "v1beta1" {
        ("class", json!("demo"))
    } else {
        ("classRef", json!({"name": "demo"}))
    };
    for (field, value) in [(field, class), ("version", json!("v1.34.0"))] {
        topology
            .as_object_mut()
            .unwrap()
            .entry(field)
            .or_insert(value);
    }
    let api_version = format!("{GROUP}/{version}");
    json!({"apiVersion": api_version, "kind": "Cluster", "metadata": {"name": "one"}, "spec": {"topology": topology}})
}

/// The verdict of the schema, which must be that of `check`.
fn verdict(class: &str, placeholders: Placeholders, cluster: &Json) -> bool {
    let is_valid = jsonschema::is_valid(&schema(class, placeholders), cluster);
    let findings = testing::check(
        &format!("{}---\n{cluster}", testing::completed(class)),
        None,
    );
    let errors: Vec<&str> = findings
        .iter()
        .filter(|it| it.is_error())
        .map(|it| it.message())
        .collect();
    assert_eq!(
        is_valid,
        errors.is_empty(),
        "{class}\n{cluster}\n{errors:?}"
    );
    is_valid
}

fn on_worker(list: &str, class: &str, name: &str, value: Json) -> Json {
    let group = json!({"name": "web", "class": class, "variables": {"overrides": [{"name": name, "value": value}]}});
    json!({"variables": [{"name": "zone", "value": "a"}], "workers": {list: [group]}})
}

#[test]
fn each_place_accepts_only_its_own_overrides_in_both_versions() {
    let zone = json!([{"name": "zone", "value": "a"}]);
    for (topology, expected) in [
        (json!({"variables": zone}), true),
        (json!({}), false),
        (
            json!({"variables": [{"name": "driver", "value": "r2"}]}),
            false,
        ),
        (
            json!({"variables": [{"name": "zone", "value": "c"}]}),
            false,
        ),
        (
            json!({"variables": zone, "controlPlane": {"variables": {"overrides": zone}}}),
            false,
        ),
        (
            on_worker("machineDeployments", "gpu", "driver", json!("r2")),
            true,
        ),
        (
            on_worker("machineDeployments", "gpu", "driver", json!(2)),
            false,
        ),
        (
            on_worker("machineDeployments", "gpu", "drivers", json!("r2")),
            false,
        ),
        (
            on_worker("machineDeployments", "gpu", "zone", json!("b")),
            false,
        ),
        (
            on_worker("machineDeployments", "general", "driver", json!("r2")),
            false,
        ),
        (
            on_worker("machineDeployments", "spot", "odd/~(name", json!(1)),
            false,
        ),
        (
            on_worker("machinePools", "spot", "odd/~(name", json!(1)),
            true,
        ),
        (
            on_worker("machinePools", "spot", "odd/~(name", json!("1")),
            false,
        ),
    ] {
        for version in ["v1beta1", "v1beta2"] {
            assert_eq!(
                verdict(
                    CLASS,
                    Placeholders::Text,
                    &cluster(version, topology.clone())
                ),
                expected,
                "{topology}"
            );
        }
    }
}

#[test]
fn a_cluster_must_name_the_class_as_its_version_does() {
    let schema = schema("variables: []", Placeholders::Text);
    let mut mixed = cluster("v1beta1", json!({}));
    assert!(jsonschema::is_valid(&schema, &mixed));
    mixed["apiVersion"] = json!("cluster.x-k8s.io/v1beta2");
    for wrong in [
        mixed,
        cluster("v1beta1", json!({"class": "other"})),
        cluster("v1beta2", json!({"classRef": {"name": "other"}})),
    ] {
        assert!(!jsonschema::is_valid(&schema, &wrong), "{wrong}");
    }
}

#[test]
fn an_override_that_no_patch_reads_is_not_offered() {
    let schema = schema(CLASS, Placeholders::Text);
    let offered = |class: usize| {
        let groups = "/properties/spec/properties/topology/properties/workers/properties/machineDeployments/items";
        let name = "then/properties/variables/properties/overrides/items/properties/name";
        schema
            .pointer(&format!("{groups}/allOf/{class}/{name}"))
            .unwrap()
    };
    assert_eq!(
        offered(0).as_object().unwrap().keys().collect::<Vec<_>>(),
        ["pattern", "type"]
    );
    assert_eq!(offered(1)["examples"], json!(["driver"]));
}

#[test]
fn values_get_the_verdict_of_check() {
    let port =
        "properties: {port: {type: integer, default: 1, enum: [1, 2]}, host: {type: string}}";
    for (keywords, valid, invalid) in [
        ("type: integer, minimum: 1, exclusiveMinimum: true, maximum: 3".to_owned(), json!([2, 3]), json!([1, 4, "2"])),
        (r"type: string, pattern: '^\d\_x$', maxLength: 3".to_owned(), json!(["1_x"]), json!(["a_x", 1])),
        ("type: string, pattern: '(?i)^a$'".to_owned(), json!(["A"]), json!([1])),
        ("type: string, format: duration".to_owned(), json!(["1m"]), json!([1])),
        ("x-kubernetes-int-or-string: true".to_owned(), json!([1, "1%"]), json!([true])),
        (
            format!("type: object, required: [port, host], minProperties: 2, {port}"),
            json!([{"host": "a"}, {"host": "a", "port": null}]),
            json!([{}, {"host": "a", "port": 3}, {"host": "a", "more": 1}, {"host": null}]),
        ),
        (format!("type: object, anyOf: [{{required: [port]}}], {port}"), json!([{}]), json!([[]])),
        (
            "type: object, oneOf: [{required: [a]}, {required: [b]}], properties: {a: {type: string}, b: {type: string}}".to_owned(),
            json!([{"a": ""}]),
            json!([{}, {"a": "", "b": ""}]),
        ),
        ("type: string, not: {pattern: '(?i)a'}".to_owned(), json!(["b"]), json!([1])),
        ("type: object, additionalProperties: {type: boolean}".to_owned(), json!([{"a": true}]), json!([{"a": 1}])),
        ("type: object, x-kubernetes-preserve-unknown-fields: true".to_owned(), json!([{"a": [1]}]), json!([1])),
        ("type: array, maxItems: 1, items: {type: object}".to_owned(), json!([[{}]]), json!([[{}, {}], [{"a": 1}]])),
    ] {
        let class = format!("variables: [{{name: it, required: false, schema: {{openAPIV3Schema: {{{keywords}}}}}}}]");
        for (values, expected) in [(valid, true), (invalid, false)] {
            for value in values.as_array().unwrap() {
                let cluster = cluster("v1beta2", json!({"variables": [{"name": "it", "value": value}]}));
                assert_eq!(verdict(&class, Placeholders::Text, &cluster), expected, "{keywords}: {value}");
            }
        }
    }
}

#[test]
fn placeholders_are_unknown_values_on_request() {
    let template = cluster(
        "v1beta2",
        on_worker("machineDeployments", "gpu", "odd/~(name", json!("${COUNT}")),
    );
    assert!(verdict(CLASS, Placeholders::Accepted, &template));
    assert!(!jsonschema::is_valid(
        &schema(CLASS, Placeholders::Text),
        &template
    ));
    let stray = cluster(
        "v1beta2",
        on_worker("machineDeployments", "gpu", "zone", json!("${ZONE}")),
    );
    assert!(!verdict(CLASS, Placeholders::Accepted, &stray));
}

#[test]
fn a_placeholder_in_the_class_restricts_nothing() {
    let class = "variables: [{name: it, required: false, schema: {openAPIV3Schema: {type: string, enum: ['${A}'], maxLength: '${B}'}}}]";
    assert!(verdict(
        class,
        Placeholders::Text,
        &cluster(
            "v1beta2",
            json!({"variables": [{"name": "it", "value": "x"}]})
        )
    ));
}

#[test]
fn a_variable_of_an_extension_is_accepted_and_known_scopes_still_hold() {
    let class = format!(
        "{CLASS}- {{name: more, external: {{generatePatchesExtension: a.b, discoverVariablesExtension: c.b}}}}"
    );
    let on_gpu = |name| {
        cluster(
            "v1beta2",
            on_worker("machineDeployments", "gpu", name, json!("a")),
        )
    };
    assert_eq!(
        ["unseen", "zone"].map(|name| verdict(&class, Placeholders::Text, &on_gpu(name))),
        [true, false]
    );
}
