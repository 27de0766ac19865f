//! The built-in tables of providers, and the failures on kubeadm templates that are certain.

use crate::support::{Ran, Scratch, edited};

const NO_FINDINGS: [&str; 0] = [];

const CLUSTER: &str = "---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: store}
spec: {topology: {classRef: {name: shop}, version: v1.34.0}}
";

/// A class on AWS. Its one patch has the operations `ON_CLUSTER` and `ON_CONTROL_PLANE`.
const CLASS: &str = "apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: shop}
spec:
  infrastructure:
    templateRef:
      {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterTemplate, name: shop}
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: shop
    machineInfrastructure:
      templateRef:
        {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: shop}
  patches:
  - name: setup
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: AWSClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches: [{op: add, path: /spec/template/spec/partition, value: aws}, ON_CLUSTER]
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
        [{op: add, path: /spec/template/spec/kubeadmConfigSpec/verbosity, value: 2},
         ON_CONTROL_PLANE]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSClusterTemplate
metadata: {name: shop}
spec: {template: {spec: {region: eu-north-1}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: shop}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [swapoff -a]}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: shop}
spec: {template: {spec: {instanceType: t3.large}}}
";

/// A CRD that requires `metadata`, and whose `pool` has a default and a required field.
const CRD: &str = "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSClusterTemplate, plural: awsclustertemplates}
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        required: [metadata, spec]
        properties:
          spec:
            type: object
            properties:
              template:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      region: {type: string}
                      partition: {type: string}
                      pool:
                        type: object
                        required: [name]
                        default: {name: main}
                        properties: {name: {type: string}, size: {type: integer, default: 3}}
";

fn class(on_cluster: &str, on_control_plane: &str) -> String {
    CLASS
        .replace("ON_CLUSTER", on_cluster)
        .replace("ON_CONTROL_PLANE", on_control_plane)
}

/// An `add` below `/spec/template/spec`. `value` is the operation's `value` or `valueFrom`.
fn add(path: &str, value: &str) -> String {
    format!("{{op: add, path: /spec/template/spec/{path}, {value}}}")
}

fn with_variable(class: &str, schema: &str) -> String {
    let variable = format!("{{name: it, required: true, schema: {{openAPIV3Schema: {schema}}}}}");
    edited(
        class,
        "  patches:",
        &format!("  variables: [{variable}]\n  patches:"),
    )
}

fn check(input: &str) -> Ran {
    Scratch::new().pipe("check --format json -", input)
}

#[test]
fn the_examples_are_checked_fully() {
    let command = "check --deny-warnings --deny-unchecked examples/shop/class.yaml";
    let ran = Scratch::with_real_examples().run(command);
    assert_eq!(ran.code, 0, "{}", ran.out);
}

#[test]
fn against_a_table_only_a_wrong_type_is_an_error() {
    let with_machine =
        |fields: &str| check(&edited(&class("", ""), "instanceType: t3.large", fields));

    let unknown = with_machine("instanceType: t3.large, publicIp: true");
    assert_eq!(unknown.verdicts(), ["warning[field-unknown]"]);
    assert!(
        unknown.out.contains("the AWS provider v2."),
        "{}",
        unknown.out
    );

    for (fields, expected) in [
        (
            "instanceType: t3.large, tenancy: shared",
            "warning[field-invalid]",
        ),
        ("publicIP: true", "warning[field-invalid]"),
        ("instanceType: [t3.large]", "error[field-invalid]"),
    ] {
        assert_eq!(with_machine(fields).verdicts(), [expected], "{fields}");
    }
}

#[test]
fn a_table_neither_stops_nor_changes_what_is_rendered() {
    let operation = add(
        "controlPlaneLoadBalancer",
        "value: {loadBalancerType: unheard-of}",
    );
    let input = class(&operation, "") + CLUSTER;
    assert_eq!(check(&input).verdicts(), ["warning[crd-violation]"]);

    let rendered = Scratch::new().pipe("render --objects --format json -", &input);
    assert_eq!(rendered.code, 0, "{}", rendered.err);
    let cluster = &rendered.json()["clusters"][0]["objects"][0]["object"];
    let expected = serde_json::json!({"loadBalancerType": "unheard-of"});
    assert_eq!(cluster["spec"]["controlPlaneLoadBalancer"], expected);
}

#[test]
fn a_given_crd_outranks_the_table() {
    let input = class(&add("sshKeyName", "value: ops"), "");
    assert_eq!(check(&input).verdicts(), NO_FINDINGS);

    let misspelt = class(&add("regoin", "value: eu-west-1"), "");
    assert_eq!(check(&misspelt).verdicts(), ["warning[crd-violation]"]);
    assert_eq!(
        check(&(misspelt + CRD)).verdicts(),
        ["error[crd-violation]"]
    );
}

