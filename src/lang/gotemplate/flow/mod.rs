//! What a template reads of its data, found without running it.
//!
//! The analysis never misses a read. A value that it cannot follow any further counts as read whole at that point,
//! so nothing is lost by forgetting it.

mod calls;
mod formula;
mod known;
mod names;
#[cfg(test)]
mod tests;
mod walk;

use rustc_hash::FxHashSet;

pub use formula::{Formula, Input};

use super::{Template, Type};
use crate::lang::{Condition, Guard, Read};
use crate::text::Span;
use crate::value::{Path, Text, Value};

#[derive(Debug, Default)]
pub struct Flow {
    /// A read with an empty path, or one that starts with any key, may take in every variable.
    pub reads: Vec<Read>,
    pub demands: Vec<Demand>,
    pub outputs: Vec<Output>,
    /// The parts of the data that it may change.
    pub written: Vec<Path>,
    /// The steps that a value of the template's own making may answer, such as a `dict` that is a fallback.
    pub own_steps: Vec<Span>,
    /// The nodes outside `define`s that stand in a branch that is never taken.
    pub unreached: FxHashSet<Span>,
    /// Whether the template was too much work to follow. It then counts as reading everything.
    pub is_cut_short: bool,
}

/// An operand, as far as its type is known.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Data(Path),
    /// An `Int` is an integer constant and a `Float` has a decimal point, which matters to Go.
    Constant(Value),
    Typed(Type),
    Unknown,
}

/// A place where the template works only if an operand has the right type.
#[derive(Clone, Debug)]
pub struct Demand {
    pub span: Span,
    pub subject: Argument,
    pub need: Need,
    pub guards: Vec<Guard>,
}

#[derive(Clone, Debug)]
pub enum Need {
    Parameter {
        function: &'static str,
        expected: Type,
    },
    Comparison {
        function: &'static str,
        other: Argument,
        other_span: Span,
    },
    Iteration,
    Length,
}

/// A piece that the template can write.
#[derive(Clone, Debug)]
pub struct Output {
    pub piece: Piece,
    pub guards: Vec<Guard>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(Text),
    /// `when_true` is all that it can be, leaving aside values that are empty or false.
    Value {
        when_true: Vec<Argument>,
        truth: Condition,
        /// Absent for a boolean, of which `truth` says all.
        formula: Option<Formula>,
    },
}

/// How to follow one of [`Options::extra_functions`](super::Options).
#[derive(Clone, Copy, Debug)]
pub enum HostFunction {
    /// Takes from its first argument these keys, then its further arguments as keys, then those keys.
    Selects(&'static [&'static str], &'static [&'static str]),
    /// Gives the text of the `define` that its first argument names, run on its second.
    Includes,
    /// Uses its arguments whole, and has an answer for one that is absent.
    Tolerates,
}

/// A function that it does not know uses its arguments whole.
pub type Host = fn(name: &str) -> Option<HostFunction>;

pub fn analyse(template: &Template) -> Flow {
    analyse_hosted(template, |_| None)
}

pub fn analyse_hosted(template: &Template, host: Host) -> Flow {
    walk::Walker::new(template, host).run()
}
