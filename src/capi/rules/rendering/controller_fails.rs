use crate::capi::api::{Field, Version, kubeadm, names, webhooks};
use crate::capi::model::Part;
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "controller-fails",
    on_by_default: true,
    summary: "A class or a Cluster is admitted, and the controller then cannot build its objects.",
    explanation: "
The controller fails on an external patch that has no `generatePatchesExtension`. A KubeadmControlPlane needs at least one
replica, an odd number of them unless etcd is external, and three or more when `maxSurge` is 0. The name of a machine group
becomes the value of a label, although v1beta1 admits any.

An error. A KubeadmControlPlane without `machineInfrastructure` is a warning, since a patch may give it machines.
",
    example: "
 patches:
 - name: outside
   external:
     validateTopologyExtension: validate.it
+    generatePatchesExtension: generate.it
",
};

pub const CHECK: Check = Check::of(&RULE)
    .refusing()
    .written(check_written)
    .class(check_class)
    .rendered(check_rendered);

fn check_written(written: &Written, found: &mut Findings) {
    if written.version != Some(Version::V1beta1) || written.document.kind() != "Cluster" {
        return;
    }
    let malformed = |root: Field| {
        let all = webhooks::groups(&root.at("spec.topology"))
            .into_iter()
            .map(|group| group.at("name"));
        let malformed =
            all.filter(|name| name.text().is_some_and(|text| !names::is_label_value(text)));
        malformed
            .map(|name| {
                name.objection(format!(
                    "the name of a machine group must be {}",
                    names::LABEL_VALUE
                ))
            })
            .collect()
    };
    found.extend(
        Field::judge(&written.converted, malformed)
            .into_iter()
            .map(|it| RULE.error(written.locate(&it), it.message)),
    );
}

fn check_class(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    for patch in class.patches.iter().filter(|patch| !patch.generates()) {
        if patch
            .external
            .as_ref()
            .is_some_and(|external| external.validate.is_some())
        {
            let message = format!(
                "patch `{}` only validates, and the controller fails on a patch that generates nothing",
                patch.name
            );
            found.push(
                RULE.error(class.locate(patch.name.span), message)
                    .with_help("name an extension that generates patches too"),
            );
        }
    }
    if let [only] = &class.templates[class.places[Class::CONTROL_PLANE].templates.clone()]
        && kubeadm::version_of(&only.api_version, &only.kind).is_some()
        && !class.incomplete
    {
        let message = "a KubeadmControlPlane needs machines, which the class does not give it in `machineInfrastructure`";
        found.push(RULE.warning(class.locate(only.kind.span), message));
    }
}

fn check_rendered(
    ClusterUnderCheck { class, cluster, .. }: &ClusterUnderCheck,
    rendering: &Rendering,
    found: &mut Findings,
) {
    let is_control_plane = |template: usize| {
        let template = &class.templates[template];
        template.part == Part::Own
            && template.place == Class::CONTROL_PLANE
            && template.stored.iter().any(|it| it.kubeadm.is_some())
    };
    let item = rendering
        .items
        .iter()
        .find(|item| is_control_plane(item.template) && !item.unfinished);
    let written = cluster.groups[0].node.and_then(|node| node.get("replicas"));
    let Some((object, written)) = item.and_then(|item| item.object.as_ref()).zip(written) else {
        return;
    };
    let Some(Value::Int(replicas)) = written.scalar() else {
        return;
    };
    let spec = || Field::bare(object).at("spec.template.spec");
    let never_surges = || {
        ["rollout.strategy", "rolloutStrategy"]
            .iter()
            .any(|it| spec().at(it).at("rollingUpdate.maxSurge").number() == Some(0.0))
    };
    let demand = match replicas {
        ..=0 => "at least one replica",
        _ if replicas % 2 == 0
            && !spec()
                .at("kubeadmConfigSpec.clusterConfiguration.etcd.external")
                .is_set() =>
        {
            "an odd number of replicas unless its etcd is external"
        }
        ..3 if never_surges() => "at least three replicas when its `maxSurge` is 0",
        _ => return,
    };
    found.push(RULE.error(
        cluster.document.locate(written.span),
        format!("a KubeadmControlPlane needs {demand}"),
    ));
}
