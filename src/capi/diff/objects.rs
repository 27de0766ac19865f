//! Builds the objects of a Cluster on both sides, matches them by target, and compares each pair.

use rustc_hash::{FxHashMap, FxHashSet};

use super::attribution::attribute;
use super::effects::effect_of;
use super::fields::Field;
use super::object_change::{ClusterObject, Edit, ObjectChange};
use super::object_update;
use super::result::{Effect, Notice};
use super::sides::Sides;
use super::state::{Rendered, kept_groups};
use crate::capi::model::Cluster;
use crate::capi::topology::objects::{self, Object};
use crate::value::Value;

const DEFER_UPGRADE: &str = "topology.cluster.x-k8s.io/defer-upgrade";
const HOLD_UPGRADE_SEQUENCE: &str = "topology.cluster.x-k8s.io/hold-upgrade-sequence";

/// What the controller does to the objects of one Cluster.
#[derive(Default)]
pub struct ObjectEdits {
    pub edits: Vec<Edit>,
    /// The updates that are rejected.
    pub problems: Vec<Notice>,
}

pub fn compare(rendered: Sides<Rendered>) -> ObjectEdits {
    // In a fleet, most Clusters change in a few templates at most. Only those objects are built.
    let mut only = None;
    if differs_only_in_templates(rendered) {
        let changed = changed_items(rendered);
        if changed.is_empty() {
            return ObjectEdits::default();
        }
        only = Some(changed);
    }
    let built = rendered
        .map(|side| objects::build_some(side.topology, &side.rendering.items, only.as_deref()));

    let mut unmatched: FxHashMap<&str, &Object> = FxHashMap::default();
    for object in &built.old {
        unmatched.insert(&object.target, object);
    }
    let on_old_side = |object| ClusterObject {
        rendered: rendered.old,
        object,
    };

    let mut matcher = Matcher::new(rendered.map(|side| side.topology.cluster));
    for object in &built.new {
        let new = ClusterObject {
            rendered: rendered.new,
            object,
        };
        match unmatched.remove(&*object.target).map(on_old_side) {
            Some(old) => matcher.add_kept(Sides { old, new }),
            None => matcher.add_created(new),
        }
    }
    for object in &built.old {
        if unmatched.contains_key(&*object.target) {
            matcher.add_deleted(on_old_side(object));
        }
    }
    matcher.result
}

/// Collects the edits of one Cluster.
struct Matcher {
    /// The indexes of the groups that the other side has too.
    kept: Sides<FxHashSet<usize>>,
    /// For each group, whether an annotation keeps it on its version.
    is_deferred: Sides<Vec<bool>>,
    is_upgrade: bool,
    result: ObjectEdits,
}

impl Matcher {
    fn new(clusters: Sides<&Cluster>) -> Matcher {
        let (old, new) = kept_groups(clusters)
            .map(|group| (group.old, group.new))
            .unzip();
        Matcher {
            kept: Sides { old, new },
            is_deferred: clusters.map(deferred_groups),
            is_upgrade: clusters.map(version).differ(),
            result: ObjectEdits::default(),
        }
    }

    /// A new group is one edit, which stands for all of its objects.
    fn add_created(&mut self, new: ClusterObject) {
        let group = new.object.group;
        let is_in_kept_group = group.is_some_and(|group| self.kept.new.contains(&group));
        if new.is_worker_group() {
            self.add(new, Effect::Creates, Vec::new());
        } else if new.is_health_check() && is_in_kept_group {
            let field = Field::new("/spec/checks", None, checks_of(new));
            self.add(new, Effect::InPlace, vec![field]);
        }
    }

    fn add_deleted(&mut self, old: ClusterObject) {
        let group = old.object.group;
        let is_in_kept_group = group.is_some_and(|group| self.kept.old.contains(&group));
        if old.is_worker_group() && !is_in_kept_group {
            self.add(old, Effect::Deletes, Vec::new());
        } else if old.is_health_check() && is_in_kept_group {
            let field = Field::new("/spec/checks", checks_of(old), None);
            self.add(old, Effect::InPlace, vec![field]);
        }
    }

