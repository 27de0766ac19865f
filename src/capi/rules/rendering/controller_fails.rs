//! Reports classes and Clusters that pass admission but that the topology controller fails on.

use crate::capi::api::{Field, Release, Version, kubeadm, names, webhooks};
use crate::capi::model::{Class, Patch, TemplateRef, TemplateRole, ValidatedObject};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::topology::Rendering;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::input::Document;
use crate::schema::Schema;
use crate::value::Value;

pub static RULE: Rule = Rule {
    id: "controller-fails",
    on_by_default: true,
    summary: "A class or Cluster is admitted, but the controller cannot create its objects.",
    explanation: "
The controller fails in these cases:

- A patch generates nothing: its `definitions` are empty, or it is external and has no
  `generatePatchesExtension`.
- The `apiVersion` of a template has no group, which only a v1beta1 class admits.
- A class with a KubeadmControlPlane has no `machineInfrastructure`. No patch can make up for it.
- A KubeadmControlPlane has no replicas, an even number of them without external etcd, or fewer than
  three when `maxSurge` is 0. Without `replicas`, it has one.
- The name of a machine group cannot be a part of an object's name. v1beta1 admits any name.

These are errors. Taints for a v1beta1 KubeadmControlPlane are a warning, because only Cluster API
v1.13.0 to v1.13.4 fails on them.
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
    .on_cluster(check_taints)
    .on_rendered(check_replicas);

/// Checks that the name of each machine group can be a label value and a part of an object's name.
/// Only the CRD of v1beta2 enforces that.
fn check_group_names(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    if written.version != Some(Version::V1beta1) || written.document.kind() != "Cluster" {
        return;
    }

    let is_valid = |name: &str| names::is_label_value(name) && names::is_dns_subdomain(name);
    let errors = written.run_check(|root| {
        let mut errors = Vec::new();
        for group in webhooks::machine_groups(&root.at("spec.topology")) {
            let name = group.at("name");
            if let Some(text) = name.known_text()
                && !is_valid(text)
            {
                errors.push(name.error(format!(
                    "the group name `{text}` must be at most 63 lower-case letters, digits, `-` \
                     and `.`, with a letter or digit at both ends"
                )));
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
        findings.extend(check_generator(class, patch));
    }
    for template in &class.templates {
        findings.extend(check_api_group(class, template));
    }
    findings.extend(check_machines(class));
}

/// Without a group, the controller looks for the template among Kubernetes' core kinds.
fn check_api_group(class: &Class, template: &TemplateRef) -> Option<Diagnostic> {
    let api_version = &template.api_version;
    let is_known = !api_version.is_empty() && !class.text_mode().has_placeholder(api_version);
    // In v1beta2 the CRD rejects it.
    if !is_known || api_version.contains('/') || class.validated.version != Some(Version::V1beta1) {
        return None;
    }
    let message = format!("`{api_version}` has no API group, so the template cannot be found");
    let finding = RULE.error(class.locate(api_version.span), message);
    Some(finding.with_help("use the form `group/version`"))
}

/// The controller needs a generator for each patch, from its definitions or its extension.
fn check_generator(class: &Class, patch: &Patch) -> Option<Diagnostic> {
    let only_validates = patch
        .external
        .as_ref()
        .is_some_and(|external| external.validate.is_some() && external.generate.is_none());
    // In v1beta1 the webhook rejects an empty list, because conversion drops it.
    let is_empty = class.validated.version == Some(Version::V1beta2)
        && patch.node.get("external").is_none()
        && patch
            .node
            .get("definitions")
            .is_some_and(|list| list.is_list() && list.items().is_empty());

    let (predicate, help) = if only_validates {
        ("only validates", "set `generatePatchesExtension` as well")
    } else if is_empty {
        (
            "has no definitions",
            "add a definition, or remove the patch",
        )
    } else {
        return None;
    };
    let message = format!(
        "patch `{}` {predicate}, and the controller fails on a patch that generates nothing",
        patch.name
    );
    Some(
        RULE.error(class.locate(patch.name.span), message)
            .with_help(help),
    )
}

fn check_machines(class: &Class) -> Option<Diagnostic> {
    // A control plane with `machineInfrastructure` has a second template.
    let indexes = class.places[Class::CONTROL_PLANE].templates.clone();
    let [template] = &class.templates[indexes] else {
        return None;
    };
    kubeadm::version_of(&template.api_version, &template.kind)?;
    if class.is_incomplete {
        return None;
    }

    // The inputs may have a CRD that does not require machines. If the template is missing, that
    // CRD is not looked up, and so the failure is not certain.
    let requires_machines = |schema: &Schema| {
        let spec = schema.property("spec");
        spec.is_some_and(|spec| spec.requires("machineTemplate"))
    };
    let crd = template.instance_crd();
    let is_certain =
        template.stored.is_some() && crd.is_none_or(|crd| crd.schemas().all(requires_machines));

    let message = "a KubeadmControlPlane needs machines, but the class has no \
                   `machineInfrastructure`";
    Some(RULE.error_if(is_certain, class.locate(template.kind.span), message))
}

/// Until v1.13.5, the controller writes taints where only v1beta2 has a field for them
/// (`internal/contract/controlplane.go`).
fn check_taints(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    if class
        .release
        .is_some_and(|release| release != Release::V1_13)
    {
        return;
    }
    let indexes = class.places[Class::CONTROL_PLANE].templates.clone();
    let Some(template) = class.templates[indexes].first() else {
        return;
    };
    if kubeadm::version_of(&template.api_version, &template.kind) != Some(Version::V1beta1) {
        return;
    }

    let taints_of = |document: &Document, keys: &[&str]| {
        let entry = document.root.at(keys)?.entry("taints")?;
        let has_taints = !entry.value.items().is_empty();
        has_taints.then(|| document.locate(entry.key_span))
    };
    let in_cluster = taints_of(
        context.cluster.document,
        &["spec", "topology", "controlPlane"],
    );
    let in_class = || taints_of(&class.document, &["spec", "controlPlane"]);
    if let Some(location) = in_cluster.or_else(in_class) {
        let message = "before v1.13.5, Cluster API cannot create a v1beta1 KubeadmControlPlane \
                       that has taints";
        let help = "refer to the control plane's template as v1beta2, or upgrade Cluster API";
        findings.push(RULE.warning(location, message).with_help(help));
    }
}

/// Checks the Cluster's replicas as the webhook of the generated KubeadmControlPlane would.
fn check_replicas(context: &ClusterContext, rendering: &Rendering, findings: &mut Vec<Diagnostic>) {
    let cluster = context.cluster;
    let Some(template) = kubeadm_control_plane(context.class, rendering) else {
        return;
    };
    let spec = Field::without_path(template, cluster.text_mode()).at("spec.template.spec");

    // The control plane is always the first group.
    let written = cluster.groups[0]
        .node
        .and_then(|group| group.get("replicas"));
    let replicas = match written {
        Some(node) => node.scalar(),
        // What failed or could not be read may set the replicas.
        None if cluster.is_incomplete || !rendering.problems.is_empty() => None,
        None => spec.value.get("replicas").or(Some(&Value::Int(1))),
    };

    if let Some(&Value::Int(replicas)) = replicas
        && let Some(requirement) = unmet_requirement(&spec, replicas)
    {
        let span = written.map_or(cluster.class_span, |node| node.span);
        let message = format!("a KubeadmControlPlane needs {requirement}, but has {replicas}");
        findings.push(RULE.error(cluster.document.locate(span), message));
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

fn unmet_requirement(spec: &Field, replicas: i64) -> Option<&'static str> {
    if replicas < 1 {
        return Some("at least one replica");
    }

    if replicas % 2 == 0
        && !spec
            .at("kubeadmConfigSpec.clusterConfiguration.etcd.external")
            .is_set()
    {
        return Some("an odd number of replicas unless its etcd is external");
    }

    // The strategy is under `rollout.strategy` in v1beta2, and under `rolloutStrategy` in v1beta1.
    let has_no_surge = |strategy| {
        let surge = spec.at(strategy).at("rollingUpdate.maxSurge");
        // The webhook reads any string that is no number, such as a percentage, as 0.
        let from_text = surge.known_text().map(|text| text.parse().unwrap_or(0.0));
        surge.number().or(from_text) == Some(0.0)
    };
    if replicas < 3 && (has_no_surge("rollout.strategy") || has_no_surge("rolloutStrategy")) {
        return Some("at least three replicas when its `maxSurge` is 0");
    }
    None
}
