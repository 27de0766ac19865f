//! Turns the node problems that `api::nodes` detects into findings, for the rules of this group.

use crate::capi::api::nodes::{self, NodeProblem};
use crate::capi::model::{Class, ValidatedObject};
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};

/// The warnings for one kind of problem in the manifest of a template.
pub fn in_manifest(
    rule: &Rule,
    wanted: &NodeProblem,
    written: &ValidatedObject,
) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let document = &written.document;
    let problems = nodes::find_problems(
        document.kind(),
        &written.v1beta2,
        document.text_mode(),
        None,
    );
    for (problem, error) in problems {
        if problem == *wanted {
            warnings.push(rule.warning(written.locate(&error), error.message));
        }
    }
    warnings
}

/// The warning for a problem in a patched template, if it is of the wanted kind.
pub fn after_patching(
    rule: &Rule,
    wanted: &NodeProblem,
    class: &Class,
    failure: &RenderFailure,
) -> Option<Diagnostic> {
    let ProblemKind::Node(problem, error) = &failure.problem.kind else {
        return None;
    };
    if problem != wanted {
        return None;
    }

    let location = failure.location_in_template(class, &error.path)?;
    Some(rule.warning(location, format!("{}{}", failure.prefix, error.message)))
}