#[test]
fn a_webhook_default_is_added_only_where_a_patch_needs_it() {
    let input = class(&add("controlPlaneLoadBalancer/name", "value: api"), "") + CLUSTER;
    assert_eq!(check(&input).verdicts(), NO_FINDINGS);

    let rendered = Scratch::new().pipe("render --format json -", &input).json();
    let expected = serde_json::json!({
        "region": "eu-north-1", "partition": "aws", "controlPlaneLoadBalancer": {"name": "api"}
    });
    let template = &rendered["clusters"][0]["templates"][0]["object"];
    assert_eq!(template["spec"]["template"]["spec"], expected);

    let disabled = edited(
        &input,
        "- name: setup",
        "- name: setup\n    enabledIf: 'false'",
    );
    let rendered = Scratch::new().pipe("render -", &disabled).out;
    assert!(rendered.contains("eu-north-1") && !rendered.contains("LoadBalancer"));
}

#[test]
fn a_template_that_lacks_what_its_crd_requires_is_an_error_unless_a_webhook_may_supply_it() {
    let input = edited(&class("", ""), "region: eu-north-1", "pool: {size: 1}") + CRD;
    assert_eq!(check(&input).verdicts(), ["error[field-invalid]"]);

    let webhook = "---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
webhooks:
- rules: [{apiGroups: [infrastructure.cluster.x-k8s.io], resources: [awsclustertemplates]}]
";
    let with_webhook = check(&(input + webhook));
    assert_eq!(with_webhook.verdicts(), ["warning[field-invalid]"]);
}

#[test]
fn a_missing_path_is_an_error_only_on_a_kubeadm_template() {
    let on_provider = check(&(class(&add("s3Bucket/name", "value: boot"), "") + CLUSTER));
    assert_eq!(on_provider.verdicts(), ["warning[path-missing]"]);
    assert!(on_provider.out.contains("may fail"), "{}", on_provider.out);

    let on_kubeadm = class(
        "",
        &add("kubeadmConfigSpec/postKubeadmCommands/-", "value: sync"),
    );
    assert_eq!(check(&on_kubeadm).verdicts(), ["error[path-missing]"]);
    assert_eq!(
        check(&(on_kubeadm + CLUSTER)).verdicts(),
        ["error[path-missing]"]
    );
}

#[test]
fn nothing_is_reported_about_a_template_after_the_operation_that_failed() {
    let fails = add("kubeadmConfigSpec/postKubeadmCommands/-", "value: sync");
    let later = add("kubeadmConfigSpec/format", "value: unheard-of");
    let input = class("", &format!("{fails}, {later}")) + CLUSTER;
    assert_eq!(check(&input).verdicts(), ["error[path-missing]"]);
}

#[test]
fn a_type_that_can_never_fit_is_an_error() {
    let error: &[&str] = &["error[crd-violation]"];
    let warning: &[&str] = &["warning[crd-violation]"];
    let cases = [
        ("{type: integer}", "sshKeyName", "variable: it", error),
        (
            "{type: integer}",
            "sshKeyName",
            "template: '{{ .it }}'",
            error,
        ),
        (
            "{type: integer}",
            "sshKeyName",
            "template: 'key-{{ .it }}'",
            &[],
        ),
        (
            "{type: string}",
            "additionalTags",
            "template: '{{ quote .it }}'",
            error,
        ),
        // The text of the variable is read as YAML, so it may well be an object.
        (
            "{type: string}",
            "additionalTags",
            "template: '{{ .it }}'",
            &[],
        ),
        (
            "{type: string}",
            "additionalTags",
            "template: '{{ b64dec .it }}'",
            &[],
        ),
        (
            "{type: boolean}",
            "sshKeyName",
            "template: '{{ if .it }}1{{ else }}a{{ end }}'",
            warning,
        ),
    ];

    for (schema, field, source, expected) in cases {
        let input = class(&add(field, &format!("valueFrom: {{{source}}}")), "");
        let verdicts = check(&with_variable(&input, schema)).verdicts();
        assert_eq!(verdicts, expected, "{schema} {source}");
    }
}

#[test]
fn a_default_of_the_crd_is_not_a_lost_key() {
    let input = class(&add("pool", "value: {name: spare}"), "") + CRD;
    assert_eq!(check(&input).verdicts(), NO_FINDINGS);

    let written = edited(&input, "region: eu-north-1", "pool: {name: main, size: 5}");
    assert_eq!(check(&written).verdicts(), ["warning[patch-overwrites]"]);
}

#[test]
fn a_version_that_the_given_crd_does_not_serve_is_an_error() {
    let input = class("", "").replace("/v1beta2\nkind: AWSCluster", "/v7\nkind: AWSCluster") + CRD;
    assert_eq!(check(&input).verdicts(), ["error[field-invalid]"]);
}

#[test]
fn an_unknown_kind_leaves_its_class_and_clusters_partly_checked() {
    let ran = check(&(class("", "").replace("AWS", "Rack") + CLUSTER));
    assert_eq!(ran.verdicts(), ["note[schema-missing]"]);
    assert_eq!(ran.json()["coverage"]["partial"], 2);
}

#[test]
fn a_placeholder_in_the_version_hides_only_what_some_version_accepts() {
    let input = class("", "").replace(
        "controlplane.cluster.x-k8s.io/v1beta2",
        "controlplane.cluster.x-k8s.io/${V}",
    );
    assert_eq!(check(&input).code, 0);

    let misspelt = edited(&input, "preKubeadmCommands", "preKubeadmCommand");
    assert_eq!(check(&misspelt).verdicts(), ["error[field-unknown]"]);
}
