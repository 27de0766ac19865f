//! What the webhooks refuse in an update, although they would take the new object by itself.

use super::{Notice, class, effects};
use crate::capi::api::{Version, kubeadm, names};
use crate::capi::model::{Cluster, TemplateRef, Variable};
use crate::capi::reconcile::DesiredState;
use crate::input::Document;
use crate::schema::{Violation, ViolationKind};
use crate::text::Location;
use crate::value::Value;

const UNSAFE: &str = "unsafe.topology.cluster.x-k8s.io";

fn waives(cluster: &Cluster, check: &str) -> bool {
    cluster
        .document
        .root
        .at(&[
            "metadata",
            "annotations",
            &format!("{UNSAFE}/disable-update-{check}-check"),
        ])
        .is_some()
}

pub fn topology_removed(old: &Document, new: &Document) -> Option<Notice> {
    Cluster::read(old).map(|_| {
        Notice::new(
            true,
            new.location(),
            "an existing Cluster cannot lose its topology",
        )
    })
}

pub fn topology_added(cluster: &Cluster) -> Option<Notice> {
    let message = format!(
        "an existing Cluster cannot get a class without the annotation `{UNSAFE}/disable-update-class-name-check`"
    );
    (!waives(cluster, "class-name"))
        .then(|| Notice::new(true, cluster.document.locate(cluster.class_span), message))
}

pub fn refusals(
    (old_cluster, old): (&Cluster, &DesiredState),
    (cluster, new): (&Cluster, &DesiredState),
) -> Vec<Notice> {
    let mut notices = Vec::from_iter(version_step(old_cluster, cluster, new));
    let (Some(before), Some(after)) = (old.topology(old_cluster), new.topology(cluster)) else {
        return notices;
    };
    if (old_cluster.class_name, old_cluster.class_namespace)
        != (cluster.class_name, cluster.class_namespace)
    {
        for clash in class::kind_changes(before.class, after.class) {
            let message = format!(
                "it cannot move to class `{}`, because {}",
                cluster.class_name, clash.message
            );
            notices.push(Notice::new(
                true,
                cluster.document.locate(cluster.class_span),
                message,
            ));
        }
    }
    let mut judge =
        |variable: &Variable, old: &Value, new: &Value, location: &dyn Fn() -> Location| {
            for violation in sure(variable.validator.validate_update(old, new)) {
                notices.push(Notice::new(
                    true,
                    location(),
                    format!("the new value of `{}` {}", variable.name, violation.message),
                ));
            }
        };
    // Only a CEL rule can look at the old value.
    for (variable, value) in after
        .class
        .variables
        .iter()
        .zip(&new.values.top_level)
        .filter(|(it, _)| it.schema.has_rules())
    {
        let stored = before
            .class
            .variable_id(&variable.name)
            .and_then(|id| old.values.top_level[id].as_ref());
        let given = cluster
            .variables
            .iter()
            .find(|given| *given.name == *variable.name);
        let was_given = old_cluster
            .variables
            .iter()
            .any(|given| *given.name == *variable.name);
        // A default that the Cluster has been given stays.
        if let Some((stored, value)) = stored
            .zip(value.as_ref())
            .filter(|_| given.is_some() || was_given)
        {
            judge(variable, stored, value, &|| {
                given.map_or_else(
                    || cluster.document.location(),
                    |it| cluster.document.locate(it.name_span),
                )
            });
        }
    }
    for (was, now) in effects::kept_groups(before, after) {
        for (given, resolved) in cluster.groups[now]
            .overrides
            .iter()
            .zip(&new.values.groups[now].overrides)
        {
            let stored = old_cluster.groups[was]
                .overrides
                .iter()
                .position(|it| it.name == given.name);
            if let Some((variable, stored)) = resolved.variable.zip(stored) {
                let stored = &old.values.groups[was].overrides[stored].value;
                judge(
                    &after.class.variables[variable],
                    stored,
                    &resolved.value,
                    &|| cluster.document.locate(given.name_span),
                );
            }
        }
    }
    notices
}

