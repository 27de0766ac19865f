//! Validates Clusters against generated schemas, and compares each result with that of `check`.

use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::generate;
use crate::analysis::Settings;
use crate::capi::model::API_GROUP;
use crate::schema::Placeholders;
use crate::testing;

const CLASS: &str = r#"
variables:
- name: zone
  required: true
  scope: cluster
  schema: {openAPIV3Schema: {type: string, enum: [a, b]}}
- name: driver
  required: false
  scope: "machineDeployment:gpu"
  schema: {openAPIV3Schema: {type: string, default: r1}}
- {name: "odd/~(name", required: false, schema: {openAPIV3Schema: {type: integer}}}
patches:
- name: gpu
  definitions:
  - selector: *gpu
    jsonPatches: [{op: add, path: /spec/template/spec/driver, valueFrom: {variable: driver}}]
"#;

fn schema_for(class: &str, placeholders: Placeholders) -> Json {
    let analysis = testing::analysis(&testing::completed(class), Settings::default());
    let schema = generate(&analysis.classes.all[0], placeholders);
    jsonschema::draft7::meta::validate(&schema).unwrap();
    schema
}

/// Returns a Cluster with this topology. A missing class or Kubernetes version is filled in.
fn cluster(api_version: &str, mut topology: Json) -> Json {
    let fields = topology.as_object_mut().unwrap();
    if api_version == "v1beta1" {
        fields.entry("class").or_insert(json!("demo"));
    } else {
        fields.entry("classRef").or_insert(json!({"name": "demo"}));
    }
    fields.entry("version").or_insert(json!("v1.34.0"));

    json!({
        "apiVersion": format!("{API_GROUP}/{api_version}"),
        "kind": "Cluster",
        "metadata": {"name": "one"},
        "spec": {"topology": topology},
    })
}

/// Returns whether the schema accepts a Cluster, and asserts that `check` agrees.
#[track_caller]
fn is_valid(class: &str, placeholders: Placeholders, cluster: &Json) -> bool {
    let is_valid = jsonschema::is_valid(&schema_for(class, placeholders), cluster);

    let input = format!("{}---\n{cluster}", testing::completed(class));
    let findings = testing::check(&input, None);
    let errors: Vec<&str> = findings
        .iter()
        .filter(|finding| finding.is_error())
        .map(|finding| finding.message())
        .collect();
    assert_eq!(
        is_valid,
        errors.is_empty(),
        "{class}\n{cluster}\n{errors:?}"
    );
    is_valid
}

/// Returns whether a topology is valid for [`CLASS`], and asserts that both API versions agree.
#[track_caller]
fn accepts(topology: Json) -> bool {
    let as_v1beta1 = is_valid(
        CLASS,
        Placeholders::Text,
        &cluster("v1beta1", topology.clone()),
    );
    let as_v1beta2 = is_valid(CLASS, Placeholders::Text, &cluster("v1beta2", topology));
    assert_eq!(as_v1beta1, as_v1beta2);
    as_v1beta2
}

/// Returns a topology with one worker group, which has one override.
fn worker_override(list: &str, class: &str, name: &str, value: Json) -> Json {
    let overrides = json!([{"name": name, "value": value}]);
    let group = json!({"name": "web", "class": class, "variables": {"overrides": overrides}});
    json!({"variables": [{"name": "zone", "value": "a"}], "workers": {list: [group]}})
}

fn on_deployment(class: &str, name: &str, value: Json) -> Json {
    worker_override("machineDeployments", class, name, value)
}

fn on_pool(class: &str, name: &str, value: Json) -> Json {
    worker_override("machinePools", class, name, value)
}

#[test]
fn a_required_variable_needs_a_valid_value() {
    assert!(accepts(
        json!({"variables": [{"name": "zone", "value": "a"}]})
    ));
    assert!(!accepts(json!({})));
    assert!(!accepts(
        json!({"variables": [{"name": "driver", "value": "r2"}]})
    ));
    assert!(!accepts(
        json!({"variables": [{"name": "zone", "value": "c"}]})
    ));
}

#[test]
fn each_place_accepts_only_its_own_overrides() {
    let zone = json!([{"name": "zone", "value": "a"}]);
    let control_plane = json!({"variables": {"overrides": zone}});
    assert!(!accepts(
        json!({"variables": zone, "controlPlane": control_plane})
    ));

    assert!(accepts(on_deployment("gpu", "driver", json!("r2"))));
    assert!(!accepts(on_deployment("gpu", "driver", json!(2))));
    assert!(!accepts(on_deployment("gpu", "drivers", json!("r2"))));
    assert!(!accepts(on_deployment("gpu", "zone", json!("b"))));
    assert!(!accepts(on_deployment("general", "driver", json!("r2"))));
    assert!(!accepts(on_deployment("spot", "odd/~(name", json!(1))));

    assert!(accepts(on_pool("spot", "odd/~(name", json!(1))));
    assert!(!accepts(on_pool("spot", "odd/~(name", json!("1"))));
}

#[test]
fn a_cluster_must_refer_to_the_class_as_its_api_version_does() {
    let schema = schema_for("variables: []", Placeholders::Text);
    let v1beta1 = cluster("v1beta1", json!({}));
    assert!(jsonschema::is_valid(&schema, &v1beta1));

    let mut mixed = v1beta1;
    mixed["apiVersion"] = json!("cluster.x-k8s.io/v1beta2");
    for invalid in [
        mixed,
        cluster("v1beta1", json!({"class": "other"})),
        cluster("v1beta2", json!({"classRef": {"name": "other"}})),
    ] {
        assert!(!jsonschema::is_valid(&schema, &invalid), "{invalid}");
    }
}

