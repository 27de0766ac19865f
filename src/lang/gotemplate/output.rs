//! The result of executing a template.

use crate::text::Span;

/// The text that a template wrote, and notes on the parts of it that are probably mistakes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub text: String,
    /// The notes are sorted by span, and none appears twice.
    pub notes: Vec<Note>,
}

/// Something suspicious that Go does without an error, such as printing `<no value>`.
///
/// A note may be about the result of a function, which need not reach the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// The pipeline if an action printed the value, or the command if a function formatted it.
    pub span: Span,
    pub kind: NoteKind,
}

/// What a [`Note`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteKind {
    /// An action printed `<no value>`.
    NoValue,
    /// `printf` wrote an error marker such as `%!d(float64=3)`.
    BadFormat,
    /// A missing value became the text `<nil>`.
    Nil,
    /// A whole number became text such as `2e+06`.
    Exponent,
    /// An action printed a map as `map[...]`.
    GoSyntax,
    /// The named function gives a different result on each run, so a fixed one was used instead.
    StandIn(&'static str),
}
