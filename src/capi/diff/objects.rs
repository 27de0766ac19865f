//! Builds the objects of a Cluster on both sides, matches them by target, and compares each pair.
//!
//! The groups that only one side has are left to `groups`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::attribution::attribute;
use super::effects::effect_of;
use super::fields::Field;
use super::object_change::{ClusterObject, Edit, ObjectChange};
use super::object_update;
use super::result::{Effect, Notice};
use super::sides::Sides;
use super::state::Rendered;
use crate::capi::topology::objects::{self, Object};
use crate::capi::topology::{Item, Topology};
use crate::value::Value;

/// What the controller does to the objects of one Cluster.
#[derive(Default)]
pub struct ObjectEdits {
    pub edits: Vec<Edit>,
    /// The updates that are rejected.
    pub problems: Vec<Notice>,
}

pub fn compare(rendered: Sides<Rendered>) -> ObjectEdits {
    if !differs_only_in_templates(rendered) {
        return compare_built(rendered, None);
    }

    // In a fleet, most Clusters change in a few templates at most. Only those objects are built.
    let changed = changed_items(rendered);
    if changed.is_empty() {
        return ObjectEdits::default();
    }
    compare_without_twins(rendered, &changed)
        .unwrap_or_else(|| compare_built(rendered, Some(&changed)))
}

/// Compares the changed items, but only one of several twins. Those are the items of neighboring
/// groups that have the same templates on both sides, and so get the same edit.
///
/// Returns `None` if there are no twins. It also does if there are problems, because each of those
/// is about one particular group.
fn compare_without_twins(rendered: Sides<Rendered>, changed: &[usize]) -> Option<ObjectEdits> {
    let Sides { old, new } = rendered.map(|side| side.rendering);
    if old.has_failed() || new.has_failed() {
        return None;
    }

    // Two items share their log of writes only if the engine has reused one result for both.
    let is_same = |left: &Item, right: &Item| Arc::ptr_eq(&left.writes, &right.writes);
    let are_twins = |&left: &usize, &right: &usize| {
        is_same(&old.items[left], &old.items[right]) && is_same(&new.items[left], &new.items[right])
    };
    let runs: Vec<&[usize]> = changed.chunk_by(are_twins).collect();
    if runs.len() == changed.len() {
        return None;
    }
    let firsts: Vec<usize> = runs.iter().map(|twins| twins[0]).collect();
    let of_firsts = compare_built(rendered, Some(&firsts));
    if !of_firsts.problems.is_empty() || of_firsts.edits.len() != runs.len() {
        return None;
    }

    let Topology { class, cluster, .. } = rendered.new.topology;
    let mut result = ObjectEdits::default();
    for (edit, twins) in of_firsts.edits.into_iter().zip(runs) {
        let position = result.edits.len();
        result.edits.push(edit);
        for &index in &twins[1..] {
            let item = &new.items[index];
            result.edits.push(Edit {
                target: item.target(class, cluster),
                group: cluster.groups[item.group?].target(),
                ..result.edits[position].clone()
            });
        }
    }
    Some(result)
}

/// Builds and compares the objects of the items with these indexes, or else all objects.
fn compare_built(rendered: Sides<Rendered>, only: Option<&[usize]>) -> ObjectEdits {
    let built =
        rendered.map(|side| objects::build_some(side.topology, &side.rendering.items, only));

    let mut unmatched: FxHashMap<&str, &Object> = FxHashMap::default();
    for object in &built.old {
        unmatched.insert(&object.target, object);
    }
    let on_old_side = |object| ClusterObject {
        rendered: rendered.old,
        object,
    };

    let mut result = ObjectEdits::default();
    for object in &built.new {
        let new = ClusterObject {
            rendered: rendered.new,
            object,
        };
        match unmatched.remove(&*object.target).map(on_old_side) {
            Some(old) => result.add_kept(Sides { old, new }),
            None if new.is_health_check() => result.add_checks(new, None, checks_of(new)),
            None => {}
        }
    }
    for old in built.old.iter().map(on_old_side) {
        if old.is_health_check() && unmatched.contains_key(&*old.object.target) {
            result.add_checks(old, checks_of(old), None);
        }
    }
    result
}

impl ObjectEdits {
    fn add_kept(&mut self, objects: Sides<ClusterObject>) {
        // An object that is incomplete on only one side would differ in what is missing there.
        if objects.map(ClusterObject::is_incomplete).differ() {
            return;
        }

        let change = ObjectChange::new(objects);
        self.problems.extend(object_update::errors(&change));
        let effect = effect_of(&change);
        let fields = attributed_fields(change);
        if !fields.is_empty() {
            self.edits.push(objects.new.edit(effect, fields));
        }
    }

    /// Adds the edit for a health check that only one side has.
    fn add_checks(&mut self, object: ClusterObject, old: Option<&Value>, new: Option<&Value>) {
        let field = Field::new("/spec/checks", old, new);
        self.edits.push(object.edit(Effect::InPlace, vec![field]));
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
