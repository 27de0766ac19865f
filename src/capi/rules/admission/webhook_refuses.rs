//! Reports the errors of the webhook checks in `api::webhooks` and `api::kubeadm`.

use crate::capi::api::{Version, kubeadm, names, webhooks};
use crate::capi::model::{Class, Cluster, ValidatedObject};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "webhook-refuses",
    on_by_default: true,
    summary: "A webhook rejects a class, Cluster or kubeadm template, before or after patching.",
    explanation: "
Cluster API's webhooks check what a schema cannot: names, labels, CIDRs, the list of versions,
health checks, rollout bounds, and `replicas` combined with the autoscaler's annotations. The
kubeadm webhooks reject duplicate file paths, mutually exclusive fields, settings that Ignition does
not support, and a CoreDNS tag that is not a version.

This is an error. If a patch causes the problem only for some values, and no Cluster in the inputs
has them, it is a warning with a witness.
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

pub const CHECK: Check = Check::new(&RULE)
    .blocks_admission()
    .on_written(check_written)
    .on_cluster(check_cluster)
    .on_failure(describe);

fn check_written(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    // Only a provider's kind has no version here, and its webhooks are unknown.
    let Some(version) = written.version else {
        return;
    };

    let errors = match written.document.kind() {
        "ClusterClass" => written.run_check(webhooks::validate_class),
        "Cluster" => written.run_check(webhooks::validate_cluster),
        kubeadm_kind => {
            let object = written.document.root.to_value();
            let stored = kubeadm::after_storage(kubeadm_kind, &object, version, Version::V1beta2);
            let mut errors =
                kubeadm::validate_template(kubeadm_kind, &stored, written.document.text_mode());
            names::check_object(&written.root(), &mut errors);
            errors
        }
    };
    for error in errors {
        findings.push(RULE.error(written.locate(&error), error.message));
    }
}

/// Checks each machine group together with the settings that it inherits from the class.
fn check_cluster(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    if class.is_incomplete {
        return;
    }

    let written = context.cluster.validated();
    let errors = written.run_check(|root| {
        let mut errors = Vec::new();
        for (group, values) in Cluster::groups_in(&root).iter().zip(&context.values.groups) {
            let Some(place) = values.place else {
                continue;
            };
            errors.extend(webhooks::validate_group_against_class(
                group,
                class.settings_of(place),
                class.places[place].kind.into(),
            ));
        }
        errors
    });
    for error in errors {
        findings.push(RULE.error(written.locate(&error), error.message));
    }
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Webhook(error) = &failure.problem.kind else {
        return None;
    };

    let kind = &class.templates[failure.template].kind;
    let predicate = format!(
        "produces a `{kind}` that the webhook rejects: {}",
        error.message
    );
    let message = failure.message(class, predicate);
    Some(RULE.error_if(failure.is_certain, failure.location(class), message))
}
