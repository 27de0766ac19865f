//! The memory, the budget and the notes of one execution.
//!
//! All that a template builds lives in one arena, which is freed at once. So values are `Copy`, and
//! neither a cycle nor deep nesting can leak or overflow the stack on the way out.

mod call;
mod datum;
mod fault;
mod list;
mod map;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use bumpalo::Bump;

use super::library::Patterns;
use super::{Note, NoteKind, text};
use crate::limits;
use crate::text::Span;
pub use call::Call;
pub use datum::{Certificate, Datum};
pub use fault::{Fault, Outcome};
pub use list::{Element, List};
pub use map::Map;

/// Reading or storing this many bytes costs one step, which bounds memory along with time.
const BYTES_PER_STEP: usize = 8;
/// Data may be [`limits::DEPTH`] deep before a template wraps it in more.
const VALUE_DEPTH: usize = 2 * limits::DEPTH;

pub struct Runtime<'a> {
    arena: &'a Bump,
    steps_left: Cell<u64>,
    notes: RefCell<BTreeSet<Note>>,
    /// What is being evaluated, for notes.
    pub site: Cell<Span>,
    pub patterns: Patterns<'a>,
}

impl<'a> Runtime<'a> {
    pub fn new(arena: &'a Bump) -> Runtime<'a> {
        Runtime {
            arena,
            steps_left: Cell::new(limits::TEMPLATE_STEPS),
            notes: RefCell::default(),
            site: Cell::default(),
            patterns: Patterns::default(),
        }
    }

    pub fn note(&self, kind: NoteKind) {
        self.notes.borrow_mut().insert(Note {
            span: self.site.get(),
            kind,
        });
    }

    pub fn into_notes(self) -> Vec<Note> {
        self.notes.into_inner().into_iter().collect()
    }

    pub fn charge(&self, steps: usize) -> Outcome<()> {
        let exhausted = || {
            Fault::limit(format!(
                "the template takes more than {} steps",
                limits::TEMPLATE_STEPS
            ))
        };
        self.steps_left.set(
            self.steps_left
                .get()
                .checked_sub(steps as u64)
                .ok_or_else(exhausted)?,
        );
        Ok(())
    }

    pub fn charge_bytes(&self, bytes: usize) -> Outcome<()> {
        self.charge(bytes / BYTES_PER_STEP)
    }

    /// One step into a list or a map. Gives the depth of what is inside.
    pub fn descend(&self, depth: usize) -> Outcome<usize> {
        if depth >= VALUE_DEPTH {
            return Err(Fault::limit(format!(
                "a value holds itself, or nests more than {VALUE_DEPTH} levels deep"
            )));
        }
        self.charge(1).map(|()| depth + 1)
    }

    /// To be asked before building a text that may be much longer than its sources.
    pub fn allow_text(&self, bytes: usize) -> Outcome<()> {
        if bytes > limits::TEMPLATE_OUTPUT {
            return Err(Fault::limit(format!(
                "the template makes more than {} MiB of text",
                limits::TEMPLATE_OUTPUT >> 20
            )));
        }
        Ok(())
    }

    /// Joins the halves of a character that have met again.
    pub fn keep_text(&self, text: &str) -> Outcome<&'a str> {
        if !text::has_stray_bytes(text) {
            return self.keep_verbatim(text);
        }
        self.charge(text.len() / 2)?;
        self.keep_verbatim(&text::from_bytes(&text::to_bytes(text)))
    }

    pub fn keep_verbatim(&self, text: &str) -> Outcome<&'a str> {
        self.allow_text(text.len())?;
        self.charge_bytes(text.len())?;
        Ok(self.arena.alloc_str(text))
    }

    pub fn string(&self, text: impl AsRef<str>) -> Outcome<Datum<'a>> {
        self.keep_text(text.as_ref()).map(Datum::Str)
    }

    pub fn string_of_bytes(&self, bytes: &[u8]) -> Outcome<Datum<'a>> {
        self.allow_text(bytes.len())?;
        self.string(text::from_bytes(bytes))
    }

    pub fn keep<T: Copy>(&self, value: T) -> Outcome<&'a T> {
        self.charge_bytes(size_of::<T>())?;
        Ok(self.arena.alloc(value))
    }
}
