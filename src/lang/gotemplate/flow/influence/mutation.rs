//! Sprig's functions that modify a map in place: `set`, `unset` and the merges.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::functions::plain_name;
use super::interpreter::Interpreter;
use super::sources::{Confidence, Sources, Test};
use super::state::Contents;
use super::term::{Argument, Entry, MapId, Shape, Term};
use crate::lang::gotemplate::Type;
use crate::value::{Step, Text, Value};

/// What a merge does with a key that the target already has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MergeMode {
    FillEmpty,
    Overwrite,
}

impl Interpreter<'_> {
    /// Returns `None` if the function is not one that modifies a map.
    pub fn apply_mutation(&mut self, name: &str, arguments: &[Argument]) -> Option<Term> {
        let (target, rest) = arguments.split_first()?;
        let target = &target.value;
        let entry = match (plain_name(name).as_ref(), rest) {
            ("set", [_, value]) => Entry::present(value.value.clone()),
            ("unset", [_]) => Entry::absent(),
            ("merge", _) => return Some(self.merge_all(target, rest, MergeMode::FillEmpty)),
            ("mergeOverwrite", _) => {
                return Some(self.merge_all(target, rest, MergeMode::Overwrite));
            }
            _ => return None,
        };

        let key = &rest.first()?.value;
        self.write(target, key, &entry);
        if matches!(target.shape(), Shape::Computed(_)) {
            let mut sources = self.sources_of(target);
            sources.add(&self.sources_of_write(key, &entry));
            return Some(Term::computed(Type::Map, sources));
        }
        Some(target.clone())
    }

    /// Replaces what a map has under a key.
    pub fn write(&mut self, map: &Term, key: &Term, entry: &Rc<Entry>) {
        self.for_each_case(map, &|this, map| {
            this.for_each_case(key, &|this, key| {
                this.write_case(map, key, entry);
                Term::missing()
            })
        });
    }

    fn write_case(&mut self, map: &Term, key: &Term, entry: &Rc<Entry>) {
        self.charge(1 + self.state.maps.len() / 16);
        if let Shape::Map(id) = map.shape()
            && self.escaped_maps.contains(id)
        {
            let written = self.sources_of_write(key, entry);
            self.lose_track_of(&written);
        }

        match (map.shape(), key.as_text()) {
            (Shape::Map(id), Some(name)) => {
                let entries = &mut self.state.contents_mut(*id).entries;
                entries.insert(name.clone(), entry.clone());
            }
            (Shape::Map(id), None) => {
                let written = self.sources_of_write(key, entry);
                self.overwrite_any_key(*id, &written, MergeMode::Overwrite);
            }
            (Shape::Data(part), Some(name)) => {
                let written = self.sources_of_write(key, entry);
                let path = part.path.child(Step::Key(name.clone()));
                self.state.add_data_write(path, &written);
            }
            _ => {
                let written = self.sources_of_write(key, entry);
                self.write_anywhere_in(map, &written, MergeMode::Overwrite);
            }
        }
    }

    fn sources_of_write(&mut self, key: &Term, entry: &Entry) -> Sources {
        let mut sources = self.escape(&entry.value);
        sources.add(&entry.presence.sources());
        sources.add(&self.sources_of(key));
        sources
    }

    /// Gives up on following some sources. They may matter, wherever they end up.
    fn lose_track_of(&mut self, sources: &Sources) {
        self.effects.fail(sources, Confidence::Possible);
    }

    /// Records that values with the sources `written` may have replaced any entry of one map.
    fn overwrite_any_key(&mut self, id: MapId, written: &Sources, mode: MergeMode) {
        let is_replaced = Test::open(written.clone());
        let contents = self.state.contents(id);
        self.charge(contents.entries.len() * (1 + written.len()));
        if self.has_given_up() {
            return;
        }

        let mut entries = contents.entries.clone();
        for entry in entries.values_mut() {
            let is_kept = mode == MergeMode::FillEmpty
                && entry.presence.is_true()
                && self.test(&entry.value).is_true();
            if !is_kept {
                let value = Term::computed(Type::Any, written.clone());
                let replacement = Entry::new(value, is_replaced.clone());
                let chosen = Entry::choose(&is_replaced, &replacement, entry);
                let value = self.limit_size(chosen.value.clone());
                *entry = Entry::new(value, chosen.presence.clone());
            }
        }

        let contents = self.state.contents_mut(id);
        contents.entries = entries;
        contents.others.get_or_insert_default().add(written);
    }

    /// Records that values with the sources `written` may have replaced anything inside `target`.
    fn write_anywhere_in(&mut self, target: &Term, written: &Sources, mode: MergeMode) {
        let mut pending = vec![target.clone()];
        let mut seen_maps = BTreeSet::new();

        while let Some(term) = pending.pop() {
            self.charge(1 + written.len());
            if self.has_given_up() {
                return;
            }
            if !term.may_be_map() {
                continue;
            }

            match term.shape() {
                Shape::Choice(choice) => {
                    pending.extend([choice.then.clone(), choice.otherwise.clone()]);
                }
                Shape::Data(part) => {
                    let path = part.path.child(Step::Any);
                    self.state.add_data_write(path, written);
                }
                Shape::Map(id) if seen_maps.insert(*id) => {
                    let contents = self.state.contents(*id);
                    pending.extend(contents.entries.values().map(|entry| entry.value.clone()));
                    pending.extend(
                        (contents.others.clone()).map(|others| Term::computed(Type::Any, others)),
                    );
                    if self.escaped_maps.contains(id) {
                        self.lose_track_of(written);
                    }
                    self.overwrite_any_key(*id, written, mode);
                }
                // A value that is not tracked may be any map that went into it.
                Shape::Computed(computed) => {
                    self.lose_track_of(written);
                    let mut doubtful = written.weakened();
                    doubtful.is_doubtful = true;
                    for (source, _) in computed.sources.iter() {
                        let kind = self.data.facts(&source.path).kind;
                        if matches!(kind, Type::Any | Type::List | Type::Map) {
                            let path = source.path.child(Step::Any);
                            self.state.add_data_write(path, &doubtful);
                        }
                    }
                    for id in self.escaped_maps.clone() {
                        if seen_maps.insert(id) {
                            self.overwrite_any_key(id, &doubtful, mode);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn merge_all(&mut self, target: &Term, maps: &[Argument], mode: MergeMode) -> Term {
        self.for_each_case(target, &|this, target| {
            // A missing target cannot take entries, so the result is a new map.
            let target = if target.is_missing() {
                this.new_map(Contents::default())
            } else {
                target.clone()
            };
            for map in maps {
                this.for_each_case(&map.value, &|this, map| {
                    this.merge(&target, map, mode);
                    Term::missing()
                });
            }

            if !matches!(target.shape(), Shape::Computed(_)) {
                return target;
            }
            let mut sources = this.sources_of(&target);
            for map in maps {
                sources.add(&this.escape(&map.value));
            }
            Term::computed(Type::Map, sources)
        })
    }

    fn merge(&mut self, target: &Term, map: &Term, mode: MergeMode) {
        let contents = self.copy_contents(map);
        if let Some(others) = &contents.others {
            self.write_anywhere_in(target, others, mode);
        }
        for (key, new) in contents.entries {
            if !new.presence.is_false() && !self.has_given_up() {
                self.merge_entry(target, key, &new, mode);
            }
        }
    }

    fn merge_entry(&mut self, target: &Term, key: Text, new: &Rc<Entry>, mode: MergeMode) {
        let key = Term::literal(Value::Str(key));
        let old = self.entry(target, &key, None);

        let mut replaces = new.presence.clone();
        if mode == MergeMode::FillEmpty {
            let is_filled = old.presence.and(&self.test(&old.value));
            replaces = replaces.and(&is_filled.negated());
            // A missing value fills nothing.
            if new.value.as_constant().is_some() || self.test(&new.value).is_true() {
                replaces = replaces.and(&Test::Decided(!new.value.is_missing()));
            } else {
                replaces = replaces.and(&Test::open(self.sources_of_outline(&new.value)));
            }
        }

        // Two maps are merged in turn, and then the old one stays.
        if !old.presence.is_false() && old.value.may_be_map() && new.value.may_be_map() {
            let written = self.sources_of_write(&key, new);
            self.write_anywhere_in(&old.value, &written, mode);

            let mut sources = self.sources_of_outline(&old.value);
            sources.add(&self.sources_of_outline(&new.value));
            sources.add(&old.presence.sources());
            replaces = new.presence.and(&Test::open(sources));
        }

        let merged = match replaces {
            Test::Decided(false) => return,
            Test::Decided(true) => Entry::present(new.value.clone()),
            Test::Open(_) => Entry::choose(&replaces, &Entry::present(new.value.clone()), &old),
        };
        let value = self.limit_size(merged.value.clone());
        self.write_case(target, &key, &Entry::new(value, merged.presence.clone()));
    }
}
