//! A Go map with string keys. It is kept in key order, which is how Go prints and ranges over one.

use std::cell::RefCell;
use std::ptr;

use bumpalo::collections::Vec as ArenaVec;

use super::error::{RuntimeError, RuntimeResult};
use super::list::ElementType;
use super::state::Runtime;
use super::value::GoValue;
use crate::value;

/// A key and its value.
type Entry<'a> = (&'a str, GoValue<'a>);

/// A map in a running template. As in Go, copies of it refer to the same entries.
#[derive(Clone, Copy)]
pub enum Map<'a> {
    /// A map in the data. It is read-only, so a template that changes maps gets a copy of the data.
    Data(&'a value::Map),
    /// A map that a function made, and that functions can change.
    Built(&'a BuiltMap<'a>),
    /// A nil map, which is what a missing value becomes when a function expects a map.
    Nil,
}

/// The storage of a map in the arena.
pub struct BuiltMap<'a> {
    element_type: ElementType,
    /// The entries are sorted by key.
    entries: RefCell<ArenaVec<'a, Entry<'a>>>,
}

impl BuiltMap<'_> {
    /// Returns the index of the key, or else the index at which it would be inserted.
    fn search(&self, key: &str) -> Result<usize, usize> {
        self.entries
            .borrow()
            .binary_search_by_key(&key, |(key, _)| key)
    }

    /// Charges for moving the entries after `index`. That is a plain copy, so it is cheap.
    fn charge_shift(&self, runtime: &Runtime, index: usize) -> RuntimeResult<()> {
        runtime.charge_bytes(self.entries.borrow().len() - index)
    }
}

impl<'a> Map<'a> {
    pub fn element_type(self) -> ElementType {
        match self {
            Map::Built(built) => built.element_type,
            Map::Data(_) | Map::Nil => ElementType::Any,
        }
    }

    /// Returns whether it is a `map[string]string`.
    pub fn is_string_map(self) -> bool {
        self.element_type() == ElementType::String
    }

    /// Returns whether both refer to the same changeable map.
    pub fn is_same(self, other: Map<'a>) -> bool {
        match (self, other) {
            (Map::Built(left), Map::Built(right)) => ptr::eq(left, right),
            _ => false,
        }
    }

    pub fn len(self) -> usize {
        match self {
            Map::Data(map) => map.len(),
            Map::Built(built) => built.entries.borrow().len(),
            Map::Nil => 0,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn get(self, key: &str) -> Option<GoValue<'a>> {
        match self {
            Map::Data(map) => map.get(key).map(GoValue::from),
            Map::Built(built) => {
                let index = built.search(key).ok()?;
                let (_, value) = built.entries.borrow()[index];
                Some(value)
            }
            Map::Nil => None,
        }
    }

    /// Returns a copy of the entries in key order, so the map may change while they are in use.
    pub fn entries(self, runtime: &Runtime) -> RuntimeResult<Vec<Entry<'a>>> {
        runtime.charge_bytes(self.len() * size_of::<Entry>())?;

        Ok(match self {
            Map::Data(map) => map
                .iter()
                .map(|(key, value)| (key.as_str(), value.into()))
                .collect(),
            Map::Built(built) => built.entries.borrow().to_vec(),
            Map::Nil => Vec::new(),
        })
    }

    pub fn insert(self, runtime: &Runtime, key: &'a str, value: GoValue<'a>) -> RuntimeResult<()> {
        let Map::Built(built) = self else {
            return Err(RuntimeError::SetInNilMap.into());
        };

        match built.search(key) {
            Ok(index) => built.entries.borrow_mut()[index] = (key, value),
            Err(index) => {
                // The entry counts twice, for the space that growing leaves behind in the arena.
                runtime.charge_bytes(2 * size_of::<Entry>())?;
                built.charge_shift(runtime, index)?;
                built.entries.borrow_mut().insert(index, (key, value));
            }
        }
        Ok(())
    }

    pub fn remove(self, runtime: &Runtime, key: &str) -> RuntimeResult<()> {
        if let Map::Built(built) = self
            && let Ok(index) = built.search(key)
        {
            built.charge_shift(runtime, index)?;
            built.entries.borrow_mut().remove(index);
        }
        Ok(())
    }
}

impl<'a> Runtime<'a> {
    /// Makes a map in the arena. Of several entries with the same key, the last one wins.
    pub fn new_typed_map(
        &self,
        element_type: ElementType,
        mut entries: Vec<Entry<'a>>,
    ) -> RuntimeResult<Map<'a>> {
        let key_bytes: usize = entries.iter().map(|(key, _)| key.len()).sum();
        self.charge_bytes(size_of::<BuiltMap>() + entries.len() * size_of::<Entry>() + key_bytes)?;

        // The sort is stable and `dedup` keeps the first, so reversing makes it keep the last.
        entries.reverse();
        entries.sort_by_key(|(key, _)| *key);
        entries.dedup_by_key(|(key, _)| *key);

        let built = BuiltMap {
            element_type,
            entries: RefCell::new(ArenaVec::from_iter_in(entries, self.arena)),
        };
        Ok(Map::Built(self.arena.alloc(built)))
    }

    /// Makes a `map[string]interface{}`.
    pub fn new_map(&self, entries: Vec<Entry<'a>>) -> RuntimeResult<GoValue<'a>> {
        self.new_typed_map(ElementType::Any, entries)
            .map(GoValue::Map)
    }
}