    fn add_kept(&mut self, objects: Sides<ClusterObject>) {
        let groups = objects.map(|side| side.object.group);
        let was_deferred = groups.old.is_some_and(|group| self.is_deferred.old[group]);
        let is_deferred = groups.new.is_some_and(|group| self.is_deferred.new[group]);
        if self.is_upgrade && is_deferred {
            if objects.new.is_worker_group() {
                self.add(objects.new, Effect::Deferred, Vec::new());
            }
            return;
        }
        // A template on which a patch fails on only one side would differ in what is missing.
        if objects.map(ClusterObject::has_failed).differ() {
            return;
        }

        let change = ObjectChange::new(objects);
        self.result.problems.extend(object_update::errors(&change));
        let effect = effect_of(&change);
        let fields = attributed_fields(change);

        // The group may have an upgrade to catch up on.
        if objects.new.is_worker_group() && was_deferred && !is_deferred {
            self.add(objects.new, effect.min(Effect::MayRoll), fields);
        } else if !fields.is_empty() {
            self.add(objects.new, effect, fields);
        }
    }

    fn add(&mut self, object: ClusterObject, effect: Effect, fields: Vec<Field>) {
        self.result.edits.push(object.edit(effect, fields));
    }
}

fn attributed_fields(change: ObjectChange) -> Vec<Field> {
    let changes_only_api_group = change.fields.is_empty() && !change.is_same_kind();
    let mut fields = change.fields;
    if changes_only_api_group {
        let versions = change
            .objects
            .map(|side| side.object.value.get("apiVersion"));
        fields.push(Field::new("/apiVersion", versions.old, versions.new));
    }

    for field in &mut fields {
        attribute(field, change.objects);
    }
    fields
}

fn checks_of(health_check: ClusterObject<'_>) -> Option<&Value> {
    health_check.object.value.at(&["spec", "checks"])
}

/// Whether the Cluster and the settings of its places are the same on both sides, and the items of
/// the two renderings correspond by index.
fn differs_only_in_templates(rendered: Sides<Rendered>) -> bool {
    let specs = rendered.map(|side| side.topology.cluster.validated().v1beta2.get("spec"));
    if specs.differ() {
        return false;
    }

    let classes = rendered.map(|side| side.topology.class);
    let groups = rendered.map(|side| &side.topology.values.groups);
    let mut places = Vec::new();
    for (old, new) in groups.old.iter().zip(groups.new) {
        places.push(old.place.zip(new.place));
    }
    places.dedup();
    for pair in places {
        let Some((old, new)) = pair else {
            return false;
        };
        if classes.old.settings_of(old) != classes.new.settings_of(new) {
            return false;
        }
    }

    let layouts = rendered.map(|side| {
        let items = side.rendering.items.iter();
        items.map(move |item| {
            (
                item.group,
                side.topology.class.templates[item.template].role,
            )
        })
    });
    layouts.old.eq(layouts.new)
}

/// The indexes of the items whose patched templates differ.
fn changed_items(rendered: Sides<Rendered>) -> Vec<usize> {
    let items = rendered.map(|side| &side.rendering.items);
    let mut changed = Vec::new();
    for (index, (old, new)) in items.old.iter().zip(items.new).enumerate() {
        if old.object != new.object {
            changed.push(index);
        }
    }
    changed
}

fn version<'a>(cluster: &Cluster<'a>) -> Option<&'a str> {
    let version = cluster.topology.str_at(&["version"])?;
    Some(version.trim_start_matches('v'))
}

/// For each group, whether an annotation keeps it on its version.
fn deferred_groups(cluster: &Cluster) -> Vec<bool> {
    let mut held_kind = None;
    let mut deferred = Vec::new();
    for group in &cluster.groups {
        let has_annotation = |key| {
            let keys = ["metadata", "annotations", key];
            group.kind.is_worker() && group.node.and_then(|node| node.at(&keys)).is_some()
        };
        // A hold also applies to all later groups of the same kind.
        if has_annotation(HOLD_UPGRADE_SEQUENCE) {
            held_kind = Some(group.kind);
        }
        deferred.push(has_annotation(DEFER_UPGRADE) || held_kind == Some(group.kind));
    }
    deferred
}
