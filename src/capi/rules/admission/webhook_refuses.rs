use crate::capi::api::{Field, Version, kubeadm, names, webhooks};
use crate::capi::model::Cluster;
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "webhook-refuses",
    on_by_default: true,
    summary: "A webhook of Cluster API refuses a class, a Cluster or a kubeadm template, as it is written or once it is patched.",
    explanation: "
The webhooks check what a schema cannot: names, labels, CIDRs, the list of versions, health checks, the bounds of a
rollout, and `replicas` beside the autoscaler's annotations. Those of the kubeadm kinds refuse a file path that is there
twice, fields that exclude each other, what Ignition cannot do, and a CoreDNS tag that is no version.

An error. What a patch does only for some values, and for no given Cluster, is a warning with a witness.
",
    example: "
 ---
 topology:
   workers:
     machineDeployments:
     - name: web
       class: general
       rollout:
         strategy:
           type: RollingUpdate
-          rollingUpdate: {maxSurge: 0, maxUnavailable: 0}
+          rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
",
};

pub const CHECK: Check = Check::of(&RULE)
    .refusing()
    .written(check_written)
    .cluster(check_cluster)
    .problem(describe);

fn check_written(written: &Written, found: &mut Findings) {
    let (kind, object) = (written.document.kind(), &written.converted);
    let objections = match (kind, written.version) {
        (_, None) => return,
        ("ClusterClass", _) => Field::judge(object, webhooks::of_class),
        ("Cluster", _) => Field::judge(object, webhooks::of_cluster),
        (_, Some(version)) => {
            let stored = kubeadm::stored(
                kind,
                &written.document.root.to_value(),
                version,
                Version::V1beta2,
            );
            let mut objections = kubeadm::objections(kind, &stored);
            names::check_object(&Field::root(object), &mut objections);
            objections
        }
    };
    found.extend(
        objections
            .into_iter()
            .map(|it| RULE.error(written.locate(&it), it.message)),
    );
}

fn check_cluster(
    ClusterUnderCheck {
        class,
        cluster,
        values,
        ..
    }: &ClusterUnderCheck,
    found: &mut Findings,
) {
    let objections = Field::judge(&cluster.written().converted, |root| {
        let mut objections = Vec::new();
        for (group, resolved) in Cluster::groups_in(&root).iter().zip(&values.groups) {
            let Some(place) = resolved.place.filter(|_| !class.incomplete) else {
                continue;
            };
            let kind = class.places[place].kind;
            let is = (
                kind == PlaceKind::ControlPlane,
                kind == PlaceKind::MachineDeployment,
            );
            objections.extend(webhooks::of_group(group, class.settings_of(place), is));
        }
        objections
    });
    found.extend(
        objections
            .into_iter()
            .map(|it| RULE.error(cluster.written().locate(&it), it.message)),
    );
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Webhook(objection) = &failure.problem.fault else {
        return None;
    };
    let kind = &class.templates[failure.template].kind;
    let message = failure.says(
        class,
        format!("makes a `{kind}` that is refused: {}", objection.message),
    );
    Some(RULE.error_if(failure.certain, failure.location(class), message))
}
