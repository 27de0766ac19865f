//! Runs `range` loops.
//!
//! A loop over known items is unrolled. Any other loop runs with one item that stands for all,
//! until another iteration would change nothing that is known.

use std::mem;
use std::rc::Rc;

use super::interpreter::Interpreter;
use super::sources::{Sources, Test};
use super::state::{Binding, Contents, State};
use super::term::{Computed, Entry, MapId, Shape, Term};
use crate::lang::gotemplate::Type;
use crate::lang::gotemplate::ast::Range;
use crate::value::{Step, Value};

/// A loop over more items than this is not unrolled.
const MAX_UNROLLED_ITEMS: usize = 64;

/// The analysis gives up on a loop whose variables still change after this many iterations.
const MAX_ROUNDS: usize = 16;

/// The key and the item of one iteration.
struct Iteration {
    key: Term,
    item: Rc<Entry>,
}

impl Interpreter<'_> {
    pub fn run_range(&mut self, range: &Range) {
        let outer_variables = self.state.variables.len();
        let collection = self.evaluate_pipeline(&range.pipeline);
        let is_empty = self.test(&collection).negated();

        self.for_each_case(&collection, &|this, case| {
            this.run_loop(range, case);
            Term::missing()
        });

        if !range.otherwise.is_empty() {
            // A negative count is true, and gives no iteration either.
            let is_collection = matches!(collection.kind(), Type::List | Type::Map);
            let runs_else = if is_collection || is_empty.is_true() {
                is_empty
            } else {
                Test::open(self.sources_of_outline(&collection))
            };
            self.when(&runs_else, |this| this.run_block(&range.otherwise));

            // In Go a `break` in the `else` ends this range, but a `continue` reaches further.
            let breaks = mem::replace(&mut self.state.leaves_loop, Test::FALSE);
            self.state.skips_rest = breaks.select(&Test::FALSE, &self.state.skips_rest);
        }
        self.state.variables.truncate(outer_variables);
    }

    fn run_loop(&mut self, range: &Range, collection: &Term) {
        if collection.is_missing() {
            return;
        }
        if !matches!(collection.kind(), Type::List | Type::Map) {
            self.may_fail_on(collection);
        }
        if self.test(collection).is_false() {
            return;
        }

        let Some(iterations) = self.known_iterations(collection) else {
            self.run_until_stable(range, collection);
            return;
        };
        let mut has_left = Test::FALSE;
        for iteration in iterations {
            let runs = has_left.negated().and(&iteration.item.presence);
            let leaves = self.run_iteration(range, &runs, iteration.key, &iteration.item.value);
            has_left = has_left.or(&leaves);
        }
    }

    fn known_iterations(&mut self, collection: &Term) -> Option<Vec<Iteration>> {
        let mut iterations = Vec::new();
        if let Some(items) = collection.as_list() {
            let is_fixed = collection.as_fixed_list().is_some();
            let unknown_index = Term::computed(Type::Int, self.sources_of_outline(collection));
            for (index, item) in (0..).zip(items) {
                let key = if is_fixed {
                    Term::literal(Value::Int(index))
                } else {
                    // Each gets a term of its own, because a shared term means an equal value.
                    self.summarize(&unknown_index)
                };
                let item = item.clone();
                iterations.push(Iteration { key, item });
            }
        } else {
            let contents = self.contents_of(collection)?;
            if contents.others.is_some() {
                return None;
            }
            for (key, item) in contents.entries {
                let key = Term::literal(Value::Str(key));
                iterations.push(Iteration { key, item });
            }
        }
        (iterations.len() <= MAX_UNROLLED_ITEMS).then_some(iterations)
    }

    /// Runs the body where `runs` holds, and returns whether it ends with a `break`.
    fn run_iteration(&mut self, range: &Range, runs: &Test, key: Term, item: &Term) -> Test {
        let pipeline = &range.pipeline;
        self.when(runs, |this| {
            let outer_variables = this.state.variables.len();
            // The last variable gets the item. One before it gets the key or the index.
            for (variable, value) in pipeline.variables.iter().rev().zip([item.clone(), key]) {
                if !pipeline.is_assignment {
                    let name = variable.name.clone();
                    this.state.variables.push(Binding { name, value });
                } else if let Some(slot) = this.state.variable_mut(&variable.name) {
                    *slot = value;
                }
            }
            this.run_block_with_dot(&range.body, item.clone());
            this.state.variables.truncate(outer_variables);
        });

        self.state.skips_rest = Test::FALSE;
        mem::replace(&mut self.state.leaves_loop, Test::FALSE)
    }

    fn run_until_stable(&mut self, range: &Range, collection: &Term) {
        let outline = self.sources_of_outline(collection);
        let key_kind = match collection.kind() {
            Type::Map => Type::String,
            Type::List => Type::Int,
            _ => Type::Any,
        };
        // What decides how often the body runs.
        let mut count_sources = outline.clone();

        for _ in 0..MAX_ROUNDS {
            let before = self.state.clone();
            let first_new_map = self.map_count;
            let escaped_before = self.escaped_maps.len();

            let key = Term::computed(key_kind, outline.clone());
            let item = match collection.shape() {
                Shape::Data(part) => self.data_child(part, Step::Any, None).value.clone(),
                _ => Term::computed(Type::Any, self.escape(collection)),
            };
            let leaves = self.run_iteration(range, &Test::open(count_sources.clone()), key, &item);

            let count_before = count_sources.clone();
            count_sources.add(&leaves.sources());
            let has_changed = self.widen_state(&before);
            let has_escape = self.escaped_maps.range(..first_new_map).count() > escaped_before;
            if !has_changed && !has_escape && count_sources == count_before {
                return;
            }
        }
        self.give_up();
    }

    /// Keeps only the sources of each value that an iteration has changed, so that the next ones
    /// cannot change it forever. Returns whether the state differs from `before` even so.
    fn widen_state(&mut self, before: &State) -> bool {
        let mut has_changed = self.state.data_writes != before.data_writes;

        let variable_count = self.state.variables.len();
        for (position, old) in before.variables.iter().enumerate().take(variable_count) {
            let new = self.state.variables[position].value.clone();
            let widened = self.widen(&old.value, &new);
            has_changed |= !widened.is_same(&old.value);
            self.state.variables[position].value = widened;
        }

        self.charge(before.maps.len());
        for (&id, old) in before.maps.iter() {
            if !Rc::ptr_eq(old, &self.state.contents(id)) {
                has_changed |= self.widen_map(id, old);
            }
        }
        has_changed
    }

    fn widen_map(&mut self, id: MapId, old: &Contents) -> bool {
        let new = self.state.contents(id);
        let mut has_changed = new.others != old.others;

        for (key, entry) in &new.entries {
            let old_entry = old.entry(key);
            let value = self.widen(&old_entry.value, &entry.value);
            has_changed |= !value.is_same(&old_entry.value)
                || !has_same_sources(&entry.presence, &old_entry.presence);

            let widened = Entry::new(value, entry.presence.clone());
            let entries = &mut self.state.contents_mut(id).entries;
            entries.insert(key.clone(), widened);
        }
        has_changed
    }

    /// Returns a term that covers both values. It is `old` itself if that does.
    fn widen(&mut self, old: &Term, new: &Term) -> Term {
        if new.is_same(old) {
            return old.clone();
        }

        let mut sources: Sources = self.escape(old);
        sources.add(&self.escape(new));
        let kind = if old.kind() == new.kind() {
            old.kind()
        } else {
            Type::Any
        };
        let widened = Computed {
            kind,
            truth: None,
            sources,
        };

        match old.shape() {
            Shape::Computed(computed) if *computed == widened => old.clone(),
            _ => Term::new(Shape::Computed(widened)),
        }
    }
}

fn has_same_sources(left: &Test, right: &Test) -> bool {
    match (left, right) {
        (Test::Decided(left), Test::Decided(right)) => left == right,
        (Test::Open(left), Test::Open(right)) => left == right,
        _ => false,
    }
}
