//! The problems that linting finds, and the state that collects them.

use crate::text::Span;

/// One problem in a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaProblem {
    pub span: Span,
    pub message: String,
    pub kind: SchemaProblemKind,
    /// Whether the class or the CRD is sure to be rejected because of it.
    pub causes_rejection: bool,
}

/// The part of a schema that a problem is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaProblemKind {
    /// A keyword or a CEL rule is not valid.
    Structure,
    /// A default, an example or an enum value does not match the schema.
    Value,
    /// A CEL rule is beyond what varscope can check.
    NotChecked,
}

/// What a schema belongs to, which decides the keywords that it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Variable,
    Crd,
}

/// The estimated cost of a rule or a message expression, over all the values that it runs on.
pub(super) struct ExpressionCost {
    pub cost: u64,
    pub span: Span,
}

/// The state of linting one schema. The checks are its methods, in the sibling modules.
pub(super) struct Linter {
    pub owner: Owner,
    pub problems: Vec<SchemaProblem>,
    /// How many times [`Linter::reject`] has been called.
    pub rejection_count: usize,
    /// The cost of each expression that is within its own budget.
    pub costs: Vec<ExpressionCost>,
}

impl Linter {
    pub fn new(owner: Owner) -> Linter {
        Linter {
            owner,
            problems: Vec::new(),
            rejection_count: 0,
            costs: Vec::new(),
        }
    }

    /// Reports a keyword or a rule for which the schema is rejected.
    pub fn reject(&mut self, span: Span, message: impl Into<String>) {
        self.rejection_count += 1;
        self.problems.push(SchemaProblem {
            span,
            message: message.into(),
            kind: SchemaProblemKind::Structure,
            causes_rejection: true,
        });
    }

    /// Reports a keyword that is accepted, but probably does not do what was meant.
    pub fn warn(&mut self, span: Span, message: String) {
        self.problems.push(SchemaProblem {
            span,
            message,
            kind: SchemaProblemKind::Structure,
            causes_rejection: false,
        });
    }

    /// Reports something that could not be checked.
    pub fn skip(&mut self, span: Span, message: String) {
        self.problems.push(SchemaProblem {
            span,
            message,
            kind: SchemaProblemKind::NotChecked,
            causes_rejection: false,
        });
    }
}
