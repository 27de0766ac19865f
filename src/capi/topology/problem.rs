//! What can go wrong while patches are applied.

use super::json_patch::PathError;
use crate::capi::api::Objection;
use crate::capi::api::nodes::Hazard;
use crate::capi::model::OperationId;
use crate::lang::gotemplate;
use crate::schema::{Violation, ViolationKind};
use crate::text::Span;
use crate::value::{Path, Text};

/// Something that went wrong on one item of a rendering, and where in the class it happened.
#[derive(Clone, Debug)]
pub struct Problem {
    pub fault: Fault,
    /// An index into the class's patches.
    pub patch: usize,
    /// `None` for a problem in an `enabledIf` or an external patch.
    pub operation: Option<OperationId>,
    /// The index of the expression that has the problem, and the span within its text.
    pub within: Option<(usize, Span)>,
    /// An index into the items of the rendering.
    pub item: usize,
    /// Whether the problem may be due only to something unknown offline, such as a placeholder.
    pub doubtful: bool,
}

/// The kinds of rendering problem.
#[derive(Clone, Debug)]
pub enum Fault {
    /// An expression needs a value that the Cluster does not have.
    Absent {
        effect: Effect,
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
    /// A string in the output contains this number with an exponent, such as `2e+06`.
    Exponent(String),
    /// This function gives a different result on each run, so a fixed value was used instead.
    StandIn(Text),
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
    Webhook(Objection),
    /// The template is admitted but stops a node. The cause may be in the template as written, in
    /// which case there is no operation to blame.
    Hazard(Hazard, Objection),
    /// Only the newest release of Cluster API has the field at this path.
    NewerField(Path),
    /// An external patcher failed.
    External(PatcherFault),
}

/// Why an external patcher gave no usable response.
#[derive(Clone, Debug)]
pub struct PatcherFault {
    /// The predicate of a sentence whose subject is the patcher.
    pub message: String,
    /// How the request may have differed from the controller's, if that could be the cause.
    pub doubt: Option<&'static str>,
}

/// What an absent value does to an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The expression fails, with this message.
    Fails(String),
    /// Go prints this marker in place of the value: `<no value>`, `<nil>` or `%!`.
    Prints(&'static str),
}

impl Fault {
    /// Whether the controller stops reconciling the Cluster at this problem.
    pub fn is_fatal(&self) -> bool {
        match self {
            Fault::Absent { effect, .. } => matches!(effect, Effect::Fails(_)),
            // The API server drops an unknown field instead of rejecting it.
            Fault::Crd(violation) => !matches!(
                violation.kind,
                ViolationKind::UnknownField | ViolationKind::NotChecked
            ),
            Fault::Webhook(_)
            | Fault::Template(_)
            | Fault::NotYaml { .. }
            | Fault::Unevaluated
            | Fault::Path(_)
            | Fault::External(_) => true,
            _ => false,
        }
    }

    /// The path of the absent value, if the problem is one and the path is known.
    pub fn absent_path(&self) -> Option<&Path> {
        match self {
            Fault::Absent {
                cause: Some((_, path)),
                ..
            } => Some(path),
            _ => None,
        }
    }
}
