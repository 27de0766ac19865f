//! What can go wrong while patches are applied.

use super::json_patch::PathError;
use crate::capi::api::FieldError;
use crate::capi::api::nodes::NodeProblem;
use crate::capi::model::OperationId;
use crate::lang::gotemplate;
use crate::schema::Violation;
use crate::text::Span;
use crate::value::{Path, Text};

/// Something that went wrong on one item of a rendering, and where in the class it happened.
#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    /// An index into the class's patches.
    pub patch: usize,
    /// `None` for a problem in an `enabledIf` or an external patch.
    pub operation: Option<OperationId>,
    /// The index of the expression that has the problem, and the span within its text.
    pub expression_span: Option<(usize, Span)>,
    /// An index into the items of the rendering.
    pub item: usize,
    /// Whether the problem may be due only to something unknown offline, such as a placeholder.
    pub is_uncertain: bool,
}

/// The kinds of rendering problem.
#[derive(Clone, Debug)]
pub enum ProblemKind {
    /// An expression needs a value that the Cluster does not have.
    Absent {
        effect: AbsenceEffect,
        /// The index in the expression of the read that found nothing, and the shortest prefix of
        /// its path that is absent.
        cause: Option<(usize, Path)>,
    },
    /// A Go template fails for another reason.
    Template(gotemplate::Error),
    /// The output of a template does not parse. `output` is the line with the error.
    NotYaml { message: String, output: String },
    /// The output contains this word in Go's own notation, such as `map[a:b]`.
    Garbled(String),
    /// The output has this key twice in one mapping.
    RepeatedKey(Text),
    /// A string in the output contains this number with an exponent, such as `2e+06`.
    Exponent(String),
    /// This function gives a different result on each run, so a fixed value was used instead.
    Nondeterministic(Text),
    /// An `enabledIf` gave this text, which looks as if it was meant to be `true`.
    NearlyTrue(String),
    /// The expression does not parse, or has a placeholder in its code.
    Unevaluated,
    /// The operation's path does not exist in the template.
    Path(PathError),
    /// The operation inserts a list into a list whose items are not lists.
    NestedList,
    /// The operation discards what `earlier` wrote, or else entries of the template itself.
    Overwrites { earlier: Option<OperationId> },
    /// The patched template violates its CRD.
    Crd(Violation),
    /// The webhook of a kubeadm kind rejects the patched template.
    Webhook(FieldError),
    /// The template is admitted but stops a node. The cause may be in the template as written, in
    /// which case there is no operation to blame.
    Node(NodeProblem, FieldError),
    /// Only the newest release of Cluster API has the field at this path.
    NewerField(Path),
    /// An external patcher failed.
    External(PatcherError),
}

/// Why an external patcher gave no usable response.
#[derive(Clone, Debug)]
pub struct PatcherError {
    /// The predicate of a sentence whose subject is the patcher.
    pub message: String,
    /// How the request may have differed from the controller's, if that could be the cause.
    pub possible_cause: Option<&'static str>,
}

/// What an absent value does to an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AbsenceEffect {
    /// The expression fails, with this message.
    Fails(String),
    /// Go prints this marker in place of the value: `<no value>`, `<nil>` or `%!`.
    Prints(&'static str),
}

impl ProblemKind {
    /// Whether the controller stops reconciling the Cluster at this problem.
    pub fn is_fatal(&self) -> bool {
        match self {
            ProblemKind::Absent { effect, .. } => matches!(effect, AbsenceEffect::Fails(_)),
            ProblemKind::Crd(violation) => violation.is_rejection(),
            ProblemKind::Webhook(_)
            | ProblemKind::Template(_)
            | ProblemKind::NotYaml { .. }
            | ProblemKind::Unevaluated
            | ProblemKind::Path(_)
            | ProblemKind::External(_) => true,
            _ => false,
        }
    }

    /// The path of the absent value, if the problem is one and the path is known.
    pub fn absent_path(&self) -> Option<&Path> {
        match self {
            ProblemKind::Absent {
                cause: Some((_, path)),
                ..
            } => Some(path),
            _ => None,
        }
    }
}
