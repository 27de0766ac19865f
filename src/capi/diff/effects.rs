//! Decides what the change to one object does to the machines of its group.
//!
//! This follows `reconcile_state.go` of the topology controller, and `filters.go` of the kubeadm
//! control plane.

use super::field_rules::changed_fields;
use super::fields::{Field, differences};
use super::normalize::with_kubeadm_defaults;
use super::object_change::{ClusterObject, ObjectChange};
use super::provider_facts::{self, ControlPlane};
use super::result::Effect;
use crate::capi::model::{PlaceKind, TemplateRole};

/// The fields of `kubeadmConfigSpec` that the control plane leaves out when it compares machines.
const NOT_COMPARED_BY_KUBEADM: [&str; 5] = [
    "clusterConfiguration.dns",
    "clusterConfiguration.controlPlaneEndpoint",
    "joinConfiguration.discovery",
    "joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
    "initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
];

/// The fields that every control plane updates without replacing a machine.
const UPDATED_IN_PLACE: [&str; 2] = ["/metadata", "/spec/machineTemplate/metadata"];

pub fn effect_of(change: &ObjectChange) -> Effect {
    let Some(template) = change.objects.new.template() else {
        return of_worker_group(change);
    };
    if change.is_same_kind() && (!change.touches("/spec") || change.changes_only_defaults()) {
        return Effect::InPlace;
    }

    let place = &change.objects.new.class().places[template.place];
    match (place.kind, template.role) {
        (PlaceKind::InfrastructureCluster, _) => Effect::InPlace,
        (PlaceKind::ControlPlane, TemplateRole::Main) => of_control_plane(change),
        // The objects of a MachinePool are updated in place, and the provider decides what rolls.
        (PlaceKind::MachinePool, _) => Effect::MayRoll,
        _ => of_machine_template(change),
    }
}

/// The effect of a change to a MachineDeployment, a MachinePool or a MachineHealthCheck.
fn of_worker_group(change: &ObjectChange) -> Effect {
    if requests_rollout(change)
        || change.touches("/spec/template/spec/version")
        || change.touches("/spec/template/spec/failureDomain")
    {
        Effect::Rolls
    } else if change.touches("/spec/failureDomains") {
        Effect::MayRoll
    } else {
        Effect::InPlace
    }
}

/// Whether the object has a new time after which older machines are replaced.
fn requests_rollout(change: &ObjectChange) -> bool {
    let is_new = |keys: &[&str]| {
        let time = change.values.as_ref().map(|object| object.at(keys));
        time.new.is_some() && time.differ()
    };
    is_new(&["spec", "rollout", "after"]) || is_new(&["spec", "rolloutAfter"])
}

fn of_control_plane(change: &ObjectChange) -> Effect {
    let new = change.objects.new;
    let behavior = provider_facts::control_plane(new.api_version(), new.kind());
    if matches!(behavior, Some(ControlPlane::Hosted)) {
        return Effect::InPlace;
    }
    if requests_rollout(change) || change.touches("/spec/version") {
        return Effect::Rolls;
    }
    if change.is_kubeadm() {
        return of_kubeadm_control_plane(change);
    }

    if let Some(ControlPlane::RollsFor(rules)) = behavior
        && change.is_same_version()
    {
        let specs = change.objects.map(ClusterObject::defaulted_spec);
        let changed = changed_fields(rules, specs.as_ref().map(Some));
        return if !changed.certain.is_empty() {
            Effect::Rolls
        } else if !changed.possible.is_empty() {
            Effect::MayRoll
        } else {
            Effect::InPlace
        };
    }

    let is_in_place = |field: &Field| {
        let mut prefixes = UPDATED_IN_PLACE.iter();
        prefixes.any(|prefix| field.path.starts_with(prefix))
    };
    if change.fields.iter().all(is_in_place) {
        Effect::InPlace
    } else {
        Effect::MayRoll
    }
}

fn of_kubeadm_control_plane(change: &ObjectChange) -> Effect {
    let configs = change.values.as_ref().map(|object| {
        let mut config = with_kubeadm_defaults(object.at(&["spec", "kubeadmConfigSpec"]));
        for path in NOT_COMPARED_BY_KUBEADM {
            config.take_at(&Vec::from_iter(path.split('.')));
        }
        config
    });

    let fields = differences(&configs.old, &configs.new);
    let is_about_init = |field: &Field| field.path.starts_with("/initConfiguration");
    if fields.is_empty() {
        Effect::InPlace
    } else if fields.iter().all(is_about_init) {
        // Only the machine that ran `kubeadm init` is out of date, and it may be gone by now.
        Effect::MayRoll
    } else {
        Effect::Rolls
    }
}

/// The controller never edits a machine or bootstrap template. It replaces the template when its
/// `spec` changes, and then the machines roll.
fn of_machine_template(change: &ObjectChange) -> Effect {
    if change.is_kubeadm() {
        let configs = change
            .values
            .as_ref()
            .map(|object| with_kubeadm_defaults(object.at(&["spec", "template", "spec"])));
        let is_same = !change.touches("/spec/template/metadata")
            && differences(&configs.old, &configs.new).is_empty();
        return if is_same {
            Effect::InPlace
        } else {
            Effect::Rolls
        };
    }

    // How a provider converts between its API versions is not known.
    if change.is_same_kind() && !change.is_same_version() {
        return Effect::MayRoll;
    }
    Effect::Rolls
}
