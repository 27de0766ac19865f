//! Answers questions about a term: whether it is true, and what it depends on.

use std::collections::BTreeSet;

use super::interpreter::Interpreter;
use super::sources::{Confidence, Sources, Test};
use super::term::{Entry, MapId, Shape, Term};
use crate::lang::gotemplate::Type;
use crate::value::Path;

/// How much of a value matters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    /// Only its type, its truth, and its keys or its length.
    Outline,
}

/// The progress of collecting the sources of one term.
struct Collection {
    extent: Extent,
    sources: Sources,
    /// The maps that were reached. A map can contain itself.
    seen_maps: BTreeSet<MapId>,
    /// Those of them whose content is still to be collected, each with the confidence in it.
    pending_maps: Vec<(MapId, Confidence)>,
    steps: usize,
}

impl Collection {
    fn add_term(&mut self, term: &Term, limit: Confidence) {
        match term.shape() {
            Shape::Constant(constant) => self.add_sources(&constant.sources, limit),
            Shape::Computed(computed) => self.add_sources(&computed.sources, limit),
            Shape::Data(part) => {
                self.add_sources(&part.sources(self.extent == Extent::Whole), limit);
            }
            Shape::Choice(choice) => {
                self.add_sources(&choice.test, limit);
                let limit = limit.min(choice.test.confidence_in_branches());
                self.add_term(&choice.then, limit);
                self.add_term(&choice.otherwise, limit);
            }
            Shape::List(items) => {
                for item in items {
                    self.add_entry(item, limit);
                }
            }
            Shape::Map(id) => {
                if self.seen_maps.insert(*id) {
                    self.pending_maps.push((*id, limit));
                }
            }
        }
    }

    fn add_entry(&mut self, entry: &Entry, mut limit: Confidence) {
        self.steps += 1;
        match &entry.presence {
            Test::Decided(false) => return,
            Test::Decided(true) => {}
            Test::Open(sources) => {
                self.add_sources(sources, limit);
                limit = limit.min(sources.confidence_in_branches());
            }
        }
        if self.extent == Extent::Whole {
            self.add_term(&entry.value, limit);
        }
    }

    fn add_sources(&mut self, sources: &Sources, limit: Confidence) {
        self.steps += 1 + sources.len();
        self.sources.add_at_most(sources, limit);
    }
}

impl Interpreter<'_> {
    /// Returns what a value and everything inside it depend on.
    pub fn sources_of(&mut self, value: &Term) -> Sources {
        self.collect(value, Extent::Whole).sources
    }

    /// Returns what the type, the truth, and the keys or the length of a value depend on.
    pub fn sources_of_outline(&mut self, value: &Term) -> Sources {
        self.collect(value, Extent::Outline).sources
    }

    /// Like `sources_of`, for a value that goes into one that is not tracked. Go's maps are
    /// references, so the template can still modify them through either.
    pub fn escape(&mut self, value: &Term) -> Sources {
        let collection = self.collect(value, Extent::Whole);
        self.escaped_maps.extend(collection.seen_maps);
        collection.sources
    }

    /// Returns a term that keeps only the type and the sources of `value`.
    pub fn summarize(&mut self, value: &Term) -> Term {
        Term::computed(value.kind(), self.escape(value))
    }

    fn collect(&mut self, value: &Term, extent: Extent) -> Collection {
        let mut collection = Collection {
            extent,
            sources: Sources::default(),
            seen_maps: BTreeSet::new(),
            pending_maps: Vec::new(),
            steps: 0,
        };
        if self.has_given_up() {
            return collection;
        }

        collection.add_term(value, Confidence::Certain);
        while let Some((id, limit)) = collection.pending_maps.pop() {
            let contents = self.state.contents(id);
            for entry in contents.entries.values() {
                collection.add_entry(entry, limit);
            }
            if let Some(others) = &contents.others {
                collection.add_sources(others, limit);
            }
        }

        self.charge(collection.steps);
        self.add_data_writes(&mut collection.sources);
        collection
    }

    /// Adds the sources of what the template has written into the data that is among `sources`.
    fn add_data_writes(&mut self, sources: &mut Sources) {
        let writes = self.state.data_writes.clone();
        let mut pending: Vec<(&Path, &Sources)> = writes.iter().collect();

        // What was written can be a part of the data that was written to in turn.
        while !pending.is_empty() && !self.has_given_up() {
            self.charge(pending.len() * sources.len());
            let is_reached = |(path, _): &(&Path, &Sources)| {
                sources.iter().any(|(source, _)| source.path.overlaps(path))
            };
            let Some(position) = pending.iter().position(is_reached) else {
                return;
            };
            let (_, written) = pending.swap_remove(position);
            sources.add(written);
        }
    }

    /// Whether the template may have changed the data at, above or below a path.
    pub fn is_modified(&mut self, path: &Path) -> bool {
        self.charge(self.state.data_writes.len());
        let mut written_paths = self.state.data_writes.keys();
        written_paths.any(|written| written.overlaps(path))
    }

    /// Returns whether an `if` treats a value as true.
    pub fn test(&mut self, value: &Term) -> Test {
        match value.shape() {
            Shape::Constant(constant) => return Test::Decided(constant.value.is_truthy()),
            Shape::Choice(choice) => {
                let then = self.test(&choice.then);
                let otherwise = self.test(&choice.otherwise);
                return Test::Open(choice.test.clone()).select(&then, &otherwise);
            }
            Shape::Data(part) => {
                if let Some(truth) = part.truth
                    && !self.is_modified(&part.path)
                {
                    return Test::Decided(truth);
                }
            }
            Shape::Computed(computed) => {
                if let Some(truth) = computed.truth {
                    return Test::Decided(truth);
                }
            }
            Shape::List(items) => {
                if items.is_empty() || items.iter().any(|item| item.presence.is_true()) {
                    return Test::Decided(!items.is_empty());
                }
            }
            Shape::Map(id) => {
                let contents = self.state.contents(*id);
                let mut entries = contents.entries.values();
                if entries.clone().any(|entry| entry.presence.is_true()) {
                    return Test::TRUE;
                }
                if contents.others.is_none() && entries.all(|entry| entry.presence.is_false()) {
                    return Test::FALSE;
                }
            }
        }
        Test::open(self.sources_of_outline(value))
    }

    /// Records that the template fails unless a value has a type.
    ///
    /// A value that has the type whenever it is present does not count as a cause of failure. If it
    /// did, no optional value could be prepared in a variable for use under a later test.
    pub fn require_kind(&mut self, value: &Term, expected: Type) {
        if expected == Type::Any || value.kind() == expected {
            return;
        }
        if !value.is_missing() {
            self.may_fail_on(value);
        } else if expected != Type::Map {
            self.fail_on_constant(value);
        }
    }

    /// Records that the outline of a value may decide whether the template fails.
    pub fn may_fail_on(&mut self, value: &Term) {
        let sources = self.sources_of_outline(value);
        self.effects.fail(&sources, Confidence::Possible);
    }

    /// Records that the template fails on a known value.
    pub fn fail_on_constant(&mut self, value: &Term) {
        let sources = self.sources_of(value);
        self.effects.failures.add(&sources);
        // The mistake is in the value, and not in the tests that lead to it.
        self.effects.fail(&sources, Confidence::Possible);
    }
}
