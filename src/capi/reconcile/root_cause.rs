//! Decides which rendering problems are the same mistake in a class.

use std::hash::BuildHasher;
use std::hash::Hash;
use std::mem;

use rustc_hash::FxBuildHasher;

use crate::capi::model::{Class, ClassId, OperationId, builtins};
use crate::capi::topology::{Problem, ProblemKind};
use crate::finding::Cause;
use crate::text::Span;
use crate::value::{Path, Step, Text};

/// What rendering problems have in common when one edit fixes all of them.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RootCause {
    /// `None` if the edit is not in a patch.
    patch: Option<usize>,
    kind: CauseKind,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum CauseKind {
    /// A problem of one kind at one site. `variant` stands for the variant of `ProblemKind`.
    Other { site: Site, variant: u64 },
    /// A field that violates the CRD. The path has no list indexes.
    InvalidField { site: Site, path: Path },
    /// A setting that stops a node, and that an operation wrote.
    PatchedNodeSetting { site: Site, message: String },
    /// A setting that stops a node, and that is in the template itself.
    TemplateNodeSetting { path: Path, message: String },
    /// A variable, field or builtin that has no value.
    AbsentValue(Path),
    /// Anything that may be due to what is unknown offline.
    Uncertain,
    /// A path that the template lacks.
    MissingPath(Vec<Text>),
}

/// A position within a patch.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Site {
    operation: Option<OperationId>,
    /// An expression, and a part of its text.
    within: Option<(usize, Span)>,
}

impl RootCause {
    pub fn of(class: &Class, problem: &Problem) -> RootCause {
        let site = Site {
            operation: problem.operation,
            within: problem.expression_span,
        };

        let kind = match (&problem.kind, problem.operation) {
            _ if problem.is_uncertain => CauseKind::Uncertain,
            (
                ProblemKind::Absent {
                    cause: Some((_, path)),
                    ..
                },
                _,
            ) => {
                if path.first_key() != Some(builtins::NAME) {
                    return RootCause::absent_variable(class, path);
                }
                CauseKind::AbsentValue(path.prefix(3))
            }
            (ProblemKind::Path(error), Some(operation)) => {
                let pointer = &class.operations[operation].pointer;
                CauseKind::MissingPath(pointer.prefix(error.depth + 1).0)
            }
            (ProblemKind::Crd(violation), _) => CauseKind::InvalidField {
                site,
                path: without_indexes(&violation.path),
            },
            (ProblemKind::Node(_, error), Some(_)) => CauseKind::PatchedNodeSetting {
                site,
                message: error.message.clone(),
            },
            (ProblemKind::Node(_, error), None) => CauseKind::TemplateNodeSetting {
                path: error.path.clone(),
                message: error.message.clone(),
            },
            // A discriminant has no order, but its hash does.
            (fault, _) => CauseKind::Other {
                site,
                variant: FxBuildHasher.hash_one(mem::discriminant(fault)),
            },
        };
        RootCause {
            patch: Some(problem.patch),
            kind,
        }
    }

    /// One edit to the variable's schema fixes the reads in all patches.
    fn absent_variable(class: &Class, path: &Path) -> RootCause {
        let variable = path.prefix(1);
        let optional_part = if class.is_optional(&variable) {
            variable
        } else {
            path.prefix(2)
        };
        RootCause {
            patch: None,
            kind: CauseKind::AbsentValue(optional_part),
        }
    }

    /// An id that links the finding for this cause to the Clusters that it affects.
    pub fn id(&self, class: ClassId) -> Cause {
        Cause(FxBuildHasher.hash_one((class, self)))
    }
}

fn without_indexes(path: &Path) -> Path {
    let steps = path.iter().map(|step| match step {
        Step::Key(_) => step.clone(),
        _ => Step::Any,
    });
    Path(steps.collect())
}
