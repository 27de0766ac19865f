//! Reports classes and Clusters that pass admission but that the topology controller fails on.

use crate::capi::api::{Field, Version, kubeadm, names, webhooks};
use crate::capi::model::{Class, TemplateRole, ValidatedObject};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::topology::Rendering;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::value::Value;

pub static RULE: Rule = Rule {
    id: "controller-fails",
    on_by_default: true,
    summary: "A class or Cluster is admitted, but the controller cannot create its objects.",
    explanation: "
The controller fails in these cases:

- An external patch has no `generatePatchesExtension`.
- A KubeadmControlPlane has no replicas, an even number of them without external etcd, or fewer than
  three when `maxSurge` is 0.
- The name of a machine group is not a valid label value. v1beta1 admits any name.

This is an error. A KubeadmControlPlane without `machineInfrastructure` is a warning, because a
patch may supply its machines.
",
    example: "
 patches:
 - name: outside
   external:
     validateTopologyExtension: validate.it
+    generatePatchesExtension: generate.it
",
};

pub const CHECK: Check = Check::new(&RULE)
    .blocks_admission()
    .on_written(check_group_names)
    .on_class(check_class)
    .on_rendered(check_replicas);

/// Checks that the names of machine groups are valid label values, which v1beta1 does not enforce.
fn check_group_names(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    if written.version != Some(Version::V1beta1) || written.document.kind() != "Cluster" {
        return;
    }

    let errors = Field::run_check(&written.v1beta2, |root| {
        let mut errors = Vec::new();
        for group in webhooks::machine_groups(&root.at("spec.topology")) {
            let name = group.at("name");
            if name
                .known_text()
                .is_some_and(|text| !names::is_label_value(text))
            {
                let message = format!(
                    "the name of a machine group must be {}",
                    names::LABEL_VALUE_FORMAT
                );
                errors.push(name.error(message));
            }
        }
        errors
    });
    for error in errors {
        findings.push(RULE.error(written.locate(&error), error.message));
    }
}

fn check_class(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for patch in &class.patches {
        let validates = patch
            .external
            .as_ref()
            .is_some_and(|external| external.validate.is_some());
        if validates && !patch.calls_generate_patches() {
            let message = format!(
                "patch `{}` only validates, \
                 and the controller fails on a patch that generates nothing",
                patch.name
            );
            let finding = RULE.error(class.locate(patch.name.span), message);
            findings.push(finding.with_help("set `generatePatchesExtension` as well"));
        }
    }

    // A control plane with `machineInfrastructure` has a second template.
    let control_plane = &class.places[Class::CONTROL_PLANE];
    if let [template] = &class.templates[control_plane.templates.clone()]
        && kubeadm::version_of(&template.api_version, &template.kind).is_some()
        && !class.is_incomplete
    {
        let message = "a KubeadmControlPlane needs machines, \
            but the class has no `machineInfrastructure`";
        findings.push(RULE.warning(class.locate(template.kind.span), message));
    }
}

/// Checks the Cluster's replicas as the webhook of the generated KubeadmControlPlane would.
fn check_replicas(context: &ClusterContext, rendering: &Rendering, findings: &mut Vec<Diagnostic>) {
    let cluster = context.cluster;
    // The control plane is always the first group.
    if let Some(node) = cluster.groups[0]
        .node
        .and_then(|group| group.get("replicas"))
        && let Some(&Value::Int(replicas)) = node.scalar()
        && let Some(template) = kubeadm_control_plane(context.class, rendering)
        && let Some(requirement) = unmet_requirement(template, replicas)
    {
        let message = format!("a KubeadmControlPlane needs {requirement}");
        findings.push(RULE.error(cluster.document.locate(node.span), message));
    }
}

/// The patched KubeadmControlPlaneTemplate, if the class has one and all its patches ran.
fn kubeadm_control_plane<'a>(class: &Class, rendering: &'a Rendering) -> Option<&'a Value> {
    let item = rendering.items.iter().find(|item| {
        let template = &class.templates[item.template];
        let is_control_plane =
            template.place == Class::CONTROL_PLANE && template.role == TemplateRole::Main;
        let is_kubeadm = template
            .stored
            .as_ref()
            .is_some_and(|stored| stored.kubeadm_version.is_some());
        is_control_plane && is_kubeadm && !item.missed_external_patch
    })?;
    item.object.as_ref()
}

fn unmet_requirement(template: &Value, replicas: i64) -> Option<&'static str> {
    if replicas < 1 {
        return Some("at least one replica");
    }

    let spec = Field::without_path(template).at("spec.template.spec");
    if replicas % 2 == 0
        && !spec
            .at("kubeadmConfigSpec.clusterConfiguration.etcd.external")
            .is_set()
    {
        return Some("an odd number of replicas unless its etcd is external");
    }

    // The strategy is under `rollout.strategy` in v1beta2, and under `rolloutStrategy` in v1beta1.
    let has_no_surge =
        |strategy| spec.at(strategy).at("rollingUpdate.maxSurge").number() == Some(0.0);
    if replicas < 3 && (has_no_surge("rollout.strategy") || has_no_surge("rolloutStrategy")) {
        return Some("at least three replicas when its `maxSurge` is 0");
    }
    None
}