#[test]
fn an_override_that_no_patch_reads_is_not_suggested() {
    let schema = schema_for(CLASS, Placeholders::Text);
    let topology = &schema["properties"]["spec"]["properties"]["topology"];
    let group = &topology["properties"]["workers"]["properties"]["machineDeployments"]["items"];
    let override_name = "/then/properties/variables/properties/overrides/items/properties/name";

    let on_general = group["allOf"][0].pointer(override_name).unwrap();
    let keywords: Vec<&String> = on_general.as_object().unwrap().keys().collect();
    assert_eq!(keywords, ["pattern", "type"]);

    let on_gpu = group["allOf"][1].pointer(override_name).unwrap();
    assert_eq!(on_gpu["examples"], json!(["driver"]));
}

/// Asserts which values a variable with these schema keywords accepts and rejects.
#[track_caller]
fn assert_values(keywords: &str, valid: Json, invalid: Json) {
    let schema = format!("{{openAPIV3Schema: {{{keywords}}}}}");
    let class = format!("variables: [{{name: it, required: false, schema: {schema}}}]");
    let accepts_value = |value: &Json| {
        let topology = json!({"variables": [{"name": "it", "value": value}]});
        is_valid(&class, Placeholders::Text, &cluster("v1beta2", topology))
    };

    for value in valid.as_array().unwrap() {
        assert!(accepts_value(value), "{value} should be valid");
    }
    for value in invalid.as_array().unwrap() {
        assert!(!accepts_value(value), "{value} should be invalid");
    }
}

#[test]
fn scalars_are_validated_as_check_validates_them() {
    assert_values(
        "type: integer, minimum: 1, exclusiveMinimum: true, maximum: 3",
        json!([2, 3]),
        json!([1, 4, "2"]),
    );
    assert_values(
        r"type: string, pattern: '^\d\_x$', maxLength: 3",
        json!(["1_x"]),
        json!(["a_x", 1]),
    );
    assert_values("type: string, pattern: '(?i)^a$'", json!(["A"]), json!([1]));
    assert_values(
        "type: string, not: {pattern: '(?i)a'}",
        json!(["b"]),
        json!([1]),
    );
    assert_values("type: string, format: duration", json!(["1m"]), json!([1]));
    assert_values(
        "x-kubernetes-int-or-string: true",
        json!([1, "1%"]),
        json!([true]),
    );
}

#[test]
fn collections_are_validated_as_check_validates_them() {
    let properties =
        "properties: {port: {type: integer, default: 1, enum: [1, 2]}, host: {type: string}}";
    assert_values(
        &format!("type: object, required: [port, host], minProperties: 2, {properties}"),
        json!([{"host": "a"}, {"host": "a", "port": null}]),
        json!([{}, {"host": "a", "port": 3}, {"host": "a", "more": 1}, {"host": null}]),
    );
    assert_values(
        &format!("type: object, anyOf: [{{required: [port]}}], {properties}"),
        json!([{}]),
        json!([[]]),
    );
    assert_values(
        "type: object, oneOf: [{required: [a]}, {required: [b]}], \
         properties: {a: {type: string}, b: {type: string}}",
        json!([{"a": ""}]),
        json!([{}, {"a": "", "b": ""}]),
    );
    assert_values(
        "type: object, additionalProperties: {type: boolean}",
        json!([{"a": true}]),
        json!([{"a": 1}]),
    );
    assert_values(
        "type: object, x-kubernetes-preserve-unknown-fields: true",
        json!([{"a": [1]}]),
        json!([1]),
    );
    assert_values(
        "type: array, maxItems: 1, items: {type: object}",
        json!([[{}]]),
        json!([[{}, {}], [{"a": 1}]]),
    );
}

#[test]
fn placeholders_are_unknown_values_on_request() {
    let template = cluster(
        "v1beta2",
        on_deployment("gpu", "odd/~(name", json!("${COUNT}")),
    );
    assert!(is_valid(CLASS, Placeholders::Accepted, &template));

    let strict_schema = schema_for(CLASS, Placeholders::Text);
    assert!(!jsonschema::is_valid(&strict_schema, &template));

    let out_of_scope = cluster("v1beta2", on_deployment("gpu", "zone", json!("${ZONE}")));
    assert!(!is_valid(CLASS, Placeholders::Accepted, &out_of_scope));
}

#[test]
fn a_placeholder_in_the_class_restricts_nothing() {
    assert_values(
        "type: string, enum: ['${A}'], maxLength: '${B}'",
        json!(["x"]),
        json!([]),
    );
}

#[test]
fn a_variable_of_an_extension_is_accepted_and_known_scopes_still_apply() {
    let external = "{generatePatchesExtension: a.b, discoverVariablesExtension: c.b}";
    let class = format!("{CLASS}- {{name: more, external: {external}}}");
    let accepts_on_gpu = |name: &str| {
        let cluster = cluster("v1beta2", on_deployment("gpu", name, json!("a")));
        is_valid(&class, Placeholders::Text, &cluster)
    };

    assert!(accepts_on_gpu("unseen"));
    assert!(!accepts_on_gpu("zone"));
}
