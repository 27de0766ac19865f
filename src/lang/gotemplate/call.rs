//! What the evaluator passes to a function of the library.

use std::ops::Deref;

use super::format;
use super::output::NoteKind;
use super::pattern::Patterns;
use super::runtime::{FunctionError, GoValue, List, Map, Runtime, RuntimeError, RuntimeResult};

/// The result of a template function.
pub type CallResult<'a> = RuntimeResult<GoValue<'a>>;

/// One call of a function. It dereferences to the [`Runtime`], which allocates the result.
///
/// The evaluator has checked the arguments against the signature, so the accessors cannot fail.
pub struct Call<'c, 'a> {
    pub runtime: &'c Runtime<'a>,
    pub patterns: &'c Patterns<'a>,
    /// The name that the function was called by.
    pub name: &'static str,
    /// The value that a method is called on. It is nil for a plain function.
    pub receiver: GoValue<'a>,
    pub arguments: &'c [GoValue<'a>],
}

impl<'a> Deref for Call<'_, 'a> {
    type Target = Runtime<'a>;

    fn deref(&self) -> &Runtime<'a> {
        self.runtime
    }
}

impl<'c, 'a> Call<'c, 'a> {
    /// Returns the argument at `index`, or nil for an optional one that was not passed.
    pub fn argument(&self, index: usize) -> GoValue<'a> {
        self.arguments.get(index).copied().unwrap_or(GoValue::Nil)
    }

    pub fn arguments_from(&self, start: usize) -> &'c [GoValue<'a>] {
        self.arguments.get(start..).unwrap_or_default()
    }

    /// Returns the string argument at `index`.
    pub fn text(&self, index: usize) -> &'a str {
        self.argument(index).as_str().unwrap_or_default()
    }

    /// Returns the argument at `index`, converted to an integer as sprig does it.
    pub fn int(&self, index: usize) -> i64 {
        self.argument(index).to_int()
    }

    /// Returns the argument at `index`, converted to a float as sprig does it.
    pub fn float(&self, index: usize) -> f64 {
        self.argument(index).to_float()
    }

    /// Returns the list argument at `index`.
    pub fn list(&self, index: usize) -> List<'a> {
        match self.argument(index) {
            GoValue::List(list) => list,
            _ => List::Data(&[]),
        }
    }

    /// Returns the map argument at `index`.
    pub fn map(&self, index: usize) -> Map<'a> {
        self.argument(index).as_map().unwrap_or(Map::Nil)
    }

    /// Returns a value as `%v` prints it.
    pub fn stringify(&self, value: GoValue<'a>) -> RuntimeResult<&'a str> {
        if let GoValue::Str(text) = value {
            self.charge_bytes(text.len())?;
            return Ok(text);
        }
        self.alloc_text(&format::print(self, &[value])?)
    }

    /// Returns the error for a value that is not what the function expects, such as "a list".
    pub fn wrong_type(&self, expected: &'static str, found: GoValue) -> Box<RuntimeError> {
        Box::new(RuntimeError::WrongType {
            function: self.name,
            expected,
            found: found.describe(),
        })
    }

    /// Returns an error that names this function as the one that failed.
    pub fn error(&self, cause: FunctionError) -> Box<RuntimeError> {
        Box::new(RuntimeError::Function {
            function: self.name,
            cause,
        })
    }

    /// Records that this call returns a fixed result where Go's would differ on each run.
    pub fn note_stand_in(&self) {
        self.note(NoteKind::StandIn(self.name));
    }
}
