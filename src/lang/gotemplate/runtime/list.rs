//! A Go slice.

use std::cell::Cell;
use std::ops::Range;

use super::error::RuntimeResult;
use super::state::Runtime;
use super::value::GoValue;
use crate::value::Value;

/// The Go type of the elements of a slice, or of the values of a map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ElementType {
    Any,
    String,
    Int,
    List,
}

/// A list in a running template.
#[derive(Clone, Copy)]
pub enum List<'a> {
    /// A list in the data that the template was given.
    Data(&'a [Value]),
    /// A list that a function made. It has cells because `sortAlpha` sorts a `[]string` in place.
    Built(ElementType, &'a [Cell<GoValue<'a>>]),
    /// A nil slice, which is empty but becomes `null` in JSON.
    Nil(ElementType),
}

impl<'a> List<'a> {
    pub fn element_type(self) -> ElementType {
        match self {
            List::Data(_) => ElementType::Any,
            List::Built(element_type, _) | List::Nil(element_type) => element_type,
        }
    }

    pub fn len(self) -> usize {
        match self {
            List::Data(items) => items.len(),
            List::Built(_, items) => items.len(),
            List::Nil(_) => 0,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn get(self, index: usize) -> Option<GoValue<'a>> {
        match self {
            List::Data(items) => items.get(index).map(GoValue::from),
            List::Built(_, items) => items.get(index).map(Cell::get),
            List::Nil(_) => None,
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = GoValue<'a>> {
        (0..self.len()).filter_map(move |index| self.get(index))
    }

    /// Returns a part of the list that shares its items, or `None` if the range is out of bounds.
    pub fn slice(self, range: Range<usize>) -> Option<List<'a>> {
        match self {
            List::Data(items) => Some(List::Data(items.get(range)?)),
            List::Built(element_type, items) => Some(List::Built(element_type, items.get(range)?)),
            List::Nil(_) if range == (0..0) => Some(self),
            List::Nil(_) => None,
        }
    }
}

impl<'a> Runtime<'a> {
    /// Makes a list in the arena. It charges for each item as it goes, so `items` may be endless.
    pub fn new_typed_list(
        &self,
        element_type: ElementType,
        items: impl IntoIterator<Item = RuntimeResult<GoValue<'a>>>,
    ) -> RuntimeResult<GoValue<'a>> {
        let mut cells = Vec::new();
        for item in items {
            self.charge_bytes(size_of::<GoValue>())?;
            cells.push(Cell::new(item?));
        }

        let cells = self.arena.alloc_slice_fill_iter(cells);
        Ok(GoValue::List(List::Built(element_type, cells)))
    }

    /// Makes a `[]interface{}`.
    pub fn new_list(
        &self,
        items: impl IntoIterator<Item = GoValue<'a>>,
    ) -> RuntimeResult<GoValue<'a>> {
        self.new_typed_list(ElementType::Any, items.into_iter().map(Ok))
    }

    /// Makes a `[]string`.
    pub fn new_string_list(
        &self,
        items: impl IntoIterator<Item = &'a str>,
    ) -> RuntimeResult<GoValue<'a>> {
        let values = items.into_iter().map(|item| Ok(GoValue::Str(item)));
        self.new_typed_list(ElementType::String, values)
    }
}
