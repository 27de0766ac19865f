//! The arena, the budget and the notes of one execution.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use bumpalo::Bump;

use super::error::{RuntimeError, RuntimeResult};
use crate::lang::gotemplate::output::{Note, NoteKind};
use crate::lang::gotemplate::text;
use crate::limits;
use crate::text::Span;

/// Reading or storing this many bytes costs one step, which bounds memory along with time.
const BYTES_PER_STEP: usize = 8;

/// The data may already be [`limits::DEPTH`] deep before a template wraps it in more.
const MAX_VALUE_DEPTH: usize = 2 * limits::DEPTH;

/// The state of one execution that functions share with the evaluator.
///
/// All work is *charged* to a budget of steps, so no template can run or grow without end.
pub struct Runtime<'a> {
    pub(super) arena: &'a Bump,
    steps_left: Cell<u64>,
    notes: RefCell<BTreeSet<Note>>,
    /// The part of the template that is being evaluated, which notes point to.
    current_span: Cell<Span>,
}

impl<'a> Runtime<'a> {
    pub fn new(arena: &'a Bump) -> Runtime<'a> {
        Runtime {
            arena,
            steps_left: Cell::new(limits::TEMPLATE_STEPS),
            notes: RefCell::default(),
            current_span: Cell::default(),
        }
    }

    pub fn set_current_span(&self, span: Span) {
        self.current_span.set(span);
    }

    /// Records a note on the part of the template that is being evaluated.
    pub fn note(&self, kind: NoteKind) {
        let span = self.current_span.get();
        self.notes.borrow_mut().insert(Note { span, kind });
    }

    pub fn into_notes(self) -> Vec<Note> {
        self.notes.into_inner().into_iter().collect()
    }

    /// Takes steps from the budget, or fails if too few are left.
    pub fn charge(&self, steps: usize) -> RuntimeResult<()> {
        let Some(steps_left) = self.steps_left.get().checked_sub(steps as u64) else {
            let limit = limits::TEMPLATE_STEPS;
            return Err(RuntimeError::TooManySteps { limit }.into());
        };
        self.steps_left.set(steps_left);
        Ok(())
    }

    /// Charges for reading or storing this many bytes.
    pub fn charge_bytes(&self, bytes: usize) -> RuntimeResult<()> {
        self.charge(bytes / BYTES_PER_STEP)
    }

    /// Charges for one step into a list or a map, and returns the depth of what is inside.
    pub fn descend(&self, depth: usize) -> RuntimeResult<usize> {
        if depth >= MAX_VALUE_DEPTH {
            let limit = MAX_VALUE_DEPTH;
            return Err(RuntimeError::ValueTooDeep { limit }.into());
        }
        self.charge(1)?;
        Ok(depth + 1)
    }

    /// Fails if a text of this size is too large. Call it before building a text that may be much
    /// longer than its sources.
    pub fn check_text_size(&self, bytes: usize) -> RuntimeResult<()> {
        let limit = limits::TEMPLATE_OUTPUT;
        if bytes > limit {
            return Err(RuntimeError::TooMuchText { limit }.into());
        }
        Ok(())
    }

    /// Copies text into the arena. Invalid bytes that together form a character become that one.
    pub fn alloc_text(&self, text: &str) -> RuntimeResult<&'a str> {
        if !text::has_invalid_bytes(text) {
            return self.alloc_verbatim(text);
        }
        self.charge(text.len() / 2)?;
        self.alloc_verbatim(&text::from_bytes(&text::to_bytes(text)))
    }

    /// Copies text into the arena exactly as it is.
    pub fn alloc_verbatim(&self, text: &str) -> RuntimeResult<&'a str> {
        self.check_text_size(text.len())?;
        self.charge_bytes(text.len())?;
        Ok(self.arena.alloc_str(text))
    }

    /// Moves a value into the arena. It must be `Copy`, because the arena runs no destructors.
    pub fn alloc<T: Copy>(&self, value: T) -> RuntimeResult<&'a T> {
        self.charge_bytes(size_of::<T>())?;
        Ok(self.arena.alloc(value))
    }
}
