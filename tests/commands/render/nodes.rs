//! Which Kubernetes versions the flags of a class are checked against, and on which providers.

use pretty_assertions::assert_eq;

use crate::support::Scratch;

const KUBEADM: &str = "KubeadmControlPlaneTemplate";

const API_SERVER_FLAGS: &str =
    "/spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs";

/// A class with only a control plane. `more` is added to its `spec`.
fn class(kind: &str, template_spec: &str, more: &str) -> String {
    format!(
        "apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {{name: demo}}
spec:
  infrastructure:
    templateRef: {{apiVersion: demo.example.com/v1, kind: DemoClusterTemplate, name: demo}}
  controlPlane:
    templateRef: {{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: {kind}, name: demo}}
    machineInfrastructure:
      templateRef: {{apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, name: demo}}
  {more}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: {kind}
metadata: {{name: demo}}
spec: {{template: {{spec: {template_spec}}}}}
"
    )
}

/// A kubeadm class whose API server has one flag.
fn with_flag(name: &str, value: &str, more: &str) -> String {
    let api_server = format!("{{extraArgs: [{{name: {name}, value: '{value}'}}]}}");
    let spec =
        format!("{{kubeadmConfigSpec: {{clusterConfiguration: {{apiServer: {api_server}}}}}}}");
    class(KUBEADM, &spec, more)
}

/// A patch with one operation on the control plane, for the versions that match a constraint.
fn patch_for(constraint: &str, operation: &str) -> String {
    format!(
        "patches:
  - name: flags
    enabledIf: '{{{{ semverCompare \"{constraint}\" .builtin.controlPlane.version }}}}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: {KUBEADM}
        matchResources: {{controlPlane: true}}
      jsonPatches: [{operation}]"
    )
}

fn cluster(version: &str) -> String {
    format!(
        "---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {{name: shop}}
spec:
  topology:
    classRef: {{name: demo}}
    version: {version}
"
    )
}

/// The messages of `flag-unknown`, without the end that they all share.
fn rejected_flags(objects: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("objects.yaml", objects);
    let report = scratch.run("check --format json objects.yaml").json();

    let mut messages = Vec::new();
    for finding in report["diagnostics"].as_array().unwrap() {
        if finding["rule"] == "flag-unknown" {
            let message = finding["message"].as_str().unwrap();
            messages.push(message.replace(", so it fails to start", ""));
        }
    }
    messages
}

const REMOVED: &str = "kube-apiserver has no flag `--cloud-provider` since v1.33";

#[test]
fn clusters_decide_the_versions_then_the_list_of_the_class_then_all_supported() {
    let any_version = with_flag("cloud-provider", "external", "");
    assert_eq!(rejected_flags(&any_version), [REMOVED]);

    let with_cluster = |version| rejected_flags(&(any_version.clone() + &cluster(version)));
    assert_eq!(with_cluster("${VERSION}"), [REMOVED]);
    assert!(with_cluster("v1.32.4").is_empty());
    assert_eq!(
        with_cluster("v1.70.0"),
        [format!("for Cluster `shop`, {REMOVED}")]
    );

    let listing = |list| rejected_flags(&with_flag("cloud-provider", "external", list));
    assert!(listing("kubernetesVersions: [v1.31.0, v1.32.0]").is_empty());
    assert_eq!(listing("kubernetesVersions: [v1.32.0, v1.33.0]"), [REMOVED]);
}

#[test]
fn a_new_flag_is_reported_only_for_an_older_version_that_is_named() {
    let class = with_flag("min-compatibility-version", "1.34", "");
    assert!(rejected_flags(&class).is_empty());
    assert_eq!(rejected_flags(&(class + &cluster("v1.34.0"))).len(), 1);
}

#[test]
fn a_patch_counts_for_the_versions_that_enable_it() {
    let flag = "{name: cloud-provider, value: external}";
    let add = format!("{{op: add, path: {API_SERVER_FLAGS}/-, value: {flag}}}");
    let adding = |constraint| rejected_flags(&with_flag("v", "2", &patch_for(constraint, &add)));
    assert!(adding("<1.33.0").is_empty());
    assert_eq!(adding("<1.34.0"), [REMOVED]);

    let remove = format!("{{op: remove, path: {API_SERVER_FLAGS}}}");
    let removing = |constraint| {
        let patch = patch_for(constraint, &remove);
        rejected_flags(&with_flag("cloud-provider", "external", &patch))
    };
    assert!(removing(">=1.33.0").is_empty());
    assert_eq!(removing(">=1.34.0"), [REMOVED]);
}

#[test]
fn a_class_that_mixes_up_the_api_versions_still_has_its_flags_checked() {
    let class = with_flag("cloud-provider", "external", "").replace("templateRef", "ref");
    assert_eq!(rejected_flags(&class), [REMOVED]);
}

#[test]
fn feature_gates_must_exist_and_keep_a_locked_value() {
    let gates = "ValidatingAdmissionPolicy=true,SidecarContainers=false,WatchList=true,${MORE}";
    let class = with_flag("feature-gates", gates, "kubernetesVersions: [v1.34.0]");
    assert_eq!(
        rejected_flags(&class),
        [
            "kube-apiserver has no feature gate `ValidatingAdmissionPolicy` since v1.32",
            "kube-apiserver locks the feature gate `SidecarContainers` to true",
        ]
    );
}

#[test]
fn other_control_planes_pass_their_flags_on_too() {
    let providers = [
        (
            "RKE2ControlPlaneTemplate",
            "{serverConfig: {kubeAPIServer: {extraArgs: [cloud-provider=external, v=2]}}}",
        ),
        (
            "KThreesControlPlaneTemplate",
            "{kthreesConfigSpec: {serverConfig: {kubeAPIServerArg: [cloud-provider=external]}}}",
        ),
        (
            "KamajiControlPlaneTemplate",
            "{apiServer: {extraArgs: [--cloud-provider, external]}}",
        ),
    ];
    for (kind, spec) in providers {
        assert_eq!(rejected_flags(&class(kind, spec, "")), [REMOVED], "{kind}");
    }
}

#[test]
fn only_the_external_cloud_provider_is_left() {
    let with_provider = |provider| {
        let spec = format!("{{controllerManager: {{extraArgs: [--cloud-provider={provider}]}}}}");
        rejected_flags(&class("KamajiControlPlaneTemplate", &spec, ""))
    };
    assert!(with_provider("external").is_empty());
    assert_eq!(
        with_provider("azure"),
        ["kube-controller-manager has no built-in cloud provider such as `azure` since v1.31"]
    );
}
