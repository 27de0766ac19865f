//! A Go slice.

use std::cell::Cell;
use std::ops::Range;

use super::{Datum, Outcome, Runtime};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Any,
    String,
    Int,
    List,
}

#[derive(Clone, Copy)]
pub enum List<'a> {
    Data(&'a [Value]),
    /// In cells because `sortAlpha` sorts a `[]string` in place.
    Built(Element, &'a [Cell<Datum<'a>>]),
    /// Empty, but `null` in JSON.
    Nil(Element),
}

impl<'a> List<'a> {
    pub fn element(self) -> Element {
        match self {
            List::Data(_) => Element::Any,
            List::Built(element, _) | List::Nil(element) => element,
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

    pub fn get(self, index: usize) -> Option<Datum<'a>> {
        match self {
            List::Data(items) => items.get(index).map(Datum::from),
            List::Built(_, items) => items.get(index).map(Cell::get),
            List::Nil(_) => None,
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Datum<'a>> {
        (0..self.len()).filter_map(move |index| self.get(index))
    }

    pub fn slice(self, range: Range<usize>) -> Option<List<'a>> {
        match self {
            List::Data(items) => items.get(range).map(List::Data),
            List::Built(element, items) => {
                items.get(range).map(|items| List::Built(element, items))
            }
            List::Nil(_) => (range == (0..0)).then_some(self),
        }
    }
}

impl<'a> Runtime<'a> {
    /// Charges as it goes, so `items` may be endless.
    pub fn try_list(
        &self,
        element: Element,
        items: impl IntoIterator<Item = Outcome<Datum<'a>>>,
    ) -> Outcome<Datum<'a>> {
        let mut kept = Vec::new();
        for item in items {
            self.charge_bytes(size_of::<Datum>())?;
            kept.push(Cell::new(item?));
        }
        Ok(Datum::List(List::Built(
            element,
            self.arena.alloc_slice_fill_iter(kept),
        )))
    }

    pub fn new_list(&self, items: impl IntoIterator<Item = Datum<'a>>) -> Outcome<Datum<'a>> {
        self.try_list(Element::Any, items.into_iter().map(Ok))
    }

    pub fn string_list(&self, items: impl IntoIterator<Item = &'a str>) -> Outcome<Datum<'a>> {
        self.try_list(
            Element::String,
            items.into_iter().map(|item| Ok(Datum::Str(item))),
        )
    }
}
