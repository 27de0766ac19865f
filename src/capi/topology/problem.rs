//! What can go wrong while a patch is applied.

use super::json_patch::PathError;
use crate::capi::api::Objection;
use crate::capi::api::nodes::Hazard;
use crate::capi::model::OperationId;
use crate::lang::gotemplate;
use crate::schema::{Violation, ViolationKind};
use crate::text::Span;
use crate::value::{Path, Text};

#[derive(Clone, Debug)]
pub struct Problem {
    pub fault: Fault,
    pub patch: usize,
    /// `None` in an `enabledIf` or an external patch.
    pub operation: Option<OperationId>,
    /// The expression at fault, and the part of its text.
    pub within: Option<(usize, Span)>,
    /// An index into the items of the rendering.
    pub item: usize,
    /// Whether it may come only from something that is not known offline, such as a placeholder.
    pub doubtful: bool,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// `cause` is the read that found nothing, by its index in the expression, and the part of its path that is absent.
    Absent {
        effect: Effect,
        cause: Option<(usize, Path)>,
    },
    Template(gotemplate::Error),
    NotYaml {
        message: String,
        output: String,
    },
    /// Go's own notation reached the output, in the word given.
    Garbled(String),
    Exponent(String),
    StandIn(Text),
    /// An `enabledIf` wrote something that looks meant to be `true`, and is not.
    NearlyTrue(String),
    /// The expression does not parse, or has a placeholder in its code.
    Unevaluated,
    Path(PathError),
    NestedList,
    /// It discards what an earlier operation wrote, or else entries of the template itself.
    Overwrites {
        earlier: Option<OperationId>,
    },
    Crd(Violation),
    /// The webhook of a kubeadm kind refuses it.
    Webhook(Objection),
    /// It is admitted, and stops a node. It may be in the template as written, with no operation to blame.
    Hazard(Hazard, Objection),
    /// Only the newest release has this field.
    NewerField(Path),
    External(PatcherFault),
}

/// Why an external patcher gave nothing that can be used.
#[derive(Clone, Debug)]
pub struct PatcherFault {
    /// It continues a sentence about the patcher.
    pub message: String,
    /// What the request may have lacked that the controller's has, if that could be the cause.
    pub doubt: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Fails(String),
    Prints(&'static str),
}

impl Fault {
    /// Whether the controller stops here.
    pub fn is_fatal(&self) -> bool {
        match self {
            Fault::Absent { effect, .. } => matches!(effect, Effect::Fails(_)),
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
}
