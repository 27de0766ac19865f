//! A Go map with string keys, kept in key order.

use std::cell::RefCell;

use bumpalo::collections::Vec as ArenaVec;

use super::{Datum, Fault, Outcome, Runtime};
use crate::lang::gotemplate::ErrorKind;
use crate::value;

type Entry<'a> = (&'a str, Datum<'a>);

#[derive(Clone, Copy)]
pub enum Map<'a> {
    /// Read-only: a template that changes maps is given a copy of the data.
    Data(&'a value::Map),
    Built(&'a Table<'a>),
    /// What a missing value becomes when a function wants a map.
    Nil,
}

pub struct Table<'a> {
    holds_strings: bool,
    entries: RefCell<ArenaVec<'a, Entry<'a>>>,
}

impl<'a> Table<'a> {
    fn position(&self, key: &str) -> Result<usize, usize> {
        self.entries
            .borrow()
            .binary_search_by(|(known, _)| (*known).cmp(key))
    }

    /// Moving entries aside is a plain copy, far cheaper than a step for each.
    fn charge_shift(&self, runtime: &Runtime, index: usize) -> Outcome<()> {
        runtime.charge_bytes(self.entries.borrow().len() - index)
    }
}

impl<'a> Map<'a> {
    /// Whether it is a `map[string]string`.
    pub fn holds_strings(self) -> bool {
        matches!(self, Map::Built(table) if table.holds_strings)
    }

    pub fn is_same(self, other: Map<'a>) -> bool {
        matches!((self, other), (Map::Built(a), Map::Built(b)) if std::ptr::eq(a, b))
    }

    pub fn len(self) -> usize {
        match self {
            Map::Data(map) => map.len(),
            Map::Built(table) => table.entries.borrow().len(),
            Map::Nil => 0,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn get(self, key: &str) -> Option<Datum<'a>> {
        match self {
            Map::Data(map) => map.get(key).map(Datum::from),
            Map::Built(table) => table
                .position(key)
                .ok()
                .map(|index| table.entries.borrow()[index].1),
            Map::Nil => None,
        }
    }

    /// A snapshot, so the map may change while it is walked.
    pub fn entries(self, runtime: &Runtime) -> Outcome<Vec<Entry<'a>>> {
        runtime.charge_bytes(self.len() * size_of::<Entry>())?;
        Ok(match self {
            Map::Data(map) => map
                .iter()
                .map(|(key, value)| (key.as_str(), value.into()))
                .collect(),
            Map::Built(table) => table.entries.borrow().to_vec(),
            Map::Nil => Vec::new(),
        })
    }

    pub fn insert(self, runtime: &Runtime, key: &'a str, value: Datum<'a>) -> Outcome<()> {
        let Map::Built(table) = self else {
            return Err(Fault::new(
                ErrorKind::MissingValue,
                "cannot set a key in a missing map",
            ));
        };
        match table.position(key) {
            Ok(index) => table.entries.borrow_mut()[index].1 = value,
            Err(index) => {
                // Twice, for the room that growth leaves behind in the arena.
                runtime.charge_bytes(2 * size_of::<Entry>())?;
                table.charge_shift(runtime, index)?;
                table.entries.borrow_mut().insert(index, (key, value));
            }
        }
        Ok(())
    }

    pub fn remove(self, runtime: &Runtime, key: &str) -> Outcome<()> {
        if let Map::Built(table) = self
            && let Ok(index) = table.position(key)
        {
            table.charge_shift(runtime, index)?;
            table.entries.borrow_mut().remove(index);
        }
        Ok(())
    }
}

impl<'a> Runtime<'a> {
    /// The last of several entries with one key wins.
    pub fn table(&self, holds_strings: bool, mut entries: Vec<Entry<'a>>) -> Outcome<Map<'a>> {
        let bytes: usize = entries
            .iter()
            .map(|(key, _)| size_of::<Entry>() + key.len())
            .sum();
        self.charge_bytes(size_of::<Table>() + bytes)?;
        entries.reverse();
        entries.sort_by_key(|(key, _)| *key);
        entries.dedup_by_key(|(key, _)| *key);
        let entries = RefCell::new(ArenaVec::from_iter_in(entries, self.arena));
        Ok(Map::Built(self.arena.alloc(Table {
            holds_strings,
            entries,
        })))
    }

    pub fn new_map(&self, entries: impl IntoIterator<Item = Entry<'a>>) -> Outcome<Datum<'a>> {
        self.table(false, entries.into_iter().collect())
            .map(Datum::Map)
    }
}
