//! Turns the node problems that `api::nodes` detects into warnings, for the rules of this group.

use crate::capi::api::nodes::{self, Hazard};
use crate::capi::model::{Class, Written};
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::Fault;
use crate::finding::{Diagnostic, Rule};

/// The warnings for one kind of problem in the manifest of a kubeadm template.
pub fn in_manifest(rule: &Rule, wanted: &Hazard, written: &Written) -> Vec<Diagnostic> {
    let kind = written.document.kind();
    if written.version.is_none() || !kind.starts_with("Kubeadm") {
        return Vec::new();
    }

    let mut warnings = Vec::new();
    for (problem, error) in nodes::hazards(kind, &written.converted, None) {
        if problem == *wanted {
            warnings.push(rule.warning(written.locate(&error), error.message));
        }
    }
    warnings
}

/// The warning for a problem in a patched template, if it is of the wanted kind.
pub fn after_patching(
    rule: &Rule,
    wanted: &Hazard,
    class: &Class,
    failure: &RenderFailure,
) -> Option<Diagnostic> {
    let Fault::Hazard(problem, error) = &failure.problem.fault else {
        return None;
    };
    if problem != wanted {
        return None;
    }

    let location = failure.location_in_template(class, &error.path)?;
    Some(rule.warning(location, format!("{}{}", failure.prefix, error.message)))
}
