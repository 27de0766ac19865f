//! What a change of one template has come to before. In a fleet, most groups get the very same patched templates.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::State;
use super::{Effect, Field};
use crate::capi::topology::{Item, RecentCache};
use crate::value::Value;

/// Serves one thread. It has an entry for each template of the new side, by its position in its class.
#[derive(Default)]
pub struct Known(FxHashMap<usize, RecentCache<Kept>>);

/// The addresses of the object and the writes on each side, and whether the group sets `replicas`.
type Key = ([usize; 4], bool);

struct Kept {
    key: Key,
    effect: Effect,
    fields: Arc<[Field]>,
    /// So that no other value gets one of the addresses.
    _items: [Item; 2],
}

/// What is known, as far as it serves one Cluster.
pub struct KnownFor<'a> {
    known: &'a mut Known,
    old: State<'a>,
    new: State<'a>,
    /// The positions of the items on which a patch has a problem.
    troubled: FxHashSet<usize>,
}

impl Known {
    /// `None` if the Cluster's metadata differs. The result serves only a Cluster that differs in nothing but templates.
    pub fn of_cluster<'a>(&'a mut self, old: State<'a>, new: State<'a>) -> Option<KnownFor<'a>> {
        let [before, after] =
            [old, new].map(|state| state.topology.cluster.validated().v1beta2.get("metadata"));
        let troubled = [old, new]
            .into_iter()
            .flat_map(|state| &state.rendering.problems)
            .map(|it| it.item)
            .collect();
        (before == after).then_some(KnownFor {
            known: self,
            old,
            new,
            troubled,
        })
    }
}

impl KnownFor<'_> {
    pub fn get(&mut self, position: usize) -> Option<(Effect, Arc<[Field]>)> {
        let key = self.key(position)?;
        let recent = self
            .known
            .0
            .get_mut(&self.new.rendering.items[position].template)?;
        recent
            .find(|kept| kept.key == key)
            .map(|kept| (kept.effect, kept.fields.clone()))
    }

    pub fn add(&mut self, position: usize, effect: Effect, fields: Arc<[Field]>) {
        let Some(key) = self.key(position) else {
            return;
        };
        let items = [self.old, self.new].map(|state| state.rendering.items[position].clone());
        self.known
            .0
            .entry(items[1].template)
            .or_default()
            .add(Kept {
                key,
                effect,
                fields,
                _items: items,
            });
    }

    /// `None` where more than the templates may decide: the group has settings of its own, or a patch has a problem.
    fn key(&self, position: usize) -> Option<Key> {
        let [was, now] = [self.old, self.new].map(|state| &state.rendering.items[position]);
        let group = now
            .group
            .and_then(|group| self.new.topology.cluster.groups[group].node);
        let settings = group.map_or(&[][..], |it| it.entries());
        let is_plain = settings
            .iter()
            .all(|entry| ["class", "name", "replicas", "variables"].contains(&&*entry.key));
        let (Some(Value::Map(before)), Some(Value::Map(after))) = (&was.object, &now.object) else {
            return None;
        };
        let [before, after] = [before, after].map(|object| Arc::as_ptr(object).addr());
        let [wrote, writes] = [was, now].map(|item| Arc::as_ptr(&item.writes).addr());
        let has_replicas = settings
            .iter()
            .any(|entry| entry.key == "replicas" && !entry.value.is_null());
        (is_plain && !self.troubled.contains(&position))
            .then_some(([before, after, wrote, writes], has_replicas))
    }
}
