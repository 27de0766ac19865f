//! A function's view of its call.

use std::ops::Deref;

use super::{Datum, Fault, List, Map, Outcome, Runtime};
use crate::lang::gotemplate::{NoteKind, format};

/// The evaluator has checked the arguments against the signature, so the accessors cannot fail.
pub struct Call<'c, 'a> {
    pub runtime: &'c Runtime<'a>,
    pub name: &'static str,
    /// The value that a method is called on.
    pub receiver: Datum<'a>,
    pub arguments: &'c [Datum<'a>],
}

impl<'a> Deref for Call<'_, 'a> {
    type Target = Runtime<'a>;

    fn deref(&self) -> &Runtime<'a> {
        self.runtime
    }
}

impl<'c, 'a> Call<'c, 'a> {
    pub fn any(&self, index: usize) -> Datum<'a> {
        self.arguments.get(index).copied().unwrap_or(Datum::Nil)
    }

    pub fn rest(&self, start: usize) -> &'c [Datum<'a>] {
        self.arguments.get(start..).unwrap_or_default()
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.any(index).as_str().unwrap_or_default()
    }

    pub fn int(&self, index: usize) -> i64 {
        self.any(index).to_int()
    }

    pub fn list(&self, index: usize) -> List<'a> {
        if let Datum::List(list) = self.any(index) {
            list
        } else {
            List::Data(&[])
        }
    }

    pub fn map(&self, index: usize) -> Map<'a> {
        self.any(index).as_map().unwrap_or(Map::Nil)
    }

    /// The value as `%v` prints it.
    pub fn stringify(&self, value: Datum<'a>) -> Outcome<&'a str> {
        match value {
            Datum::Str(text) => self.charge_bytes(text.len()).map(|()| text),
            _ => self.keep_text(&format::print(self, &[value])?),
        }
    }

    pub fn needs(&self, wanted: &str, found: Datum) -> Box<Fault> {
        Fault::needs(self.name, wanted, found)
    }

    /// `problem` continues a sentence that starts with the function's name.
    pub fn fault(&self, problem: impl AsRef<str>) -> Box<Fault> {
        Fault::other(format!("`{}` {}", self.name, problem.as_ref()))
    }

    pub fn note_stand_in(&self) {
        self.note(NoteKind::StandIn(self.name));
    }
}
