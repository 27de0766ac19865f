//! One read of a value by an expression. Every expression language reports its reads in this form,
//! and the usage graph is built from them.

use super::condition::Condition;
use crate::text::Span;
use crate::value::Path;

/// A use of the value at one path of the data. Spans are relative to the expression's own text.
#[derive(Clone, Debug)]
pub struct Read {
    pub path: Path,
    /// Where each step of the path is written. That can be far from `span`, as in
    /// `{{ with .a }}{{ .b }}{{ end }}`.
    pub step_spans: Vec<Span>,
    /// The operand that uses the value.
    pub span: Span,
    pub usage: Use,
    /// The conditions under which the read happens, outermost first.
    pub guards: Vec<Guard>,
    /// Whether it sees the data as the caller gave it. It does not if the expression modifies that
    /// part of the data.
    pub is_unmodified: bool,
    /// Whether it only helps to compute a template variable, as `.a` does in `$x := upper .a`. Each
    /// use of that variable is recorded as another read.
    pub is_deferred: bool,
}

/// What an expression does with a value that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// The value is printed, directly or through a function. Everything inside it is read too.
    Output,
    /// Like `Output`, but the expression also works if the value is absent.
    Defaulted,
    /// The value is tested for presence or truth, or is compared.
    Tested,
    /// Only the keys or the length of the value matter. Its items have reads of their own.
    Ranged,
    /// The value is only assigned or passed on, as in `$x := .a`.
    Assigned,
}

impl Use {
    /// Whether everything inside the value is read too.
    pub fn is_whole(self) -> bool {
        matches!(self, Use::Output | Use::Defaulted)
    }
}

impl Read {
    /// Creates an unconditional read of a whole value.
    pub fn plain(path: Path, span: Span) -> Read {
        Read {
            step_spans: vec![span; path.len()],
            path,
            span,
            usage: Use::Output,
            guards: Vec::new(),
            is_unmodified: true,
            is_deferred: false,
        }
    }

    /// Whether the value is needed every time that the expression runs.
    pub fn is_unconditional(&self) -> bool {
        self.usage == Use::Output
            && self.guards.is_empty()
            && self.is_unmodified
            && !self.is_deferred
    }

    /// Whether the value is only stored for later. It has an effect only where it is then used.
    pub fn only_sets_variable(&self) -> bool {
        self.usage == Use::Assigned || self.is_deferred
    }

    /// Returns where one step of the path is written.
    pub fn step_span(&self, step: usize) -> Span {
        self.step_spans.get(step).copied().unwrap_or(self.span)
    }
}

/// A condition that must hold for a part of an expression to run, and where it is written.
#[derive(Clone, Debug)]
pub struct Guard {
    pub condition: Condition,
    pub span: Span,
}
