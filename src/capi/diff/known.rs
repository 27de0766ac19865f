//! What a change of one template has come to before. In a fleet, most groups get the very same patched templates.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::effects::State;
use super::{Effect, Field};
use crate::capi::topology::Item;
use crate::value::Value;

const MOST_KEPT: usize = 256;

/// Serves one thread.
#[derive(Default)]
pub struct Known(FxHashMap<Key, Kept>);

/// The addresses of the object and the writes on each side, the new template, and whether the group sets `replicas`.
type Key = ([usize; 4], usize, bool);

struct Kept {
    effect: Effect,
    fields: Vec<Field>,
    /// So that no other value gets one of the addresses.
    _items: [Item; 2],
}

/// The Cluster must have the same `spec` on both sides, and an item at `position` in each.
impl Known {
    pub fn get(&self, old: State, new: State, position: usize) -> Option<(Effect, &[Field])> {
        self.0.get(&key(old, new, position)?).map(|kept| (kept.effect, &kept.fields[..]))
    }

    pub fn add(&mut self, (old, new): (State, State), position: usize, effect: Effect, fields: &[Field]) {
        if self.0.len() == MOST_KEPT {
            self.0.clear();
        }
        let items = [old, new].map(|state| state.rendering.items[position].clone());
        let kept = Kept { effect, fields: fields.to_vec(), _items: items };
        self.0.extend(key(old, new, position).map(|key| (key, kept)));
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
    (is_plain && has_same_metadata && !has_problem).then_some((
        [before, after, wrote, writes],
        now.template,
        has_replicas,
    ))
}
