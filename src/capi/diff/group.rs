//! A machine group on one side of a change. Its class need not be known.

use super::fields::Field;
use super::object_change::Edit;
use super::provider_facts::{self, ControlPlane};
use super::replicas::Replicas;
use super::result::Effect;

use crate::capi::model::{Class, Cluster, MachineGroup, PlaceKind, TemplateRole};
use crate::capi::topology::Rendering;
use crate::input::Document;
use crate::value::Value;

pub const PAUSED: &str = "cluster.x-k8s.io/paused";
const DEFER_UPGRADE: &str = "topology.cluster.x-k8s.io/defer-upgrade";
const HOLD_UPGRADE_SEQUENCE: &str = "topology.cluster.x-k8s.io/hold-upgrade-sequence";
pub const AUTOSCALER_MIN_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
pub const AUTOSCALER_MAX_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

/// A machine group with everything that decides its size and holds back its rollouts.
pub struct Group<'a> {
    pub written: &'a MachineGroup<'a>,
    /// The group's entry in the Cluster, as v1beta2.
    pub in_cluster: &'a Value,
    /// Its entry in the class, as v1beta2. Null if the class is not known.
    pub in_class: &'a Value,
    /// For the control plane, the `spec` in its patched template. Otherwise null.
    in_template: &'a Value,
    /// It is false for a hosted control plane.
    pub has_machines: bool,
    /// Whether the group, its Cluster or its class is paused.
    pub is_paused: bool,
    /// Whether an annotation keeps the group on its Kubernetes version.
    pub is_deferred: bool,
}

impl<'a> Group<'a> {
    /// The groups of a Cluster, in their order.
    pub fn all(cluster: &'a Cluster<'a>, class: Option<&'a Class>) -> Vec<Group<'a>> {
        let is_cluster_paused = is_paused(cluster, class);
        let mut held_kind = None;

        let mut groups = Vec::with_capacity(cluster.groups.len());
        let settings = cluster.group_settings();
        for (index, written) in cluster.groups.iter().enumerate() {
            let in_class = class.and_then(|class| {
                let place = class.place_id(written.kind, written.class)?;
                Some(class.settings_of(place))
            });
            let mut group = Group {
                written,
                in_cluster: settings
                    .get(index)
                    .map_or(&Value::Null, |field| field.value),
                in_class: in_class.unwrap_or(&Value::Null),
                in_template: &Value::Null,
                has_machines: written.kind.is_worker() || !class.is_some_and(is_hosted),
                is_paused: false,
                is_deferred: false,
            };
            group.is_paused = is_cluster_paused || group.annotation(PAUSED).is_some();

            if written.kind.is_worker() {
                let has_own = |key| annotation_of(group.in_cluster, key).is_some();
                // A hold also applies to all later groups of the same kind.
                if has_own(HOLD_UPGRADE_SEQUENCE) {
                    held_kind = Some(written.kind);
                }
                group.is_deferred = has_own(DEFER_UPGRADE) || held_kind == Some(written.kind);
            }
            groups.push(group);
        }
        groups
    }

    /// Like [`Group::all`], with the settings that the control plane gets from its template.
    pub fn all_rendered(
        cluster: &'a Cluster<'a>,
        class: Option<&'a Class>,
        rendering: &'a Rendering,
    ) -> Vec<Group<'a>> {
        let mut groups = Group::all(cluster, class);
        if let Some(control_plane) = groups.first_mut()
            && let Some(spec) = class.and_then(|class| control_plane_spec(class, rendering))
        {
            control_plane.in_template = spec;
        }
        groups
    }

    /// The Cluster's value for a setting, or else the class's.
    fn setting(&self, keys: &[&str]) -> Option<&'a Value> {
        self.in_cluster.at(keys).or(self.in_class.at(keys))
    }

    fn annotation(&self, key: &str) -> Option<&'a Value> {
        self.setting(&["metadata", "annotations", key])
    }

    pub fn replicas(&self) -> Replicas<'a> {
        let count = self.in_cluster.get("replicas");
        let count = count.or(self.in_template.get("replicas"));
        if let Some(count) = count.filter(|count| !count.is_null()) {
            return Replicas::Set(count);
        }

        // The webhooks of the two worker kinds look at these only if both are there.
        if self.written.kind.is_worker()
            && let Some(min) = self.annotation(AUTOSCALER_MIN_SIZE)
            && let Some(max) = self.annotation(AUTOSCALER_MAX_SIZE)
        {
            return Replicas::autoscaled(min, max);
        }
        Replicas::Unset
    }

    /// Whether an outdated machine is replaced only when someone deletes it.
    pub fn replaces_on_delete(&self) -> bool {
        let strategy = self.setting(&["rollout", "strategy"]);
        // This is where the control plane of Talos has it.
        let strategy = strategy.or(self.in_template.get("rolloutStrategy"));
        strategy.and_then(|strategy| strategy.get("type")?.as_str()) == Some("OnDelete")
    }

    /// An edit of the group's own object: its MachineDeployment, MachinePool or control plane.
    pub fn edit(&self, effect: Effect, fields: Vec<Field>) -> Edit {
        let mut place = self.written.kind.name().to_owned();
        if self.written.kind.is_worker() {
            place = format!("{place}:{}", self.written.class);
        }
        Edit {
            template: place.clone(),
            target: self.written.target(),
            group: self.written.target(),
            place,
            effect,
            fields,
        }
    }
}

pub fn annotation_of<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    object.at(&["metadata", "annotations", key])
}

pub fn has_annotation(document: &Document, key: &str) -> bool {
    let root = &document.root;
    root.at(&["metadata", "annotations", key]).is_some()
}

/// The topology controller waits for a paused class too, since that class is not reconciled.
fn is_paused(cluster: &Cluster, class: Option<&Class>) -> bool {
    cluster.validated().v1beta2.at(&["spec", "paused"]) == Some(&Value::Bool(true))
        || has_annotation(cluster.document, PAUSED)
        || class.is_some_and(|class| has_annotation(&class.document, PAUSED))
}

/// Whether the class's control plane is known to have no machines.
fn is_hosted(class: &Class) -> bool {
    let templates = &class.templates[class.places[Class::CONTROL_PLANE].templates.clone()];
    let behavior = templates.first().and_then(|template| {
        let kind = template.kind.trim_end_matches("Template");
        provider_facts::control_plane(&template.api_version, kind)
    });
    matches!(behavior, Some(ControlPlane::Hosted))
}

fn control_plane_spec<'a>(class: &Class, rendering: &'a Rendering) -> Option<&'a Value> {
    let item = rendering.items.iter().find(|item| {
        let template = &class.templates[item.template];
        let kind = class.places[template.place].kind;
        kind == PlaceKind::ControlPlane && template.role == TemplateRole::Main
    })?;
    item.object.as_ref()?.at(&["spec", "template", "spec"])
}
