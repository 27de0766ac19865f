//! Looks up keys in the data and in the maps that the template has built, and builds such maps.

use std::rc::Rc;

use super::functions::plain_name;
use super::interpreter::Interpreter;
use super::sources::{Confidence, Sources, Test};
use super::state::Contents;
use super::term::{Argument, DataPart, Entry, Shape, Term};
use crate::lang::gotemplate::Type;
use crate::text::Span;
use crate::value::{Path, Step, Text, Value};

/// A longer path into the data is not followed.
const MAX_PATH_LENGTH: usize = 64;

/// How deeply the maps are nested that `deepCopy` copies key by key.
const MAX_COPY_NESTING: usize = 4;

impl Interpreter<'_> {
    pub fn new_map(&mut self, contents: Contents) -> Term {
        let id = self.map_count;
        self.map_count += 1;
        self.charge(1 + contents.entries.len());
        *self.state.contents_mut(id) = contents;
        Term::new(Shape::Map(id))
    }

    /// Returns the part of the data at a path. Its value is also valid where it is absent.
    pub fn data_entry(&mut self, path: Path, named_at: Option<Span>) -> Rc<Entry> {
        let facts = self.data.facts(&path);
        // Passing through a field of the root tells a template nothing yet.
        self.has_seen_distinctive_data |= facts.is_distinctive && path.len() > 1;
        let part = DataPart {
            path,
            named_at,
            kind: facts.kind,
            truth: facts.is_true.then_some(true),
            is_distinctive: facts.is_distinctive,
        };

        let presence = match facts.is_present {
            Some(is_present) => Test::Decided(is_present),
            None => Test::open(part.sources(false)),
        };
        let value = match facts.text {
            Some(text) => Term::constant(Value::Str(text), part.sources(true)),
            None if presence.is_false() => Term::constant(Value::Null, part.sources(true)),
            None => Term::new(Shape::Data(part)),
        };
        Entry::new(value, presence)
    }

    /// Returns a field or an item of a part of the data. `span` is where the step is written.
    pub fn data_child(&mut self, parent: &DataPart, step: Step, span: Option<Span>) -> Rc<Entry> {
        if parent.path.len() >= MAX_PATH_LENGTH {
            self.give_up();
            return Entry::absent();
        }
        let named_at = match step {
            Step::Key(_) if parent.path.is_empty() => span,
            _ => parent.named_at,
        };
        let path = parent.path.child(step);

        // A write further down is found when the value is used, or by the step that reaches it.
        let writes = self.state.data_writes.clone();
        self.charge(1 + writes.len());
        let mut written: Option<Sources> = None;
        for (written_path, sources) in writes.iter() {
            if written_path.len() <= path.len() && written_path.overlaps(&path) {
                written.get_or_insert_default().add(sources);
            }
        }

        let original = self.data_entry(path, named_at);
        let Some(mut written) = written else {
            return original;
        };
        written.is_doubtful |= self.has_seen_distinctive_data;
        let is_replaced = Test::open(written.clone());
        let replacement = Term::computed(Type::Any, written);
        Entry::new(
            Term::choose(&is_replaced, replacement, original.value.clone()),
            is_replaced.select(&is_replaced, &original.presence),
        )
    }

    /// Returns what a map or a list has under a key. Neither may be a choice.
    pub fn entry(&mut self, collection: &Term, key: &Term, span: Option<Span>) -> Rc<Entry> {
        let step = match key.as_constant() {
            Some(Value::Str(name)) => Step::Key(name.clone()),
            Some(Value::Int(index)) => usize::try_from(*index).map_or(Step::Any, Step::Index),
            _ => Step::Any,
        };
        let expected = match (&step, collection.kind(), key.kind()) {
            (Step::Key(_), ..) | (_, Type::Map, Type::String) => Type::Map,
            // An index can be out of range, so any list can fail.
            _ => Type::Any,
        };
        self.require_kind(collection, expected);

        match (collection.shape(), &step) {
            // `.a.b` is no error when `a` is missing.
            _ if collection.is_missing() => return Entry::new(collection.clone(), Test::FALSE),
            (Shape::Map(id), Step::Key(name)) => {
                self.note_lookup(name, span);
                return self.state.contents(*id).entry(name);
            }
            (Shape::Data(part), Step::Key(name)) => return self.data_field(part, name, key, span),
            (Shape::List(_), Step::Index(index)) => {
                if let Some(item) = collection
                    .as_fixed_list()
                    .and_then(|items| items.get(*index))
                {
                    return item.clone();
                }
            }
            _ => {}
        }

        if expected == Type::Any {
            self.may_fail_on(collection);
            self.may_fail_on(key);
        }
        self.entry_of_unknown_key(collection, key, step)
    }

    /// Returns a field of a part of the data. `key` is the constant that gave its name.
    fn data_field(
        &mut self,
        map: &DataPart,
        name: &Text,
        key: &Term,
        span: Option<Span>,
    ) -> Rc<Entry> {
        let field = self.data_child(map, Step::Key(name.clone()), span);
        // A name that is written out counts as read even if the data cannot have it, because that
        // is a mistake. A name that comes from the known data is meant to miss at times.
        if !self.sources_of(key).is_doubtful || self.is_modified(&map.path) {
            return field;
        }
        if self
            .data
            .keys(&map.path)
            .is_some_and(|keys| !keys.contains(name))
        {
            return Entry::absent();
        }
        if name.is_empty() {
            let has_empty_key = Test::open(Sources::doubtful());
            return Entry::new(
                Term::choose(&has_empty_key, field.value.clone(), Term::missing()),
                has_empty_key.and(&field.presence),
            );
        }
        field
    }

    fn note_lookup(&mut self, key: &Text, span: Option<Span>) {
        if let Some(span) = span {
            self.looked_up_keys.entry(key.clone()).or_insert(span);
        }
    }

    /// Returns an entry of a collection when either the key or the collection is not known.
    fn entry_of_unknown_key(&mut self, collection: &Term, key: &Term, step: Step) -> Rc<Entry> {
        let mut key_sources = self.sources_of(key);
        let selects = Test::open(key_sources.clone());

        let candidates = match collection.shape() {
            Shape::Data(part) if step != Step::Any => return self.data_child(part, step, None),
            Shape::Data(part) => vec![self.data_child(part, step, None)],
            Shape::List(items) if collection.as_fixed_list().is_some() => items.clone(),
            Shape::Map(id) if self.state.contents(*id).others.is_none() => {
                self.state.contents(*id).entries.values().cloned().collect()
            }
            _ => {
                // Whichever key it is, a part of the one source is selected.
                let mut sources = self.escape(collection);
                if key.as_constant().is_some() || key_sources.is_doubtful {
                    sources = sources.of_one_part();
                }
                key_sources.is_doubtful &= key.as_constant().is_none();
                sources.add(&key_sources);
                let value = Term::computed(Type::Any, sources.clone());
                return Entry::new(value, Test::open(sources));
            }
        };

        let mut value = Term::missing();
        let mut presence = Test::FALSE;
        for candidate in candidates {
            self.charge(1 + key_sources.len());
            let chosen = Term::choose(&selects, candidate.value_or(Term::missing()), value);
            value = self.limit_size(chosen);
            presence = selects.select(&candidate.presence, &presence);
        }
        Entry::new(value, presence)
    }

    /// Calls `use_entry` with what a collection has under a key, for each case of both.
    fn look_up(
        &mut self,
        collection: &Term,
        key: &Argument,
        use_entry: &dyn Fn(&mut Self, &Term, &Entry) -> Term,
    ) -> Term {
        self.for_each_case(collection, &|this, collection| {
            this.for_each_case(&key.value, &|this, key_case| {
                let entry = this.entry(collection, key_case, Some(key.span));
                use_entry(this, collection, &entry)
            })
        })
    }

    /// Returns the value of `collection.key`, or of `index collection key`.
    pub fn select(&mut self, collection: &Term, key: &Argument) -> Term {
        self.look_up(
            collection,
            key,
            &|_, collection, entry| match collection.shape() {
                Shape::Map(_) => entry.value_or(Term::missing()),
                _ => entry.value.clone(),
            },
        )
    }

    /// Returns the content of a map, which may not be a choice, if any of its keys are known.
    pub fn contents_of(&mut self, map: &Term) -> Option<Contents> {
        match map.shape() {
            _ if map.is_missing() => Some(Contents::default()),
            Shape::Map(id) => {
                let contents = self.state.contents(*id);
                self.charge(contents.entries.len());
                Some(Contents::clone(&contents))
            }
            Shape::Data(part) if !self.is_modified(&part.path) => {
                let mut contents = Contents::default();
                for key in self.data.keys(&part.path)? {
                    let entry = self.data_child(part, Step::Key(key.clone()), None);
                    contents.entries.insert(key, entry);
                }
                Some(contents)
            }
            _ => None,
        }
    }

    /// Returns the content for a new map that has the same entries as `map`.
    pub fn copy_contents(&mut self, map: &Term) -> Contents {
        self.contents_of(map).unwrap_or_else(|| Contents {
            others: Some(self.escape(map)),
            ..Contents::default()
        })
    }

    /// Returns `None` if the function is not one of those that read or build a map.
    pub fn apply_to_map(&mut self, name: &str, arguments: &[Argument]) -> Option<Term> {
        let result = match (plain_name(name).as_ref(), arguments) {
            ("index", [collection, keys @ ..]) => self.index(&collection.value, keys),
            ("get", [map, key]) => self.look_up(&map.value, key, &|_, _, entry| {
                entry.value_or(Term::literal("".into()))
            }),
            ("hasKey", [map, key]) => self.look_up(&map.value, key, &|_, _, entry| {
                Term::boolean(&entry.presence)
            }),
            ("dig", [keys @ .., fallback, map]) if !keys.is_empty() => {
                self.dig(&map.value, keys, &fallback.value)
            }
            ("pluck", [key, maps @ ..]) => self.pluck(key, maps)?,
            ("dict", _) => self.dict(arguments),
            ("pick", [map, keys @ ..]) => self.pick(&map.value, keys),
            ("omit", [map, keys @ ..]) => self.omit(&map.value, keys),
            ("deepCopy", [value]) => {
                self.for_each_case(&value.value, &|this, case| this.deep_copy(case, 0))
            }
            ("keys", [map]) => self.for_each_case(&map.value, &|this, map| this.keys(map)),
            ("values", [map]) => {
                let contents = self.contents_of(&map.value)?;
                if contents.others.is_some() {
                    return None;
                }
                Term::list(contents.entries.into_values().collect())
            }
            _ => return None,
        };
        Some(result)
    }

    fn index(&mut self, collection: &Term, keys: &[Argument]) -> Term {
        let mut value = collection.clone();
        for key in keys {
            // Unlike a field access, `index` fails on a missing value.
            if value.is_missing() {
                self.fail_on_constant(&value);
            }
            value = self.select(&value, key);
        }
        value
    }

    fn dig(&mut self, map: &Term, keys: &[Argument], fallback: &Term) -> Term {
        let Some((key, other_keys)) = keys.split_first() else {
            return map.clone();
        };
        self.require_kind(&key.value, Type::String);
        self.look_up(map, key, &|this, _, entry| {
            this.branch(
                &entry.presence,
                |this| this.nested(|this| this.dig(&entry.value, other_keys, fallback)),
                |_| fallback.clone(),
            )
        })
    }

    fn pluck(&mut self, key: &Argument, maps: &[Argument]) -> Option<Term> {
        let mut items = Vec::new();
        for map in maps {
            let found = self.look_up(&map.value, key, &|_, _, entry| {
                Term::list(vec![entry.only_if(&Test::TRUE)])
            });
            items.extend_from_slice(found.as_list()?);
        }
        Some(Term::list(items))
    }

    fn dict(&mut self, arguments: &[Argument]) -> Term {
        let map = self.new_map(Contents::default());
        for pair in arguments.chunks(2) {
            // A final key with no value gets an empty string.
            let value = match pair.get(1) {
                Some(argument) => argument.value.clone(),
                None => Term::literal("".into()),
            };
            self.write(&map, &pair[0].value, &Entry::present(value));
        }
        map
    }

    fn pick(&mut self, map: &Term, keys: &[Argument]) -> Term {
        let picked = self.new_map(Contents::default());
        for key in keys {
            self.look_up(map, key, &|this, _, entry| {
                this.when(&entry.presence, |this| {
                    this.write(&picked, &key.value, &Entry::present(entry.value.clone()));
                });
                Term::missing()
            });
        }
        picked
    }

    fn omit(&mut self, map: &Term, keys: &[Argument]) -> Term {
        self.for_each_case(map, &|this, map| {
            let contents = this.copy_contents(map);
            let copy = this.new_map(contents);
            for key in keys {
                this.write(&copy, &key.value, &Entry::absent());
            }
            copy
        })
    }

    fn deep_copy(&mut self, value: &Term, nesting: usize) -> Term {
        // The function fails on a missing value, but not on one inside a map.
        if nesting == 0 && value.kind() == Type::Any {
            let sources = self.sources_of_outline(value);
            self.effects.fail(&sources, Confidence::Possible);
        }

        // A part of the data stands for its copy. A write to either then counts for both.
        let is_inner_data = nesting > 0 && matches!(value.shape(), Shape::Data(_));
        let is_scalar = !matches!(value.kind(), Type::Any | Type::List | Type::Map);
        if is_inner_data || is_scalar || value.is_missing() {
            return value.clone();
        }
        let is_choice = matches!(value.shape(), Shape::Choice(_));
        if value.kind() != Type::Map || is_choice || nesting > MAX_COPY_NESTING {
            return Term::computed(value.kind(), self.sources_of(value));
        }

        let mut contents = self.copy_contents(value);
        for entry in contents.entries.values_mut() {
            if self.has_given_up() {
                break;
            }
            let copy = self.deep_copy(&entry.value, nesting + 1);
            *entry = Entry::new(copy, entry.presence.clone());
        }
        self.new_map(contents)
    }

    fn keys(&mut self, map: &Term) -> Term {
        match self.contents_of(map) {
            Some(contents) if contents.others.is_none() => {
                let mut items = Vec::new();
                for (key, entry) in contents.entries {
                    let key = Term::literal(Value::Str(key));
                    items.push(Entry::new(key, entry.presence.clone()));
                }
                Term::list(items)
            }
            _ => Term::computed(Type::List, self.sources_of_outline(map)),
        }
    }
}
