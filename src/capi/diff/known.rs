//! What a change of one template has come to before. In a fleet, most groups get the very same patched templates.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::effects::State;
use super::{Effect, Field};
use crate::capi::topology::{Item, Recent};
use crate::value::Value;

/// Serves one thread. It has an entry for each template of the new side, by its position in its class.
#[derive(Default)]
pub struct Known(FxHashMap<usize, Recent<Kept>>);

/// The addresses of the object and the writes on each side, and whether the group sets `replicas`.
type Key = ([usize; 4], bool);

struct Kept {
    key: Key,
    effect: Effect,
    fields: Vec<Field>,
    /// So that no other value gets one of the addresses.
    _items: [Item; 2],
}

/// The Cluster must have the same `spec` on both sides, and an item at `position` in each.
impl Known {
    pub fn get(&mut self, (old, new): (State, State), position: usize) -> Option<(Effect, &[Field])> {
        let (recent, key) = (self.0.get_mut(&new.rendering.items[position].template)?, key(old, new, position)?);
        recent.find(|kept| kept.key == key).map(|kept| (kept.effect, &kept.fields[..]))
    }

    pub fn add(&mut self, (old, new): (State, State), position: usize, effect: Effect, fields: &[Field]) {
        let Some(key) = key(old, new, position) else { return };
        let items = [old, new].map(|state| state.rendering.items[position].clone());
        self.0.entry(items[1].template).or_default().add(Kept { key, effect, fields: fields.to_vec(), _items: items });
    }
}

/// `None` where more than the templates may decide: the group has settings of its own, or a patch has a problem.
fn key(old: State, new: State, position: usize) -> Option<Key> {
    let [was, now] = [old, new].map(|state| &state.rendering.items[position]);
    let settings =
        now.group.and_then(|group| new.topology.cluster.groups[group].node).map_or(&[][..], |it| it.entries());
    let is_plain = settings.iter().all(|entry| ["class", "name", "replicas", "variables"].contains(&&*entry.key));
    let has_problem = [old, new].iter().any(|state| state.rendering.problems.iter().any(|it| it.item == position));
    let has_same_metadata = old.topology.cluster.written().converted.get("metadata")
        == new.topology.cluster.written().converted.get("metadata");
    let (Some(Value::Map(before)), Some(Value::Map(after))) = (&was.object, &now.object) else { return None };
    let [before, after] = [before, after].map(|object| Arc::as_ptr(object).addr());
    let [wrote, writes] = [was, now].map(|item| Arc::as_ptr(&item.writes).addr());
    let has_replicas = settings.iter().any(|entry| entry.key == "replicas" && !entry.value.is_null());
    (is_plain && has_same_metadata && !has_problem).then_some(([before, after, wrote, writes], has_replicas))
}