fn version_step(old: &Cluster, new: &Cluster, state: &DesiredState) -> Option<Notice> {
    let (from, node) = (
        old.topology.str_at(&["version"])?,
        new.topology.get("version")?,
    );
    let to = node.as_str()?;
    if from == to {
        return None;
    }
    let (before, after) = (
        names::parse_kubernetes_version(from)?,
        names::parse_kubernetes_version(to)?,
    );
    let plans_steps = |spec: &Value| {
        spec.get("kubernetesVersions")
            .or(spec.get("upgrade"))
            .is_some_and(Value::is_truthy)
    };
    // Without the class, it may well plan the steps.
    let may_skip = state.class.is_none_or(|analyzed| {
        analyzed
            .class
            .validated
            .v1beta2
            .get("spec")
            .is_some_and(plans_steps)
    });
    let message = match () {
        () if waives(new, "version") => return None,
        () if after < before => format!("the version cannot go down from `{from}` to `{to}`"),
        () if !may_skip && (after[0], after[1]) > (before[0], before[1].saturating_add(1)) => {
            format!(
                "the version cannot skip a minor from `{from}` to `{to}` unless the class lists `kubernetesVersions`"
            )
        }
        () => return None,
    };
    Some(Notice::new(true, new.document.locate(node.span), message))
}

fn sure(mut violations: Vec<Violation>) -> Vec<Violation> {
    violations.retain(|violation| violation.kind != ViolationKind::NotChecked);
    violations
}

/// The immutable fields that change in an object that is updated in place, each as "`path` predicate".
pub fn immutable(template: &TemplateRef, old: &Value, new: &Value) -> Vec<String> {
    let Some(stored) = &template.stored else {
        return Vec::new();
    };
    if stored.kubeadm_version.is_some() {
        let setting = |object: &Value, keys: &[&str]| {
            object
                .at(&["spec", "kubeadmConfigSpec", "clusterConfiguration"])?
                .at(keys)
                .cloned()
        };
        let fixed = [
            "certificatesDir",
            "caCertificateValidityPeriodDays",
            "controlPlaneEndpoint",
        ];
        let changed = fixed
            .into_iter()
            .filter(|key| setting(old, &[key]) != setting(new, &[key]));
        let mut found: Vec<String> = changed
            .map(|key| format!("`clusterConfiguration.{key}` cannot change"))
            .collect();
        if setting(old, &["etcd", "external"]).is_some()
            != setting(new, &["etcd", "external"]).is_some()
        {
            found.push(
                "`clusterConfiguration.etcd` cannot change between local and external".to_owned(),
            );
        }
        return found;
    }
    let violations = match (&stored.instance_crd, &stored.crd) {
        (Some(crd), _) => crd.validate_update(old, new),
        // Rules on the whole `spec.template.spec` freeze the template, not what is made from it.
        (_, Some(crd)) => {
            let [old, new] = [old, new]
                .map(|made| Value::map([("spec", Value::map([("template", made.clone())]))]));
            crd.validate_update(&old, &new)
                .into_iter()
                .filter(|it| it.path.len() > 3)
                .collect()
        }
        _ => Vec::new(),
    };
    sure(violations)
        .into_iter()
        .map(|it| format!("`{}` {}", it.path, it.message))
        .collect()
}

/// Why a template cannot be edited under its name.
pub fn frozen(old: &TemplateRef, new: &TemplateRef) -> Option<String> {
    let (before, after) = (old.stored.as_ref()?, new.stored.as_ref()?);
    if after.kubeadm_version.is_some() && kubeadm::is_control_plane(&new.kind) {
        let spec = |template: &TemplateRef| {
            let mut spec = effects::comparable(&template.stored.as_ref()?.object)
                .at(&["spec", "template", "spec"])
                .cloned()
                .unwrap_or_default();
            spec.set_at(
                &["kubeadmConfigSpec"],
                effects::with_usual_defaults(spec.get("kubeadmConfigSpec")),
            );
            kubeadm::default_control_plane(&mut spec, Version::V1beta2);
            Some(spec)
        };
        return (!super::differences(&spec(old)?, &spec(new)?).is_empty())
            .then(|| "its `spec.template.spec` cannot change".to_owned());
    }
    let violations = sure(
        after
            .crd
            .as_ref()?
            .validate_update(&before.object, &after.object),
    );
    violations
        .first()
        .filter(|_| old.api_version.text == new.api_version.text)
        .map(|it| format!("its `{}` {}", it.path, it.message))
}
