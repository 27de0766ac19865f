//! Matches a rendering problem with the static finding that predicted it, so that a mistake which
//! both a rule and the renderer find is reported once.

use crate::capi::model::Class;
use crate::capi::rules::{self, Predicts};
use crate::capi::topology::{Problem, ProblemKind};
use crate::finding::Diagnostic;
use crate::text::Span;

/// The index of the finding that already explains why an expression goes wrong at this position.
pub fn find_prediction(class: &Class, problem: &Problem, findings: &[Diagnostic]) -> Option<usize> {
    let (expression_index, problem_span) = problem.expression_span?;
    let expression = &class.expressions[expression_index];

    let span = match &problem.kind {
        ProblemKind::Absent {
            cause: Some((read_index, absent)),
            ..
        } => {
            // An undefined field explains the failure even if its parent is absent too, so the
            // span runs from the absent step to the end of the read.
            let read = &expression.reads[*read_index];
            let steps = absent.len() - 1..read.path.len();
            steps.map(|step| read.step_span(step)).reduce(Span::to)?
        }
        ProblemKind::Absent { .. } | ProblemKind::Template(_) => problem_span,
        _ => return None,
    };
    let location = class.locate_in(expression, span);
    let is_absent_value = matches!(problem.kind, ProblemKind::Absent { cause: Some(_), .. });

    findings.iter().position(|finding| {
        let predicts = rules::check_of(finding).map_or(Predicts::Nothing, |check| check.predicts);
        let explains = match predicts {
            Predicts::Nothing => false,
            Predicts::AnyFailure => true,
            Predicts::TypeFailure => !is_absent_value || finding.is_error(),
        };
        explains && finding.locations().any(|other| other.overlaps(&location))
    })
}
