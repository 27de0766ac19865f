//! Everything that running a template can change, apart from its output.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::sources::{Sources, Test};
use super::term::{Entry, MapId, Term};
use crate::lang::gotemplate::Type;
use crate::value::{Path, Text};

/// The variables, the maps and the state of the innermost loop.
#[derive(Clone)]
pub struct State {
    /// The variables that are in scope, innermost last.
    pub variables: Vec<Binding>,
    /// The maps that the template has built.
    pub maps: Rc<BTreeMap<MapId, Rc<Contents>>>,
    /// The parts of the data that the template may have replaced, with the sources of what it
    /// wrote. A path that ends in `Step::Any` stands for everything inside a map.
    pub data_writes: Rc<BTreeMap<Path, Sources>>,
    /// Whether a `break` or a `continue` has ended the current iteration.
    pub skips_rest: Test,
    /// Whether it was a `break`.
    pub leaves_loop: Test,
}

#[derive(Clone)]
pub struct Binding {
    pub name: Text,
    pub value: Term,
}

/// The content of a map that the template has built.
#[derive(Clone, Default)]
pub struct Contents {
    pub entries: BTreeMap<Text, Rc<Entry>>,
    /// The sources of further keys and their values, if the map may have any.
    pub others: Option<Sources>,
}

impl Contents {
    pub fn entry(&self, key: &str) -> Rc<Entry> {
        match (self.entries.get(key), &self.others) {
            (Some(entry), _) => entry.clone(),
            (None, Some(others)) => {
                let sources = others.of_one_part();
                let value = Term::computed(Type::Any, sources.clone());
                Entry::new(value, Test::open(sources))
            }
            (None, None) => Entry::absent(),
        }
    }

    /// Returns the number of keys, if it is the same for all data.
    pub fn fixed_len(&self) -> Option<usize> {
        let mut count = 0;
        for entry in self.entries.values() {
            match entry.presence {
                Test::Decided(is_present) => count += usize::from(is_present),
                Test::Open(_) => return None,
            }
        }
        self.others.is_none().then_some(count)
    }

    fn choose(test: &Test, then: &Contents, otherwise: &Contents) -> Contents {
        let mut joined = Contents::default();
        let keys: BTreeSet<&Text> = then
            .entries
            .keys()
            .chain(otherwise.entries.keys())
            .collect();
        for key in keys {
            let entry = Entry::choose(test, &then.entry(key), &otherwise.entry(key));
            joined.entries.insert(key.clone(), entry);
        }

        // Equal sources do not make equal keys, so the test counts in any case.
        let test_sources = test.sources();
        for others in then.others.iter().chain(&otherwise.others) {
            let sources = joined.others.get_or_insert_with(|| test_sources.clone());
            sources.add_at_most(others, test_sources.confidence_in_branches());
        }
        joined
    }
}

impl Default for State {
    fn default() -> State {
        State {
            variables: Vec::new(),
            maps: Rc::default(),
            data_writes: Rc::default(),
            skips_rest: Test::FALSE,
            leaves_loop: Test::FALSE,
        }
    }
}

impl State {
    pub fn variable_mut(&mut self, name: &Text) -> Option<&mut Term> {
        let mut bindings = self.variables.iter_mut();
        let binding = bindings.rfind(|binding| binding.name == *name)?;
        Some(&mut binding.value)
    }

    pub fn contents(&self, id: MapId) -> Rc<Contents> {
        self.maps.get(&id).cloned().unwrap_or_default()
    }

    pub fn contents_mut(&mut self, id: MapId) -> &mut Contents {
        Rc::make_mut(Rc::make_mut(&mut self.maps).entry(id).or_default())
    }

    pub fn add_data_write(&mut self, path: Path, sources: &Sources) {
        let writes = Rc::make_mut(&mut self.data_writes);
        writes.entry(path).or_default().add(sources);
    }

    /// Makes this the state after a branch. It is the state after the way that is taken where
    /// `test` does not hold, and `then` is that after the other. Returns the maps that differ.
    pub fn join(&mut self, test: &Test, then: State) -> Vec<MapId> {
        self.variables.truncate(then.variables.len());
        for (binding, other) in self.variables.iter_mut().zip(then.variables) {
            binding.value = Term::choose(test, other.value, binding.value.clone());
        }
        self.skips_rest = test.select(&then.skips_rest, &self.skips_rest);
        self.leaves_loop = test.select(&then.leaves_loop, &self.leaves_loop);

        if !Rc::ptr_eq(&self.data_writes, &then.data_writes) {
            for (path, sources) in then.data_writes.iter() {
                self.add_data_write(path.clone(), sources);
            }
            for sources in Rc::make_mut(&mut self.data_writes).values_mut() {
                sources.add(&test.sources());
            }
        }

        let mut changed = Vec::new();
        if Rc::ptr_eq(&self.maps, &then.maps) {
            return changed;
        }
        for (&id, other) in then.maps.iter() {
            let joined = match self.maps.get(&id) {
                Some(own) if Rc::ptr_eq(own, other) => continue,
                Some(own) => Rc::new(Contents::choose(test, other, own)),
                None => other.clone(),
            };
            Rc::make_mut(&mut self.maps).insert(id, joined);
            changed.push(id);
        }
        changed
    }
}
