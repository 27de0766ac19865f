//! What the analysis finds out about a template.

use rustc_hash::FxHashSet;

use super::formula::Formula;
use crate::lang::gotemplate::Type;
use crate::lang::{Condition, Guard, Read, Use};
use crate::text::Span;
use crate::value::{Path, Text, Value};

/// How data flows through one template.
#[derive(Debug, Default)]
pub struct Flow {
    /// A read whose path is empty, or starts with an unknown key, may include every variable.
    pub reads: Vec<Read>,
    pub type_requirements: Vec<TypeRequirement>,
    pub outputs: Vec<Output>,
    /// The field accesses that may find a value that the template built itself, such as a `dict`
    /// that is a fallback. The data need not have those fields.
    pub local_accesses: Vec<Span>,
    /// The nodes outside of `define`s that are in a branch that is never taken.
    pub unreached: FxHashSet<Span>,
    /// Whether the template is too complex to analyze. It then counts as reading everything.
    pub is_too_complex: bool,
}

impl Flow {
    /// Returns the result for a template that may read anything and print anything.
    pub(super) fn too_complex() -> Flow {
        let everything = Read {
            usage: Use::Defaulted,
            ..Read::plain(Path::default(), Span::default())
        };
        let anything = Output {
            piece: Piece::unknown(),
            guards: Vec::new(),
        };
        Flow {
            reads: vec![everything],
            outputs: vec![anything],
            is_too_complex: true,
            ..Flow::default()
        }
    }
}

/// What is known about the type of an operand.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// The value at this path of the data.
    Data(Path),
    /// A literal. Go distinguishes an `Int` from a `Float`, which is written with a decimal point.
    Constant(Value),
    /// The result of a function that returns this type.
    Typed(Type),
    Unknown,
}

/// An operand that makes the template fail unless it has the right type.
#[derive(Clone, Debug)]
pub struct TypeRequirement {
    pub span: Span,
    pub operand: Argument,
    pub usage: OperandUse,
    /// The conditions under which the operand is evaluated.
    pub guards: Vec<Guard>,
}

/// What the template does with an operand, which decides the types that it may have.
#[derive(Clone, Debug)]
pub enum OperandUse {
    /// Passes it to a function that expects one type.
    Parameter {
        function: &'static str,
        expected: Type,
    },
    /// Compares it with another operand.
    Comparison {
        function: &'static str,
        other: Argument,
        other_span: Span,
    },
    /// Iterates over it with `range`.
    Iteration,
    /// Passes it to `len`.
    Length,
}

/// Something that the template can print, and the conditions under which it does.
#[derive(Clone, Debug)]
pub struct Output {
    pub piece: Piece,
    pub guards: Vec<Guard>,
}

/// A piece of a template's output.
#[derive(Clone, Debug)]
pub enum Piece {
    /// Text outside of actions.
    Text(Text),
    /// The value of an action.
    Value {
        /// Everything that the value can be when it is neither empty nor false.
        when_true: Vec<Argument>,
        /// The condition under which the value is neither empty nor false.
        truth: Condition,
        /// How the value is computed. A boolean has no formula, because `truth` describes it fully.
        formula: Option<Formula>,
    },
}

impl Piece {
    pub(super) fn unknown() -> Piece {
        Piece::Value {
            when_true: vec![Argument::Unknown],
            truth: Condition::Opaque,
            formula: None,
        }
    }
}
