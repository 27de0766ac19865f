//! The state of the analysis, and how it takes both ways at a test that it cannot decide.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::KnownData;
use super::effects::Effects;
use super::sources::Test;
use super::state::State;
use super::term::{Entry, MapId, Shape, Term};
use crate::lang::gotemplate::Template;
use crate::text::Span;
use crate::value::Text;

/// The work allowed for one template. Loops and `define`s can make the analysis exponential.
const MAX_COST: usize = 400_000;

/// How many bytes of text make up one unit of cost.
const TEXT_BYTES_PER_COST: usize = 64;

/// How many branches and blocks can be open at once. Each takes some stack.
const MAX_DEPTH: usize = 128;

/// Of a term that is larger than this, only the sources are kept.
const MAX_TERM_SIZE: usize = 64;

/// One run of the analysis.
pub struct Interpreter<'a> {
    pub template: &'a Template,
    pub data: &'a dyn KnownData,
    pub state: State,
    /// The effects since the start of the innermost open branch.
    pub effects: Effects,
    /// The value of `.`.
    pub dot: Term,
    /// The names of the `define`s that are running.
    pub call_stack: Vec<Text>,
    /// The number of maps that have been built, in any branch.
    pub map_count: usize,
    /// The maps that may be inside a value that is not tracked.
    pub escaped_maps: BTreeSet<MapId>,
    /// Whether the template has looked at distinctive data. Any constant may then depend on it.
    pub has_seen_distinctive_data: bool,
    /// Where each key is first looked up in a map that the template built.
    pub looked_up_keys: FxHashMap<Text, Span>,
    /// Where the operands start that have been evaluated.
    pub evaluated: FxHashSet<u32>,
    cost: usize,
    depth: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(template: &'a Template, data: &'a dyn KnownData) -> Interpreter<'a> {
        Interpreter {
            template,
            data,
            state: State::default(),
            effects: Effects::default(),
            dot: Term::missing(),
            call_stack: Vec::new(),
            map_count: 0,
            escaped_maps: BTreeSet::new(),
            has_seen_distinctive_data: false,
            looked_up_keys: FxHashMap::default(),
            evaluated: FxHashSet::default(),
            cost: 0,
            depth: 0,
        }
    }

    pub fn charge(&mut self, cost: usize) {
        self.cost = self.cost.saturating_add(cost);
    }

    /// Charges for looking at all of a text.
    pub fn charge_text(&mut self, text: &str) {
        self.charge(text.len() / TEXT_BYTES_PER_COST);
    }

    pub fn give_up(&mut self) {
        self.cost = usize::MAX;
    }

    pub fn has_given_up(&self) -> bool {
        self.cost > MAX_COST
    }

    /// Runs `step` one level deeper, unless the analysis has exceeded a limit.
    pub fn nested(&mut self, step: impl FnOnce(&mut Self) -> Term) -> Term {
        if self.depth >= MAX_DEPTH {
            self.give_up();
        }
        if self.has_given_up() {
            return Term::missing();
        }

        self.depth += 1;
        let value = step(self);
        self.depth -= 1;
        value
    }

    /// Runs `then` where `test` holds and `otherwise` where it does not, and joins their effects,
    /// their states and their values. The test matters only for what differs between the two.
    pub fn branch(
        &mut self,
        test: &Test,
        then: impl FnOnce(&mut Self) -> Term,
        otherwise: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        let test_sources = match test {
            Test::Decided(true) => return then(self),
            Test::Decided(false) => return otherwise(self),
            Test::Open(sources) => sources,
        };
        if self.has_given_up() {
            return Term::missing();
        }

        let state_before = self.state.clone();
        let outer_effects = mem::take(&mut self.effects);
        let then_value = self.nested(then);
        let then_state = mem::replace(&mut self.state, state_before);
        let then_effects = mem::take(&mut self.effects);
        let other_value = self.nested(otherwise);
        let other_effects = mem::replace(&mut self.effects, outer_effects);

        self.effects
            .add_either(test_sources, &then_effects, &other_effects);
        for effects in [then_effects, other_effects] {
            self.charge(effects.printed.len() + effects.failures.len());
        }
        self.join_state(test, then_state);
        self.limit_size(Term::choose(test, then_value, other_value))
    }

    /// Runs `step` only where `test` holds.
    pub fn when(&mut self, test: &Test, step: impl FnOnce(&mut Self)) {
        let then = |this: &mut Self| {
            step(this);
            Term::missing()
        };
        self.branch(test, then, |_| Term::missing());
    }

    /// Runs `step` on each of the values that `value` chooses between.
    pub fn for_each_case(&mut self, value: &Term, step: &dyn Fn(&mut Self, &Term) -> Term) -> Term {
        let Shape::Choice(choice) = value.shape() else {
            return step(self, value);
        };
        self.branch(
            &Test::Open(choice.test.clone()),
            |this| this.for_each_case(&choice.then, step),
            |this| this.for_each_case(&choice.otherwise, step),
        )
    }

    fn join_state(&mut self, test: &Test, then: State) {
        let state_size = then.variables.len() + then.maps.len() + then.data_writes.len();
        self.charge(1 + test.sources().len() + state_size / 4);

        for id in self.state.join(test, then) {
            let contents = self.state.contents(id);
            self.charge(contents.entries.len());
            for (key, entry) in &contents.entries {
                if entry.value.size > MAX_TERM_SIZE {
                    let summary = Entry::new(self.summarize(&entry.value), entry.presence.clone());
                    let entries = &mut self.state.contents_mut(id).entries;
                    entries.insert(key.clone(), summary);
                }
            }
        }
        for position in 0..self.state.variables.len() {
            let value = self.state.variables[position].value.clone();
            self.state.variables[position].value = self.limit_size(value);
        }
    }

    /// Returns `value`, or a less precise term if it has grown too large.
    pub fn limit_size(&mut self, value: Term) -> Term {
        if value.size > MAX_TERM_SIZE {
            self.summarize(&value)
        } else {
            value
        }
    }
}
